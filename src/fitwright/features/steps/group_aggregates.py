"""The mean, median or mode of one column among the rows that share a level of another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from fitwright.features.rows import Rows
from fitwright.features.steps import choosing, lookup
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

MOST_COLUMNS = 6
MOST_MADE = 12
MOST_ROWS = 200_000
_VALUE = pl.col("value")
STATISTICS = {"mean": _VALUE.mean(), "median": _VALUE.median(), "mode": _VALUE.mode().min()}


class _Aggregate(NamedTuple):
    """With `is_difference`, the feature is how far the row's own value is from the statistic."""

    group: int
    column: int
    statistic: str
    is_difference: bool


def fit(rows: Rows) -> tuple[State, Rows]:
    counts, numbers = choosing.distinct_counts(rows), choosing.varied_numbers(rows)
    repeats = (counts >= 3) & (counts <= min(len(rows.x), choosing.ROWS) / 10) & rows.is_free
    groups, amounts, levels = choosing.strongest(
        rows, MOST_COLUMNS, repeats | (rows.levels > 2), numbers, rows.levels > 1
    )
    kinds = [
        (amounts, name, is_difference)
        for name in ("mean", "median")
        for is_difference in (False, True)
    ]
    possible = [
        _Aggregate(int(group), int(column), statistic, is_difference)
        for group in groups
        for columns, statistic, is_difference in (*kinds, (levels, "mode", False))
        for column in columns
        if column != group
    ]
    sample = rows.x[: choosing.ROWS]
    made = apply(_fitted(possible, sample), sample)[:, sample.shape[1] :]
    kept = [possible[at] for at in choosing.most_useful(rows, made, MOST_MADE)]
    state = _fitted(kept, rows.x[:MOST_ROWS])
    levels = np.array([rows.levels[one.column] for one in kept], int)
    return state, rows.with_columns(apply(state, rows.x), levels)


def apply(state: State, x: Array) -> Array:
    found = lookup.look_up(state, x)
    return choosing.appended(x, np.where(state["is_difference"], x[:, state["of"]] - found, found))


def names(state: State, names: list[str]) -> list[str]:
    made = zip(
        state["columns"], state["of"], state["statistics"], state["is_difference"], strict=True
    )
    return names + [
        f"{names[column]} - " * bool(is_difference)
        + f"{statistic} {names[column]} by {names[group]}"
        for group, column, statistic, is_difference in made
    ]


def _fitted(aggregates: Sequence[_Aggregate], x: Array) -> State:
    groups = {group: lookup.distinct(x[:, group]) for group in {one.group for one in aggregates}}
    found: dict[tuple[int, int, str], Array] = {}
    for group, column, statistic in {one[:3] for one in aggregates}:
        keys, place, _ = groups[group]
        frame = pl.DataFrame({"place": place, "value": x[:, column].astype(np.float64)}).drop_nans()
        table = frame.group_by("place").agg(STATISTICS[statistic])
        entries = found[group, column, statistic] = np.full(len(keys) + 1, np.nan)
        entries[table["place"].to_numpy()] = table["value"].to_numpy()
    return {
        **lookup.tables(
            [one.group for one in aggregates],
            [groups[one.group][0] for one in aggregates],
            [found[one[:3]] for one in aggregates],
        ),
        "of": np.array([one.column for one in aggregates], int),
        "statistics": [one.statistic for one in aggregates],
        "is_difference": np.array([one.is_difference for one in aggregates], bool),
    }
