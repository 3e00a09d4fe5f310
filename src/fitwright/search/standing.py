"""The trials that share a number of folds, and their blend."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from fitwright.measures.arrays import Array
from fitwright.search.blend import Blend, Evidence, cost_units, cross_fitted, fit_blend
from fitwright.search.fitting import Problem
from fitwright.search.limits import Limits
from fitwright.search.trial import Trial

# A score in which higher is better, for the raw scores of the rows at some positions.
Merit = Callable[[Array, Array], float]
RIVALS = 5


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


@dataclass
class Judge:
    """`ensemble` is as in the settings. With `merit`, that has the last word and not the loss."""

    problem: Problem
    ensemble: str = "voting"
    limits: Limits | None = None
    merit: Merit | None = None

    def __post_init__(self) -> None:
        self.prior = self.problem.prior()

    def keeps_folds(self, trial: Trial) -> bool:
        """Whether a member is a bag of its folds' fits, and not one fit on all rows."""
        if self.ensemble == "bagging":
            return True
        is_free = self.limits is None and self.problem.selected is None
        return (
            is_free
            and self.problem.folds.ends is None
            and trial.candidate.module.TRAITS.keeps_folds
        )

    def standing(self, trials: list[Trial], depth: int) -> Standing:
        evidence = self.evidence(trials, depth)
        blend = self._weigher(trials, depth)(evidence)
        loss = evidence.loss(blend.apply(evidence.scores, self.prior))
        weights = dict(zip(trials, blend.weights.round(4).tolist(), strict=True))
        return Standing(depth, weights, round(blend.intercept, 6), loss)

    def honest_scores(self, standing: Standing) -> Array:
        """The blend's raw scores, where no row had a say in its own members or weights."""
        trials, depth = list(standing.weights), standing.depth
        return cross_fitted(self.evidence(trials, depth), self._weigher(trials, depth))

    def evidence(self, trials: list[Trial], depth: int) -> Evidence:
        problem, positions = self.problem, self.problem.folds.positions(depth)
        scores = np.stack([trial.validated(depth).scores for trial in trials])
        weights = None if problem.weights is None else problem.weights.open()[positions]
        y = problem.y.open()[positions]
        return Evidence(problem.objective, y, scores, self.prior, positions, weights)

    def _weigher(self, trials: list[Trial], depth: int) -> Callable[[Evidence], Blend]:
        copies = np.array([depth if self.keeps_folds(trial) else 1 for trial in trials])
        costs = np.array([trial.cost(depth) for trial in trials]) * copies[:, None]
        usage = None
        if self.limits is not None:
            usage = (
                np.array([self.limits.usage(trial, depth) for trial in trials]) * copies[:, None]
            )
        return partial(self._weigh, np.array([cost_units(*cost) for cost in costs]), usage)

    def _weigh(self, costs: Array, usage: Array | None, evidence: Evidence) -> Blend:
        if self.ensemble != "single" and self.merit is None:
            return fit_blend(evidence, costs, usage)
        alone = np.eye(len(costs))[np.argsort([evidence.loss(one) for one in evidence.scores])]
        options = [Blend(weights) for weights in alone]
        if self.ensemble != "single":
            blend = fit_blend(evidence, costs, usage)
            halves = [Blend((blend.weights + one) / 2, blend.intercept / 2) for one in alone]
            options = [blend, *halves[:RIVALS], *options[:RIVALS]]
        if usage is not None:
            options = [one for one in options if ((one.weights > 0) @ usage <= 1).all()]
        if (merit := self.merit) is None or not options:
            return options[0] if options else Blend(np.zeros(len(costs)))
        rows, scores = evidence.positions, evidence.scores
        return max(options, key=lambda one: merit(rows, one.apply(scores, self.prior)))
