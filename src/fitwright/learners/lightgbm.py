"""LightGBM, stored in its own text format."""

import math
import re
from functools import cache, partial
from typing import Any

import numpy as np

from fitwright.features.rows import Rows
from fitwright.learners import boosting
from fitwright.learners.contract import Predictor, Range, Referee, Settings, Traits
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Quantile, Tweedie
from fitwright.model.protocol import State

TRAITS = Traits("lightgbm", bytes_a_cell=4, rounds_grow_with_rows=True)
DEFAULTS: Settings = {
    "rounds": 3000,
    "rate": 0.05,
    "leaves": 48,
    "leaf_rows": 10,
    "row_share": 0.75,
    "column_share": 0.6,
    "l2": 1.0,
    "random_splits": False,
}
RANGES = {
    "rate": Range(0.015, 0.15),
    "leaves": Range(3, 255),
    "leaf_rows": Range(1, 200),
    "row_share": Range(0.4, 1),
    "column_share": Range(0.1, 1),
    "l2": Range(0.01, 100),
}

_OBJECTIVES = {"squared": "l2", "absolute": "l1", "logistic": "binary", "softmax": "multiclass"}
# Optional fields of the format that predictions do not use. They are half of a model's size.
_UNUSED = re.compile(
    r"^(?:tree_sizes|split_gain|leaf_weight|internal_value|internal_weight)=.*\n", re.MULTILINE
)
# Digits of a leaf's value past the eighth decimal are a quarter of what is left.
_LEAF_VALUES, _SPARE_DIGITS = re.compile(rb"\nleaf_value=.*"), re.compile(rb"(?<=\.\d{8})\d+")
# With more levels than this, splits on a category are slow and overfit.
MOST_NATIVE_LEVELS = 250
# A few trees at a time stay in the cache, which halves the time for a batch.
TREES_A_PASS = 48
LEAST_ROWS_FOR_PASSES = 100


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    import lightgbm

    parameters = _parameters(rows, settings)
    is_native = (rows.levels > 2) & (rows.levels <= MOST_NATIVE_LEVELS)
    has_own_loss = parameters["objective"] != "none"
    data = lightgbm.Dataset(
        rows.x,
        rows.y if has_own_loss else None,
        weight=rows.weights if has_own_loss else None,
        init_score=rows.offset if rows.objective.width > 1 else rows.offset[:, 0],
        categorical_feature=np.flatnonzero(is_native).tolist(),
        params=parameters,
    )

    def derivatives(raw: Array, _: object) -> tuple[Array, Array]:
        return rows.derivatives(raw.reshape(rows.offset.shape))

    def update(booster: Any) -> int:
        booster.update(fobj=None if has_own_loss else derivatives)
        return booster.current_iteration()

    if referee.aim < math.inf:
        timed = partial(update, lightgbm.Booster(parameters, data))
        settings = boosting.paced(settings, boosting.seconds_a_round(timed, referee), referee)
    booster = lightgbm.Booster(_parameters(rows, settings), data)
    boosting.boost(partial(update, booster), partial(_raw, booster), settings, referee)
    text = _UNUSED.sub("", booster.model_to_string().partition("\nfeature_importances:")[0])
    leaves = [int(count) for count in re.findall(r"\nnum_leaves=(\d+)", text)]
    depth = math.log2(1 + sum(leaves) / len(leaves))
    return {"model": text.encode(), "width": rows.objective.width, "depth": depth}, settings


longer = boosting.longer


def at_round(state: State, rounds: int) -> State:
    kept, cut, _ = state["model"].partition(b"\nTree=%d\n" % (rounds * state["width"]))
    kept = _LEAF_VALUES.sub(lambda line: _SPARE_DIGITS.sub(b"", line[0]), kept)
    return {**state, "model": kept + b"\nend of trees\n" if cut else kept}


def predictor(state: State) -> Predictor:
    import lightgbm

    header, *trees = state["model"].decode().partition("end of trees")[0].split("\nTree=")

    @cache
    def boosters(size: int) -> list[Any]:
        # A booster keeps the range of trees of its last call, so threads cannot share ranges.
        parts = (
            "\nTree=".join([header, *trees[at : at + size]]) for at in range(0, len(trees), size)
        )
        return [lightgbm.Booster(model_str=f"{part}\nend of trees\n") for part in parts]

    def predict(x: Array) -> Array:
        size = state["width"] * max(1, TREES_A_PASS // state["width"])
        raw = np.zeros((len(x), state["width"]))
        for booster in boosters(len(trees) if len(x) < LEAST_ROWS_FOR_PASSES else size):
            raw += _raw(booster, x)
        return raw

    return predict


def microseconds(state: State, rounds: int) -> float:
    return 0.007 * rounds * state["width"] * state["depth"]


def _parameters(rows: Rows, settings: Settings) -> dict[str, Any]:
    count, width = rows.x.shape
    return {
        **_loss(rows),
        **({} if rows.slopes is None else {"monotone_constraints": rows.slopes.tolist()}),
        "num_class": rows.objective.width,
        "metric": "None",
        "learning_rate": settings["rate"],
        "num_leaves": settings["leaves"],
        "min_data_in_leaf": max(1, min(settings["leaf_rows"], count // 20)),
        "bagging_fraction": settings["row_share"] if count >= 20 else 1,
        "bagging_freq": 1,
        "feature_fraction": max(settings["column_share"], min(1, 3 / width)),
        "lambda_l2": settings["l2"],
        "extra_trees": settings["random_splits"],
        "max_bin": 255 if width <= 200 else 63,
        "min_data_in_bin": 3 if count >= 200 else 1,
        "min_data_per_group": max(1, min(30, count // 20)),
        "cat_smooth": min(10, count / 100),
        "bin_construct_sample_cnt": max(1000, min(100_000, 3_000_000 // width)),
        "feature_pre_filter": False,
        "force_row_wise" if count > 100_000 else "force_col_wise": True,
        "deterministic": True,
        "seed": rows.seed,
        "num_threads": rows.threads,
        "verbosity": -1,
    }


def _loss(rows: Rows) -> dict[str, Any]:
    """LightGBM boosts on our gradients where it lacks the loss, or the loss with slopes."""
    objective = rows.objective
    if rows.y.ndim == 2 or (isinstance(objective, Quantile) and rows.slopes is not None):
        return {"objective": "none"}
    loss: dict[str, Any] = {"objective": _OBJECTIVES.get(objective.name, objective.name)}
    if isinstance(objective, Quantile):
        loss["alpha"] = objective.share
    if isinstance(objective, Tweedie):
        loss["tweedie_variance_power"] = objective.power
    return loss


def _raw(booster: Any, x: Array, start: int = 0) -> Array:
    scores = booster.predict(x, start_iteration=start, raw_score=True, num_threads=1)
    return scores.reshape(len(x), -1)
