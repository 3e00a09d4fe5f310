"""A user's own learner, in scikit-learn's form. docs/own-code.md gives the contract."""

import copy
import inspect
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fitwright.data.frames import plain
from fitwright.features.rows import Rows
from fitwright.learners import single_round, votes
from fitwright.learners.contract import Predictor, Range, Referee, Settings, Traits
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Softmax
from fitwright.model.own_code import OwnCode, Unsaveable
from fitwright.model.protocol import State

VOTES = 100_000


@dataclass
class OwnLearner:
    """Only fitting needs `code`, as a fitted state holds its own."""

    code: OwnCode | None = None
    TRAITS = Traits("numpy", bytes_a_cell=16, cannot=("monotonic",))
    RANGES: dict[str, Range] = field(default_factory=dict)
    DEFAULTS: Settings = field(default_factory=lambda: {"rounds": 1})

    def fit(self, rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
        assert self.code is not None
        is_several = rows.y.ndim == 2
        state = {
            **votes.scale(rows),
            "is_classifier": rows.objective.is_classification,
            "fits": [
                _fitted(self.code, rows, y, settings)
                for y in (rows.y.T if is_several else [rows.y])
            ],
        }
        single_round.report(state, self.predictor, referee)
        return state, settings

    def predictor(self, state: State) -> Predictor:
        fits = [(_restored(fit), fit["seen"]) for fit in state["fits"]]
        classes = len(state["prior"]) if state["link"] == "log" else 2

        def outputs(fitted: Any, seen: Array, x: Array) -> Array:
            if not state["is_classifier"]:
                return np.reshape(fitted.predict(x), (len(x), 1))
            shares = np.zeros((len(x), classes))
            shares[:, seen] = _shares(fitted, x)
            return shares if classes > 2 else shares[:, 1:]

        return lambda x: votes.raw(
            state, VOTES * np.hstack([outputs(*fit, x) for fit in fits], dtype=np.float64), VOTES
        )

    def microseconds(self, state: State, rounds: int) -> float:
        return 5.0

    longer = staticmethod(single_round.longer)
    at_round = staticmethod(single_round.at_round)


def parameters(code: OwnCode) -> dict[str, Any]:
    """The constructor's parameters, with their defaults."""
    kind = code.value if inspect.isclass(code.value) else type(code.value)
    return {name: one.default for name, one in inspect.signature(kind).parameters.items()}


def settings_of(code: OwnCode) -> Settings:
    """An instance's settings that a recipe can hold."""
    return {name: value for name, value in _given(code).items() if _is_plain(value)}


def unrecorded(code: OwnCode) -> list[str]:
    """Its other settings, where they matter to a model that can be saved."""
    usual, given = parameters(code), {} if why_unsaveable(code) else _given(code)
    return [
        n for n, value in given.items() if not _is_plain(value) and repr(value) != repr(usual[n])
    ]


def why_unsaveable(code: OwnCode) -> str | None:
    if not (hasattr(code.value, "to_state") and hasattr(code.value, "from_state")):
        return (
            f"{code.name} has no to_state and from_state methods, and a model file holds no "
            "pickle. Add them, so that what it learns is plain data"
        )
    return None if code.is_importable else f"{code.name} is not defined at a module's top level"


def _given(code: OwnCode) -> dict[str, Any]:
    own = {} if inspect.isclass(code.value) else vars(code.value)
    return {name: plain(own[name]) for name in parameters(code) if name in own}


def _is_plain(value: Any) -> bool:
    return (
        value is None
        or type(value) in (bool, int, str)
        or (type(value) is float and np.isfinite(value))
    )


def _shares(fitted: Any, x: Array) -> Array:
    """From a learner's margins, if it has no probabilities. The blend calibrates them."""
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(x)
    margins = np.reshape(fitted.decision_function(x), (len(x), -1))
    return Softmax().output(np.hstack([-margins, margins]) if margins.shape[1] == 1 else margins)


def _fitted(code: OwnCode, rows: Rows, y: Array, settings: Settings) -> State:
    learner: Any = code.value() if inspect.isclass(code.value) else copy.deepcopy(code.value)
    changes = {name: value for name, value in settings.items() if name != "rounds"}
    own = learner.get_params() if hasattr(learner, "get_params") else vars(learner)
    if {**own, **changes}.get("random_state", 0) is None:
        changes["random_state"] = rows.seed
    if hasattr(learner, "set_params"):
        learner.set_params(**changes)
    else:
        vars(learner).update(changes)
    weights = {} if rows.weights is None else {"sample_weight": rows.weights}
    learner.fit(np.array(rows.x), np.array(y), **weights)
    seen = np.unique(y) if rows.objective.is_classification else np.zeros(0)
    if why := why_unsaveable(code):
        return {"seen": seen, "fitted": Unsaveable(learner, f"Cannot save the model: {why}.")}
    return {
        "seen": seen,
        "class": OwnCode(code.path, type(learner)),
        "state": _checked(learner.to_state()),
    }


def _checked(value: Any) -> Any:
    """As it would come back from a model file, so that a fault shows before any time is spent."""
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _checked(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_checked(item) for item in value]
    is_array = isinstance(value, np.ndarray) and not value.dtype.hasobject
    if is_array or isinstance(value, bytes) or _is_plain(value := plain(value)):
        return value
    raise TypeError(f"to_state gave {repr(value)[:60]}, which a model file cannot hold")


def _restored(fit: State) -> Any:
    return fit["fitted"].value if "fitted" in fit else fit["class"].value.from_state(fit["state"])
