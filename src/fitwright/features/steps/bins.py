"""Numbers as categories: ranges that hold equal shares of the training rows."""

import numpy as np

from fitwright.features.rows import Rows
from fitwright.features.steps import choosing
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

MOST_COLUMNS = 16
BINS = 8


def fit(rows: Rows) -> tuple[State, Rows]:
    [columns] = choosing.strongest(rows, MOST_COLUMNS, choosing.varied_numbers(rows, BINS + 1))
    edges = np.zeros((len(columns), BINS - 1), np.float32)
    for at, column in enumerate(columns):
        edges[at] = np.nanquantile(rows.sample()[:, column], np.arange(1, BINS) / BINS)
    state = {"columns": columns, "edges": edges}
    return state, rows.with_columns(apply(state, rows.x), BINS)


def apply(state: State, x: Array) -> Array:
    values = x[:, state["columns"]]
    bins = (values[:, :, None] > state["edges"]).sum(axis=2)
    return choosing.appended(x, np.where(np.isnan(values), np.nan, bins))


def names(state: State, names: list[str]) -> list[str]:
    return names + [f"bin of {names[column]}" for column in state["columns"]]
