"""The training rows of one fit, as steps and learners see them."""

from dataclasses import dataclass, replace

import numpy as np

from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Objective, weighted

SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Rows:
    """`x` is read-only float32 with NaN for gaps, in a random order.

    `levels` counts the levels of each column that holds category codes, and is 0 for numbers.
    It is negative for the terms of a text, which the first step turns into numbers.
    A learner learns what to add to the raw scores in `offset`. `weights` are about 1 on average.
    `slopes` is 1 or -1 for each column with which the scores may only rise or fall.
    """

    x: Array
    levels: Array
    y: Array
    offset: Array
    objective: Objective
    seed: int
    threads: int = 1
    weights: Array | None = None
    slopes: Array | None = None

    @property
    def is_free(self) -> Array:
        """The columns that features may be made from. One with a slope would lose it."""
        return np.ones(len(self.levels), bool) if self.slopes is None else self.slopes == 0

    def with_columns(self, x: Array, levels: Array | int = 0) -> "Rows":
        """These rows with `x`, whose columns past the present ones have these `levels`."""
        added = np.zeros(x.shape[1] - len(self.levels), int)
        slopes = None if self.slopes is None else np.append(self.slopes, added)
        return replace(self, x=x, levels=np.append(self.levels, added + levels), slopes=slopes)

    def only(self, columns: Array) -> "Rows":
        slopes = None if self.slopes is None else self.slopes[columns]
        return replace(self, x=self.x[:, columns], levels=self.levels[columns], slopes=slopes)

    def take(self, rows: Array | slice) -> "Rows":
        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            offset=self.offset[rows] if len(self.offset) else self.offset,
            weights=None if self.weights is None else self.weights[rows],
        )

    def sample(self) -> Array:
        return self.x[:SAMPLE_ROWS]

    def prior(self) -> Array:
        return self.objective.prior(self.y, self.weights)

    def loss(self, raw: Array) -> float:
        return self.objective.mean_loss(self.y, raw, self.weights)

    def derivatives(self, raw: Array) -> tuple[Array, Array]:
        """The weighted gradient and curvature that boosting takes its steps by."""
        objective = self.objective
        # An absolute error has no curvature, so its steps are those of plain gradient descent.
        bend = np.full_like(raw, 2) if objective.link == "identity" else objective.bend(self.y, raw)
        if objective.name == "softmax":
            bend = 2 * bend * (1 - bend)
        elif objective.name == "squared":
            bend /= 2
        gradient = objective.gradient(self.y, raw)
        return weighted(gradient, self.weights), weighted(np.maximum(bend, 1e-6), self.weights)
