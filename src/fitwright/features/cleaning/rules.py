"""Each column's cleaning rule, and the reasons that changes are listed with."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from fitwright.data.kinds import Column
from fitwright.data.names import find_column
from fitwright.data.retype import with_gaps_as_nulls
from fitwright.errors import counted
from fitwright.model.decisions import Decision
from fitwright.recipe.cleaning import Cleaning

# What was done, to how many rows, and by which setting.
Change = tuple[str, int, str]

_REASONS = {
    "blanks": "They stand for a missing value",
    "trim": "Spaces make one value look like two",
    "merge_case": "They differ only in letter case",
    "fill_numbers": "That leaves no gaps",
    "fill_categories": "That leaves no gaps",
    "cap_outliers": "They are over 1.5 interquartile ranges beyond the quartiles",
    "scale": "The settings say so",
    "encode_labels": "The settings say so",
    "drop_duplicates": "Each is equal to an earlier row",
}


def with_rules(columns: Sequence[Column], cleaning: Cleaning) -> list[Column]:
    names = [column.name for column in columns]
    own = {
        find_column(name, names): cleaning.rule_for(rule) for name, rule in cleaning.columns.items()
    }
    shared = cleaning.rule_for(None)
    return [replace(column, rule=own.get(column.name, shared)) for column in columns]


def gap_count(values: pl.Series) -> int:
    if values.dtype == pl.String:
        counts = values.alias("value").value_counts()
        return int(counts["count"].filter(with_gaps_as_nulls(counts["value"]).is_null()).sum())
    return values.null_count() + (int(values.is_nan().sum()) if values.dtype.is_float() else 0)


def duplicates_change(count: int) -> Change:
    return f"Removed {counted(count, 'duplicate row')}", count, "drop_duplicates"


def as_decisions(column: str | None, changes: Iterable[Change]) -> list[Decision]:
    return [
        Decision(column=column, what=what, why=_REASONS[by], rows=rows, setting=f"cleaning.{by}")
        for what, rows, by in changes
        if rows
    ]
