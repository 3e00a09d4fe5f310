"""One sorted table of values for each of several columns, and their rows' entries in it."""

from collections.abc import Sequence

import numpy as np

from fitwright.measures.arrays import Array
from fitwright.model.protocol import State


def tables(columns: Sequence[int], keys: Sequence[Array], entries: Sequence[Array]) -> State:
    """Each of `entries` ends with one more, for values that are not among the keys."""
    last = np.zeros(1, np.int64) + np.iinfo(np.int64).max
    return {
        "columns": np.array(columns, int),
        "keys": np.concatenate([*(_keys(one, at) for at, one in enumerate(keys)), last]),
        "entries": np.concatenate([*(one[:-1] for one in entries), np.zeros(1)], dtype=np.float32),
        "unknown": np.array([one[-1] for one in entries], np.float32),
    }


def distinct(values: Array) -> tuple[Array, Array, Array]:
    """A column's values in the order that `tables` needs, each row's place, and their counts."""
    _, first, place, counts = np.unique(
        _keys(values, 0), return_index=True, return_inverse=True, return_counts=True
    )
    return values[first], place, counts


def look_up(state: State, x: Array) -> Array:
    keys = _keys(x[:, state["columns"]], np.arange(len(state["columns"])))
    found = state["keys"].searchsorted(keys)
    return np.where(state["keys"][found] == keys, state["entries"][found], state["unknown"])


def _keys(values: Array, place: int | Array) -> Array:
    """The table's number and the value's bits. All gaps are one value, and so are 0 and -0."""
    plain = np.where(np.isnan(values), np.float32(np.inf), values + np.float32(0))
    return plain.view(np.uint32).astype(np.int64) + np.int64(2**32) * place
