"""A sample's columns tested against the whole table's."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from fitwright.measures.arrays import Array
from fitwright.measures.coding import Coded

LEAST_EXPECTED = 5


@dataclass(frozen=True, kw_only=True)
class ColumnTest:
    column: str
    test: str
    p_value: float


class Whole:
    """One column of the whole table, ready for samples to be tested against."""

    def __init__(self, column: Coded) -> None:
        self.name, self.is_ordered = column.name, column.is_ordered
        values = column.values
        self._known = np.sort(values[~np.isnan(values)]) if self.is_ordered else _counts(values)

    def test(self, values: Array) -> ColumnTest:
        if self.is_ordered:
            p_value = _kolmogorov_smirnov(np.sort(values[~np.isnan(values)]), self._known)
            return ColumnTest(column=self.name, test="Kolmogorov-Smirnov", p_value=p_value)
        p_value = _chi_square(_counts(values, len(self._known)), self._known)
        return ColumnTest(column=self.name, test="chi-square", p_value=p_value)


def _counts(levels: Array, size: int = 0) -> Array:
    """A gap is a level."""
    return np.bincount(np.nan_to_num(levels + 1).astype(np.intp), minlength=size)


def _kolmogorov_smirnov(sample: Array, whole: Array) -> float:
    """The whole is the known distribution, so this is the one-sample test, in Stephens' form."""
    if not len(sample):
        return 0.0
    distance = max(
        np.abs(
            sample.searchsorted(sample, side) / len(sample)
            - whole.searchsorted(sample, side) / len(whole)
        ).max()
        for side in ("left", "right")
    )
    root = len(sample) ** 0.5
    return float(special.kolmogorov(distance * (root + 0.12 + 0.11 / root)))


def _chi_square(seen: Array, whole: Array) -> float:
    """Levels with too few expected rows are pooled, as the test needs."""
    expected = whole * seen.sum() / whole.sum()
    is_rare = expected < LEAST_EXPECTED
    seen, expected = (np.append(n[~is_rare], n[is_rare].sum()) for n in (seen, expected))
    seen, expected = seen[expected > 0], expected[expected > 0]
    if len(seen) < 2:
        return 1.0
    return float(special.chdtrc(len(seen) - 1, ((seen - expected) ** 2 / expected).sum()))
