"""From the user's tables to the matrix that workers share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from fitwright.compute.shared import SharedArray
from fitwright.data.frames import select_cells
from fitwright.data.kinds import Column
from fitwright.data.table import Table
from fitwright.errors import DataError, counted
from fitwright.features.encoding import Encoding
from fitwright.features.notes import column_notes
from fitwright.measures.arrays import Array
from fitwright.model.decisions import Decision
from fitwright.model.own_code import OwnCode
from fitwright.recipe.settings import Recipe
from fitwright.search.fitting import Problem
from fitwright.search.folds import Folds
from fitwright.supervised import straddling
from fitwright.supervised.columns import decide_columns
from fitwright.supervised.goal import Goal, Known
from fitwright.supervised.goal_settings import decide_goal
from fitwright.supervised.ordering import teachable
from fitwright.supervised.screening import relations_and_leaks
from fitwright.supervised.split import Split, split

BLOCK_CELLS = 4_000_000
MOST_UNLABELLED = 50_000
MOST_SCREENED_TARGETS = 3


@dataclass(frozen=True)
class Inputs:
    """All that a run is given. `own` has the user's code that the recipe names."""

    table: Table
    recipe: Recipe
    validation: Table | None = None
    test: Table | None = None
    own: Mapping[str, OwnCode] = field(default_factory=dict)


@dataclass(frozen=True)
class Dataset:
    """`values` has each target for every row of the table. `unlabelled` are rows with none."""

    inputs: Inputs
    goal: Goal
    values: list[Array]
    columns: list[Column]
    split: Split
    unlabelled: Array
    decisions: list[Decision]

    @classmethod
    def prepare(cls, inputs: Inputs) -> "Dataset":
        table, recipe = inputs.table, inputs.recipe
        if not table.frame.height:
            raise DataError("The table has a header and no rows.")
        goal, values, decisions = decide_goal(table, recipe)
        columns = decide_columns(table, goal.names, recipe)
        decisions += [decision for column in columns for decision in column.decisions]
        rows, notes = split(table, columns, goal, goal.known(table, values), recipe)
        unlabelled = np.zeros(0, int)
        if recipe.objective.self_training:
            unlabelled = np.flatnonzero(np.isnan(values).any(axis=0))
            notes.append(_unlabelled_note(len(unlabelled)))
            unlabelled = np.random.default_rng(recipe.seed).permutation(unlabelled)[
                :MOST_UNLABELLED
            ]
        return cls(inputs, goal, values, columns, rows, unlabelled, decisions + notes)

    @property
    def used(self) -> list[Column]:
        return [column for column in self.columns if column.is_used]

    @property
    def rows(self) -> Array:
        return self.split.known.rows

    def fit_encoding(self) -> Encoding:
        table = self.inputs.table
        rows = None if len(self.rows) == table.frame.height else pl.Series(np.sort(self.rows))
        columns = (
            c if rows is None else replace(c, values=c.values.gather(rows)) for c in self.used
        )
        return Encoding.fit(columns, table.full_spelling)

    def share(self, encoding: Encoding, goal: Goal, folder: Path) -> tuple[Problem, Known]:
        """The problem, and the targets of its rows. A validation table's rows come last."""
        recipe, given, known = self.inputs.recipe, self.inputs.validation, self.split.known
        count, extra = len(self.rows), given and other_rows(given, goal, encoding, "validation")
        known = known.then(extra) if extra else known
        x = self._encoded(encoding, self.rows, folder / "x", len(known.rows))
        if given and extra:
            cells = select_cells(given.frame[extra.rows], encoding.names)
            x.append(encoding.apply(cells, given.full_spelling, folder=given.folder))
        targets, weights = goal.learnable(known)
        y = SharedArray.of(folder / "y", "float32" if goal.kind == "values" else "int32", targets)
        folds = Folds((len(known.rows), count), "table", (count,))
        if not extra:
            folds = self.split.folds(y.open(), goal.objective, recipe.validation.folds)
        # The logarithm of a target that reaches zero is that of one more.
        zero = -(
            goal.centres
            + (self.split.known.truth.min(axis=0) == 0) * bool(recipe.objective.log_target)
        )
        problem = Problem(
            x, y, encoding.levels, goal.objective, folds, recipe.seed, zero / goal.spreads
        )
        if weights is not None:
            weights = np.maximum(weights / weights[:count].mean(), 1e-12)
            problem = replace(
                problem, weights=SharedArray.of(folder / "weights", "float32", weights)
            )
        if len(rows := self.unlabelled):
            unlabelled = self._encoded(encoding, rows, folder / "unlabelled", len(rows))
            problem = replace(
                problem, unlabelled=unlabelled, teachable=self._teachable(folds, known)
            )
        return problem, known

    def notes(self, encoding: Encoding) -> list[Decision]:
        plain = [column for column in self.used if column.kind != "image"]
        targets = list(zip(self.goal.targets, self.values, strict=True))[
            : MOST_SCREENED_TARGETS * bool(plain)
        ]
        leaks = [note for one in targets for note in relations_and_leaks(plain, *one, self.rows)[1]]
        pairs = zip(self.used, encoding.states, strict=True)
        return [*leaks, *(note for pair in pairs for note in column_notes(*pair))]

    def shared_rows(self, encoding: Encoding) -> list[Decision]:
        inputs, notes = self.inputs, []
        for role, other in {"validation": inputs.validation, "test": inputs.test}.items():
            if other is not None:
                notes += straddling.shared_rows(
                    inputs.table, self.rows, other, encoding.names, role
                )
        return notes

    def _teachable(self, folds: Folds, known: Known) -> dict[int | None, Array]:
        found: dict[int | None, Array] = {}
        for fold in (*range(folds.count), None):
            held = self.split.test_rows
            if fold is not None:
                held = np.append(held, known.rows[folds.validation(fold)])
            learned, settings = folds.training(known.rows, fold), self.inputs.recipe.validation
            found[fold] = teachable(self.inputs.table, settings, self.unlabelled, learned, held)
        return found

    def _encoded(self, encoding: Encoding, rows: Array, path: Path, count: int) -> SharedArray:
        x = SharedArray(path, "float32", (count, len(encoding.features)))
        step = max(1, BLOCK_CELLS // len(encoding.features))
        for start in range(0, len(rows), step):
            block = pl.Series(rows[start : start + step])
            cells = [column.values.gather(block) for column in self.used]
            x.append(encoding.apply(cells, is_quiet=True, folder=self.inputs.table.folder))
        return x


def other_rows(table: Table, goal: Goal, encoding: Encoding, role: str) -> Known:
    """The known rows of a validation or test table. A fault in it is found before any training."""
    plain = Encoding([state for state in encoding.states if not state.get("model")])
    try:
        select_cells(table.frame.head(0), encoding.names)
        if plain.names:
            cells = select_cells(table.frame, plain.names)
            plain.apply(cells, table.full_spelling, is_quiet=True, folder=table.folder)
        return goal.known(table)
    except DataError as error:
        raise DataError(f"The {role} table cannot be used. {error}") from None


def _unlabelled_note(count: int) -> Decision:
    setting = "objective.self_training"
    if not count:
        return Decision(
            what="Did not self-train",
            why="Every row has its target",
            setting=setting,
            is_warning=True,
        )
    what = f"Set {counted(min(count, MOST_UNLABELLED), 'row')} aside for self-training"
    return Decision(
        what=what,
        why=f"The target is missing in {counted(count, 'row')}",
        rows=count,
        setting=setting,
    )
