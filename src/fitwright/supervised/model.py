"""A trained classifier or regressor: from raw rows to answers."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from fitwright.compute.threads import map_blocks
from fitwright.data.addresses import is_address
from fitwright.data.cells import Spelling
from fitwright.data.debris import EMPTY_ROW
from fitwright.data.frames import Cells, from_values, select_cells
from fitwright.data.sources import open_table
from fitwright.data.table import Table
from fitwright.errors import DataError, SettingError, warn
from fitwright.features.encoding import NO_SPELLING, Encoding
from fitwright.learners.contract import Predictor
from fitwright.measures.arrays import Array
from fitwright.measures.metrics import METRICS
from fitwright.model.own_code import OwnCode
from fitwright.model.protocol import State
from fitwright.recipe.group import checked
from fitwright.recipe.search import Spread
from fitwright.recipe.settings import Data, Recipe
from fitwright.search.ensemble import ensemble_predictor
from fitwright.supervised import answers
from fitwright.supervised.goal import Goal
from fitwright.supervised.own_metric import labels_of, own_metric
from fitwright.supervised.rule import Rule
from fitwright.supervised.scoring import Scorer, Scores

BLOCK_CELLS = 8_000_000
_HERE: Path | None = Path()


class SupervisedModel:
    """`own` has the user's code that the recipe names, as far as it is at hand and trusted."""

    kind: ClassVar[str] = "supervised"
    # Whether an image may be given as a path. A server sets this to False.
    opens_paths = True

    def __init__(self, state: State, own: Mapping[str, OwnCode] | None = None) -> None:
        self._state, self.own = state, dict(own or {})
        self.goal, self.rule = Goal.from_state(state["goal"]), Rule(**state["rule"])
        self.recipe: Recipe = checked(Recipe, json.loads(state["recipe"]))
        self.encoding = Encoding([dict(column) for column in state["encoding"]])
        self._spreads = [Spread(**spread) for spread in state["spreads"]]
        self._needed = [
            *self.encoding.names,
            *([self.goal.exposure.name] if self.goal.exposure else []),
        ]

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state)

    def to_state(self) -> State:
        return self._state

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._state, self.own), {"opens_paths": self.opens_paths}

    @property
    def task(self) -> str:
        return self.goal.targets[0].task

    @property
    def scorer(self) -> Scorer:
        setting, metric = self._state["metric"], METRICS.get(self._state["metric"])
        if setting in self.own:
            metric = own_metric(self.own[setting], self.goal, self._state["higher_is_better"])
        return Scorer(self.goal, setting, metric, self.recipe.prediction.costs)

    @property
    def metric(self) -> str:
        return self.scorer.name

    @property
    def threshold(self) -> float | None:
        """The least probability of a positive answer, for targets of two classes."""
        return self.rule.threshold

    @property
    def classes_(self) -> Any:
        """The labels in order, or with several targets a list of those."""
        if self.goal.kind == "values":
            raise AttributeError("A regression model has no classes.")
        labels = [target.labels.copy() for target in self.goal.targets]
        return labels if self.goal.is_several else labels[0]

    @property
    def columns(self) -> dict[str, str]:
        """The kind of each column that the model needs."""
        kinds = {column["name"]: column["kind"] for column in self._state["encoding"]}
        return {name: kinds.get(name, "number") for name in self._needed}

    @property
    def identifiers(self) -> list[str]:
        return [c["name"] for c in self._state["columns"] if c["kind"] == "identifier"]

    @property
    def images(self) -> list[str]:
        return [name for name, kind in self.columns.items() if kind == "image"]

    @property
    def validation_scores(self) -> Scores:
        """Cross-validated scores. Empty where a recipe's members were fitted with no search."""
        return dict(self._state["validation_scores"])

    @property
    def test_scores(self) -> Scores:
        """Scores on the rows that were held out, if any were."""
        return dict(self._state["test_scores"])

    def predict(self, rows: Any) -> Array:
        """A label or a value for each row, with one column for each of several targets."""
        return labels_of(self.goal, self.chosen(self.outputs(rows)))

    def predict_proba(self, rows: Any) -> Array:
        """A probability for each row and class, or with several targets for each positive class."""
        if self.goal.kind == "values":
            raise SettingError("A regression model has no probabilities. Use predict.")
        return self.outputs(rows)

    def predict_interval(self, rows: Any, level: float | None = None) -> Array:
        """A lower and an upper bound for each row, or for each row and each of several targets."""
        if (bounds := self.bounds(self.outputs(rows), level)) is None:
            raise SettingError("Only a regression model that was validated has intervals.")
        return bounds if self.goal.is_several else bounds[:, 0]

    def predict_table(self, rows: Any, level: float | None = None) -> pl.DataFrame:
        """`prediction`, with `lower` and `upper` for values, or `probability_LABEL` for classes."""
        predicted = self.outputs(rows)
        return answers.tabulate(
            self.goal, predicted, self.chosen(predicted), self.bounds(predicted, level)
        )

    def outputs(self, rows: Any, is_quiet: bool = False) -> Array:
        blocks = [
            self.goal.outputs(map_blocks(self._predict, x), exposure)
            for x, exposure in self.encoded(rows, is_quiet)
        ]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def chosen(self, predicted: Array) -> Array:
        return self.rule.chosen(predicted, self.goal.kind)

    def bounds(self, predicted: Array, level: float | None = None) -> Array | None:
        if level is not None and self.goal.kind != "values":
            raise SettingError("A classification model has no intervals.")
        if not self._spreads:
            return None
        level = self.recipe.prediction.interval if level is None else level
        return answers.bounds(self.goal, self._spreads, predicted, level)

    def encoded(self, rows: Any, is_quiet: bool = False) -> Iterator[tuple[Array, Array | None]]:
        """Blocks of the rows as a matrix, each with its exposures."""
        spelling, is_usual, folder = NO_SPELLING, True, _HERE
        if is_address(rows) or isinstance(rows, Table):
            table = self.open(rows)
            for note in () if is_quiet else table.decisions:
                if EMPTY_ROW in note.what:
                    warn(f"{note.what}. Such rows get no prediction, so later ones move up.")
            is_usual, folder = self._is_usual(table), table.folder
            rows, spelling = table.frame, table.spelling if is_usual else table.full_spelling
        cells, exposure = self._cells(rows), None
        if self.goal.exposure:
            exposure = self.goal.exposures(from_values("", cells.pop()), spelling)
        step = max(1, BLOCK_CELLS // len(self.encoding.features))
        for at in range(0, max(1, len(cells[0])), step):
            block = [column[at : at + step] for column in cells]
            x = self.encoding.apply(
                block, spelling, is_quiet, is_usual, folder if self.opens_paths else None
            )
            yield x, None if exposure is None else exposure[at : at + step]

    def open(self, source: Any, options: Data | None = None, keep: tuple[str, ...] = ()) -> Table:
        """A table in which labels, codes and the columns in `keep` stay as a file spells them.

        So do numbers that had a decimal comma in training, for which 5.000 is not five.
        """
        options, goal = options or Data(), self.goal
        texts = [
            column["name"]
            for column in self._state["encoding"]
            if column["kind"] in ("category", "text") or column["decimal"] == ","
        ]
        texts += [
            target.name
            for target in (*goal.targets, goal.weights, goal.exposure)
            if target and (target.decimal == "," or any(isinstance(c, str) for c in target.classes))
        ]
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

    @cached_property
    def _predict(self) -> Predictor:
        return ensemble_predictor(self._state["ensemble"])

    def _cells(self, rows: Any) -> list[Cells]:
        if not isinstance(rows, np.ndarray):
            return select_cells(rows, self._needed)
        names = [column["name"] for column in self._state["columns"]]
        if rows.ndim != 2 or rows.shape[1] != len(names):
            raise DataError(
                f"The array has the shape {rows.shape}, and the model needs rows of {len(names)} "
                "values, in the order of the training table's columns without the target."
            )
        return select_cells(dict(zip(names, rows.T, strict=True)), self._needed)
