"""The recipe. Python keywords, flags and `recipe.yaml` all fill these groups."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool

from fitwright.recipe.cleaning import Cleaning
from fitwright.recipe.group import Group, Names, checked, with_changes

Kind = Literal["number", "category", "boolean", "date", "text", "identifier"]
Task = Literal["classification", "regression"]


def _one_character(separator: Any) -> Any:
    separator = "\t" if separator in ("\\t", "tab") else separator
    if isinstance(separator, str) and not re.fullmatch(r"[\t !#-~]", separator):
        raise ValueError("it must be one ASCII character, or 'tab'")
    return separator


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
        description="A column's kind: number, category, boolean, date, text or identifier.",
    )

    @property
    def texts(self) -> list[str]:
        """The columns that must stay as a file spells them."""
        return [
            name for name, kind in self.kinds.items() if kind in ("category", "text", "identifier")
        ]


class Validation(Group):
    folds: int | None = Field(
        default=None,
        ge=2,
        le=100,
        description="Cross-validation folds. Default: from the table's size.",
    )
    test_share: float = Field(
        default=0.0,
        ge=0,
        le=0.9,
        description="The share of rows held out to test the model. Default: 0.2 here, 0 in Python.",
    )
    group_copies: bool = Field(
        default=True, description="Keep copies of a row in one fold, and on one side of the test."
    )


class MemberFit(Group):
    fold: int | None = Field(default=None, ge=0, description="The fold left out. Default: none.")
    rounds: int = Field(ge=1)


class Member(Group):
    """One part of a finished blend, with all that is needed to fit it again."""

    name: str
    weight: float = Field(ge=0)
    learner: str
    settings: dict[str, bool | int | float] = {}
    steps: list[str] = []
    log_target: bool = False
    after_linear: bool = False
    max_rows: int | None = Field(default=None, ge=1)
    fits: list[MemberFit] = Field(min_length=1)


class Search(Group):
    time_budget: float | None = Field(
        default=None, gt=0, description="Seconds for the whole run. Default: from the table's size."
    )
    trials: int | None = Field(
        default=None, ge=1, description="Candidates to try. With no time budget, no clock is read."
    )
    learners: Names | None = Field(
        default=None,
        min_length=1,
        description="Use only these: lightgbm, catboost, network, linear, forest.",
    )
    max_rows: int | None = Field(
        default=None, ge=10, description="Learn from a sample. Default: what time and memory allow."
    )
    members: list[Member] | None = Field(
        default=None,
        description="Fit exactly this blend, with no search. A finished run fills it in.",
    )
    members_rows: int | None = Field(
        default=None, ge=10, description="The size of the sample that the members are fitted to."
    )
    intercept: float = Field(
        default=0.0,
        description="Added to the members' blend, in standard deviations of the target.",
    )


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
    target: str = Field(description="The column to predict.")
    task: Task | None = Field(
        default=None, description="classification or regression. Default: from the target."
    )
    metric: str | None = Field(
        default=None,
        description="The score to report. Default: roc_auc, log_loss or rmse, by task.",
    )
    seed: int = Field(default=0, ge=0, lt=2**31, description="The seed of every random choice.")
    data: Data = Data()
    columns: Columns = Columns()
    cleaning: Cleaning = Cleaning()
    validation: Validation = Validation()
    search: Search = Search()
    compute: Compute = Compute()

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with some settings replaced, each named by its dotted path."""
        return checked(type(self), with_changes(dict(self), changes))
