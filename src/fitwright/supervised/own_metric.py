"""A user's own metric, in scikit-learn's form. docs/own-code.md gives the contract."""

import inspect
from dataclasses import replace
from typing import Any

import numpy as np

from fitwright.errors import SettingError
from fitwright.measures.arrays import Array
from fitwright.measures.metrics import METRICS, Metric, Outcome, Reads
from fitwright.model.own_code import OwnCode
from fitwright.supervised.goal import Goal, Known

PROBE_ROWS = 500


def own_name(path: str) -> str:
    name = OwnCode(path, None).name.strip("<>")
    return f"own_{name}" if name in (*METRICS, "lambda") else name


def own_metric(code: OwnCode, goal: Goal, higher_is_better: bool = True) -> Metric:
    if hasattr(code.value, "_score_func"):
        raise SettingError("The metric is a scikit-learn scorer. Give the function that it wraps.")
    try:
        names = list(inspect.signature(code.value).parameters)
    except (TypeError, ValueError):
        raise SettingError(f"The metric {code.name} is not a function.") from None
    reads: Reads = "values"
    if goal.kind != "values":
        wants_shares = any(word in "".join(names[1:2]).lower() for word in ("prob", "score"))
        reads = "probabilities" if wants_shares else "labels"

    options: dict[str, Any] = {}
    is_binary = goal.has_threshold and not goal.is_several
    if (
        is_binary
        and "pos_label" in names
        and "pos_label" not in getattr(code.value, "keywords", ())
    ):
        options["pos_label"] = goal.targets[0].classes[1] if reads == "labels" else 1

    def compute(rows: Outcome) -> float:
        actual, predicted = labels_of(goal, rows.truth), rows.predicted
        if reads == "labels":
            predicted = labels_of(goal, rows.chosen)
        elif goal.has_threshold:  # 1 is the class that the probabilities are of
            actual, predicted = rows.truth, predicted[:, 1] if is_binary else predicted
        is_weighted = rows.weights is not None and "sample_weight" in names
        weights = {"sample_weight": rows.weights} if is_weighted else {}
        try:
            return float(code.value(actual, predicted, **options, **weights))
        except Exception as error:
            hint = " For probabilities, name its second parameter y_prob." * (reads == "labels")
            raise SettingError(
                f"The metric {code.name} failed with {type(error).__name__}: {error}. It was "
                f"given the predicted {reads}.{hint}"
            ) from error

    return Metric((goal.kind,), reads, higher_is_better, compute)


def with_direction(metric: Metric, code: OwnCode, goal: Goal, known: Known) -> Metric:
    """Whether higher is better shows in the scores of right answers and of shuffled ones."""
    truth = known.truth[:PROBE_ROWS]
    right = truth
    if goal.kind != "values":
        is_class = (
            truth if goal.is_several else truth[:, None] == np.arange(len(goal.targets[0].classes))
        )
        right = 0.98 * is_class + 0.02 / (2 if goal.is_several else is_class.shape[1])
    order = np.random.default_rng(0).permutation(len(truth))
    good = metric.compute(Outcome(truth, right, truth))
    bad = metric.compute(Outcome(truth, right[order], truth[order]))
    stated = getattr(code.value, "higher_is_better", None)
    if stated is None and not (good > bad or good < bad):
        raise SettingError(
            f"The metric {code.name} gives {good} for right answers and {bad} for shuffled ones, "
            f"so it is unclear which way is better. It is called with the actual and the predicted "
            f"{metric.reads}. If that is right, set {code.name}.higher_is_better."
        )
    return replace(metric, higher_is_better=bool(good > bad if stated is None else stated))


def labels_of(goal: Goal, positions: Array) -> Array:
    """Classes as they were spelt in training. Values stay as they are."""
    if goal.kind == "values":
        return positions
    if not goal.is_several:
        return goal.targets[0].labels[positions]
    columns = [target.labels[own] for target, own in zip(goal.targets, positions.T, strict=True)]
    is_alike = len({column.dtype for column in columns}) == 1
    return np.stack(columns, axis=1, dtype=None if is_alike else object)
