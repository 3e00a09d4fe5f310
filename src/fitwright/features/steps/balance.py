"""Even out the classes of the training rows. Rows to predict pass through unchanged.

The offset moves with the classes' shares, so the learner's scores stay calibrated for real rows.
"""

from dataclasses import replace

import numpy as np

from fitwright.features.rows import Rows
from fitwright.measures.arrays import Array
from fitwright.measures.neighbours import near_pairs
from fitwright.model.protocol import State

MOST_NEIGHBOURS = 20_000


def fit_weights(rows: Rows) -> tuple[State, Rows]:
    weights = np.ones(len(rows.y)) if rows.weights is None else rows.weights
    weights = weights / np.bincount(rows.y, weights)[rows.y]
    return {}, _moved(rows, replace(rows, weights=(weights / weights.mean()).astype(np.float32)))


def fit_smote(rows: Rows) -> tuple[State, Rows]:
    """A made-up row has its first parent's levels and gaps. The rows at most double."""
    random, counts = np.random.default_rng(rows.seed), np.bincount(rows.y)
    lacking = np.where(counts > 0, counts.max() - counts, 0)
    lacking = (lacking * min(1, len(rows.y) / max(1, lacking.sum()))).astype(int)
    is_number = rows.levels == 0
    spread = np.nan_to_num(rows.sample()).std(axis=0, dtype=np.float64) + 1e-30
    starts, made = [np.arange(len(rows.y))], [rows.x]
    for label in np.flatnonzero(lacking):
        members = np.flatnonzero(rows.y == label)[:MOST_NEIGHBOURS]
        x = rows.x[members]
        start, end = near_pairs(np.nan_to_num(x) / spread, lacking[label], random)
        step = np.nan_to_num(x[end] - x[start]) * is_number
        made.append(x[start] + random.random((len(start), 1), np.float32) * step)
        starts.append(members[start])
    grown = replace(rows.take(np.concatenate(starts)), x=np.concatenate(made))
    return {}, _moved(rows, grown.take(random.permutation(len(grown.y))))


def apply(state: State, x: Array) -> Array:
    return x


def names(state: State, names: list[str]) -> list[str]:
    return names


def _moved(before: Rows, after: Rows) -> Rows:
    shift = (after.prior() - before.prior()).astype(np.float32)
    return replace(after, offset=after.offset + shift) if len(after.offset) else after
