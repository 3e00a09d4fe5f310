"""Where the table is in a text file: its separator, header and footer."""

import csv
import io
import itertools
from collections import Counter
from dataclasses import dataclass

import polars as pl

from fitwright.data import dates, numbers
from fitwright.data.names import safe_name

SEPARATORS = ",;\t|"
HEAD_ROWS = 300
_TOTALS = ["total", "totals", "grand total", "sum"]


@dataclass(frozen=True)
class Layout:
    separator: str
    lines_above: int
    header: list[str]
    header_lines: int
    first_rows: list[list[str]]


def find_layout(head: str, separator: str | None) -> Layout:
    """The separator that gives the most rows of one width, and the first row as full as those."""
    if head.lower().startswith("sep=") and head[5:6] in "\r\n":  # Excel's hint line
        separator, head = separator or head[4], head[5:]
    tables = {mark: _rows(head, mark) for mark in separator or SEPARATORS}
    separator = max(tables, key=lambda mark: _regularity([row for row, _, _ in tables[mark]]))
    rows = [row for row, _, _ in tables[separator]]
    start = _header_position(rows)
    header, first_line, last_line = tables[separator][start]
    header = [safe_name(cell.strip()) for cell in header]
    return Layout(separator, first_line, header, last_line - first_line, rows[start + 1 :])


def footer_length(frame: pl.DataFrame, is_empty: pl.Series) -> int:
    """How many of the last rows are notes or totals, and not data."""
    if frame.width < 2 or frame.height < 3:
        return 0
    tail = frame.tail(50).select(pl.all().cast(pl.String).str.strip_chars()).rows()
    empty = is_empty.tail(50).to_list()
    start = len(tail)
    while start > 0 and not any(tail[start - 1][1:]):
        start -= 1
    notes = [row[0] for row in tail[start:] if row[0]]
    if (
        start == 0
        or not notes
        or (not empty[start] and not _is_note(notes[0], [row[0] for row in tail[:start]]))
    ):
        start = len(tail)
    last = next((i for i in reversed(range(start)) if not empty[i]), 0)
    label = (tail[last][0] or "").casefold().rstrip(":")
    first_column = frame.to_series(0).cast(pl.String).str.to_lowercase().str.strip_chars(" :")
    if label in _TOTALS and (first_column == label).sum() == 1:
        start = last
    return len(tail) - start


def _is_note(text: str, above: list[str | None]) -> bool:
    """A lone first cell is a note when it is unlike the cells above it."""
    present = [cell for cell in above if cell]
    if present and all(map(_is_value, present)):
        return not _is_value(text)
    longest = max((len(cell.split()) for cell in present), default=0)
    return text.startswith(("#", "_", "*", "©")) or len(text.split()) > longest + 1


def _is_value(text: str) -> bool:
    return numbers.both_readings(text) != (None, None) or dates.both_readings(text) != (None, None)


def _rows(head: str, separator: str) -> list[tuple[list[str], int, int]]:
    """Rows that are not blank, each with the lines where it starts and ends."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
    ends = [(row, reader.line_num) for row in itertools.islice(reader, HEAD_ROWS)]
    starts = [0, *(end for _, end in ends)]
    rows = [(row, start, end) for (row, end), start in zip(ends, starts, strict=False)]
    return [entry for entry in rows if _filled(entry[0])] or [([""], 0, 1)]


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width] * min(width, 3), width))


def _regularity(rows: list[list[str]]) -> tuple[float, int]:
    width = _usual_width(rows)
    if width == 1:
        return 0.0, 0
    # Decimal commas also give rows of one width, but the header has none of them.
    header = rows[_header_position(rows)]
    named = sum(not _is_value(cell) for cell in header) / len(header)
    unsplit = any(mark in cell for cell in header for mark in ";\t")
    return sum(len(row) == width for row in rows) / len(rows) + named / 10 - unsplit / 5, width


def _header_position(rows: list[list[str]]) -> int:
    width = _usual_width(rows)
    fullness = sorted(map(_filled, rows))[len(rows) // 2]
    for position, row in enumerate(rows):
        is_comment = row[0].startswith("#") and len(row) != width
        # An index column's name is often left empty.
        is_full = _filled(row) > fullness * 0.6 or (not row[0].strip() and all(row[1:]))
        is_title = width > 1 and _filled(row) == 1 and bool(row[0].strip())
        if is_full and len(row) >= width - 1 and not is_comment and not is_title:
            return position
    return 0


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
