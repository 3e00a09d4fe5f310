"""One column in figures."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from fitwright.data.kinds import Column, holds_single_values
from fitwright.data.retype import with_gaps_as_nulls
from fitwright.measures.arrays import Array

BINS = 20
MOST_LEVELS = 10
LONGEST_LABEL = 80


@dataclass(frozen=True, kw_only=True)
class Bar:
    label: str
    rows: int


@dataclass(frozen=True, kw_only=True)
class Summary:
    """`missing` counts gaps and odd values. Infinities are not in it or in the statistics.

    `bars` is a histogram where `is_histogram`, and otherwise the commonest values.
    """

    name: str
    kind: str
    rows: int
    missing: int
    infinite: int = 0
    distinct: int
    relevance: int
    statistics: dict[str, Any] = field(default_factory=dict)
    bars: list[Bar] = field(default_factory=list)
    is_histogram: bool = False


def summarise(column: Column) -> Summary:
    values = column.values
    if not holds_single_values(values):
        common: dict[str, Any] = {
            "rows": len(values),
            "missing": values.null_count(),
            "distinct": 0,
        }
        return Summary(name=column.name, kind="other", relevance=0, **common)
    is_ordered = values.dtype.is_numeric() or values.dtype.is_temporal()
    found = _of_values(values) if is_ordered and column.kind != "category" else _of_levels(values)
    top = found.pop("top")
    present = len(values) - found["missing"] - found.get("infinite", 0)
    kind = column.kind or ("constant" if present else "empty")
    relevance = _relevance(kind, len(values), present, found["distinct"], top)
    return Summary(name=column.name, kind=kind, rows=len(values), relevance=relevance, **found)


def _relevance(kind: str, rows: int, present: int, distinct: int, top: int) -> int:
    """100, less for gaps, for a value in over half the rows, and for rare levels."""
    if kind in ("identifier", "constant", "empty") or not present:
        return 0
    sameness = max(0.0, 2 * top / present - 1) ** 2
    scatter = ((distinct - 1) / present) * {"category": 1, "text": 0.5}.get(kind, 0)
    return round(100 * present / rows * (1 - sameness) * (1 - scatter))


def _of_values(values: pl.Series) -> dict[str, Any]:
    is_date = values.dtype.is_temporal()
    cells = values.drop_nulls()
    numbers = (cells.cast(pl.Datetime("us")).to_physical() if is_date else cells).to_numpy()
    ordered = np.sort(numbers[np.isfinite(numbers)])
    infinite = int(np.isinf(numbers).sum())
    found = {"missing": len(values) - len(ordered) - infinite, "infinite": infinite}
    if not len(ordered):
        return {**found, "distinct": 0, "top": 0}
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    counts = np.diff(starts, append=len(ordered))
    show = _date_text if is_date else _number_text
    floats = ordered.astype(np.float64, copy=False)
    quartiles = [_quantile(floats, share) for share in (0.25, 0.5, 0.75)]
    statistics = {
        "min": ordered[0].item(),
        **dict(zip(("25%", "median", "75%"), quartiles, strict=True)),
        "max": ordered[-1].item(),
    }
    if is_date:
        statistics = {name: show(value) for name, value in statistics.items()}
    else:
        statistics |= _moments(floats, quartiles)
    bars = [
        Bar(label=show(ordered[at]), rows=int(n))
        for at, n in zip(starts[:BINS], counts, strict=False)
    ]
    if len(starts) > BINS:
        bars = _histogram(floats, show, values.dtype.is_integer())
    return {
        **found,
        "distinct": len(starts),
        "top": int(counts.max()),
        "statistics": statistics,
        "bars": bars,
        "is_histogram": True,
    }


def _quantile(ordered: Array, share: float) -> float:
    place = share * (len(ordered) - 1)
    low, part = int(place), place % 1
    return float(ordered[low] * (1 - part) + ordered[low + (part > 0)] * part)


def _moments(ordered: Array, quartiles: list[float]) -> dict[str, Any]:
    size = max(-ordered[0], ordered[-1]) or 1.0  # so that squares do not overflow
    scaled = ordered / size
    mean = scaled.mean()
    scaled -= mean
    squares = scaled * scaled
    variance, reach = squares.mean(), 1.5 * (quartiles[2] - quartiles[0])
    inside = ordered.searchsorted(quartiles[2] + reach, "right") - ordered.searchsorted(
        quartiles[0] - reach
    )
    return {
        "mean": float(mean * size),
        "std": float(math.sqrt(squares.sum() / max(1, len(ordered) - 1)) * size),
        "skew": round(float((squares * scaled).mean() / variance**1.5), 9) if variance else 0.0,
        "zeros": int(ordered.searchsorted(0, "right") - ordered.searchsorted(0)),
        "outliers": int(len(ordered) - inside) if reach else 0,
    }


def _histogram(ordered: Array, show: Any, is_whole: bool) -> list[Bar]:
    """Far values get a bar of their own, so that they do not squeeze the rest into one."""
    low, high = _quantile(ordered, 0.01), _quantile(ordered, 0.99)
    reach = (high - low) / 2 or math.inf
    low = ordered[0] if ordered[0] >= low - reach else low
    high = ordered[-1] if ordered[-1] <= high + reach else high
    edges = low + (high / BINS - low / BINS) * np.arange(BINS + 1)
    edges[-1] = high
    if is_whole and high - low < 1e9:
        step = math.ceil((high - math.floor(low) + 1) / BINS)
        edges = np.arange(math.floor(low), high + step + 1e-9, step)
    places = ordered.searchsorted(edges)
    last = edges[1:] - 1 if is_whole else edges[1:]
    places[-1] = ordered.searchsorted(last[-1], "right")
    bars = [
        Bar(label=f"{show(start)} to {show(end)}", rows=int(count))
        for start, end, count in zip(edges, last, np.diff(places), strict=False)
    ]
    below = Bar(label=f"under {show(edges[0])}", rows=int(places[0]))
    above = Bar(label=f"over {show(last[-1])}", rows=int(len(ordered) - places[-1]))
    return [*[below] * bool(below.rows), *bars, *[above] * bool(above.rows)]


def _of_levels(values: pl.Series) -> dict[str, Any]:
    counts = values.drop_nulls().alias("level").value_counts()
    counts = counts.with_columns(with_gaps_as_nulls(counts["level"].cast(pl.String))).drop_nulls()
    counts = counts.group_by("level").agg(pl.sum("count"))
    present = int(counts["count"].sum())
    commonest = counts.top_k(MOST_LEVELS, by=["count", "level"], reverse=[False, True])
    ordered = commonest.sort("count", "level", descending=[True, False])
    bars = [Bar(label=level[:LONGEST_LABEL], rows=rows) for level, rows in ordered.iter_rows()]
    statistics: dict[str, Any] = {}
    if bars and values.dtype == pl.String:
        lengths = counts["level"].str.len_chars().cast(pl.Int64)
        statistics = {
            "length": (lengths * counts["count"]).sum() / present,
            "longest": lengths.max(),
        }
    top = bars[0].rows if bars else 0
    return {
        "missing": len(values) - present,
        "distinct": counts.height,
        "top": top,
        "statistics": statistics,
        "bars": bars,
    }


def _number_text(value: float) -> str:
    return f"{value:.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def _date_text(microseconds: float) -> str:
    text = str(np.datetime64(int(microseconds), "us").astype("datetime64[m]"))
    return text.removesuffix("T00:00").replace("T", " ")
