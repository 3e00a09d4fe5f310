"""The model that users hold: the one below, with its conveniences."""

import os
from typing import Any

from fitwright.analysis.evaluate import evaluate
from fitwright.api.results import Decisions, Evaluation, Leaderboard, Viewable
from fitwright.compute.clock import Clock
from fitwright.errors import counted
from fitwright.model.file import save_model
from fitwright.report import training
from fitwright.report.evaluation import evaluation_sections
from fitwright.report.section import Section, number
from fitwright.supervised.model import SupervisedModel


class Model(Viewable, SupervisedModel):
    """A classifier or regressor that takes rows as raw as those that it was trained on."""

    # The evaluation on held-out rows. Only its scores are saved, as it holds some of their values.
    test_result: Evaluation | None = None

    @property
    def leaderboard(self) -> Leaderboard:
        return Leaderboard(self._state["leaderboard"], self.metric)

    @property
    def decisions(self) -> Decisions:
        return Decisions(self._state["decisions"])

    def evaluate(self, rows: Any) -> Evaluation:
        """Score the model on rows that have the target column."""
        return Evaluation(**vars(evaluate(self, self.open(rows)).evaluation))

    def refit(self, table: Any) -> "Model":
        """A new model: this blend, fitted to all the table's rows with no new search."""
        from fitwright.api.runs import run_training

        opened = self.with_trained_spelling(self.open(table))
        recipe = self.refit_recipe(opened.frame.columns)
        return run_training(opened, recipe, Clock()).model

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self, path)

    def title(self) -> str:
        return f"A model of {self.target.name}"

    def summary(self) -> Section:
        classes = f" into {len(self.target.classes)} classes" if self.target.classes else ""
        note = (
            f"{self.task.capitalize()}{classes}, from {counted(self._state['rows'], 'row')} "
            f"and {counted(len(self.columns), 'column')} in {self._state['seconds']:.1f} seconds."
        )
        if len(self.target.classes) == 2:
            note += f" The positive class is {self.target.classes[1]!r}."
        if self.test_result:
            note += f" Tested on {counted(self.test_result.rows, 'other row')}."
        sources = {"test": self.test_scores, "cross-validation": self.validation_scores}
        return training.scores_section(note, sources)

    def sections(self) -> list[Section]:
        return [
            self.summary(),
            *(evaluation_sections(self.test_result) if self.test_result else []),
            *self.leaderboard.sections(),
            *self.decisions.sections(),
            training.columns_section(self.columns),
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "target": self.target.name,
            "task": self.task,
            "classes": list(self.target.classes) or None,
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
        return f"<fitwright.Model of {self.target.name!r}: {self.task}{score}>"
