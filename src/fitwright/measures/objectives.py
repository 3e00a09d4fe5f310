"""What learners and the blend minimise.

A raw score has one row for each table row, and `width` columns: the standardised value or the
logarithm of the mean for each target, the log odds of each label, or one logit for each class.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fitwright.measures.arrays import Array


@dataclass(frozen=True)
class Objective:
    """`y` has one column for each target, or one dimension for a single one."""

    name: ClassVar[str]
    # How a raw score follows from a mean of `expected`.
    link: ClassVar[str] = "identity"
    is_classification: ClassVar[bool] = False
    width: int = 1

    def prior(self, y: Array, weights: Array | None = None) -> Array:
        """The best raw score for a row of which nothing is known."""
        raise NotImplementedError

    def losses(self, y: Array, raw: Array) -> Array:
        cells = self._losses(self.expected(y), raw)
        return cells[:, 0] if self.width == 1 else cells.sum(axis=1)

    def mean_loss(self, y: Array, raw: Array, weights: Array | None = None) -> float:
        return float(np.average(self.losses(y, raw), weights=weights))

    def gradient(self, y: Array, raw: Array) -> Array:
        return self.output(raw) - self.expected(y).astype(raw.dtype, copy=False)

    def bend(self, y: Array, raw: Array) -> Array:
        """The second derivative in each raw score, or its expected value."""
        return np.ones_like(raw)

    def curvature(self, y: Array, raw: Array, directions: Array, weights: Array | None) -> Array:
        """The summed loss's Hessian in the factors of `raw + factors @ directions`."""
        flat = directions.reshape(len(directions), -1)
        return (flat * weighted(self.bend(y, raw), weights).ravel()) @ flat.T

    def output(self, raw: Array) -> Array:
        """Values or probabilities, in the shape of `raw`."""
        return raw

    def expected(self, y: Array) -> Array:
        """The outputs of a perfect model."""
        return y[:, None] if y.ndim == 1 else y

    def _losses(self, expected: Array, raw: Array) -> Array:
        raise NotImplementedError


class Squared(Objective):
    name = "squared"

    def prior(self, y: Array, weights: Array | None = None) -> Array:
        return np.average(self.expected(y).astype(np.float64), axis=0, weights=weights)

    def _losses(self, expected: Array, raw: Array) -> Array:
        return (raw - expected) ** 2 / 2


@dataclass(frozen=True)
class Quantile(Objective):
    """Twice the pinball loss, rounded off near zero so that it has a gradient."""

    name = "quantile"
    SMOOTHING: ClassVar[float] = 0.01
    share: float = 0.5

    def prior(self, y: Array, weights: Array | None = None) -> Array:
        values = self.expected(y).astype(np.float64)
        return np.quantile(values, self.share, axis=0, weights=weights, method="inverted_cdf")

    def gradient(self, y: Array, raw: Array) -> Array:
        return super().gradient(y, raw) * self.bend(y, raw) + (1 - 2 * self.share)

    def bend(self, y: Array, raw: Array) -> Array:
        return 1 / np.hypot(super().gradient(y, raw), self.SMOOTHING)

    def _losses(self, expected: Array, raw: Array) -> Array:
        tilt, excess = 1 - 2 * self.share, raw - expected
        least = self.SMOOTHING * (1 - tilt**2) ** 0.5
        return np.maximum(np.hypot(excess, self.SMOOTHING) + tilt * excess - least, 0)


class Absolute(Quantile):
    name = "absolute"


@dataclass(frozen=True)
class Tweedie(Objective):
    """Half the deviance of amounts that are never negative."""

    name = "tweedie"
    link = "log"
    power: float = 1.5

    def prior(self, y: Array, weights: Array | None = None) -> Array:
        return np.log(Squared().prior(y, weights) + 0.5 / len(y))

    def gradient(self, y: Array, raw: Array) -> Array:
        return super().gradient(y, raw) * self.output(raw) ** (1 - self.power)

    def bend(self, y: Array, raw: Array) -> Array:
        return self.output(raw) ** (2 - self.power)

    def output(self, raw: Array) -> Array:
        return np.exp(np.clip(raw, -30, 30))

    def _losses(self, expected: Array, raw: Array) -> Array:
        mean = self.output(raw.astype(np.float64))
        return np.maximum(half_deviance(expected.astype(np.float64), mean, self.power), 0)


@dataclass(frozen=True)
class Poisson(Tweedie):
    name = "poisson"
    power: float = 1.0


class Logistic(Objective):
    name = "logistic"
    link = "logit"
    is_classification = True

    def prior(self, y: Array, weights: Array | None = None) -> Array:
        positives = len(y) * Squared().prior(y, weights)
        return np.log((positives + 0.5) / (len(y) - positives + 0.5))

    def output(self, raw: Array) -> Array:
        return 1 / (1 + np.exp(-np.maximum(raw, -80)))

    def bend(self, y: Array, raw: Array) -> Array:
        share = self.output(raw)
        return share * (1 - share)

    def _losses(self, expected: Array, raw: Array) -> Array:
        return np.maximum(raw, 0) - raw * (expected > 0) + np.log1p(np.exp(-np.abs(raw)))


class Softmax(Objective):
    name = "softmax"
    link = "log"
    is_classification = True

    def prior(self, y: Array, weights: Array | None = None) -> Array:
        counts = np.bincount(y, weights, minlength=self.width) + 0.5
        return np.log(counts / counts.sum())

    def losses(self, y: Array, raw: Array) -> Array:
        shifted = _shifted(raw)
        return np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(y)), y]

    def bend(self, y: Array, raw: Array) -> Array:
        return self.output(raw)

    def curvature(self, y: Array, raw: Array, directions: Array, weights: Array | None) -> Array:
        means = np.einsum("mrc,rc->mr", directions, self.output(raw))
        return super().curvature(y, raw, directions - means[:, :, None], weights)

    def output(self, raw: Array) -> Array:
        weights = np.exp(np.maximum(_shifted(raw), -40))  # tinier floats are slow to multiply
        return weights / weights.sum(axis=1, keepdims=True)

    def expected(self, y: Array) -> Array:
        return y[:, None] == np.arange(self.width)


def weighted(values: Array, weights: Array | None) -> Array:
    """Each row of `values` times its weight."""
    return values if weights is None else (values.T * weights).T


def half_deviance(actual: Array, mean: Array, power: float) -> Array:
    if power == 1:
        return actual * np.log(np.where(actual > 0, actual, 1) / mean) - actual + mean
    low, high = 1 - power, 2 - power
    return actual**high / (low * high) - actual * mean**low / low + mean**high / high


def _shifted(raw: Array) -> Array:
    return raw - raw.max(axis=1, keepdims=True)
