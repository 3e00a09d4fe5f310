"""What learners and the blend minimise.

A raw score has one row for each table row, and `width` columns: the standardised value, the
log odds of the second class, or one logit for each class.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fitwright.measures.arrays import Array


@dataclass(frozen=True)
class Objective:
    name: ClassVar[str]
    is_classification: ClassVar[bool] = False
    width: int = 1

    def prior(self, y: Array) -> Array:
        """The best raw score for a row of which nothing is known."""
        raise NotImplementedError

    def losses(self, y: Array, raw: Array) -> Array:
        raise NotImplementedError

    def gradient(self, y: Array, raw: Array) -> Array:
        return self.output(raw) - self.expected(y).astype(raw.dtype, copy=False)

    def curvature(self, y: Array, raw: Array, directions: Array) -> Array:
        """The summed loss's Hessian in the weights of `raw + weights @ directions`."""
        flat = directions.reshape(len(directions), -1)
        return (flat * self._bend(y, raw).ravel()) @ flat.T

    def output(self, raw: Array) -> Array:
        """Values or probabilities, in the shape of `raw`."""
        return raw

    def expected(self, y: Array) -> Array:
        """The outputs of a perfect model."""
        return y[:, None]

    def _bend(self, y: Array, raw: Array) -> Array:
        return np.ones_like(raw)


class Squared(Objective):
    name = "squared"

    def prior(self, y: Array) -> Array:
        return np.array([y.mean(dtype=np.float64)])

    def losses(self, y: Array, raw: Array) -> Array:
        return (raw[:, 0] - y) ** 2 / 2


class Absolute(Objective):
    """The absolute error, rounded off near zero so that it has a gradient."""

    name = "absolute"
    SMOOTHING = 0.01

    def prior(self, y: Array) -> Array:
        return np.array([np.median(y)], dtype=np.float64)

    def losses(self, y: Array, raw: Array) -> Array:
        return np.hypot(raw[:, 0] - y, self.SMOOTHING) - self.SMOOTHING

    def gradient(self, y: Array, raw: Array) -> Array:
        return super().gradient(y, raw) * self._bend(y, raw)

    def _bend(self, y: Array, raw: Array) -> Array:
        return 1 / np.hypot(super().gradient(y, raw), self.SMOOTHING)


class Logistic(Objective):
    name = "logistic"
    is_classification = True

    def prior(self, y: Array) -> Array:
        positives = np.count_nonzero(y)
        return np.log([(positives + 0.5) / (len(y) - positives + 0.5)])

    def losses(self, y: Array, raw: Array) -> Array:
        score = raw[:, 0]
        return np.maximum(score, 0) - score * (y > 0) + np.log1p(np.exp(-np.abs(score)))

    def output(self, raw: Array) -> Array:
        return 1 / (1 + np.exp(-np.maximum(raw, -80)))

    def _bend(self, y: Array, raw: Array) -> Array:
        share = self.output(raw)
        return share * (1 - share)


class Softmax(Objective):
    name = "softmax"
    is_classification = True

    def prior(self, y: Array) -> Array:
        counts = np.bincount(y, minlength=self.width) + 0.5
        return np.log(counts / counts.sum())

    def losses(self, y: Array, raw: Array) -> Array:
        shifted = _shifted(raw)
        return np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(y)), y]

    def curvature(self, y: Array, raw: Array, directions: Array) -> Array:
        means = np.einsum("mrc,rc->mr", directions, self.output(raw))
        return super().curvature(y, raw, directions - means[:, :, None])

    def output(self, raw: Array) -> Array:
        weights = np.exp(np.maximum(_shifted(raw), -40))  # tinier floats are slow to multiply
        return weights / weights.sum(axis=1, keepdims=True)

    def expected(self, y: Array) -> Array:
        return y[:, None] == np.arange(self.width)

    def _bend(self, y: Array, raw: Array) -> Array:
        return self.output(raw)


def _shifted(raw: Array) -> Array:
    return raw - raw.max(axis=1, keepdims=True)


OBJECTIVES = {kind.name: kind for kind in (Squared, Absolute, Logistic, Softmax)}
