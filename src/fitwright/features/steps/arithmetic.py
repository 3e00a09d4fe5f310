"""Sums, differences, products and ratios of pairs of columns, chosen by what trees gain."""

import numpy as np

from fitwright.features.rows import Rows
from fitwright.features.steps import choosing
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

MOST_COLUMNS = 12
MOST_MADE = 12
OPERATIONS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


def fit(rows: Rows) -> tuple[State, Rows]:
    [columns] = choosing.strongest(rows, MOST_COLUMNS, choosing.varied_numbers(rows))
    left, right = (np.tile(columns[side], 4) for side in np.triu_indices(len(columns), 1))
    operation = np.repeat(np.arange(4), len(left) // 4)
    sample = rows.x[: choosing.ROWS]
    # Divide by the one that is less often zero, and add only amounts of a like size.
    zeros, spread = (sample == 0).sum(axis=0), np.nan_to_num(sample).std(axis=0, dtype=np.float64)
    is_turned = (operation == 3) & (zeros[right] > zeros[left])
    left, right = np.where(is_turned, right, left), np.where(is_turned, left, right)
    is_sensible = (operation > 1) | (np.abs(np.log(spread[left] / spread[right])) < np.log(10))
    state = _only({"left": left, "right": right, "operation": operation}, is_sensible)
    made = apply(state, sample)[:, sample.shape[1] :]
    state = _only(state, choosing.most_useful(rows, made, MOST_MADE))
    return state, rows.with_columns(apply(state, rows.x))


def apply(state: State, x: Array) -> Array:
    if not len(state["operation"]):
        return x
    left, right = x[:, state["left"]], x[:, state["right"]]
    with np.errstate(all="ignore"):
        for at, operation in enumerate(OPERATIONS.values()):
            operation(left, right, out=left, where=state["operation"] == at)
    return choosing.appended(x, left)


def names(state: State, names: list[str]) -> list[str]:
    made = zip(state["left"], state["operation"], state["right"], strict=True)
    own = list(map(choosing.operand, names))
    return names + [f"{own[a]} {list(OPERATIONS)[sign]} {own[b]}" for a, sign, b in made]


def _only(state: State, kept: Array) -> State:
    return {part: values[kept] for part, values in state.items()}
