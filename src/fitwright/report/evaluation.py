"""Sections about predictions on rows with known answers."""

from fitwright.analysis.evaluate import Evaluation
from fitwright.errors import counted
from fitwright.report.section import Grid, Section, chart_text, number, xy_chart

MOST_CONFUSED_CLASSES = 30
_GUIDE = {
    "mode": "lines",
    "line": {"color": "#9aa3ad", "dash": "dot"},
    "showlegend": False,
    "hoverinfo": "skip",
}


def evaluation_sections(evaluation: Evaluation) -> list[Section]:
    if evaluation.by_target:
        return [_targets(evaluation)]
    if evaluation.task == "regression":
        return [_residuals(evaluation)]
    sections = [_roc(evaluation)] if evaluation.roc_curves else []
    if len(evaluation.classes) <= MOST_CONFUSED_CLASSES:
        sections.append(_confusion(evaluation))
    return sections


def _targets(evaluation: Evaluation) -> Section:
    metrics = list(next(iter(evaluation.by_target.values())))
    rows = [[name, *map(number, own.values())] for name, own in evaluation.by_target.items()]
    return Section("Each target", grid=Grid(["target", *metrics], rows, metrics))


def _roc(evaluation: Evaluation) -> Section:
    curves = [
        {
            "x": curve.false_positive_rate,
            "y": curve.true_positive_rate,
            "mode": "lines",
            "name": chart_text(curve.label),
            "showlegend": True,
        }
        for curve in evaluation.roc_curves
    ]
    chart = xy_chart(
        [*curves, {"x": [0, 1], "y": [0, 1], **_GUIDE}], "False positive rate", "True positive rate"
    )
    note = "A class against the rest, at every threshold. The dotted line is guessing."
    return Section("ROC curve", note, charts=[chart])


def _confusion(evaluation: Evaluation) -> Section:
    labels = [str(label) for label in evaluation.classes]
    rows = [
        [label, *(f"{count:,}" for count in counts)]
        for label, counts in zip(labels, evaluation.confusion, strict=True)
    ]
    note = (
        f"{counted(evaluation.rows, 'row')}: the actual class down, and the predicted one across."
    )
    return Section("Confusion", note, Grid(["", *labels], rows, labels))


def _residuals(evaluation: Evaluation) -> Section:
    actual, predicted = evaluation.actual, evaluation.predicted
    residuals = [truth - guess for truth, guess in zip(actual, predicted, strict=True)]
    span, name = [min(predicted), max(predicted)], chart_text(evaluation.target)
    dots = {
        "x": predicted,
        "mode": "markers",
        "marker": {"size": 5, "opacity": 0.5},
        "showlegend": False,
        "name": "",
    }
    charts = [
        xy_chart(
            [{**dots, "y": actual}, {"x": span, "y": span, **_GUIDE}],
            f"Predicted {name}",
            f"Actual {name}",
        ),
        xy_chart(
            [{**dots, "y": residuals}, {"x": span, "y": [0, 0], **_GUIDE}],
            f"Predicted {name}",
            "Actual less predicted",
        ),
    ]
    note = f"{len(actual):,} of {counted(evaluation.rows, 'row')}. The dotted lines are perfect."
    return Section("Residuals", note, charts=charts)
