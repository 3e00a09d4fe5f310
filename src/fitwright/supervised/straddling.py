"""Warnings of rows that are on both sides of a split, and would make the scores too good."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fitwright.data.kinds import Column, holds_single_values, is_named_like_an_entity
from fitwright.data.names import find_positions
from fitwright.data.table import Table
from fitwright.errors import counted
from fitwright.features.cleaning.rules import gap_count
from fitwright.measures.arrays import Array
from fitwright.model.decisions import Decision
from fitwright.recipe.validation import Validation

LEAST_ENTITIES = 10
LEAST_REPEATED_SHARE = 0.1
MOST_COMPARED_CELLS = 5_000_000
# Equal rows are chance, and no leak, where the training rows repeat this often themselves.
MOST_REPEATS = 0.05


def notes(
    columns: Sequence[Column],
    rows: Array,
    copies: Array | None,
    units: Array | None,
    settings: Validation,
) -> list[Decision]:
    """For each of `rows`, `copies` has its first copy's place and `units` its unit's."""
    found, own = [], np.arange(len(rows))
    if settings.group and units is not None:
        what = f"Kept each of {counted(len(np.unique(units)), 'group')} in one fold"
        why = "The settings say so"
        found.append(
            Decision(column=settings.group, what=what, why=why, setting="validation.group")
        )
        cells = columns[find_positions([settings.group], [c.name for c in columns])[0]].values
        if gaps := gap_count(cells.gather(rows)):
            what = f"Took {counted(gaps, 'row')} with no group for one group"
            why = "Apart, they might leak"
            found.append(
                Decision(column=cells.name, what=what, why=why, rows=gaps, is_warning=True)
            )
    if copies is not None:
        units = own if units is None else units
        count, parted = int((copies != own).sum()), int((units[copies] != units).sum())
        what = f"Kept {counted(count, 'copied row')} in one fold with the original"
        why = "Apart, they would make the scores too good"
        if parted:
            what = f"{counted(parted, 'copied row')} may be in another fold than the original"
            why = "That makes the scores too good"
        setting = "cleaning.drop_duplicates" if settings.group else "validation.group_copies"
        found.append(
            Decision(
                what=what, why=why, rows=parted or count, setting=setting, is_warning=bool(parted)
            )
        )
    if settings.group or settings.table:
        return found
    return found + [note for column in columns if (note := _entities(column, rows))]


def shared_rows(
    table: Table, rows: Array, other: Table, names: list[str], role: str
) -> list[Decision]:
    """Of a validation or test table, the rows that are in the training table too."""
    if (len(rows) + other.frame.height) * len(names) > MOST_COMPARED_CELLS:
        return []
    ours, theirs = (_hashes(one.frame, names) for one in (table, other))
    if ours is None or theirs is None:
        return []
    learned = ours.gather(rows)
    if learned.n_unique() < (1 - MOST_REPEATS) * len(rows):
        return []
    count = int(theirs.is_in(learned.implode()).sum())
    if count <= 2 * MOST_REPEATS * len(theirs):
        return []
    what = f"{count:,} of the {len(theirs):,} {role} rows are training rows too"
    return [
        Decision(what=what, why="That makes their scores too good", rows=count, is_warning=True)
    ]


def _hashes(frame: pl.DataFrame, names: list[str]) -> pl.Series | None:
    columns = [frame.to_series(at) for at in find_positions(names, frame.columns)]
    if not all(map(holds_single_values, columns)):
        return None
    return pl.DataFrame([column.cast(pl.String) for column in columns]).hash_rows()


def _entities(column: Column, rows: Array) -> Decision | None:
    if not is_named_like_an_entity(column.name) or not holds_single_values(column.values):
        return None
    sizes = column.values.gather(rows).drop_nulls().unique_counts().to_numpy()
    repeated = int(sizes[sizes > 1].sum())
    if len(sizes) < LEAST_ENTITIES or repeated < LEAST_REPEATED_SHARE * len(rows):
        return None
    what = f"{counted(int((sizes > 1).sum()), 'value')} repeat, so they straddle the folds"
    why = "If the model will meet new ones, the scores are too good. Folds can go by this column"
    return Decision(
        column=column.name,
        what=what,
        why=why,
        rows=repeated,
        setting="validation.group",
        is_warning=True,
    )
