"""From raw scores to what users read: values in the target's unit, or probabilities."""

import numpy as np

from fitwright.measures.arrays import Array
from fitwright.measures.metrics import METRICS, score
from fitwright.supervised.dataset import objective_for
from fitwright.supervised.target import Target


def outputs(target: Target, raw: Array) -> Array:
    """One value a row, or one probability a row and class."""
    raw = raw.astype(np.float64, copy=False)
    if not target.is_classification:
        return raw[:, 0] * target.spread + target.centre
    shares = objective_for(target, None).output(raw)
    return np.concatenate([1 - shares, shares], axis=1) if raw.shape[1] == 1 else shares


def default_metric(target: Target) -> str:
    return {0: "rmse", 2: "roc_auc"}.get(len(target.classes), "log_loss")


def all_scores(
    target: Target, metric: str, truth: Array, predicted: Array
) -> dict[str, float | None]:
    """Every metric of the task, with `metric` first."""
    names = [metric, *(name for name in METRICS if METRICS[name].task == target.task)]
    return {name: score(name, truth, predicted) for name in dict.fromkeys(names)}
