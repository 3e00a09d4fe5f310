"""The public functions for tables: read, write, profile, clean and sample."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from fitwright.data.addresses import is_address
from fitwright.data.sources import open_table
from fitwright.data.table import Table
from fitwright.errors import SettingError
from fitwright.recipe.cleaning import Cleaning
from fitwright.recipe.group import checked, given
from fitwright.recipe.sampling import Sampling
from fitwright.recipe.settings import Columns, Data, Destination, Recipe

if TYPE_CHECKING:
    from fitwright.api.table_results import Cleaned, Profile, Samples

Settings = Mapping[str, Any] | None


def read(source: Any, **options: Any) -> pl.DataFrame:
    """A file, folder, pattern, URL, database table or table in memory, as a Polars frame.

    Text gets its types from all its values. The options are the settings of the `data` group,
    such as `sheet`, `table`, `query`, `encoding`, `decimal` and `day_first`.
    """
    return open_table(source, checked(Data, options)).typed


def write(rows: Any, destination: str | os.PathLike[str], **options: Any) -> None:
    """Write a table to a file, a bucket or a database, in the format that the name ends in.

    The options are `overwrite`, `table`, `sheet`, `format` and `storage_options`.
    """
    from fitwright.data.writing import write_table

    if not is_address(destination):
        raise SettingError("fw.write takes the table first, and then the place to write it to.")
    write_table(read(rows), destination, checked(Destination, options))


def profile(
    table: Any,
    target: str | None = None,
    *,
    task: str | None = None,
    data: Settings = None,
    columns: Settings = None,
) -> Profile:
    """Each column's kind and statistics, associations, duplicates and, with a target, leaks."""
    from fitwright.analysis.profile import profile
    from fitwright.api.table_results import Profile

    asked = checked(Recipe, {"target": "" if target is None else target, "task": task})
    return Profile(**vars(profile(*_opened(table, data, columns), target, asked.task)))


def clean(
    table: Any,
    target: str | None = None,
    *,
    cleaning: Settings = None,
    data: Settings = None,
    columns: Settings = None,
) -> Cleaned:
    """The cleaned `.table` and the `.changes`. The target is never filled, capped or scaled."""
    from fitwright.analysis.clean import DEFAULTS, clean
    from fitwright.api.table_results import Cleaned

    rules = checked(Cleaning, {**DEFAULTS, **given(cleaning or {})})
    return Cleaned(**vars(clean(*_opened(table, data, columns), rules, target)))


def sample(
    table: Any,
    target: str | None = None,
    *,
    method: str | None = None,
    size: int | None = None,
    error: float | None = None,
    by: str | None = None,
    seed: int | None = None,
    data: Settings = None,
    columns: Settings = None,
) -> Samples:
    """Samples by each method, tested against the whole. `.table` is the suggested one."""
    from fitwright.analysis.sampling.sample import sample
    from fitwright.api.table_results import Samples

    asked = {
        "target": target,
        "method": method,
        "size": size,
        "error": error,
        "by": by,
        "seed": seed,
    }
    settings = checked(Sampling, given(asked))
    return Samples(**vars(sample(*_opened(table, data, columns), settings)))


def _opened(source: Any, data: Settings, columns: Settings) -> tuple[Table, Columns]:
    settings = checked(Columns, given(columns or {}))
    return open_table(source, checked(Data, given(data or {})), settings.texts), settings
