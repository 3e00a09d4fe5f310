"""The recipe. Python keywords, flags and `recipe.yaml` all fill these groups."""

import json
import re
import zlib
from collections.abc import Mapping
from functools import reduce
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool

from fitwright.recipe.cleaning import Cleaning
from fitwright.recipe.features import Features, Selection
from fitwright.recipe.group import Group, Lower, Names, checked, with_changes
from fitwright.recipe.objective import Objective, Prediction
from fitwright.recipe.search import Found, Search
from fitwright.recipe.validation import Validation

Kind = Literal["number", "category", "boolean", "date", "text", "image", "identifier"]
Task = Literal["classification", "regression"]
_STEERING = {
    "target",
    "task",
    "metric",
    "features",
    "selection",
    "objective",
    "prediction",
    "validation",
    "search",
}


def _one_character(separator: Any) -> Any:
    separator = "\t" if separator in ("\\t", "tab") else separator
    if isinstance(separator, str) and not re.fullmatch(r"[\t !#-~]", separator):
        raise ValueError("it must be one ASCII character, or 'tab'")
    return separator


def _one_or_several(target: Any) -> Any:
    if not isinstance(target, list | tuple):
        return target
    if not target:
        raise ValueError("it names no column")
    return target[0] if len(target) == 1 else list(target)


class Storage(Group):
    format: Literal["csv", "excel", "parquet", "json", "jsonl", "delta"] | None = Field(
        default=None,
        description="csv, excel, parquet, json, jsonl or delta. Default: by name or content.",
    )
    sheet: str | None = Field(default=None, description="A workbook's sheet. Default: the first.")
    table: str | None = Field(
        default=None, description="A database's table, as NAME or SCHEMA.NAME."
    )
    # Never written to a recipe or a model, as it holds keys.
    storage_options: dict[str, Any] = Field(
        default={},
        exclude=True,
        repr=False,
        description="Credentials and addresses for cloud storage.",
    )


class Destination(Storage):
    overwrite: bool = Field(default=False, description="Replace what already exists.")


class Data(Storage):
    source: str | None = Field(
        default=None, description="The file, folder, URL or database to learn from."
    )
    query: str | None = Field(
        default=None, description="SQL that gives the rows, in place of a table."
    )
    skip_rows: int | None = Field(
        default=None, ge=0, le=250, description="Lines above the table. Default: detected."
    )
    header: StrictBool | None = Field(
        default=None, description="Whether the first row has names. Default: detected."
    )
    encoding: str | None = Field(
        default=None, description="A text file's encoding. Default: detected."
    )
    separator: Annotated[str | None, BeforeValidator(_one_character)] = Field(
        default=None, description="The field separator. Default: detected."
    )
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark, where values such as 1,234 leave it open."
    )
    day_first: bool | None = Field(
        default=None, description="Whether 01/02/2024 is 1 February, where the dates leave it open."
    )


class Columns(Group):
    drop: Names = Field(default=[], description="Columns to leave out.")
    kinds: dict[str, Kind] = Field(
        default={},
        description="A column's kind: number, category, boolean, date, text, image or identifier.",
    )

    @property
    def texts(self) -> list[str]:
        """The columns that must stay as a file spells them."""
        return [
            name for name, kind in self.kinds.items() if kind not in ("number", "boolean", "date")
        ]


class Compute(Group):
    cores: int | None = Field(
        default=None, ge=1, description="Cores to use. Default: all that are allowed."
    )
    memory_gb: float | None = Field(
        default=None,
        gt=0,
        description="Memory for the run, workers included. Default: what is free.",
    )


class Recipe(Group):
    target: Annotated[str | list[str], BeforeValidator(_one_or_several)] = Field(
        description="The column to predict, or several."
    )
    task: Annotated[Task | None, Lower] = Field(
        default=None, description="classification or regression. Default: from the target."
    )
    metric: str | None = Field(
        default=None,
        description="The score to report, or MODULE:FUNCTION. Default: by the kind of target.",
    )
    seed: int = Field(default=0, ge=0, lt=2**31, description="The seed of every random choice.")
    data: Data = Data()
    columns: Columns = Columns()
    cleaning: Cleaning = Cleaning()
    features: Features = Features()
    selection: Selection = Selection()
    objective: Objective = Objective()
    prediction: Prediction = Prediction()
    validation: Validation = Validation()
    search: Search = Search()
    compute: Compute = Compute()
    found: Found | None = None

    @property
    def targets(self) -> list[str]:
        return [self.target] if isinstance(self.target, str) else self.target

    def checksum(self) -> int:
        """Of the settings that steer a search."""
        answering = {"interval", "negative", "false_positive_cost", "false_negative_cost"}
        answering |= set() if isinstance(self.prediction.threshold, str) else {"threshold"}
        free = {"validation": {"table", "test_share", "test_table"}, "prediction": answering}
        values = self.model_dump(
            mode="json", include=_STEERING, exclude=free, exclude_defaults=True
        )
        steering = {name: value for name, value in values.items() if value != {}}
        return zlib.crc32(
            json.dumps([steering, bool(self.validation.table)], sort_keys=True).encode()
        )

    def stamped(self) -> Self:
        """A copy whose `found` holds for the settings as they are now."""
        return self.changed({"found.checksum": self.checksum()})

    def at(self, path: str) -> Any:
        return reduce(getattr, path.split("."), self)

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with some settings replaced, each named by its dotted path."""
        return checked(type(self), with_changes(dict(self), changes))
