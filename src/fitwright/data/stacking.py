"""Several files as one table."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from urllib.parse import unquote

import polars as pl

from fitwright.data.cells import Spelling
from fitwright.data.names import loosely
from fitwright.data.retype import typed_column, typed_frame
from fitwright.data.table import Table
from fitwright.errors import DataError, counted, listed
from fitwright.model.decisions import Decision

_NO_PARTITION_VALUE = "__HIVE_DEFAULT_PARTITION__"


def stacked(tables: Mapping[str, Table], root: str, as_text: Collection[str]) -> Table:
    """Folders under `root` that are named like `year=2024` become columns."""
    first_name, first = next(iter(tables.items()))
    decimals = {table.spelling.decimal for table in tables.values()} - {None}
    orders = {table.spelling.day_first for table in tables.values()} - {None}
    is_alike = (
        max(len(decimals), len(orders)) <= 1
        and len({table.is_text for table in tables.values()}) == 1
    )
    frames, partitions = [], dict[str, None]()
    for name, table in tables.items():
        frame = _with_names_of(first.frame.columns, table.frame, name, first_name)
        if table.is_text and not is_alike:
            frame = typed_frame(frame, table.full_spelling, as_text)
        for key, value in re.findall(r"(?:^|[/\\])([^/\\=]+)=([^/\\]*)(?=[/\\])", name):
            if key not in frame.columns and f"{key}={value}" not in root:
                cell = None if value == _NO_PARTITION_VALUE else unquote(value)
                frame = frame.hstack(
                    [pl.repeat(cell, frame.height, dtype=pl.String, eager=True).alias(key)]
                )
                partitions[key] = None
        # A column that is empty in one file takes its type from the others.
        frames.append(
            frame.with_columns(pl.lit(None).alias(c.name) for c in frame if not c.count())
        )
    try:
        frame = pl.concat(frames, how="diagonal_relaxed")
    except pl.exceptions.PolarsError as error:
        raise DataError(f"The files of {root} differ in a column's type: {error}") from None
    frame = frame.with_columns(typed_column(frame[key], Spelling(".")) for key in partitions)
    what, why = f"Stacked {counted(len(tables), 'file')}", "They have the same columns"
    notes = dict.fromkeys(note for table in tables.values() for note in table.decisions)
    decisions = (Decision(what=what, why=why, rows=frame.height), *notes)
    spelling = Spelling(next(iter(decimals), None), next(iter(orders), None), first.spelling.firm)
    is_text = any(table.is_text for table in tables.values())
    return replace(first, frame=frame, spelling=spelling, decisions=decisions, is_text=is_text)


def _with_names_of(names: list[str], frame: pl.DataFrame, file: str, first: str) -> pl.DataFrame:
    spellings = {loosely(name): name for name in names}
    frame = frame.rename(lambda name: name if name in names else spellings.get(loosely(name), name))
    if different := sorted(set(names) ^ set(frame.columns)):
        raise DataError(
            f"{file} and {first} do not have the same columns: only one has {listed(different)}. "
            "Move one away, or choose files with a pattern such as 'folder/sales-*.csv'."
        )
    return frame
