"""How well a model predicts rows whose answers are known."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from fitwright.data.table import Table
from fitwright.errors import counted, listed, warn
from fitwright.measures.arrays import Array
from fitwright.measures.metrics import METRICS, Outcome, ranked_counts
from fitwright.supervised import answers
from fitwright.supervised.goal import Goal
from fitwright.supervised.model import SupervisedModel
from fitwright.supervised.target import Target

CURVE_POINTS = 200
MOST_CURVES = 12
MOST_POINTS = 2000
OF_A_TARGET = {
    "labels": {
        "roc_auc": "roc_auc",
        "f1": "macro_f1",
        "precision": "precision",
        "recall": "recall",
    },
    "values": {"rmse": "rmse", "mae": "mae", "r2": "r2"},
}


@dataclass(frozen=True, kw_only=True)
class RocCurve:
    label: Any
    false_positive_rate: list[float]
    true_positive_rate: list[float]


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """`confusion[actual][predicted]` counts rows. `actual` and `predicted` are a sample."""

    target: str
    task: str
    rows: int
    metric: str
    higher_is_better: bool
    scores: dict[str, float | None]
    by_target: dict[str, dict[str, float | None]] = field(default_factory=dict)
    classes: list[Any] = field(default_factory=list)
    confusion: list[list[int]] = field(default_factory=list)
    roc_curves: list[RocCurve] = field(default_factory=list)
    actual: list[float] = field(default_factory=list)
    predicted: list[float] = field(default_factory=list)

    @property
    def score(self) -> float | None:
        return self.scores[self.metric]


@dataclass(frozen=True)
class Tested:
    """`predictions` has `actual` and the columns of `predict_table`, for the table's `rows`."""

    evaluation: Evaluation
    rows: Array
    predictions: pl.DataFrame


def evaluate(model: SupervisedModel, table: Table, is_quiet: bool = False) -> Tested:
    goal, scorer = model.goal, model.scorer
    values = [target.of(table) for target in goal.targets]
    known = goal.known(table, values)
    if lost := int(np.isnan(values).any(axis=0).sum()):
        warn(f"Left out {counted(lost, 'row')} where {listed(goal.names)} is missing.")
    if len(known.rows) < table.frame.height:
        table = replace(table, frame=table.frame[known.rows])
    if scorer.metric is None:
        warn(
            f"The metric {scorer.setting!r} is Python code. If it can be imported, load with "
            "trust=True to get it."
        )
    predicted = model.outputs(table, is_quiet)
    outcome = scorer.outcome(known, predicted, model.chosen(predicted))
    bounds = model.bounds(predicted)
    scores = scorer.scores(outcome)
    if bounds is not None:
        scores["coverage"] = answers.coverage(outcome, bounds)
    evaluation = Evaluation(
        target=", ".join(goal.names),
        task=model.task,
        rows=len(known.rows),
        metric=scorer.name,
        higher_is_better=model.to_state()["higher_is_better"],
        scores=scores,
        **(_of_several(goal, outcome) if goal.is_several else _of_one(goal.targets[0], outcome)),
    )
    predictions = answers.tabulate(goal, predicted, outcome.chosen, bounds, known.truth)
    return Tested(evaluation, known.rows, predictions)


def _of_several(goal: Goal, outcome: Outcome) -> dict[str, Any]:
    by_target = {}
    for at, name in enumerate(goal.names):
        truth, predicted, chosen = (
            one[:, [at]] for one in (outcome.truth, outcome.predicted, outcome.chosen)
        )
        own = replace(outcome, truth=truth, predicted=predicted, chosen=chosen)
        by_target[name] = {
            key: METRICS[metric].score(own) for key, metric in OF_A_TARGET[goal.kind].items()
        }
    return {"by_target": by_target}


def _of_one(target: Target, outcome: Outcome) -> dict[str, Any]:
    truth, predicted, count = outcome.truth, outcome.predicted, len(target.classes)
    if not count:
        step = -(-len(truth) // MOST_POINTS)
        return {"actual": truth[::step].tolist(), "predicted": predicted[::step].tolist()}
    confusion = np.bincount(truth * count + outcome.chosen, minlength=count**2)
    sizes = np.bincount(truth, minlength=count)
    drawable = [code for code in outcome.scored() if 0 < sizes[code] < len(truth)]
    largest = sorted(sorted(drawable, key=lambda code: -sizes[code])[:MOST_CURVES])
    return {
        "classes": target.classes,
        "confusion": confusion.reshape(count, count).tolist(),
        "roc_curves": [_roc(target.classes[code], outcome, code) for code in largest],
    }


def _roc(label: Any, outcome: Outcome, code: int) -> RocCurve:
    found = ranked_counts(outcome.is_positive(code), outcome.predicted[:, code], outcome.weights)
    true, false = (counts / counts[-1] for counts in found)
    kept = np.unique((true + false).searchsorted(np.linspace(0, 2, CURVE_POINTS)))
    return RocCurve(
        label=label,
        false_positive_rate=false[kept].round(5).tolist(),
        true_positive_rate=true[kept].round(5).tolist(),
    )
