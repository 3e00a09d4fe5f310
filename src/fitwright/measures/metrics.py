"""Scores that users read.

For classes, `truth` holds positions in the class list and `predicted` one probability a class.
A score is NaN where it is undefined, such as an AUC on rows of one class.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitwright.errors import SettingError, listed, suggestion
from fitwright.measures.arrays import Array
from fitwright.recipe.settings import Task


@dataclass(frozen=True)
class Metric:
    task: Task
    higher_is_better: bool
    compute: Callable[[Array, Array], float]


def ranked_counts(is_positive: Array, scores: Array) -> tuple[Array, Array]:
    """True and false positives at each distinct threshold, from the highest down."""
    order = np.argsort(-scores)
    last_of_ties = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    true = np.cumsum(is_positive[order])[last_of_ties]
    return np.append(0, true), np.append(0, last_of_ties + 1 - true)


def scored_classes(predicted: Array) -> range:
    """Of two classes the second is the positive one. Of more, each is set against the rest."""
    return range(1, 2) if predicted.shape[1] == 2 else range(predicted.shape[1])


def roc_auc(truth: Array, predicted: Array) -> float:
    return _mean_over_classes(
        truth, predicted, lambda true, false: np.trapezoid(true / true[-1], false / false[-1])
    )


def average_precision(truth: Array, predicted: Array) -> float:
    return _mean_over_classes(
        truth,
        predicted,
        lambda true, false: np.diff(true) @ (true[1:] / (true + false)[1:]) / true[-1],
    )


def log_loss(truth: Array, predicted: Array) -> float:
    return float(-np.log(np.maximum(predicted[np.arange(len(truth)), truth], 1e-15)).mean())


def accuracy(truth: Array, predicted: Array) -> float:
    return float((predicted.argmax(axis=1) == truth).mean())


def rmse(truth: Array, predicted: Array) -> float:
    return float(np.linalg.norm(truth - predicted) / math.sqrt(len(truth)))


def mae(truth: Array, predicted: Array) -> float:
    return float(np.abs(truth - predicted).mean())


def r2(truth: Array, predicted: Array) -> float:
    spread = float(truth.std())
    return 1 - (rmse(truth, predicted) / spread) ** 2 if spread else math.nan


METRICS = {
    "roc_auc": Metric("classification", True, roc_auc),
    "average_precision": Metric("classification", True, average_precision),
    "log_loss": Metric("classification", False, log_loss),
    "accuracy": Metric("classification", True, accuracy),
    "rmse": Metric("regression", False, rmse),
    "mae": Metric("regression", False, mae),
    "r2": Metric("regression", True, r2),
}


def find_metric(name: str, task: str | None = None) -> Metric:
    if name not in METRICS:
        raise SettingError(f"There is no metric {name!r}. {suggestion(name, METRICS)}")
    if task not in (None, METRICS[name].task):
        fitting = [other for other, metric in METRICS.items() if metric.task == task]
        raise SettingError(f"The metric {name!r} is not for {task}. Choose from {listed(fitting)}.")
    return METRICS[name]


def score(metric: str, truth: Array, predicted: Array) -> float | None:
    value = METRICS[metric].compute(truth, predicted)
    return value if math.isfinite(value) else None


def _mean_over_classes(
    truth: Array, predicted: Array, area: Callable[[Array, Array], Array | np.floating]
) -> float:
    counts = (
        ranked_counts(truth == code, predicted[:, code]) for code in scored_classes(predicted)
    )
    areas = [float(area(true, false)) for true, false in counts if true[-1] and false[-1]]
    return sum(areas) / len(areas) if areas else math.nan
