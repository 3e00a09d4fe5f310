"""The k nearest neighbours, weighted by closeness. The model holds its training rows."""

import numpy as np

from fitwright.features.rows import Rows
from fitwright.learners import single_round, votes
from fitwright.learners.contract import Predictor, Range, Referee, Settings, Traits
from fitwright.learners.distances import in_blocks, squared_distances
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

TRAITS = Traits("numpy", bytes_a_cell=12, most_rows=20_000, cannot=("quantile", "monotonic"))
DEFAULTS: Settings = {"rounds": 1, "neighbours": 15, "closeness": 1.0}
RANGES = {"neighbours": Range(1, 200), "closeness": Range(0.1, 6)}


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    state = {
        **votes.scale(rows),
        "rows": np.array(rows.x),
        "targets": np.array(rows.objective.expected(rows.y)),
        "weights": np.ones(len(rows.x)) if rows.weights is None else np.array(rows.weights),
        "neighbours": min(settings["neighbours"], len(rows.x)),
        "closeness": settings["closeness"],
    }
    single_round.report(state, predictor, referee)
    return state, settings


longer, at_round = single_round.longer, single_round.at_round


def predictor(state: State) -> Predictor:
    to_rows, count = squared_distances(state["rows"]), state["neighbours"]
    # Rounding errors vary with the batch. They must not choose among rows that are equally far.
    ties = 1e-7 + np.arange(len(state["rows"])) * 1e-11

    def predict(x: Array) -> Array:
        squares = to_rows(x)
        squares += ties
        near = np.argpartition(squares, count - 1, axis=1)[:, :count]
        squares = np.square(state["rows"][near] - x[:, None], dtype=np.float64).sum(axis=2) + 1e-9
        pull = (squares.min(axis=1, keepdims=True) / squares) ** (state["closeness"] / 2)
        pull *= state["weights"][near]
        means = np.einsum("rn,rnc->rc", pull, state["targets"][near]) / pull.sum(axis=1)[:, None]
        return votes.raw(state, 4 * count * means, 4 * count)

    return in_blocks(predict, max(len(ties), count * state["rows"].shape[1]))


def microseconds(state: State, rounds: int) -> float:
    return len(state["rows"]) * (0.006 + 4e-5 * state["rows"].shape[1])
