"""Which columns to make features from, and which of the made ones to keep."""

import re

import numpy as np

from fitwright.features.quick_trees import QuickTrees
from fitwright.features.rows import Rows
from fitwright.measures.arrays import Array

# Features are chosen on this many training rows, by trees that each see this many columns.
ROWS = 5000
COLUMNS = 60
LARGEST = np.float32(1e30)


def distinct_counts(rows: Rows) -> Array:
    ordered = np.sort(rows.x[:ROWS], axis=0)
    return 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)


def varied_numbers(rows: Rows, least_values: int = 5) -> Array:
    return (distinct_counts(rows) >= least_values) & (rows.levels == 0) & rows.is_free


def strongest(rows: Rows, most: int, *kinds: Array) -> list[Array]:
    """For each mask in `kinds`, the columns in it that trees gain most from."""
    order = np.arange(len(rows.levels))
    if any(kind.sum() > most for kind in kinds):
        order = np.argsort(-QuickTrees.fit(rows, ROWS, COLUMNS).gains(), kind="stable")
    return [np.sort(order[kind[order]][:most]) for kind in kinds]


def most_useful(rows: Rows, made: Array, most: int) -> Array:
    """The columns of `made` that trees gain most from, beside those of `rows`.

    `made` has the first `ROWS` rows.
    """
    if not made.shape[1]:
        return np.zeros(0, int)
    sample = rows.take(slice(ROWS))
    gains = QuickTrees.fit(sample.with_columns(np.hstack([sample.x, made])), ROWS, COLUMNS).gains()
    gains = gains[len(rows.levels) :]
    best = np.argsort(-gains, kind="stable")[:most]
    return best[gains[best] > 0]


def appended(x: Array, made: Array) -> Array:
    """Results that are not finite, such as those of a division by zero, become gaps."""
    made = np.where(np.abs(made) <= LARGEST, made, np.nan)
    return np.concatenate([x, made], axis=1, dtype=np.float32)


def operand(name: str) -> str:
    """In brackets if it is itself a formula."""
    return f"({name})" if re.search(r" [-+*/] | by ", name) else name
