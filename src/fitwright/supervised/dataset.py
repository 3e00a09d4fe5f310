"""From the user's table to the matrix that workers share."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from fitwright.compute.shared import SharedArray
from fitwright.data.kinds import Column, decide_kinds
from fitwright.data.names import find_column
from fitwright.data.table import Table
from fitwright.errors import DataError
from fitwright.features.cleaning.rules import gap_count, with_rules
from fitwright.features.encoding import Encoding
from fitwright.features.notes import column_notes
from fitwright.measures.arrays import Array
from fitwright.measures.metrics import find_metric
from fitwright.measures.objectives import Absolute, Logistic, Objective, Softmax, Squared
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Recipe, Task
from fitwright.search.fitting import Problem
from fitwright.search.folds import Folds
from fitwright.supervised.screening import relations_and_leaks
from fitwright.supervised.split import split
from fitwright.supervised.target import Target, decide_target

BLOCK_CELLS = 4_000_000


@dataclass(frozen=True)
class Dataset:
    """`rows` and `test_rows` are positions in the table. Any prefix of `rows` is a fair sample."""

    table: Table
    target: Target
    values: Array
    columns: list[Column]
    rows: Array
    test_rows: Array
    decisions: list[Decision]

    @classmethod
    def prepare(cls, table: Table, recipe: Recipe) -> "Dataset":
        frame = table.frame
        name = find_column(recipe.target, frame.columns)
        if not frame.height:
            raise DataError("The table has a header and no rows.")
        columns = _columns(table, name, recipe)
        is_labels = name in [find_column(text, frame.columns) for text in recipe.columns.texts]
        target, values, decisions = decide_target(
            frame.get_column(name),
            _task(recipe) or ("classification" if is_labels else None),
            table.full_spelling,
            table.is_text and not is_labels,
        )
        decisions += [decision for column in columns for decision in column.decisions]
        if not any(column.is_used for column in columns):
            causes = "".join(f"\n  {note}" for column in columns for note in column.decisions)
            raise DataError(f"Beside the target {name!r}, no column is left to learn from.{causes}")
        rows, test_rows, notes = split(columns, target, values, recipe)
        return cls(table, target, values, columns, rows, test_rows, decisions + notes)

    @property
    def used(self) -> list[Column]:
        return [column for column in self.columns if column.is_used]

    def fit_encoding(self) -> Encoding:
        rows = None if len(self.rows) == len(self.values) else pl.Series(np.sort(self.rows))
        columns = (
            c if rows is None else replace(c, values=c.values.gather(rows)) for c in self.used
        )
        return Encoding.fit(columns, self.table.full_spelling)

    def standardised_target(self) -> Target:
        if self.target.is_classification:
            return self.target
        values = self.values[self.rows]
        size = np.abs(values).max() or 1.0  # so that squares neither overflow nor vanish
        centre, spread = (values / size).mean() * size, (values / size).std() * size
        return replace(self.target, centre=float(centre), spread=float(spread or 1.0))

    def share(self, encoding: Encoding, target: Target, recipe: Recipe, folder: Path) -> Problem:
        count, width = len(self.rows), len(encoding.features)
        x = SharedArray(folder / "x", "float32", (count, width))
        step = max(1, BLOCK_CELLS // width)
        for start in range(0, count, step):
            block = pl.Series(self.rows[start : start + step])
            x.append(encoding.apply([c.values.gather(block) for c in self.used], is_quiet=True))
        y = SharedArray(folder / "y", "int32" if target.classes else "float32", (count,))
        y.append((self.values[self.rows] - target.centre) / target.spread)
        objective = objective_for(target, recipe.metric)
        folds = Folds.plan(y.open(), objective.width, bool(target.classes), recipe.validation.folds)
        zero = -target.centre / target.spread
        return Problem(x, y, encoding.levels, objective, folds, recipe.seed, zero)

    def notes(self, encoding: Encoding) -> list[Decision]:
        _, leaks = relations_and_leaks(self.used, self.target, self.values, self.rows)
        pairs = zip(self.used, encoding.states, strict=True)
        return [*leaks, *(note for pair in pairs for note in column_notes(*pair))]


def objective_for(target: Target, metric: str | None) -> Objective:
    if not target.is_classification:
        return Absolute() if metric == "mae" else Squared()
    return Logistic() if len(target.classes) == 2 else Softmax(len(target.classes))


def _task(recipe: Recipe) -> Task | None:
    return recipe.task if recipe.metric is None else find_metric(recipe.metric, recipe.task).task


def _columns(table: Table, target: str, recipe: Recipe) -> list[Column]:
    columns = with_rules(decide_kinds(table, recipe.columns, target), recipe.cleaning)
    return [_unless_sparse(column) for column in columns if column.name != target]


def _unless_sparse(column: Column) -> Column:
    """The target has no say here. By default every column stays, and the folds judge it."""
    if column.rule.most_missing == 1 or not column.is_used:
        return column
    if (share := gap_count(column.values) / len(column.values)) <= column.rule.most_missing:
        return column
    why = f"{share:.0%} of its values are missing"
    note = Decision(column=column.name, what="Left out", why=why, setting="cleaning.most_missing")
    return Column(column.values, None, decisions=(note,))
