"""Where the table is in a text file, and what parts its fields."""

import csv
import io
import itertools
from dataclasses import dataclass

from fitwright.data.headers import (
    HEAD_ROWS,
    filled,
    find_head,
    first_full_row,
    is_value,
    skipped_note,
    usual_width,
)
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Data

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Layout:
    separator: str
    lines_above: int
    header: list[str] | None
    header_lines: int
    width: int
    first_rows: list[list[str]]
    decisions: list[Decision]


def find_layout(head: str, options: Data) -> Layout:
    """The separator that gives the most rows of one width, and the first row as full as those."""
    separator, skipped = options.separator, options.skip_rows or 0
    if head.lower().startswith("sep=") and head[5:6] in "\r\n":  # Excel's hint line
        separator, head = separator or head[4], head[5:]
    head = "\n" * skipped + "".join(head.split("\n", skipped)[skipped:])
    separator = separator or _likeliest_separator(head)
    rows, starts, ends = map(list, zip(*_rows(head, separator), strict=True))
    after_blank = {at for at in range(1, len(rows)) if starts[at] > ends[at - 1]}
    found = find_head(rows, after_blank, options.header, options.skip_rows is not None)
    above, header = starts[found.first], found.names
    decisions = [*skipped_note(above), *found.decisions]
    if separator not in (",", NO_SEPARATOR):
        what, why = f"Split the fields at {separator!r}", "That gives rows of one width"
        decisions.append(Decision(what=what, why=why, setting="data.separator"))
    if header is None:
        return Layout(separator, above, None, 0, usual_width(rows), rows[found.first :], decisions)
    rows = rows[found.last + 1 :]
    if rows and all(len(row) == len(header) + 1 for row in rows):
        # R names no column for its row labels; other tools end each row with a separator.
        header = ["", *header] if any(row[-1].strip() for row in rows) else [*header, ""]
    return Layout(separator, above, header, ends[found.last] - above, len(header), rows, decisions)


def _likeliest_separator(head: str) -> str:
    tables = {mark: [row for row, _, _ in _rows(head, mark)] for mark in SEPARATORS}
    best = max(tables, key=lambda mark: _regularity(tables[mark]))
    first, *rows = tables[best]
    width = usual_width(tables[best])
    if width > 1 and len(first) == 1 and best == ",":
        # One column with commas in it: sentences, or numbers such as 1,5.
        is_ragged = sum(len(row) == 1 for row in rows[len(rows) // 2 :]) > 0.25 * len(rows) / 2
        are_decimals = all(len(row) <= 2 and "".join(row).lstrip("-").isdigit() for row in rows)
        is_prose = is_ragged and not any(is_value(cell) for row in rows for cell in row[1:])
        if is_prose or are_decimals:
            return NO_SEPARATOR
    if width == 1:
        cells = [line.split() for line in head.splitlines()[:HEAD_ROWS] if line.strip()] or [[]]
        is_regular = len(set(map(len, cells[:-1]))) == 1 and not is_value(" ".join(cells[-1]))
        is_spaced = is_regular and 2 * sum(map(is_value, cells[-1])) > len(cells[-1]) > 1
        return " " if is_spaced else NO_SEPARATOR
    return best


def _rows(head: str, separator: str) -> list[tuple[list[str], int, int]]:
    """Rows that are not blank, each with the lines where it starts and ends."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
    ends = [
        (row, reader.line_num)
        for row in itertools.islice(reader, HEAD_ROWS + len(head) - len(head.lstrip("\n")))
    ]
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
