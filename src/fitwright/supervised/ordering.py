"""Read the column that folds go by: a group's names, or times."""

import re

import numpy as np
import polars as pl

from fitwright.data.kinds import Column, holds_single_values, simple_values
from fitwright.data.retype import retype
from fitwright.data.table import Table
from fitwright.errors import ColumnError, SettingError, counted
from fitwright.measures.arrays import Array
from fitwright.measures.coding import Coded
from fitwright.model.decisions import Decision
from fitwright.recipe.validation import Validation

_DAY = 86_400
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": _DAY, "weeks": 7 * _DAY}


def group_numbers(cells: pl.Series, rows: Array) -> Array:
    """For each of `rows`, the place in `rows` of its group's first. All gaps are one group."""
    if not holds_single_values(cells):
        raise ColumnError(cells.name, f"holds {cells.dtype}, which cannot name groups.")
    levels = Coded.of(Column(simple_values(cells), "category"), rows).values
    _, first, group = np.unique(levels, return_index=True, return_inverse=True)
    return first[group]


def moments(
    cells: pl.Series, table: Table, gap: float | str | None, rows: Array
) -> tuple[Array, float, list[Decision]]:
    """The times of `rows` as numbers, with NaN for a gap, and the gap in the same unit."""
    name, cells = cells.name, simple_values(cells)
    if cells.dtype == pl.String and (found := retype(cells, table.full_spelling)):
        cells = found.values
    if not (cells.dtype.is_temporal() or cells.dtype.is_numeric()) or not cells.count():
        raise ColumnError(name, "holds neither dates nor numbers, so it cannot put rows in order.")
    is_date = cells.dtype.is_temporal()
    values = cells.cast(pl.Datetime("us")).to_physical() if is_date else cells
    times = values.cast(pl.Float64).to_numpy()[rows]
    times = np.where(np.isfinite(times), times, np.nan)
    what = "Validated on later rows than those learned from"
    if gap:
        what += f", after a gap of {gap:g}" if isinstance(gap, float) else f", after a gap of {gap}"
    notes = [Decision(column=name, what=what, why="The settings say so", setting="validation.time")]
    if lost := int(np.isnan(times).sum()):
        what, why = f"Left out {counted(lost, 'row')}", "They have no time"
        notes.append(Decision(column=name, what=what, why=why, rows=lost, is_warning=True))
    return times, _length(gap, is_date, name), notes


def _length(gap: float | str | None, is_date: bool, column: str) -> float:
    if not gap or (isinstance(gap, float) and gap > 0 and not is_date):
        return float(gap or 0)
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]{2,}|[shdw])", str(gap).strip().lower())
    for unit, seconds in _SECONDS.items():
        if is_date and match and unit.startswith(match[2]):
            return float(match[1]) * seconds * 1e6
    wanted = "a length with its unit: 30s, 15min, 12h, 7d or 2w" if is_date else "a number from 0"
    kind = "dates" if is_date else "numbers"
    raise SettingError(f"{column!r} holds {kind}, so validation.gap is {wanted}, and not {gap!r}.")


def teachable(
    table: Table, settings: Validation, unlabelled: Array, learned: Array, held: Array
) -> Array:
    """Which `unlabelled` rows may join the `learned` ones, for a fit to predict the `held`."""
    if settings.time:
        times = moments(table.column(settings.time), table, None, np.append(unlabelled, learned))[0]
        return (times[: len(unlabelled)] <= times[len(unlabelled) :].max()) | (not len(held))
    if settings.group:
        groups = group_numbers(table.column(settings.group), np.append(unlabelled, held))
        return ~np.isin(groups[: len(unlabelled)], groups[len(unlabelled) :])
    return np.ones(len(unlabelled), bool)
