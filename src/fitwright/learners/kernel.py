"""A kernel machine: a support vector machine's radial kernel, with the run's own loss.

Some training rows serve as centres (Nystroem's method), so time grows in proportion to the rows.
"""

from dataclasses import replace

import numpy as np

from fitwright.features.rows import Rows
from fitwright.learners import linear
from fitwright.learners.contract import Predictor, Range, Referee, Settings, Traits
from fitwright.learners.distances import in_blocks, squared_distances
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

TRAITS = Traits("scipy.optimize", bytes_a_row=6000, cannot=("monotonic",))
DEFAULTS: Settings = {"rounds": 10, "first_penalty": 8.0, "centres": 500, "sharpness": 1.0}
RANGES = {"sharpness": Range(0.05, 10), "centres": Range(100, 1500)}


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    centres = np.array(rows.x[: settings["centres"]])
    gamma = settings["sharpness"] / (float(squared_distances(centres)(centres).mean()) or 1)
    likeness = _likeness({"centres": centres, "gamma": gamma})
    sizes, axes = np.linalg.eigh(likeness(centres))
    is_kept = sizes > 1e-6 * sizes[-1]
    basis = axes[:, is_kept] / np.sqrt(sizes[is_kept])
    embed = in_blocks(lambda x: (likeness(x) @ basis).astype(np.float32), len(centres))
    referee.valid = referee.valid and replace(referee.valid, x=embed(referee.valid.x))
    path = linear.fit(replace(rows, x=embed(rows.x)), settings, referee)[0]["path"]
    path = np.concatenate([basis @ path[:, :-1], path[:, -1:]], axis=1)
    return {"centres": centres, "gamma": gamma, "path": path}, settings


longer = linear.longer


def at_round(state: State, rounds: int) -> State:
    return {**state, **linear.at_round(state, rounds)}


def predictor(state: State) -> Predictor:
    likeness, weigh = _likeness(state), linear.predictor(state)
    return in_blocks(lambda x: weigh(likeness(x)), len(state["centres"]))


def microseconds(state: State, rounds: int) -> float:
    return len(state["centres"]) * (0.006 + 4e-5 * state["centres"].shape[1])


def _likeness(state: State) -> Predictor:
    to_centres = squared_distances(state["centres"])

    def likeness(x: Array) -> Array:
        squares = to_centres(x)
        squares *= -state["gamma"]
        return np.exp(np.clip(squares, -30, 0, out=squares), out=squares)

    return likeness
