"""How strongly two columns of any kinds go together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitwright.measures.arrays import Array
from fitwright.measures.coding import Coded

MOST_LEVELS = 50
LEAST_ROWS = 5


@dataclass(frozen=True, kw_only=True)
class Association:
    """`strength` runs from 0 to 1. Only `spearman` has a direction, as the sign of `value`."""

    first: str
    second: str
    measure: str
    value: float

    @property
    def strength(self) -> float:
        return abs(self.value)


def associations(columns: Sequence[Coded]) -> list[Association]:
    """Every pair, strongest first. Each is measured on the rows where both have a value."""
    ordered = [column for column in columns if column.is_ordered]
    ranks = {column.name: column.ranks for column in ordered}
    levels = {c.name: c.groups(MOST_LEVELS) for c in columns if not c.is_ordered}
    correlations = _correlations(np.array(list(ranks.values()))) if ordered else np.zeros((0, 0))
    place = {name: at for at, name in enumerate(ranks)}
    found = []
    for at, first in enumerate(columns):
        for second in columns[at + 1 :]:
            a, b = first.name, second.name
            if first.is_ordered and second.is_ordered:
                measure, value = "spearman", correlations[place[a], place[b]]
            elif first.is_ordered or second.is_ordered:
                number, category = (a, b) if first.is_ordered else (b, a)
                measure, value = "correlation ratio", _ratio(ranks[number], levels[category])
            else:
                measure, value = "cramers v", cramers_v(levels[a], levels[b])
            found.append(
                Association(first=a, second=b, measure=measure, value=round(float(value), 4))
            )
    return sorted(found, key=lambda association: -association.strength)


def _correlations(ranks: Array) -> Array:
    known = (~np.isnan(ranks)).astype(float)
    ranks = np.nan_to_num(ranks - 0.5)
    count, sums = np.maximum(known @ known.T, 1), ranks @ known.T
    spread = np.maximum((ranks**2) @ known.T - sums**2 / count, 0)
    scale = np.sqrt(spread * spread.T)
    covariance = ranks @ ranks.T - sums * sums.T / count
    return np.where((scale > 1e-9) & (count >= LEAST_ROWS), covariance / np.maximum(scale, 1e-9), 0)


def _ratio(ranks: Array, levels: Array) -> float:
    """The root of the share of the ranks' variance that the levels explain, less chance's share."""
    known = (levels > 0) & ~np.isnan(ranks)
    ranks, levels = ranks[known], levels[known]
    counts = np.bincount(levels)
    groups, rows = int((counts > 0).sum()), len(ranks)
    if rows < max(LEAST_ROWS, groups + 2) or (total := rows * ranks.var()) < 1e-12:
        return 0.0
    between = (np.bincount(levels, ranks - ranks.mean()) ** 2 / np.maximum(counts, 1)).sum()
    return math.sqrt(max(0.0, 1 - (1 - between / total) * (rows - 1) / (rows - groups)))


def cramers_v(first: Array, second: Array) -> float:
    """With Bergsma's correction, without which many levels look related by chance."""
    size = int(max(first.max(), second.max())) + 1
    table = np.bincount(first * size + second, minlength=size**2).reshape(size, size)[1:, 1:]
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    rows, (height, width) = table.sum(), table.shape
    if rows < LEAST_ROWS:
        return 0.0
    phi = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum() - 1
    phi -= (height - 1) * (width - 1) / (rows - 1)
    freedom = min(side - (side - 1) ** 2 / (rows - 1) for side in table.shape) - 1
    return math.sqrt(min(1, max(0, phi) / freedom)) if freedom > 1e-9 else 0.0
