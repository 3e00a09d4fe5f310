"""The trials that share a number of folds, and their blend."""

from dataclasses import dataclass

import numpy as np

from fitwright.learners.registry import LEARNERS
from fitwright.measures.arrays import Array
from fitwright.search.blend import cost_units, cross_fitted, fit_blend
from fitwright.search.fitting import Problem
from fitwright.search.trial import Trial


@dataclass(frozen=True)
class Standing:
    """`loss` is on the rows that the blend was fitted to, so it only steers the search."""

    depth: int
    weights: dict[Trial, float]
    intercept: float
    loss: float

    @property
    def members(self) -> list[Trial]:
        """Heaviest first."""
        weighted = [trial for trial, weight in self.weights.items() if weight > 0]
        return sorted(weighted, key=lambda trial: -self.weights[trial])


class Judge:
    def __init__(self, problem: Problem) -> None:
        self.objective, self.folds, self.y = problem.objective, problem.folds, problem.y.open()
        self.prior = self.objective.prior(self.y)

    def truth(self, depth: int) -> Array:
        return self.folds.validated(self.y, depth)

    def standing(self, trials: list[Trial], depth: int) -> Standing:
        y, (scores, costs) = self.truth(depth), _scores_and_costs(trials, depth)
        blend = fit_blend(self.objective, y, scores, self.prior, costs)
        loss = self.objective.losses(y, blend.apply(scores, self.prior)).mean()
        weights = dict(zip(trials, blend.weights.round(4).tolist(), strict=True))
        return Standing(depth, weights, round(blend.intercept, 6), float(loss))

    def honest_scores(self, standing: Standing) -> Array:
        """The blend's raw scores, where no row had a say in its own members or weights."""
        depth = standing.depth
        scores, costs = _scores_and_costs(list(standing.weights), depth)
        groups = self.folds.validated_groups(depth)
        return cross_fitted(self.objective, self.truth(depth), scores, self.prior, costs, groups)


def _scores_and_costs(trials: list[Trial], depth: int) -> tuple[Array, Array]:
    copies = [depth if LEARNERS[trial.candidate.learner].KEEPS_FOLDS else 1 for trial in trials]
    costs = [
        cost_units(*(n * np.array(t.cost(depth)))) for t, n in zip(trials, copies, strict=True)
    ]
    return np.stack([trial.validated(depth).scores for trial in trials]), np.array(costs)
