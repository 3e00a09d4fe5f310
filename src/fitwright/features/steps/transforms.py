"""Curves of single columns, for learners that fit straight lines."""

from collections.abc import Callable

import numpy as np

from fitwright.features.rows import Rows
from fitwright.features.steps import choosing
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

MOST_COLUMNS = 40
# A curve must explain this many times more of what a line leaves than chance would.
LEAST_EVIDENCE = 8
CURVES: dict[str, Callable[[Array], Array]] = {
    "e^({})": np.exp,
    "{}^2": np.square,
    "{}^3": lambda x: x * x * x,
    "tanh({})": np.tanh,
    "ln({})": np.log,
    "ln(1 + {})": np.log1p,
}


def fit(rows: Rows) -> tuple[State, Rows]:
    [columns] = choosing.strongest(rows, MOST_COLUMNS, choosing.varied_numbers(rows))
    sample = rows.take(slice(choosing.ROWS))
    target = sample.objective.expected(sample.y).astype(np.float64)
    chosen = []
    for column in columns:
        is_known = ~np.isnan(sample.x[:, column])
        values = sample.x[is_known, column].astype(np.float64)
        left = _beyond_a_line(values, target[is_known])
        with np.errstate(all="ignore"):
            curves = np.stack([curve(values) for curve in CURVES.values()], axis=1)
            usable = (np.abs(curves) < 1e15).all(axis=0)
        bends = _beyond_a_line(values, np.where(usable, curves, 0))
        sizes = (bends**2).sum(axis=0)
        explained = ((bends.T @ left) ** 2).sum(axis=1) / np.where(sizes > 1e-18, sizes, np.inf)
        if explained.max() > LEAST_EVIDENCE * left.var(axis=0).sum():
            chosen.append((column, explained.argmax()))
    columns, curves = np.array(chosen, int).reshape(-1, 2).T
    state = {"columns": columns, "curves": curves}
    return state, rows.with_columns(apply(state, rows.x))


def apply(state: State, x: Array) -> Array:
    made = x[:, state["columns"]].astype(np.float64)
    with np.errstate(all="ignore"):
        for at, curve in enumerate(CURVES.values()):
            made[:, state["curves"] == at] = curve(made[:, state["curves"] == at])
    return choosing.appended(x, made)


def names(state: State, names: list[str]) -> list[str]:
    made = zip(state["columns"], state["curves"], strict=True)
    forms = [(list(CURVES)[curve], names[column]) for column, curve in made]
    return names + [
        form.format(one if "(" in form else choosing.operand(one)) for form, one in forms
    ]


def _beyond_a_line(x: Array, y: Array) -> Array:
    x, y = x - x.mean(), y - y.mean(axis=0)
    return y - np.outer(x, x @ y / (x @ x))
