"""What a view is made of. The terminal, the notebook and the HTML page all draw these."""

import html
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
class Card:
    """One thing in a list that the reader can search, and sort by the figures in `order`."""

    title: str
    tag: str
    facts: dict[str, str]
    order: dict[str, int]
    bars: Sequence[tuple[str, int]]
    is_histogram: bool


@dataclass(frozen=True)
class Section:
    """`charts` are Plotly figures as plain data. In HTML, `cards` stand in for the grid.

    A section that `is_detail` is left out of the terminal.
    """

    title: str
    note: str = ""
    grid: Grid | None = None
    charts: Sequence[dict[str, Any]] = ()
    cards: Sequence[Card] = ()
    is_detail: bool = False


def number(value: float | None) -> str:
    if value is None:
        return "-"
    if 1000 <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value:.4f}" if 0.01 <= abs(value) < 10 else f"{value:.4g}"


def chart_text(value: object) -> str:
    """Plotly reads tags and links in its labels."""
    return html.escape(str(value), quote=False)


def xy_chart(traces: list[dict[str, Any]], across: str, up: str) -> dict[str, Any]:
    layout = {
        "xaxis": {"title": {"text": across}, "zeroline": False, "automargin": True},
        "yaxis": {"title": {"text": up}, "zeroline": False, "automargin": True},
        "margin": {"t": 24, "r": 10, "b": 50, "l": 60},
        "font": {"family": "system-ui, sans-serif"},
    }
    return {"data": traces, "layout": layout}
