"""The finished blend: its members' pipelines as plain data, and their joint prediction."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from fitwright.learners.contract import Predictor
from fitwright.learners.registry import LEARNERS
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State
from fitwright.recipe.settings import Member, MemberFit
from fitwright.search.candidate import at_round, pipeline_predictor
from fitwright.search.trial import Trial


@dataclass(frozen=True)
class Part:
    """A member of the blend: the mean of a trial's fits, given as rounds by fold."""

    trial: Trial
    weight: float
    rounds: dict[int | None, int]

    def as_recipe(self) -> Member:
        fit = self.trial.fits[next(iter(self.rounds))]
        defaults = LEARNERS[self.trial.candidate.learner].DEFAULTS
        changed = {k: v for k, v in fit.settings.items() if v != defaults[k] and k != "rounds"}
        return Member(
            **{**asdict(self.trial.candidate), "settings": changed},
            weight=self.weight,
            fits=[MemberFit(fold=fold, rounds=rounds) for fold, rounds in self.rounds.items()],
        )


def ensemble_state(parts: Sequence[Part], prior: Array, intercept: float) -> State:
    return {
        "offset": prior * (1 - sum(part.weight for part in parts)) + intercept,
        "members": [
            {
                "name": part.trial.candidate.name,
                "weight": part.weight,
                "pipelines": [
                    at_round(part.trial.fits[fold].pipeline, rounds)
                    for fold, rounds in part.rounds.items()
                ],
            }
            for part in parts
        ],
    }


def ensemble_predictor(state: State) -> Predictor:
    terms = [
        (member["weight"] / len(member["pipelines"]), pipeline_predictor(pipeline))
        for member in state["members"]
        for pipeline in member["pipelines"]
    ]

    def predict(x: Array) -> Array:
        raw = np.zeros((len(x), 1)) + state["offset"]
        for weight, member in terms if len(x) else ():
            raw += weight * member(x)
        return raw

    return predict
