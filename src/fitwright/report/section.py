"""What a view is made of. The terminal, the notebook and the HTML page all draw these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Grid:
    """`numeric` names the columns that are set to the right. `marked` rows stand out."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[str] = ()
    marked: Sequence[int] = ()


@dataclass(frozen=True)
class Section:
    """`charts` are Plotly figures as plain data."""

    title: str
    note: str = ""
    grid: Grid | None = None
    charts: Sequence[dict[str, Any]] = ()


def number(value: float | None) -> str:
    if value is None:
        return "-"
    if 1000 <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value:.4f}" if 0.01 <= abs(value) < 10 else f"{value:.4g}"
