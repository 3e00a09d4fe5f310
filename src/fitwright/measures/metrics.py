"""Scores that users read. One is NaN where it is undefined, such as an AUC on one class."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from fitwright.errors import SettingError, listed, suggestion
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import half_deviance

# One column of classes, several of yes or no, or one or more of numbers.
TargetKind = Literal["classes", "labels", "values"]
Reads = Literal["labels", "probabilities", "values"]
_NOUNS = {"classes": "classification", "labels": "several labels", "values": "regression"}


@dataclass(frozen=True)
class Outcome:
    """Rows to score.

    For classes, `truth` and `chosen` are positions in the class list, and `predicted` has one
    probability a class. With several targets, all three have one column for each.
    """

    truth: Array
    predicted: Array
    chosen: Array
    weights: Array | None = None
    quantile: float = 0.5
    power: float = 1.5

    def mean(self, values: Array) -> Any:
        return np.average(values, axis=0, weights=self.weights)

    def scored(self) -> range:
        """Of two classes the second is the positive one. Of more, each is set against the rest."""
        count = self.predicted.shape[1]
        return range(1, 2) if count == 2 and self.truth.ndim == 1 else range(count)

    def is_positive(self, code: int) -> Array:
        return self.truth == code if self.truth.ndim == 1 else self.truth[:, code] > 0

    def errors(self) -> tuple[Array, Array, Array]:
        """For each class or label, the shares of true positives, false positives and misses."""
        if self.truth.ndim == 2:
            hits = self.mean((self.truth > 0) & (self.chosen > 0))
            return hits, self.mean(self.chosen > 0) - hits, self.mean(self.truth > 0) - hits
        weights = np.ones(len(self.truth)) if self.weights is None else self.weights
        tally = partial(np.bincount, minlength=self.predicted.shape[1])
        weights = weights / weights.sum()
        hits = tally(self.truth, weights * (self.truth == self.chosen))
        return hits, tally(self.chosen, weights) - hits, tally(self.truth, weights) - hits


@dataclass(frozen=True)
class Metric:
    """One that has a `loss` is shown only for that loss, and asks for it when it is chosen."""

    kinds: tuple[TargetKind, ...]
    reads: Reads
    higher_is_better: bool
    compute: Callable[[Outcome], float]
    loss: str | None = None

    def score(self, outcome: Outcome) -> float | None:
        value = float(self.compute(outcome))
        return value if math.isfinite(value) else None

    def merit(self, value: float | None) -> float:
        """Higher is better."""
        return -math.inf if value is None else value if self.higher_is_better else -value


def ranked_counts(
    is_positive: Array, scores: Array, weights: Array | None = None
) -> tuple[Array, Array]:
    """True and false positives at each distinct threshold, from the highest down."""
    order = np.argsort(-scores)
    last_of_ties = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    sizes = 1 if weights is None else weights[order].astype(np.float64)
    true, false = (np.cumsum(sizes * one[order]) for one in (is_positive, ~is_positive))
    return np.append(0, true[last_of_ties]), np.append(0, false[last_of_ties])


def roc_auc(rows: Outcome) -> float:
    return _mean(
        [np.trapezoid(true / true[-1], false / false[-1]) for true, false in _curves(rows)]
    )


def average_precision(rows: Outcome) -> float:
    return _mean(
        [
            np.diff(true) @ (true[1:] / (true + false)[1:]) / true[-1]
            for true, false in _curves(rows)
        ]
    )


def log_loss(rows: Outcome) -> float:
    if rows.truth.ndim == 2:
        given = np.where(rows.truth > 0, rows.predicted, 1 - rows.predicted)
    else:
        given = rows.predicted[np.arange(len(rows.truth)), rows.truth]
    return rows.mean(-np.log(np.maximum(given, 1e-15))).mean()


def accuracy(rows: Outcome) -> float:
    """With several labels, a row counts only if all of them are right."""
    return rows.mean((rows.chosen == rows.truth).reshape(len(rows.truth), -1).all(axis=1))


def balanced_accuracy(rows: Outcome) -> float:
    hits, _, misses = rows.errors()
    is_present = hits + misses > 0
    return _mean(hits[is_present] / (hits + misses)[is_present])


def hamming_loss(rows: Outcome) -> float:
    return rows.mean(rows.chosen != rows.truth).mean()


def micro_f1(rows: Outcome) -> float:
    hits, alarms, misses = (part.sum() for part in rows.errors())
    return hits / (hits + alarms / 2 + misses / 2) if hits + alarms + misses else math.nan


def rmse(rows: Outcome) -> float:
    return _root_mean_square(rows, rows.truth - rows.predicted).mean()


def mae(rows: Outcome) -> float:
    return rows.mean(np.abs(rows.truth - rows.predicted)).mean()


def r2(rows: Outcome) -> float:
    spread = _root_mean_square(rows, rows.truth - rows.mean(rows.truth))
    if np.any(np.ptp(rows.truth, axis=0) == 0):
        return math.nan
    return (1 - (_root_mean_square(rows, rows.truth - rows.predicted) / spread) ** 2).mean()


def pinball_loss(rows: Outcome) -> float:
    short = rows.truth - rows.predicted
    return rows.mean(short * (rows.quantile - (short < 0))).mean()


def _deviance(rows: Outcome, power: float | None) -> float:
    if rows.truth.min() < 0 or rows.predicted.min() <= 0:
        return math.nan
    return 2 * rows.mean(half_deviance(rows.truth, rows.predicted, power or rows.power)).mean()


def _share_of_hits(rows: Outcome, alarm_weight: float, miss_weight: float) -> float:
    """The mean over the classes that occur or are predicted."""
    hits, alarms, misses = (part[rows.scored()] for part in rows.errors())
    total = hits + alarm_weight * alarms + miss_weight * misses
    return _mean((hits / np.where(total > 0, total, 1))[hits + alarms + misses > 0])


def _curves(rows: Outcome) -> Iterator[tuple[Array, Array]]:
    for code in rows.scored():
        true, false = ranked_counts(rows.is_positive(code), rows.predicted[:, code], rows.weights)
        if true[-1] and false[-1]:
            yield true, false


def _mean(values: Any) -> float:
    return float(np.mean(values)) if len(values) else math.nan


def _root_mean_square(rows: Outcome, values: Array) -> Any:
    size = np.maximum(np.abs(values).max(axis=0), 1e-300)  # so that squares do not overflow
    return size * np.sqrt(rows.mean((values / size) ** 2))


_BOTH: tuple[TargetKind, ...] = ("classes", "labels")
_f1 = partial(_share_of_hits, alarm_weight=0.5, miss_weight=0.5)
METRICS = {
    "roc_auc": Metric(_BOTH, "probabilities", True, roc_auc),
    "average_precision": Metric(_BOTH, "probabilities", True, average_precision),
    "log_loss": Metric(_BOTH, "probabilities", False, log_loss),
    "accuracy": Metric(_BOTH, "labels", True, accuracy),
    "balanced_accuracy": Metric(("classes",), "labels", True, balanced_accuracy),
    "f1": Metric(("classes",), "labels", True, _f1),
    "precision": Metric(_BOTH, "labels", True, lambda rows: _share_of_hits(rows, 1, 0)),
    "recall": Metric(_BOTH, "labels", True, lambda rows: _share_of_hits(rows, 0, 1)),
    "micro_f1": Metric(("labels",), "labels", True, micro_f1),
    "macro_f1": Metric(("labels",), "labels", True, _f1),
    "hamming_loss": Metric(("labels",), "labels", False, hamming_loss),
    "rmse": Metric(("values",), "values", False, rmse),
    "mae": Metric(("values",), "values", False, mae),
    "r2": Metric(("values",), "values", True, r2),
    "pinball_loss": Metric(("values",), "values", False, pinball_loss, "quantile"),
    "poisson_deviance": Metric(
        ("values",), "values", False, partial(_deviance, power=1), "poisson"
    ),
    "tweedie_deviance": Metric(
        ("values",), "values", False, partial(_deviance, power=None), "tweedie"
    ),
}


def find_metric(name: str, kind: TargetKind | None = None) -> Metric:
    if name not in METRICS:
        raise SettingError(f"There is no metric {name!r}. {suggestion(name, METRICS)}")
    if kind is not None and kind not in METRICS[name].kinds:
        fitting = [other for other, metric in METRICS.items() if kind in metric.kinds]
        raise SettingError(
            f"The metric {name!r} is not for {_NOUNS[kind]}. Choose from {listed(fitting, 15)}."
        )
    return METRICS[name]
