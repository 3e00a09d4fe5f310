"""A fitted candidate: plain data that takes encoded rows to raw scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from fitwright.features.rows import Rows
from fitwright.features.steps.registry import STEPS
from fitwright.learners.contract import Predictor, Referee, Settings
from fitwright.learners.registry import learner_named
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State
from fitwright.search.candidate import LINEAR_START, Candidate


def fit_pipeline(
    candidate: Candidate,
    rows: Rows,
    referee: Referee,
    zero: Array | float,
    columns: Array | None = None,
) -> tuple[State, Settings]:
    """Fit, and leave the whole pipeline's validation scores in `referee.scores`.

    `zero` is the value of the standardised target that its logarithm is measured from.
    """
    pipeline: State = {"learner": candidate.learner, "columns": columns, "log": None}
    valid = referee.valid
    if columns is not None:
        rows, valid = rows.only(columns), valid and valid.only(columns)
    if candidate.log_target:
        log = pipeline["log"] = _fit_log(rows, zero)
        rows, valid = _logged(rows, log), valid and _logged(valid, log)
    first = ["text_scores"] if (rows.levels < 0).any() else []
    pipeline["first_steps"], rows, valid = _fit_steps(first, rows, valid)
    pipeline |= {"prior": rows.prior(), "start": candidate.start}
    if candidate.start == "linear":
        start, _ = fit_pipeline(LINEAR_START, rows, Referee(deadline=referee.deadline), zero)
        pipeline["linear"] = at_round(start, 1)
    offset = _offset(pipeline)
    rows = replace(rows, offset=_for_each_row(offset, rows.x))
    valid = valid and replace(valid, offset=_for_each_row(offset, valid.x))
    pipeline["steps"], rows, referee.valid = _fit_steps(list(candidate.steps), rows, valid)
    pipeline["state"], settings = candidate.module.fit(rows, candidate.full_settings(), referee)
    if valid is not None:
        for rounds, raw in referee.scores.items():
            referee.scores[rounds] = _unlogged(pipeline, raw + valid.offset).astype(np.float32)
    return pipeline, settings


def at_round(pipeline: State, rounds: int) -> State:
    learner = learner_named(pipeline["learner"])
    return {**pipeline, "state": learner.at_round(pipeline["state"], rounds)}


def pipeline_predictor(pipeline: State) -> Predictor:
    first, steps = _applied(pipeline["first_steps"]), _applied(pipeline["steps"])
    learned = learner_named(pipeline["learner"]).predictor(pipeline["state"])
    offset, columns = _offset(pipeline), pipeline["columns"]

    def predict(x: Array) -> Array:
        x = first(x if columns is None else x[:, columns])
        return _unlogged(pipeline, offset(x) + learned(steps(x)))

    return predict


def seen_by(
    pipeline: State, x: Array, names: list[str], is_scaled: bool
) -> tuple[Array, list[str]]:
    """The learner's matrix and its columns' names, after or before they are scaled."""
    if (columns := pipeline["columns"]) is not None:
        x, names = x[:, columns], [names[column] for column in columns]
    for one in (*pipeline["first_steps"], *pipeline["steps"]):
        if is_scaled or not STEPS[one["name"]].is_scaling:
            step = STEPS[one["name"]]
            x, names = step.apply(one["state"], x), step.names(one["state"], names)
    return x, names


def _fit_steps(
    names: list[str], rows: Rows, valid: Rows | None
) -> tuple[list[State], Rows, Rows | None]:
    steps = []
    for name in names:
        state, rows = STEPS[name].fit(rows)
        steps.append({"name": name, "state": state})
        valid = valid and replace(valid, x=STEPS[name].apply(state, valid.x), levels=rows.levels)
    return steps, rows, valid


def _applied(steps: list[State]) -> Callable[[Array], Array]:
    functions = [partial(STEPS[step["name"]].apply, step["state"]) for step in steps]

    def apply(x: Array) -> Array:
        for function in functions:
            x = function(x)
        return x

    return apply


def _offset(pipeline: State) -> Predictor:
    if pipeline["start"] == "linear":
        return pipeline_predictor(pipeline["linear"])
    if pipeline["start"] == "blend":  # whose scores are the first columns
        return lambda x: x[:, : len(pipeline["prior"])]
    return lambda _: pipeline["prior"]


def _for_each_row(offset: Predictor, x: Array) -> Array:
    raw = offset(x).astype(np.float32)
    return np.broadcast_to(raw, (len(x), raw.shape[-1]))


def _fit_log(rows: Rows, zero: Array | float) -> State:
    logs = np.log(np.maximum(rows.objective.expected(rows.y) - zero, 1e-9), dtype=np.float64)
    spread = logs.std(axis=0)
    return {
        "zero": zero,
        "mean": logs.mean(axis=0),
        "spread": np.where(spread > 0, spread, 1),
        "most": logs.max(axis=0) + 1,
    }


def _logged(rows: Rows, log: State) -> Rows:
    logs = np.log(np.maximum(rows.y - log["zero"], 1e-9))
    return replace(rows, y=((logs - log["mean"]) / log["spread"]).astype(np.float32))


def _unlogged(pipeline: State, raw: Array) -> Array:
    if (log := pipeline["log"]) is None:
        return raw
    return np.exp(np.minimum(raw * log["spread"] + log["mean"], log["most"])) + log["zero"]
