"""Where the table is in a text file, and what parts its fields."""

import csv
import io
import itertools
from dataclasses import dataclass

from fitwright.data.headers import (
    HEAD_ROWS,
    filled,
    find_header,
    first_full_row,
    is_units_row,
    is_value,
    usual_width,
)
from fitwright.recipe.settings import Data

SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Layout:
    separator: str
    lines_above: int
    header: list[str] | None
    header_lines: int
    width: int
    first_rows: list[list[str]]
    units: list[str] | None = None


def find_layout(head: str, options: Data) -> Layout:
    """The separator that gives the most rows of one width, and the first row as full as those."""
    separator = options.separator
    if head.lower().startswith("sep=") and head[5:6] in "\r\n":  # Excel's hint line
        separator, head = separator or head[4], head[5:]
    tables = {mark: _rows(head, mark) for mark in separator or SEPARATORS}
    separator = max(tables, key=lambda mark: _regularity([row for row, _, _ in tables[mark]]))
    rows = [row for row, _, _ in tables[separator]]
    start, has_header = find_header(rows, options.header)
    first, first_line, last_line = tables[separator][start]
    if not has_header:
        return Layout(separator, first_line, None, 0, usual_width(rows), rows[start:])
    header, rows = [cell.strip() for cell in first], rows[start + 1 :]
    units = None
    if is_units_row(rows):
        (units, _, last_line), rows = tables[separator][start + 1], rows[1:]
    if rows and all(len(row) == len(header) + 1 for row in rows):
        # R names no column for its row labels; other tools end each row with a separator.
        header = ["", *header] if any(row[-1].strip() for row in rows) else [*header, ""]
    return Layout(separator, first_line, header, last_line - first_line, len(header), rows, units)


def _rows(head: str, separator: str) -> list[tuple[list[str], int, int]]:
    """Rows that are not blank, each with the lines where it starts and ends."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
    ends = [(row, reader.line_num) for row in itertools.islice(reader, HEAD_ROWS)]
    starts = [0, *(end for _, end in ends)]
    rows = [(row, start, end) for (row, end), start in zip(ends, starts, strict=False)]
    return [entry for entry in rows if filled(entry[0]) and not entry[0][0].startswith("```")] or [
        ([""], 0, 1)
    ]


def _regularity(rows: list[list[str]]) -> tuple[float, int]:
    width = usual_width(rows)
    if width == 1:
        return 0.0, 0
    # Decimal commas also give rows of one width, but the header has none of them.
    header = rows[first_full_row(rows)][:100]
    named = sum(not is_value(cell) for cell in header) / len(header)
    unsplit = any(mark in cell for cell in header for mark in ";\t")
    return sum(len(row) == width for row in rows) / len(rows) + named / 10 - unsplit / 5, width
