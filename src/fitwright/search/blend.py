"""Weights for adding up raw scores, with each member's cost in view.

The weights need not sum to one. For classes their sum acts as a temperature, which calibrates the
probabilities. Mild priors pull them towards an even average, which matters on few rows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Objective, weighted
from fitwright.search.folds import GROUPS

EVEN_PRIOR = 15.0
SUM_PRIOR = {"classification": 10.0, "regression": 300.0}
INTERCEPT_PRIOR = 1000.0
# The share of the loss that a member must save for each unit of its cost.
PRICE = 1e-4
MOST_MEMBERS = 8
LEAST_WEIGHT = 0.02
MOST_SCORES = 150_000


@dataclass(frozen=True)
class Blend:
    """A raw score is `prior + intercept + weights @ (scores - prior)`."""

    weights: Array
    intercept: float = 0.0

    def apply(self, scores: Array, prior: Array) -> Array:
        return prior + self.intercept + np.tensordot(self.weights, scores - prior, 1)


@dataclass(frozen=True)
class Evidence:
    """Validation rows, at these `positions`, and each possible member's raw `scores` for them."""

    objective: Objective
    y: Array
    scores: Array
    prior: Array
    positions: Array
    weights: Array | None = None

    def take(self, rows: Array | slice) -> "Evidence":
        weights = None if self.weights is None else self.weights[rows]
        scores, positions = self.scores[:, rows], self.positions[rows]
        return Evidence(self.objective, self.y[rows], scores, self.prior, positions, weights)

    def loss(self, raw: Array) -> float:
        return self.objective.mean_loss(self.y, raw, self.weights)


def cost_units(microseconds: float, megabytes: float) -> float:
    return 0.5 + microseconds / 10 + megabytes / 2


