"""A trained classifier or regressor: from raw rows to answers."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from fitwright.compute.threads import map_blocks
from fitwright.data.addresses import is_address
from fitwright.data.cells import Spelling
from fitwright.data.debris import EMPTY_ROW
from fitwright.data.frames import Cells, select_cells
from fitwright.data.names import find_positions
from fitwright.data.sources import open_table
from fitwright.data.table import Table
from fitwright.errors import DataError, SettingError, warn
from fitwright.features.encoding import NO_SPELLING, Encoding
from fitwright.learners.contract import Predictor
from fitwright.learners.registry import LEARNERS
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State
from fitwright.recipe.group import checked
from fitwright.recipe.settings import Data, Member, MemberFit, Recipe
from fitwright.search.ensemble import ensemble_predictor
from fitwright.supervised.outputs import outputs
from fitwright.supervised.target import Target

BLOCK_CELLS = 8_000_000


class SupervisedModel:
    kind: ClassVar[str] = "supervised"

    def __init__(self, state: State) -> None:
        self._state = state
        self.target = Target(**state["target"])
        self.recipe: Recipe = checked(Recipe, json.loads(state["recipe"]))
        self._encoding = Encoding([dict(column) for column in state["encoding"]])

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state)

    def to_state(self) -> State:
        return self._state

    def __reduce__(self) -> tuple[type[Self], tuple[State]]:
        return type(self), (self._state,)

    @property
    def task(self) -> str:
        return self.target.task

    @property
    def metric(self) -> str:
        return str(self.recipe.metric)

    @property
    def classes_(self) -> Array:
        if not self.target.is_classification:
            raise AttributeError("A regression model has no classes.")
        return self.target.labels.copy()

    @property
    def columns(self) -> dict[str, str]:
        """The kind of each column that the model needs."""
        return {column["name"]: column["kind"] for column in self._state["encoding"]}

    @property
    def identifiers(self) -> list[str]:
        return [c["name"] for c in self._state["columns"] if c["kind"] == "identifier"]

    @property
    def validation_scores(self) -> dict[str, float | None]:
        """Cross-validated scores. Empty where a recipe's members were fitted with no search."""
        return dict(self._state["validation_scores"])

    @property
    def test_scores(self) -> dict[str, float | None]:
        """Scores on the rows that were held out, if any were."""
        return dict(self._state["test_scores"])

    def predict(self, rows: Any) -> Array:
        """A label or a value for each row."""
        return self.answers(self.outputs(rows))

    def predict_proba(self, rows: Any) -> Array:
        """A probability for each row and class, in the order of `classes_`."""
        if not self.target.is_classification:
            raise SettingError("A regression model has no probabilities. Use predict.")
        return self.outputs(rows)

    def predict_table(self, rows: Any) -> pl.DataFrame:
        """`prediction`, and for classes `probability_LABEL` for each label."""
        return self.tabulate(self.outputs(rows))

    def outputs(self, rows: Any, is_quiet: bool = False) -> Array:
        spelling, is_usual = NO_SPELLING, True
        if is_address(rows) or isinstance(rows, Table):
            table = self.open(rows)
            for note in () if is_quiet else table.decisions:
                if EMPTY_ROW in note.what:
                    warn(f"{note.what}. Such rows get no prediction, so later ones move up.")
            is_usual = self._is_usual(table)
            rows, spelling = table.frame, table.spelling if is_usual else table.full_spelling
        cells = self._cells(rows)
        step = max(1, BLOCK_CELLS // len(self._encoding.features))
        blocks = [
            map_blocks(
                self._predict,
                self._encoding.apply(
                    [c[at : at + step] for c in cells], spelling, is_quiet, is_usual
                ),
            )
            for at in range(0, max(1, len(cells[0])), step)
        ]
        return outputs(self.target, blocks[0] if len(blocks) == 1 else np.concatenate(blocks))

    def answers(self, predicted: Array) -> Array:
        return self.target.labels[predicted.argmax(axis=1)] if self.target.classes else predicted

    def tabulate(self, predicted: Array) -> pl.DataFrame:
        if not self.target.is_classification:
            return pl.DataFrame({"prediction": predicted})
        labels = pl.Series(self.target.classes).gather(predicted.argmax(axis=1))
        names = [f"probability_{label}" for label in self.target.classes]
        return pl.DataFrame({"prediction": labels, **dict(zip(names, predicted.T, strict=True))})

    def open(self, source: Any, options: Data | None = None, keep: tuple[str, ...] = ()) -> Table:
        """A table in which labels, codes and the columns in `keep` stay as a file spells them.

        So do numbers that had a decimal comma in training, for which 5.000 is not five.
        """
        options = options or Data()
        texts = [
            column["name"]
            for column in self._state["encoding"]
            if column["kind"] in ("category", "text") or column["decimal"] == ","
        ]
        if self.target.decimal == "," or any(isinstance(c, str) for c in self.target.classes):
            texts.append(self.target.name)
        texts += [*self.identifiers, *keep]
        if self.recipe.data.sheet and not options.sheet:
            with suppress(DataError):  # this workbook may have no such sheet
                return open_table(
                    source, options.model_copy(update={"sheet": self.recipe.data.sheet}), texts
                )
        return open_table(source, options, texts)

    def with_trained_spelling(self, table: Table) -> Table:
        """The table, with what it leaves open read as in training."""
        spelling = table.spelling
        for column in self._state["encoding"]:
            decimal = column["decimal"] if self._is_usual(table) else None
            spelling = spelling.otherwise(Spelling(decimal, column["day_first"]))
        return replace(table, spelling=spelling)

    def _is_usual(self, table: Table) -> bool:
        return not table.is_text or table.usual_decimal == self._state["usual_decimal"]

    def refit_recipe(self, names: list[str]) -> Recipe:
        """The recipe that fits this blend, on the same columns, to a table with these `names`."""
        needed = {**self.columns, self.target.name: None}
        kinds = dict(
            zip(
                (names[at] for at in find_positions(list(needed), names)),
                needed.values(),
                strict=True,
            )
        )
        kinds |= {name: "identifier" for name in self.identifiers if name in names}
        members = [_on_all_rows(member) for member in self.recipe.search.members or ()]
        return self.recipe.changed(
            {
                "data": Data(),
                "cleaning.most_missing": 1.0,
                "cleaning.columns": {
                    name: rule.model_copy(update={"most_missing": 1.0})
                    for name, rule in self.recipe.cleaning.columns.items()
                    if name in kinds
                },
                "columns.drop": [name for name in names if name not in kinds],
                "columns.kinds": {name: kind for name, kind in kinds.items() if kind},
                "validation.test_share": 0.0,
                "search.max_rows": None,
                "search.members_rows": None,
                "search.members": members,
            }
        )

    @cached_property
    def _predict(self) -> Predictor:
        return ensemble_predictor(self._state["ensemble"])

    def _cells(self, rows: Any) -> list[Cells]:
        if not isinstance(rows, np.ndarray):
            return select_cells(rows, self._encoding.names)
        names = [column["name"] for column in self._state["columns"]]
        if rows.ndim != 2 or rows.shape[1] != len(names):
            raise DataError(
                f"The array has the shape {rows.shape}, and the model needs rows of {len(names)} "
                "values, in the order of the training table's columns without the target."
            )
        return select_cells(dict(zip(names, rows.T, strict=True)), self._encoding.names)


def _on_all_rows(member: Member) -> Member:
    whole = MemberFit(rounds=member.fits[0].rounds)
    folds = [fit for fit in member.fits if fit.fold is not None]
    fits = [whole, *folds] if LEARNERS[member.learner].KEEPS_FOLDS else [whole]
    return member.model_copy(update={"fits": fits, "max_rows": None})
