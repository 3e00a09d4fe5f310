"""The share of training rows that have a row's level, or its number where numbers repeat."""

import numpy as np

from fitwright.features.rows import Rows
from fitwright.features.steps import choosing, lookup
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

MOST_COLUMNS = 20
MOST_VALUES = 20_000


def fit(rows: Rows) -> tuple[State, Rows]:
    counts = choosing.distinct_counts(rows)
    repeats = (counts >= 5) & (counts <= 0.7 * min(len(rows.x), choosing.ROWS)) & rows.is_free
    [columns] = choosing.strongest(rows, MOST_COLUMNS, repeats)
    keys, entries, own = [], [], np.zeros((len(rows.x), len(columns)), np.float32)
    for at, column in enumerate(columns):
        values, place, sizes = lookup.distinct(rows.x[:, column])
        kept = np.sort(np.argsort(-sizes, kind="stable")[:MOST_VALUES])
        keys.append(values[kept])
        entries.append(np.append(sizes[kept], 0) / len(rows.x))
        # A training row does not count itself, as a new row cannot.
        own[:, at] = np.where(np.isin(place, kept), sizes[place] - 1, 0) / len(rows.x)
    state = lookup.tables(columns.tolist(), keys, entries)
    return state, rows.with_columns(choosing.appended(rows.x, own))


def apply(state: State, x: Array) -> Array:
    return choosing.appended(x, lookup.look_up(state, x))


def names(state: State, names: list[str]) -> list[str]:
    return names + [f"frequency of {names[column]}" for column in state["columns"]]
