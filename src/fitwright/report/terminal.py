"""Sections for a terminal."""

import io
import os
from collections.abc import Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from fitwright.errors import printable
from fitwright.report.section import Grid, Section

FILE_WIDTH = 120


def as_text(text: str, style: str = "") -> Text:
    """Markup and escape codes in users' text are shown, not obeyed."""
    return Text(printable(text), style)


def drawn(sections: Sequence[Section]) -> RenderableType:
    parts: list[RenderableType] = []
    for section in sections:
        if not section.is_detail and (section.grid or not section.charts):
            parts += [as_text(section.title, "bold"), as_text(section.note, "dim")]
            parts += [_table(section.grid), ""] if section.grid else [""]
    return Group(*parts[:-1])


def show(sections: Sequence[Section], lines: Sequence[str]) -> None:
    console = Console()
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = FILE_WIDTH
    if sections:
        console.print(drawn(sections), "")
    for line in lines:
        console.print(as_text(line), soft_wrap=True)


def plain_text(sections: Sequence[Section]) -> str:
    text = io.StringIO()
    Console(file=text, width=FILE_WIDTH, color_system=None, force_jupyter=False).print(
        drawn(sections)
    )
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in grid.header:
        table.add_column(
            as_text(name), justify="right" if name in grid.numeric else "left", overflow="fold"
        )
    for place, row in enumerate(grid.rows):
        table.add_row(*map(as_text, row), style="cyan" if place in grid.marked else None)
    return table
