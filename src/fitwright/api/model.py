"""The model that users hold: the one below, with its conveniences."""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from fitwright.analysis.evaluate import evaluate
from fitwright.analysis.features import feature_table
from fitwright.api.results import Decisions, Evaluation, Leaderboard, Viewable
from fitwright.api.settings import RULES
from fitwright.compute.clock import Clock
from fitwright.errors import SettingError, counted, listed
from fitwright.model.decisions import Decision
from fitwright.model.file import save_model
from fitwright.report import training
from fitwright.report.evaluation import evaluation_sections
from fitwright.report.section import Section, number
from fitwright.search.leaderboard import Entry
from fitwright.supervised.model import SupervisedModel
from fitwright.supervised.refitting import refit_recipe

if TYPE_CHECKING:
    from fitwright.api.runs import Origin


class Model(Viewable, SupervisedModel):
    """A classifier or regressor that takes rows as raw as those that it was trained on."""

    # The evaluation on held-out rows. Only its scores are saved, as it holds some of their values.
    test_result: Evaluation | None = None
    # Each validated row's number, fold, target and honest prediction. It is not saved either.
    out_of_fold: pl.DataFrame | None = None
    # The tables and fits of the search, or the folder that has them.
    origin: "Origin | Path | None" = None
    is_trusted = False

    @property
    def leaderboard(self) -> Leaderboard:
        return Leaderboard(self._state["leaderboard"], self.metric)

    @property
    def decisions(self) -> Decisions:
        return Decisions(self._state["decisions"])

    def evaluate(self, rows: Any) -> Evaluation:
        """Score the model on rows that have the target column."""
        return Evaluation(**vars(evaluate(self, self.open(rows)).evaluation))

    def features(self, rows: Any, member: str | None = None) -> pl.DataFrame:
        """The table that the learners see, or exactly the matrix that one member sees."""
        return feature_table(self, rows, member)

    def with_threshold(self, threshold: float) -> "Model":
        """The same model with another threshold, and without the scores at the old one."""
        if not self.goal.has_threshold:
            raise SettingError("A threshold is for targets of two classes.")
        recipe = self.recipe.changed({**dict.fromkeys(RULES), RULES[0]: threshold})
        if not isinstance(value := recipe.prediction.threshold, float):
            raise SettingError("A trained model's threshold is a probability between 0 and 1.")
        recipe = recipe.stamped()
        what, why = f"Set the threshold to {value:g}", "It was asked for"
        others = [one for one in self._state["decisions"] if one["setting"] != RULES[0]]
        state = {
            **self._state,
            "rule": {"threshold": value},
            "recipe": recipe.model_dump_json(exclude_defaults=True),
            "decisions": [*others, asdict(Decision(what=what, why=why, setting=RULES[0]))],
            "validation_scores": {},
            "test_scores": {},
        }
        return self._like_this(Model(state, self.own))

    def refit(self, table: Any) -> "Model":
        """A new model: this blend, fitted to all the table's rows with no new search."""
        from fitwright.api.requests import Request
        from fitwright.api.runs import start

        opened = self.with_trained_spelling(self.open(table))
        opened = opened if self.opens_paths else replace(opened, folder=None)
        recipe = refit_recipe(self, opened.frame.columns)
        request = Request(recipe, {"data.source": opened}, self.own).with_code(self.is_trusted)
        return self._like_this(start(request, Clock(), None).model)

    def resume(
        self, time_budget: float | None = None, *, trials: int | None = None, table: Any = None
    ) -> "Model":
        """A new model: this one's search, continued for more seconds or trials."""
        clock = Clock()
        from fitwright.api.continuing import resume_search

        done = resume_search(self._searched(table), clock, time_budget, trials)
        return self._like_this(done.model)

    def take(self, name: str | Entry, table: Any = None) -> "Model":
        """A new model: one entry of the leaderboard alone, or the best of a learner's."""
        from fitwright.api.continuing import take_entry

        name = name.name if isinstance(name, Entry) else name
        return self._like_this(take_entry(self._searched(table), name).model)

    def _like_this(self, other: "Model") -> "Model":
        other.opens_paths, other.is_trusted = self.opens_paths, self.is_trusted
        return other

    def _searched(self, table: Any) -> "Origin":
        """`table` is for a folder whose run learned from a frame, or from a file that has moved."""
        from fitwright.api.continuing import read_origin

        if self.origin is None:
            raise SettingError(
                "This model has no record of a search, as a model file holds only what predicts. "
                "Use the model that train returned, or load the folder of its run."
            )
        if isinstance(self.origin, Path):
            self.origin = read_origin(self.origin, table, self.is_trusted)
        return self.origin

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self, path)

    def title(self) -> str:
        return f"A model of {', '.join(self.goal.names)}"

    def summary(self) -> Section:
        goal, classes = self.goal, self.goal.targets[0].classes
        kind = f" into {len(classes)} classes" if classes else ""
        kind = f" of {len(goal.targets)} targets" if goal.is_several else kind
        note = (
            f"{self.task.capitalize()}{kind}, from {counted(self._state['rows'], 'row')} "
            f"and {counted(len(self.columns), 'column')} in {self._state['seconds']:.1f} seconds."
        )
        if goal.has_threshold and not goal.is_several:
            note += f" The positive class is {classes[1]!r}."
        if self.threshold not in (None, 0.5):
            note += f" The threshold is {self.threshold:.4g}."
        if self._spreads:
            note += f" Intervals are at the {self.recipe.prediction.interval:.0%} level."
        if goal.weights:
            note += f" Scores are weighted by {goal.weights.name!r}."
        if self.test_result:
            note += f" Tested on {counted(self.test_result.rows, 'other row')}."
        sources = {"test": self.test_scores, "cross-validation": self.validation_scores}
        return training.scores_section(note, sources, self._state["higher_is_better"])

    def sections(self) -> list[Section]:
        return [
            self.summary(),
            *(evaluation_sections(self.test_result) if self.test_result else []),
            *self.leaderboard.sections(),
            *self.decisions.sections(),
            training.columns_section(self.columns),
        ]

    def to_dict(self) -> dict[str, Any]:
        classes = [list(target.classes) for target in self.goal.targets]
        return {
            "target": self.recipe.target,
            "task": self.task,
            "classes": (classes if self.goal.is_several else classes[0]) if classes[0] else None,
            "threshold": self.threshold,
            "columns": self.columns,
            "rows": self._state["rows"],
            "seconds": self._state["seconds"],
            "validation_scores": self.validation_scores,
            "test_scores": self.test_scores,
            **self.leaderboard.to_dict(),
            **self.decisions.to_dict(),
        }

    def __repr__(self) -> str:
        scores = self.test_scores or self.validation_scores
        source = "test" if self.test_scores else "cross-validated"
        score = f", {source} {self.metric} {number(scores[self.metric])}" if scores else ""
        return f"<fitwright.Model of {listed(self.goal.names)}: {self.task}{score}>"
