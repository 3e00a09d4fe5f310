"""Columns of any kind as plain arrays, for statistics."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from fitwright.data.cells import category_key
from fitwright.data.kinds import Column
from fitwright.measures.arrays import Array


@dataclass(frozen=True)
class Coded:
    """Numbers and dates as floats, or else levels numbered from the commonest. NaN is a gap."""

    name: str
    values: Array
    is_ordered: bool

    @classmethod
    def of(cls, column: Column, rows: Array | None = None) -> "Coded":
        cells = column.values if rows is None else column.values.gather(rows)
        if (cells.dtype.is_numeric() and column.kind != "category") or cells.dtype.is_temporal():
            values = cells.to_physical().cast(pl.Float64).to_numpy()
            return cls(column.name, np.where(np.isfinite(values), values, np.nan), True)
        return cls(column.name, _levels(cells), False)

    @cached_property
    def ranks(self) -> Array:
        """From 0 to 1, with ties at their mean."""
        series = pl.Series(self.values, nan_to_null=True)
        return ((series.rank() - 0.5) / max(1, series.count())).to_numpy()

    def groups(self, most: int) -> Array:
        """Whole numbers: 0 for a gap, and up to `most` ranges of values or commonest levels."""
        values = self.values
        if self.is_ordered:
            distinct = np.unique(values[~np.isnan(values)])
            places = distinct.searchsorted(values) if len(distinct) <= most else self.ranks * most
            values = np.where(np.isnan(values), np.nan, places)
        return np.nan_to_num(np.minimum(values, most - 1) + 1).astype(np.intp)


def sample_rows(count: int, most: int) -> Array:
    """The same rows each time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def _levels(cells: pl.Series) -> Array:
    counts = cells.alias("cell").value_counts()
    keys = pl.Series([category_key(cell) or None for cell in counts["cell"]], dtype=pl.String)
    counts = counts.with_columns(key=keys)
    ranked = counts.drop_nulls("key").group_by("key").agg(pl.sum("count"))
    ranked = ranked.sort("count", "key", descending=[True, False]).with_row_index("level")
    levels = counts.join(ranked, on="key", how="left", maintain_order="left")["level"]
    return cells.replace_strict(counts["cell"], levels.cast(pl.Float64), default=None).to_numpy()
