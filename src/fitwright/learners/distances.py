"""Distances from rows to reference rows, in bounded memory."""

import numpy as np

from fitwright.learners.contract import Predictor
from fitwright.measures.arrays import Array

BLOCK_CELLS = 500_000


def squared_distances(references: Array) -> Predictor:
    """In 64 bits, so that a row's answer does not depend on its batch."""
    doubled = -2 * references.T.astype(np.float64)
    sizes = (doubled**2).sum(axis=0) / 4

    def measure(x: Array) -> Array:
        squares = x @ doubled
        squares += sizes
        squares += np.square(x, dtype=np.float64).sum(axis=1, keepdims=True)
        return squares

    return measure


def in_blocks(function: Predictor, cells_a_row: int) -> Predictor:
    step = max(16, BLOCK_CELLS // cells_a_row)
    return lambda x: np.concatenate([function(x[at : at + step]) for at in range(0, len(x), step)])
