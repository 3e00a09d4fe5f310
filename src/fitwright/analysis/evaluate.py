"""How well a model predicts rows whose answers are known."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from fitwright.data.table import Table
from fitwright.errors import counted, warn
from fitwright.measures.arrays import Array
from fitwright.measures.metrics import ranked_counts, scored_classes
from fitwright.supervised.model import SupervisedModel
from fitwright.supervised.outputs import all_scores
from fitwright.supervised.target import Target

CURVE_POINTS = 200
MOST_CURVES = 12
MOST_POINTS = 2000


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
    scores: dict[str, float | None]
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
    target = model.target
    rows, truth = target.known_rows(table)
    if lost := table.frame.height - len(rows):
        warn(f"Left out {counted(lost, 'row')} where {target.name!r} is missing.")
        table = replace(table, frame=table.frame[rows])
    predicted = model.outputs(table, is_quiet)
    details = (
        _of_classes(target, truth, predicted) if target.classes else _of_values(truth, predicted)
    )
    evaluation = Evaluation(
        target=target.name,
        task=target.task,
        rows=len(rows),
        metric=model.metric,
        scores=all_scores(target, model.metric, truth, predicted),
        **details,
    )
    actual = pl.Series(target.classes).gather(truth) if target.classes else pl.Series(truth)
    return Tested(
        evaluation, rows, model.tabulate(predicted).insert_column(0, actual.alias("actual"))
    )


def _of_classes(target: Target, truth: Array, predicted: Array) -> dict[str, Any]:
    count = len(target.classes)
    confusion = np.bincount(truth * count + predicted.argmax(axis=1), minlength=count**2)
    sizes = np.bincount(truth, minlength=count)
    drawable = [code for code in scored_classes(predicted) if 0 < sizes[code] < len(truth)]
    largest = sorted(sorted(drawable, key=lambda code: -sizes[code])[:MOST_CURVES])
    return {
        "classes": target.classes,
        "confusion": confusion.reshape(count, count).tolist(),
        "roc_curves": [_roc(target.classes[c], truth == c, predicted[:, c]) for c in largest],
    }


def _roc(label: Any, is_positive: Array, scores: Array) -> RocCurve:
    true, false = (counts / counts[-1] for counts in ranked_counts(is_positive, scores))
    kept = np.unique((true + false).searchsorted(np.linspace(0, 2, CURVE_POINTS)))
    return RocCurve(
        label=label,
        false_positive_rate=false[kept].round(5).tolist(),
        true_positive_rate=true[kept].round(5).tolist(),
    )


def _of_values(truth: Array, predicted: Array) -> dict[str, Any]:
    step = -(-len(truth) // MOST_POINTS)
    return {"actual": truth[::step].tolist(), "predicted": predicted[::step].tolist()}
