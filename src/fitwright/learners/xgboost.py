"""XGBoost, stored in its own binary format. It boosts on our gradients, so it has every loss."""

import math
from typing import Any

import numpy as np

from fitwright.features.rows import Rows
from fitwright.learners import boosting
from fitwright.learners.contract import Predictor, Range, Referee, Settings, Traits
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

TRAITS = Traits("xgboost", bytes_a_cell=8, rounds_grow_with_rows=True, extra="xgboost")
DEFAULTS: Settings = {
    "rounds": 3000,
    "rate": 0.06,
    "depth": 6,
    "leaf_weight": 1.0,
    "row_share": 0.75,
    "column_share": 0.6,
    "l2": 1.0,
}
RANGES = {
    "rate": Range(0.015, 0.15),
    "depth": Range(2, 10),
    "leaf_weight": Range(0.01, 50),
    "row_share": Range(0.4, 1),
    "column_share": Range(0.1, 1),
    "l2": Range(0.01, 100),
}


class _Growing:
    def __init__(self, rows: Rows, data: Any, settings: Settings) -> None:
        import xgboost

        self.rows, self.data, self.rounds = rows, data, 0
        self.booster = xgboost.Booster(_parameters(rows, settings), [data])

    def update(self) -> int:
        learned = self.booster.predict(self.data, output_margin=True, training=True)
        gradient, bend = self.rows.derivatives(
            self.rows.offset + learned.reshape(self.rows.offset.shape)
        )
        self.booster.boost(self.data, self.rounds, grad=gradient, hess=bend)
        self.rounds += 1
        return self.rounds

    def raw(self, x: Array, start: int) -> Array:
        return _raw(self.booster, x, start, self.rounds)


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    import xgboost

    data = xgboost.QuantileDMatrix(rows.x, np.zeros(rows.offset.shape), nthread=rows.threads)
    if referee.aim < math.inf:
        seconds = boosting.seconds_a_round(_Growing(rows, data, settings).update, referee)
        settings = boosting.paced(settings, seconds, referee)
    growing = _Growing(rows, data, settings)
    boosting.boost(growing.update, growing.raw, settings, referee)
    cost = rows.objective.width * settings["depth"]
    return {
        "model": bytes(growing.booster.save_raw()),
        "trees": growing.rounds,
        "cost": cost,
    }, settings


longer = boosting.longer


def at_round(state: State, rounds: int) -> State:
    return {**state, "trees": min(rounds, state["trees"])}


def predictor(state: State) -> Predictor:
    booster = TRAITS.library().Booster({"nthread": 1}, model_file=bytearray(state["model"]))
    return lambda x: _raw(booster, x, 0, state["trees"])


def microseconds(state: State, rounds: int) -> float:
    return 0.002 * rounds * state["cost"]


def _parameters(rows: Rows, settings: Settings) -> dict[str, Any]:
    count, width = rows.x.shape
    slopes = {} if rows.slopes is None else {"monotone_constraints": tuple(rows.slopes.tolist())}
    return {
        "base_score": 0,
        "learning_rate": settings["rate"],
        "max_depth": settings["depth"],
        "min_child_weight": min(settings["leaf_weight"], count / 200),
        "subsample": settings["row_share"] if count >= 20 else 1,
        "colsample_bytree": max(settings["column_share"], min(1, 3 / width)),
        "reg_lambda": settings["l2"],
        "max_delta_step": 0 if rows.objective.link == "identity" else 2,
        "seed": rows.seed,
        "seed_per_iteration": True,
        "nthread": rows.threads,
        "verbosity": 0,
        **slopes,
    }


def _raw(booster: Any, x: Array, start: int, end: int) -> Array:
    scores = booster.inplace_predict(x, iteration_range=(start, end), predict_type="margin")
    return scores.reshape(len(x), -1).astype(np.float64)
