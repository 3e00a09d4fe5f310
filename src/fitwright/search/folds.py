"""Row order and folds.

A fold is a block of rows, and the first fold's training rows need no copy. Unless the rows go by
time, they are shuffled so that every stretch of them is even in the target. A sample is
then a prefix.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fitwright.measures.arrays import Array

# About this many validation rows rank learners well, so larger tables get thinner folds.
ENOUGH_ROWS = 12_000
ENOUGH_OF_A_CLASS = 300
MOST_SCORES = 500_000
# Validation rows are dealt into groups, and what is chosen for one group is chosen on the others.
GROUPS = 5


def even_order(y: Array, is_classification: bool, seed: int) -> Array:
    """Each class's first row leads, so that any sample holds every class."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(y))
    if is_classification:
        strata = y.astype(np.int16)[order]
    else:
        shuffled = y[order]
        shares = np.linspace(0, 1, min(20, len(y) // 20) + 2)[1:-1]
        strata = np.quantile(shuffled[:50_000], shares).searchsorted(shuffled).astype(np.int16)
    grouped = np.argsort(strata, kind="stable")
    sizes = np.bincount(strata)
    rank = np.arange(len(y)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    place = (rank + random.random(len(y))) / np.repeat(sizes, sizes)
    if is_classification:
        place[rank == 0] -= 1
    return order[grouped[np.argsort(place)]]


@dataclass(frozen=True)
class Folds:
    """Fold `k` is the rows from `edges[k + 1]` to `edges[k]`, so fold 0 is the last block.

    With `ends`, a fold learns only from the rows before its end, and else from all the others.
    The rows of a given validation table are one fold, and no fit learns from them.
    """

    edges: tuple[int, ...]
    method: Literal["random", "group", "time", "table"] = "random"
    ends: tuple[int, ...] | None = None

    @classmethod
    def plan(cls, y: Array, width: int, is_classification: bool, wanted: int | None) -> "Folds":
        rows = len(y)
        if wanted is not None:
            return cls.even(rows, min(wanted, rows), rows)
        count = min(rows, 8 if rows < 1500 else 5)
        block = max(ENOUGH_ROWS, min(rows // 25, 40_000))
        if is_classification and width == 1:
            rare = int(np.bincount(y, minlength=2).min())
            # Folds that lack the rare class would bias the pooled score.
            count = max(2, min(count, rare))
            block = max(block, ENOUGH_OF_A_CLASS * rows // max(1, rare))
        return cls.even(rows, count, min(rows, count * min(block, max(2000, MOST_SCORES // width))))

    @classmethod
    def even(cls, rows: int, count: int, covered: int) -> "Folds":
        return cls(tuple(rows - covered * fold // count for fold in range(count + 1)))

    @property
    def rows(self) -> int:
        """All that may be learned from."""
        return self.edges[self.method == "table"]

    @property
    def count(self) -> int:
        return len(self.edges) - 1

    def validation(self, fold: int) -> slice:
        return slice(self.edges[fold + 1], self.edges[fold])

    def rows_in(self, first_folds: int) -> int:
        return self.edges[0] - self.edges[first_folds]

    def training_rows(self, fold: int | None) -> int:
        if fold is None:
            return self.rows
        if self.ends is not None:
            return self.ends[fold]
        return self.rows - self.edges[fold] + self.edges[fold + 1]

    def training(self, values: Array, fold: int | None, most: int | None = None) -> Array:
        """In a random order. By time, a sample is the latest rows."""
        fold = None if fold is None else fold % self.count
        if fold is None or self.ends is not None:
            part = values[: self.training_rows(fold)]
            part = part[-(most or 0) :] if self.method == "time" else part[:most]
        else:
            block = self.validation(fold)
            before = values[: block.start][:most]
            after = values[block.stop :][: None if most is None else most - len(before)]
            part = np.concatenate([before, after]) if len(after) else before
        if self.method in ("group", "time"):
            return part[np.random.default_rng(0).permutation(len(part))]
        return part

    def positions(self, first_folds: int) -> Array:
        return self.validated(np.arange(self.edges[0]), first_folds)

    def validated(self, values: Array, first_folds: int) -> Array:
        """The values of the first folds' rows, fold after fold."""
        return np.concatenate([values[self.validation(fold)] for fold in range(first_folds)])

    def groups(self, block: slice) -> Array:
        return np.arange(block.start, block.stop) % GROUPS
