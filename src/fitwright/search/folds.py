"""Row order and folds.

Rows are shuffled so that every stretch of them is even in the target. A fold is then a block,
a sample is a prefix, and the first fold's training rows need no copy.
"""

from dataclasses import dataclass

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
    """Fold 0 is the last block of rows. The blocks together span `covered` rows."""

    rows: int
    count: int
    covered: int

    @classmethod
    def plan(cls, y: Array, width: int, is_classification: bool, wanted: int | None) -> "Folds":
        rows = len(y)
        if wanted is not None:
            return cls(rows, min(wanted, rows), rows)
        count = min(rows, 8 if rows < 1500 else 5)
        block = max(ENOUGH_ROWS, min(rows // 25, 40_000))
        if is_classification and width == 1:
            rare = int(np.bincount(y).min())
            # Folds that lack the rare class would bias the pooled score.
            count = max(2, min(count, rare))
            block = max(block, ENOUGH_OF_A_CLASS * rows // max(1, rare))
        return cls(rows, count, min(rows, count * min(block, max(2000, MOST_SCORES // width))))

    def validation(self, fold: int) -> slice:
        return slice(self.rows - self.rows_in(fold + 1), self.rows - self.rows_in(fold))

    def rows_in(self, first_folds: int) -> int:
        return self.covered * first_folds // self.count

    def training_rows(self, fold: int | None) -> int:
        return (
            self.rows if fold is None else self.rows - self.rows_in(fold + 1) + self.rows_in(fold)
        )

    def training(self, values: Array, fold: int | None, most: int | None = None) -> Array:
        if fold is None:
            return values[:most]
        block = self.validation(fold % self.count)
        before = values[: block.start][:most]
        after = values[block.stop :][: None if most is None else most - len(before)]
        return np.concatenate([before, after]) if len(after) else before

    def validated(self, values: Array, first_folds: int) -> Array:
        """The values of the first folds' rows, fold after fold."""
        return np.concatenate([values[self.validation(fold)] for fold in range(first_folds)])

    def groups(self, block: slice) -> Array:
        return np.arange(*block.indices(self.rows)) % GROUPS

    def validated_groups(self, first_folds: int) -> Array:
        return np.concatenate([self.groups(self.validation(fold)) for fold in range(first_folds)])
