"""LightGBM, stored in its own text format."""

import math
import re
import time
from functools import cache
from typing import Any

import numpy as np

from fitwright.features.rows import Rows
from fitwright.learners import boosting
from fitwright.learners.contract import Predictor, Range, Referee, Settings
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

LIBRARY = "lightgbm"
BYTES_A_CELL = 4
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
KEEPS_FOLDS = False
ROUNDS_GROW_WITH_ROWS = True

_OBJECTIVES = {"squared": "l2", "absolute": "l1", "logistic": "binary", "softmax": "multiclass"}
# Optional fields of the format that predictions do not use. They are half of a model's size.
_UNUSED = re.compile(
    r"^(?:tree_sizes|split_gain|leaf_weight|internal_value|internal_weight)=.*\n", re.MULTILINE
)
# With more levels than this, splits on a category are slow and overfit.
MOST_NATIVE_LEVELS = 250
# A few trees at a time stay in the cache, which halves the time for a batch.
TREES_A_PASS = 48
LEAST_ROWS_FOR_PASSES = 100


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    import lightgbm

    parameters = _parameters(rows, settings)
    is_native = (rows.levels > 2) & (rows.levels <= MOST_NATIVE_LEVELS)
    data = lightgbm.Dataset(
        rows.x,
        rows.y,
        init_score=rows.offset if rows.objective.width > 1 else rows.offset[:, 0],
        categorical_feature=np.flatnonzero(is_native).tolist(),
        params=parameters,
    )
    if referee.aim < math.inf:
        seconds = _seconds_a_round(lightgbm.Booster(parameters, data), referee)
        settings = boosting.paced(settings, seconds, referee)
    booster = lightgbm.Booster(_parameters(rows, settings), data)
    _boost(booster, settings, referee)
    text = _UNUSED.sub("", booster.model_to_string().partition("\nfeature_importances:")[0])
    leaves = [int(count) for count in re.findall(r"\nnum_leaves=(\d+)", text)]
    depth = math.log2(1 + sum(leaves) / len(leaves))
    return {"model": text.encode(), "width": rows.objective.width, "depth": depth}, settings


longer = boosting.longer


def at_round(state: State, rounds: int) -> State:
    kept, cut, _ = state["model"].partition(b"\nTree=%d\n" % (rounds * state["width"]))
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
        "objective": _OBJECTIVES[rows.objective.name],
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


def _seconds_a_round(booster: Any, referee: Referee) -> float:
    start, enough = time.perf_counter(), 0.02 * referee.seconds_to_aim()
    for done in range(1, boosting.TIMED_ROUNDS + 1):  # noqa: B007
        booster.update()
        if time.perf_counter() - start > enough:
            break
    return (time.perf_counter() - start) / done


def _boost(booster: Any, settings: Settings, referee: Referee) -> None:
    reports = set(boosting.report_rounds(settings["rounds"]))
    patience = boosting.patience(settings["rate"], referee)
    raw: Any = 0.0
    scored = 0
    for done in range(1, settings["rounds"] + 1):
        booster.update()
        referee.rounds_done = done
        is_late = referee.is_out_of_time() or (
            done >= boosting.LEAST_ROUNDS and referee.seconds_to_aim() < 0
        )
        if referee.valid is not None and (is_late or done in reports):
            # A round in which no tree can split adds nothing to the model.
            if (held := booster.current_iteration()) > scored:
                raw = raw + _raw(booster, referee.valid.x, start_iteration=scored)
                scored = held
            referee.record(done, raw)
            if done > 1.2 * referee.best_round + patience:
                return
        if is_late:
            return


def _raw(booster: Any, x: Array, **options: int) -> Array:
    return booster.predict(x, raw_score=True, num_threads=1, **options).reshape(len(x), -1)
