"""The mean target of each level of a category, and of each value of a whole-number column.

A training row's code comes from the other rows alone, so its own label never shapes it.
"""

import numpy as np

from fitwright.features.rows import Rows
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

INNER_FOLDS = 8
MOST_CLASSES = 6
MOST_COLUMNS = 60
# Whole float32 values lie within this span, so column and value fit in one integer key.
_SPAN = 2**26
_GAP = _SPAN / 2 - 1


def fit(rows: Rows, least_levels: int, whole_numbers: bool) -> tuple[State, Rows]:
    columns = np.flatnonzero(rows.levels >= least_levels)
    if whole_numbers and rows.objective.width == 1:
        columns = np.append(columns, _repeating_whole_numbers(rows))
    columns = columns[:MOST_COLUMNS]
    if not len(columns):
        return {"columns": columns}, rows
    target = rows.objective.expected(rows.y)
    target = target[:, np.argsort(-target.sum(axis=0), kind="stable")[:MOST_CLASSES]]
    weights = np.ones(len(target)) if rows.weights is None else rows.weights
    target = target - np.average(target, axis=0, weights=weights)
    part = np.random.default_rng(rows.seed).integers(INNER_FOLDS, size=len(target))
    keys, tables, encoded = [], [], []
    for place, column in enumerate(columns):
        distinct, level = np.unique(_keys(rows.x[:, column], place), return_inverse=True)
        table, crossed = _means(level, part, target, weights)
        keys.append(distinct)
        tables.append(table)
        encoded.append(crossed)
    state = {
        "columns": columns,
        "keys": np.concatenate([*keys, [np.iinfo(np.int64).max]]),
        "means": np.concatenate([*tables, np.zeros((1, target.shape[1]), np.float32)]),
    }
    return state, rows.with_columns(np.hstack([rows.x, *encoded]))


def apply(state: State, x: Array) -> Array:
    if not len(state["columns"]):
        return x
    keys = _keys(x[:, state["columns"]], np.arange(len(state["columns"])))
    found = state["keys"].searchsorted(keys)
    found[state["keys"][found] != keys] = -1
    return np.concatenate([x, state["means"][found].reshape(len(x), -1)], axis=1)


def names(state: State, names: list[str]) -> list[str]:
    width = state["means"].shape[1] if len(state["columns"]) else 0
    outputs = ["target"] if width == 1 else [f"target {at + 1}" for at in range(width)]
    return names + [f"mean {one} by {names[at]}" for at in state["columns"] for one in outputs]


def _keys(values: Array, place: int | Array) -> Array:
    bounded = np.maximum(np.fmin(values, _GAP, dtype=np.float64), -_GAP)  # fmin replaces NaN
    return bounded.astype(np.int64) + place * _SPAN


def _repeating_whole_numbers(rows: Rows) -> Array:
    sample = np.sort(np.nan_to_num(rows.sample()), axis=0)
    distinct = 1 + (sample[1:] != sample[:-1]).sum(axis=0)
    is_whole = ((sample == np.round(sample)) & (np.abs(sample) < 2**24)).all(axis=0)
    return np.flatnonzero(
        is_whole
        & (rows.levels == 0)
        & rows.is_free
        & (distinct >= 10)
        & (distinct <= len(sample) / 5)
    )


def _means(level: Array, part: Array, target: Array, weights: Array) -> tuple[Array, Array]:
    """Each level's shrunken mean, and each row's from the inner folds other than its own."""
    size, cell = level.max() + 1, level * INNER_FOLDS + part
    counts = np.bincount(cell, weights, size * INNER_FOLDS).reshape(size, INNER_FOLDS, 1)
    sums = np.stack([np.bincount(cell, weights * y, size * INNER_FOLDS) for y in target.T], axis=1)
    sums = sums.reshape(size, INNER_FOLDS, -1)
    count, total = counts.sum(axis=1), sums.sum(axis=1)
    # Shrink by the ratio of noise to the variance between levels.
    noise = (weights @ target**2).sum() / len(target) + 1e-12
    between = ((total**2 / count).sum() - size * noise) / len(level)
    prior_rows = np.clip((noise - between) / max(between, 1e-12), 2, 50)
    other_count, other_total = count[:, None] - counts, total[:, None] - sums
    other_mean = other_total.sum(axis=0) / np.maximum(other_count.sum(axis=0), 1)
    crossed = (other_total - other_count * other_mean) / (other_count + prior_rows)
    return (total / (count + prior_rows)).astype(np.float32), crossed.astype(np.float32)[
        level, part
    ]
