"""Which rows a run learns from, in what order, and which it holds out."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fitwright.data.duplicates import is_repeat
from fitwright.data.kinds import Column
from fitwright.errors import counted
from fitwright.features.cleaning.rules import as_decisions, duplicates_change
from fitwright.measures.arrays import Array
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Recipe
from fitwright.search.folds import even_order
from fitwright.supervised.copies import originals
from fitwright.supervised.target import Target


def split(
    columns: Sequence[Column], target: Target, values: Array, recipe: Recipe
) -> tuple[Array, Array, list[Decision]]:
    rows, decisions = np.flatnonzero(~np.isnan(values)), []
    if recipe.cleaning.drop_duplicates:
        cells = [column.values for column in columns if not column.is_dropped]
        is_kept = ~is_repeat(pl.DataFrame([*cells, pl.Series(target.name, values)])).to_numpy()[
            rows
        ]
        decisions += as_decisions(None, [duplicates_change(int((~is_kept).sum()))])
        rows = rows[is_kept]
    used = [column for column in columns if column.is_used]
    original = originals(used, values, rows) if recipe.validation.group_copies else None
    if original is None:
        order = units = even_order(values[rows], target.is_classification, recipe.seed)
    else:
        firsts = np.unique(original)
        place = np.zeros(len(rows), int)
        shuffled = firsts[even_order(values[rows[firsts]], target.is_classification, recipe.seed)]
        place[shuffled] = np.arange(len(firsts))
        order = np.argsort(place[original], kind="stable")
        units = original[order]
        decisions.append(_copies_note(len(rows) - len(firsts)))
    kept = _training_rows(values[rows[order]], units, target, recipe.validation.test_share)
    if held := len(rows) - kept:
        what = f"Held out {counted(held, 'row')} to test the finished model"
        why = f"The test share is {recipe.validation.test_share:.0%}, spread evenly over the target"
        decisions.append(Decision(what=what, why=why, rows=held, setting="validation.test_share"))
    return rows[order[:kept]], np.sort(rows[order[kept:]]), decisions


def _training_rows(y: Array, units: Array, target: Target, share: float) -> int:
    """Enough to hold every class, and not ending among a row's copies."""
    kept = max(len(y) - round(share * len(y)), 2)
    if share and target.is_classification:
        kept = max(kept, int(np.unique(y, return_index=True)[1].max()) + 1)
    while kept < len(y) and units[kept] == units[kept - 1]:
        kept += 1
    return kept


def _copies_note(count: int) -> Decision:
    return Decision(
        what=f"Kept {counted(count, 'copied row')} in one fold with the original",
        why="Apart, they would make the scores too good",
        rows=count,
        setting="validation.group_copies",
    )
