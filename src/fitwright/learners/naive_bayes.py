"""Naive Bayes: a normal curve for each number, and counts for each flag. Its scores are linear in
the columns and their squares.
"""

import numpy as np

from fitwright.features.rows import Rows
from fitwright.learners import single_round
from fitwright.learners.contract import Predictor, Range, Referee, Settings, Traits
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import weighted
from fitwright.model.protocol import State

TRAITS = Traits("numpy", bytes_a_cell=8, cannot=("values", "monotonic"))
DEFAULTS: Settings = {"rounds": 1, "smoothing": 0.03}
RANGES = {"smoothing": Range(1e-4, 3)}


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    is_in = rows.objective.expected(rows.y).astype(np.float32)
    terms = _log_density(rows, is_in, settings["smoothing"])
    if rows.objective.link == "logit":
        terms -= _log_density(rows, 1 - is_in, settings["smoothing"])
    state = {"terms": terms}
    single_round.report(state, predictor, referee)
    return state, settings


longer, at_round = single_round.longer, single_round.at_round


def predictor(state: State) -> Predictor:
    constant, linear, square = state["terms"]
    return lambda x: constant.sum(axis=0) + x @ linear + np.square(x, dtype=np.float64) @ square


def microseconds(state: State, rounds: int) -> float:
    return 0.001 * state["terms"][0].size


def _log_density(rows: Rows, is_in: Array, smoothing: float) -> Array:
    """The factors of 1, x and x squared, for each column and class."""
    x, is_in = rows.x, weighted(is_in, rows.weights)
    sizes = is_in.sum(axis=0, dtype=np.float64) + 1e-9
    means = x.T @ is_in / sizes
    variances = np.maximum(np.square(x).T @ is_in / sizes - means**2, 0)
    variances += smoothing * x.var(axis=0, dtype=np.float64)[:, None] + 1e-9
    normal = [-(means**2 / variances + np.log(variances)) / 2, means / variances, -0.5 / variances]
    shares = np.clip((means * sizes + 0.5) / (sizes + 1), 1e-9, 1 - 1e-9)
    counted = [np.log1p(-shares), np.log(shares / (1 - shares)), 0 * shares]
    return np.where(((x == 0) | (x == 1)).all(axis=0)[:, None], counted, normal)
