"""A candidate: steps, a learner and its settings. Its fitted form is a pipeline of plain data."""

from dataclasses import dataclass, field, replace

import numpy as np

from fitwright.features.rows import Rows
from fitwright.features.steps.registry import STEPS
from fitwright.learners.contract import Predictor, Referee, Settings
from fitwright.learners.registry import LEARNERS
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State


@dataclass(frozen=True)
class Candidate:
    """`after_linear` has the learner correct a linear model. `max_rows` gives it a sample."""

    name: str
    learner: str
    settings: Settings = field(default_factory=dict)
    steps: tuple[str, ...] = ()
    log_target: bool = False
    after_linear: bool = False
    max_rows: int | None = None

    def full_settings(self) -> Settings:
        return {**LEARNERS[self.learner].DEFAULTS, **self.settings}

    def with_settings(self, **settings: float) -> "Candidate":
        return replace(self, settings={**self.settings, **settings})

    def bytes_a_row(self, levels: Array, width: int) -> int:
        """An estimate of a fit's working memory."""
        steps = (*_LINEAR_START.steps, *self.steps) if self.after_linear else self.steps
        made = [STEPS[name].columns(levels) for name in steps]
        widest = max([len(levels), *made])
        return int(4 * sum(made) + LEARNERS[self.learner].BYTES_A_CELL * widest + 80 * width)


# It scores the rows that it was fitted to, so target means would hand each row its own label.
_LINEAR_START = Candidate(
    "linear start",
    "linear",
    {"rounds": 1, "first_penalty": 3.0},
    ("squash",),
)


def fit_pipeline(
    candidate: Candidate, rows: Rows, referee: Referee, zero: float
) -> tuple[State, Settings]:
    """Fit, and leave the whole pipeline's validation scores in `referee.scores`.

    `zero` is where the user's zero lies on the standardised target.
    """
    pipeline: State = {"learner": candidate.learner, "log": None, "start": None, "steps": []}
    valid = referee.valid
    if candidate.log_target:
        logs = np.log(rows.y - zero)
        log = {
            "zero": zero,
            "mean": logs.mean(),
            "spread": logs.std() or 1.0,
            "most": logs.max() + 1,
        }
        pipeline["log"] = {name: float(value) for name, value in log.items()}
        rows, valid = _logged(rows, log), valid and _logged(valid, log)
    pipeline["prior"] = rows.objective.prior(rows.y)
    if candidate.after_linear:
        start, _ = fit_pipeline(_LINEAR_START, rows, Referee(deadline=referee.deadline), zero)
        pipeline["start"] = at_round(start, 1)
    offset = _offset(pipeline)
    rows = replace(rows, offset=_for_each_row(offset, rows.x))
    valid = valid and replace(valid, offset=_for_each_row(offset, valid.x))
    for name in candidate.steps:
        state, rows = STEPS[name].fit(rows)
        pipeline["steps"].append({"name": name, "state": state})
        valid = valid and replace(valid, x=STEPS[name].apply(state, valid.x), levels=rows.levels)
    referee.valid = valid
    learner = LEARNERS[candidate.learner]
    pipeline["state"], settings = learner.fit(rows, candidate.full_settings(), referee)
    if valid is not None:
        for rounds, raw in referee.scores.items():
            referee.scores[rounds] = _unlogged(pipeline, raw + valid.offset).astype(np.float32)
    return pipeline, settings


def at_round(pipeline: State, rounds: int) -> State:
    return {**pipeline, "state": LEARNERS[pipeline["learner"]].at_round(pipeline["state"], rounds)}


def pipeline_predictor(pipeline: State) -> Predictor:
    steps = [(STEPS[step["name"]].apply, step["state"]) for step in pipeline["steps"]]
    learned = LEARNERS[pipeline["learner"]].predictor(pipeline["state"])
    offset = _offset(pipeline)

    def predict(x: Array) -> Array:
        start = offset(x)
        for apply, state in steps:
            x = apply(state, x)
        return _unlogged(pipeline, start + learned(x))

    return predict


def _offset(pipeline: State) -> Predictor:
    if pipeline["start"] is not None:
        return pipeline_predictor(pipeline["start"])
    return lambda _: pipeline["prior"]


def _for_each_row(offset: Predictor, x: Array) -> Array:
    raw = offset(x).astype(np.float32)
    return np.broadcast_to(raw, (len(x), raw.shape[-1]))


def _logged(rows: Rows, log: State) -> Rows:
    return replace(rows, y=(np.log(rows.y - log["zero"]) - log["mean"]) / log["spread"])


def _unlogged(pipeline: State, raw: Array) -> Array:
    if (log := pipeline["log"]) is None:
        return raw
    return np.exp(np.minimum(raw * log["spread"] + log["mean"], log["most"])) + log["zero"]
