"""Copies of a row must stay on one side of every split, or the model is scored on what it saw.

Rows that are alike by chance, as in a table of a few categories, are separate evidence. Keeping
those together would hide whole cases from training.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fitwright.data.kinds import Column
from fitwright.measures.arrays import Array

# Copies are this many times commoner than chance makes equal rows, and nearly all share a target.
OVER_CHANCE = 10
AGREEMENT = 0.95
SAMPLE_ROWS = 3000


def originals(columns: Sequence[Column], y: Array, rows: Array) -> Array | None:
    """For each of `rows`, whose targets are `y`, the place of its first copy. None if no copies."""
    frame = pl.DataFrame([column.values.alias(str(n)) for n, column in enumerate(columns)])
    hashes = frame.hash_rows().gather(rows)
    if hashes.n_unique() == len(rows):
        return None
    _, first, group, sizes = np.unique(
        hashes.to_numpy(), return_index=True, return_inverse=True, return_counts=True
    )
    original = first[group]
    is_copy = original != np.arange(len(rows))
    agreement = (y == y[original])[is_copy].mean()
    chance = np.prod(
        [_chance_of_equal(values) for values in frame.gather_every(-(-frame.height // SAMPLE_ROWS))]
    )
    is_unlikely = (sizes * (sizes - 1.0)).sum() > OVER_CHANCE * chance * len(rows) ** 2
    is_separable = len(sizes) >= 20 and sizes.max() <= len(rows) / 20
    return original if is_unlikely and is_separable and agreement >= AGREEMENT else None


def _chance_of_equal(values: pl.Series) -> float:
    return float(((values.unique_counts().to_numpy() / len(values)) ** 2).sum())
