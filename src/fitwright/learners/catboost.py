"""CatBoost, stored in its own binary format.

It sees categories as codes and target means, which is much faster than its own handling.
"""

import itertools
import math
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from fitwright.features.rows import Rows
from fitwright.learners import boosting
from fitwright.learners.contract import Predictor, Range, Referee, Settings, Traits
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

TRAITS = Traits("catboost", bytes_a_cell=10, rounds_grow_with_rows=True, cannot=("several_losses",))
DEFAULTS: Settings = {"rounds": 3000, "rate": 0.06, "depth": 6, "l2": 3.0, "noise": 1.0}
RANGES = {
    "rate": Range(0.02, 0.15),
    "depth": Range(2, 9),
    "l2": Range(0.1, 30),
    "noise": Range(0.05, 10),
}

_LOSSES = {
    "squared": "RMSE",
    "absolute": "MAE",
    "quantile": "Quantile:alpha={0.share}",
    "poisson": "Poisson",
    "tweedie": "Tweedie:variance_power={0.power}",
    "logistic": "CrossEntropy",
    "softmax": "MultiClass",
}


class _Timekeeper:
    def __init__(self, referee: Referee, least_rounds: int) -> None:
        self.referee = referee
        self.least_rounds = least_rounds
        self.times: list[float] = []

    def after_iteration(self, _: object) -> bool:
        self.times.append(time.perf_counter())
        is_late = len(self.times) >= self.least_rounds and self.referee.seconds_to_aim() < 0
        return not (is_late or self.referee.is_out_of_time())


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    import catboost

    # CatBoost gives scores only for the classes that it has seen.
    seen, y = np.arange(rows.objective.width), rows.y
    if rows.objective.name == "softmax":
        seen, y = np.unique(y, return_inverse=True)
    data = _pool(rows, y, seen)
    state: State = {"width": rows.objective.width, "seen": seen, "depth": settings["depth"]}
    state["shift"] = -rows.offset[0] * (rows.y.ndim == 2)
    if referee.aim < math.inf:
        timer = _Timekeeper(referee, least_rounds=2)
        first_rounds = {**settings, "rounds": boosting.TIMED_ROUNDS}
        catboost.CatBoost(_parameters(rows, first_rounds)).fit(data, callbacks=[timer])
        if len(timer.times) > 1:
            settings = boosting.paced(settings, float(np.median(np.diff(timer.times))), referee)
    model = catboost.CatBoost(_parameters(rows, settings))
    stopping = {}
    if referee.valid is not None:
        stopping = _early_stopping(referee, seen, boosting.patience(settings["rate"], referee))
    model.fit(data, callbacks=[_Timekeeper(referee, boosting.LEAST_ROUNDS)], **stopping)
    referee.rounds_done = model.tree_count_
    if referee.valid is not None:
        valid, raw = catboost.Pool(referee.valid.x, thread_count=1), state["shift"]
        for start, end in itertools.pairwise([0, *boosting.report_rounds(model.tree_count_)]):
            raw = raw + _raw(model, state, valid, ntree_start=start, ntree_end=end)
            referee.record(end, raw)
    return {**state, "model": _to_bytes(model), "trees": model.tree_count_}, settings


longer = boosting.longer


def at_round(state: State, rounds: int) -> State:
    return {**state, "trees": min(rounds, state["trees"])}


def predictor(state: State) -> Predictor:
    from catboost import CatBoost, FeaturesData

    model = CatBoost().load_model(blob=state["model"])

    def predict(x: Array) -> Array:
        data = FeaturesData(num_feature_data=np.asfortranarray(x))
        return state["shift"] + _raw(model, state, data, ntree_end=state["trees"])

    return predict


def microseconds(state: State, rounds: int) -> float:
    return 0.0002 * rounds * (state["depth"] + state["width"])


def _parameters(rows: Rows, settings: Settings) -> dict[str, Any]:
    count, width = rows.x.shape
    loss = _LOSSES[rows.objective.name].format(rows.objective)
    return {
        "loss_function": "Multi" * (rows.y.ndim == 2) + loss,
        **({} if rows.slopes is None else {"monotone_constraints": rows.slopes.tolist()}),
        # With slopes it would shrink the model as it goes, which an offset does not allow.
        "model_shrink_rate": 0,
        "iterations": settings["rounds"],
        "learning_rate": settings["rate"],
        "depth": settings["depth"],
        "l2_leaf_reg": settings["l2"],
        "random_strength": settings["noise"],
        # On few rows the time goes into scoring every border of every column.
        "border_count": 254 if count > 8000 else 128 if count > 2500 else 64,
        "rsm": 1.0 if width <= 20 else max(0.1, 20 / width),
        "leaf_estimation_iterations": 1,
        "boosting_type": "Plain",
        "boost_from_average": False,
        "use_best_model": False,
        "random_seed": rows.seed,
        "thread_count": rows.threads,
        "allow_const_label": True,
        "allow_writing_files": False,
        "logging_level": "Silent",
    }


def _early_stopping(referee: Referee, seen: Array, patience: int) -> dict[str, Any]:
    assert referee.valid is not None
    valid, y = referee.valid, referee.valid.y
    if valid.objective.name == "softmax":
        valid = valid.take(np.isin(y, seen))
        y = seen.searchsorted(valid.y)
    if not len(y):
        return {}
    return {"eval_set": _pool(valid, y, seen), "early_stopping_rounds": patience}


def _pool(rows: Rows, y: Array, seen: Array) -> Any:
    """With several targets CatBoost takes no offset, so it learns the whole score."""
    from catboost import Pool

    offset = None if y.ndim == 2 else rows.offset[:, seen]
    return Pool(rows.x, y, weight=rows.weights, baseline=offset, thread_count=rows.threads)


def _raw(model: Any, state: State, data: Any, **trees: int) -> Array:
    scores = model.predict(data, prediction_type="RawFormulaVal", thread_count=1, **trees)
    raw = np.zeros((scores.size // len(state["seen"]), state["width"]))
    raw[:, state["seen"]] = scores.reshape(len(raw), -1)
    return raw


def _to_bytes(model: Any) -> bytes:
    metadata = model.get_metadata()
    for key in ("training", "output_options"):  # loss curves and paths
        if key in metadata:
            del metadata[key]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.cbm")
        model.save_model(str(file))
        return file.read_bytes()
