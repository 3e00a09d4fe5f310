"""The finished blend: its members' pipelines as plain data, and their joint prediction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fitwright.learners.contract import Predictor
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State
from fitwright.recipe.search import Member, MemberFit
from fitwright.search.pipeline import at_round, pipeline_predictor
from fitwright.search.trial import Trial


@dataclass(frozen=True)
class Part:
    """A member of the blend: the mean of a trial's fits, given as rounds by fold."""

    trial: Trial
    weight: float
    rounds: dict[int | None, int]

    def pipeline(self, fold: int | None) -> State:
        return at_round(self.trial.fits[fold].pipeline, self.rounds[fold])

    def as_recipe(self, is_teacher: bool = False) -> Member:
        candidate, fit = self.trial.candidate, self.trial.fits[next(iter(self.rounds))]
        usual = {**candidate.module.DEFAULTS, "rounds": fit.settings["rounds"]}
        is_whole = self.trial.folds.method == "table" and not is_teacher
        return Member(
            name=candidate.name,
            weight=self.weight,
            learner=candidate.learner,
            settings={k: v for k, v in fit.settings.items() if k not in usual or v != usual[k]},
            steps=list(candidate.steps),
            log_target=candidate.log_target,
            start=candidate.start,
            is_student=candidate.is_student,
            max_rows=candidate.max_rows,
            fits=[
                MemberFit(fold=None if is_whole else fold, rounds=rounds)
                for fold, rounds in self.rounds.items()
            ],
        )


@dataclass(frozen=True)
class Ensemble:
    """`teachers` labelled the rows that students learned from.

    A `stacker` corrects the blend, and `corrections` are its own for the validated rows.
    """

    parts: Sequence[Part]
    prior: Array
    intercept: float
    stacker: Part | None = None
    corrections: Array | float = 0.0
    teachers: Sequence[Part] = ()

    def state(self) -> State:
        return {
            "offset": self._offset(),
            "members": [
                {
                    "name": part.trial.name,
                    "weight": part.weight,
                    "pipelines": [part.pipeline(fold) for fold in part.rounds],
                }
                for part in self.parts
            ],
            "stacker": self.stacker and self.stacker.pipeline(None),
        }

    def of_fold(self, fold: int | None) -> State:
        """The state of the members' fits that left out this fold."""
        members = [{"weight": one.weight, "pipelines": [one.pipeline(fold)]} for one in self.parts]
        return {"offset": self._offset(), "members": members, "stacker": None}

    def _offset(self) -> Array:
        return self.prior * (1 - sum(part.weight for part in self.parts)) + self.intercept


def pipelines(state: State) -> Iterator[State]:
    return (pipeline for member in state["members"] for pipeline in member["pipelines"])


def ensemble_predictor(state: State, is_for_stacker: bool = False) -> Predictor:
    """A stacker sees the blend's scores, how each member differs from them, and the rows."""
    members = [
        (member["weight"], [pipeline_predictor(pipeline) for pipeline in member["pipelines"]])
        for member in state["members"]
    ]
    stacker = state["stacker"] and pipeline_predictor(state["stacker"])

    def predict(x: Array) -> Array:
        raw, scores = np.zeros((len(x), 1)) + state["offset"], []
        if not len(x):
            return raw
        for weight, bag in members:
            scores.append(sum(fit(x) for fit in bag) / len(bag))
            raw += weight * scores[-1]
        if not (stacker or is_for_stacker):
            return raw
        seen = np.hstack([raw, *(own - raw for own in scores), x], dtype=np.float32)
        return seen if is_for_stacker else stacker(seen)

    return predict