def fit_blend(evidence: Evidence, costs: Array, usage: Array | None = None) -> Blend:
    """`usage` has the share of each limit that each possible member would take."""
    problem = _Problem(evidence.take(slice(max(1000, MOST_SCORES // evidence.objective.width))))
    members = np.ones(problem.count, bool)
    weights, loss = problem.minimise(members, problem.start())
    hessian, pull = problem.quadratic(weights)
    if usage is not None:
        members = _within_limits(hessian, pull, usage)
    members = _worth_their_cost(hessian, pull, PRICE * loss * costs, members)
    weights, _ = problem.minimise(members, _nonnegative(hessian, pull, members))
    return Blend(weights[: problem.count], float(weights[problem.count :] @ problem.signs))


def cross_fitted(evidence: Evidence, weigh: Callable[[Evidence], Blend]) -> Array:
    """Blended scores in which each group's weights come from the other groups."""
    scores, groups = evidence.scores, evidence.positions % GROUPS
    raw = np.empty(scores.shape[1:])
    for group in np.unique(groups):
        own = groups == group
        blend = (
            Blend(np.full(len(scores), 1 / len(scores)))
            if own.all()
            else weigh(evidence.take(~own))
        )
        raw[own] = blend.apply(scores[:, own], evidence.prior)
    return raw


class _Problem:
    """The penalised log likelihood. An intercept is two more weights, one for each sign."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.count, objective = evidence, len(evidence.scores), evidence.objective
        self.own_losses = np.array([evidence.loss(one) for one in evidence.scores])
        self.signs = np.array([] if objective.is_classification else [1.0, -1.0])
        ones = self.signs[:, None, None] * np.ones(evidence.scores.shape[1:])
        directions = evidence.scores - evidence.prior
        self.directions = np.concatenate([directions, ones], dtype=np.float64)
        self.scale = float(len(evidence.y))
        if not objective.is_classification:
            self.scale *= objective.width / (2 * self.own_losses.min() + 1e-12)
        is_member = np.arange(len(self.directions)) < self.count
        sum_prior = SUM_PRIOR["classification" if objective.is_classification else "regression"]
        self.penalty = np.diag(np.where(is_member, EVEN_PRIOR, INTERCEPT_PRIOR))
        self.penalty += sum_prior * np.outer(is_member, is_member)
        self.pull = (sum_prior + EVEN_PRIOR / 4) * is_member

    def start(self) -> Array:
        return np.eye(len(self.directions))[self.own_losses.argmin()]

    def loss(self, weights: Array) -> float:
        return self.scale * self.evidence.loss(self._raw(weights))

    def quadratic(self, weights: Array) -> tuple[Array, Array]:
        """Near these weights, the value is `w @ hessian @ w / 2 - pull @ w` and a constant."""
        rows, raw = self.evidence, self._raw(weights)
        gradient = weighted(rows.objective.gradient(rows.y, raw), rows.weights)
        slopes = np.tensordot(self.directions, gradient, 2)
        hessian = rows.objective.curvature(rows.y, raw, self.directions, rows.weights)
        scale = self.scale / (len(raw) if rows.weights is None else rows.weights.sum())
        return scale * hessian + self.penalty, scale * (hessian @ weights - slopes) + self.pull

    def minimise(self, members: Array, weights: Array) -> tuple[Array, float]:
        """Newton's method, with steps halved until they help."""
        value = self._value(weights)
        for _ in range(10):
            step = _nonnegative(*self.quadratic(weights), members) - weights
            while (new := self._value(weights + step)) > value and np.abs(step).max() > 1e-3:
                step /= 2
            weights, gain, value = weights + step, value - new, new
            if gain < 0.05:
                break
        return weights, self.loss(weights)

    def _raw(self, weights: Array) -> Array:
        return self.evidence.prior + np.tensordot(weights, self.directions, 1)

    def _value(self, weights: Array) -> float:
        return self.loss(weights) + _quadratic_value(self.penalty, self.pull, weights)


def _within_limits(hessian: Array, pull: Array, usage: Array) -> Array:
    """Add the member that saves most, for as long as one has room."""
    members, each = np.zeros(len(usage), bool), np.eye(len(usage), dtype=bool)
    while members.sum() < MOST_MEMBERS:
        has_room = ~members & (usage + usage[members].sum(axis=0) <= 1).all(axis=1)
        if not has_room.any():
            break
        members = min(
            members | each[has_room],
            key=lambda some: _quadratic_value(hessian, pull, _nonnegative(hessian, pull, some)),
        )
    return members


def _worth_their_cost(hessian: Array, pull: Array, prices: Array, allowed: Array) -> Array:
    """Drop the member that saves least for its price, for as long as that pays."""
    members = _nonnegative(hessian, pull, allowed)[: len(prices)] > 0
    while members.sum() > 1:
        weights = _nonnegative(hessian, pull, members)
        value = _quadratic_value(hessian, pull, weights)
        surplus = np.full(len(prices), np.inf)
        for member in np.flatnonzero(members):
            others = _nonnegative(hessian, pull, members & (np.arange(len(prices)) != member))
            surplus[member] = _quadratic_value(hessian, pull, others) - value - prices[member]
            if weights[member] < LEAST_WEIGHT:
                surplus[member] = min(surplus[member], 0)
        if surplus.min() > 0 and members.sum() <= MOST_MEMBERS:
            break
        members[surplus.argmin()] = False
    return members


def _nonnegative(hessian: Array, pull: Array, members: Array) -> Array:
    from scipy.optimize import nnls

    free = np.flatnonzero(np.append(members, np.ones(len(pull) - len(members), bool)))
    weights = np.zeros(len(pull))
    if len(free):
        part = hessian[np.ix_(free, free)]
        root = np.linalg.cholesky(part + 1e-11 * np.diag(np.diag(part)))
        weights[free] = nnls(root.T, np.linalg.solve(root, pull[free]), maxiter=100 * len(free))[0]
    return weights


def _quadratic_value(hessian: Array, pull: Array, weights: Array) -> float:
    return float(weights @ hessian @ weights / 2 - pull @ weights)
