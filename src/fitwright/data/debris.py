"""Rows under the header that are not data: empty ones, repeated headers, totals and notes."""

from collections.abc import Callable

import polars as pl

from fitwright.data.headers import is_value
from fitwright.data.names import safe_name
from fitwright.errors import counted
from fitwright.model.decisions import Decision

TAIL_ROWS = 50
EMPTY_ROW = "empty row"
_TOTALS = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"]


def without_debris(
    frame: pl.DataFrame, header: list[str], decisions: list[Decision]
) -> tuple[pl.DataFrame, int]:
    """The data's rows and columns, and how many rows there are before the footer."""
    empty = _rows_where(frame, dict.fromkeys(frame.columns, _is_blank))
    named = [safe_name(cell) for cell in header if cell]
    repeats = (
        set(_rows_where(frame, dict.fromkeys(named, _is_own_name))) if len(named) > 1 else set()
    )
    blank, has_name = set(empty), set(named)
    end = _footer_start(frame, blank)
    last_filled = next((row for row in reversed(range(end)) if row not in blank), -1)
    debris = {
        EMPTY_ROW: [row for row in empty if row < last_filled],
        "empty last row": [row for row in empty if row > last_filled],
        "repeated header": sorted(repeats),
        "title row": _titles_above(frame, repeats),
        "footer row": sorted(set(range(end, frame.height)) - blank),
    }
    for noun, rows in debris.items():
        if rows:
            what, why = f"Skipped {counted(len(rows), noun)}", "Such rows are not data"
            if is_warning := not noun.startswith("empty"):
                why = (
                    f"Such rows are not data. The first starts with {str(frame[rows[0], 0])[:60]!r}"
                )
            decisions.append(Decision(what=what, why=why, rows=len(rows), is_warning=is_warning))
    if dropped := [row for rows in debris.values() for row in rows]:
        frame = frame.filter(pl.repeat(True, frame.height, eager=True).scatter(dropped, False))
    return pl.DataFrame([c for c in frame if c.name in has_name or not _is_blank(c).all()]), end


def _rows_where(
    frame: pl.DataFrame, tests: dict[str, Callable[[pl.Series], pl.Series]]
) -> list[int]:
    """Rows that pass every column's test. Each column is read only where the others passed."""
    rows = None
    for name in sorted(tests, key=lambda name: frame.get_column(name).dtype == pl.String):
        column = frame.get_column(name)
        rows = (
            tests[name](column).arg_true()
            if rows is None
            else rows.filter(tests[name](column.gather(rows)))
        )
        if not len(rows):
            break
    return [] if rows is None else rows.to_list()


def _is_blank(column: pl.Series) -> pl.Series:
    return (
        (column.str.strip_chars() == "").fill_null(True)
        if column.dtype == pl.String
        else column.is_null()
    )


def _is_own_name(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return column.str.strip_chars("\ufeff \t").eq_missing(column.name.strip())
    if column.name.isdigit() and column.dtype.is_numeric():
        return column.eq_missing(int(column.name))
    return pl.repeat(False, len(column), eager=True)


def _texts(frame: pl.DataFrame) -> list[list[str]]:
    return [["" if cell is None else str(cell).strip() for cell in row] for row in frame.rows()]


def _titles_above(frame: pl.DataFrame, headers: set[int]) -> list[int]:
    titles = []
    for row in sorted(headers):
        while (
            row > 0 and not any((cells := _texts(frame[row - 1])[0])[1:]) and not is_value(cells[0])
        ):
            row -= 1
            titles += [row] * bool(cells[0])
    return sorted(titles)


def _footer_start(frame: pl.DataFrame, empty: set[int]) -> int:
    if frame.width < 2 or frame.height < 3:
        return frame.height
    # Empty rows at the very end may be many.
    end = next((row + 1 for row in reversed(range(frame.height)) if row not in empty), 0)
    first = max(0, end - TAIL_ROWS)
    tail = _texts(frame[first:end])
    start = len(tail)
    while start > 0 and not any(tail[start - 1][1:]):
        start -= 1
    notes = [row[0] for row in tail[start:] if row[0]]
    above = [row[0] for row in tail[:start] if row[0]]
    if start == 0 or not notes or (first + start not in empty and not _is_note(notes[0], above)):
        start = len(tail)
    last = next((at for at in reversed(range(start)) if first + at not in empty), 0)
    label = tail[last][0].casefold().rstrip(":") if tail else ""
    if tail and _is_total(frame.head(first + last + 1), label):
        start = last
    return frame.height if start == len(tail) else first + start


def _is_total(frame: pl.DataFrame, label: str) -> bool:
    """Whether the last row sums the others. With the right label, one such sum is enough."""
    is_labelled = label in _TOTALS
    if not is_labelled and (frame.height < 5 or label):
        return False
    cells = frame.row(-1)
    sums = [
        abs(column.head(-1).cast(pl.Float64).sum() - cell)
        <= (0.01 if is_labelled else 1e-6) * abs(cell)
        for column, cell in zip(frame, cells, strict=True)
        if column.dtype.is_numeric() and cell
    ]
    if not is_labelled:
        return (
            bool(sums)
            and all(sums)
            and not any(isinstance(cell, str) and cell.strip() for cell in cells)
        )
    labels = frame.to_series(0).cast(pl.String).str.to_lowercase().str.strip_chars(" :")
    has_text_numbers = any(isinstance(cell, str) and is_value(cell) for cell in cells)
    return (labels == label).sum() == 1 and (any(sums) or has_text_numbers or not sums)


def _is_note(text: str, above: list[str]) -> bool:
    """A lone first cell is a note when it is unlike the cells above it."""
    if above and all(map(is_value, above)):
        return not is_value(text)
    longest = max((len(cell.split()) for cell in above), default=0)
    return text.startswith(("#", "_", "*", "©", "`", "\x1a")) or len(text.split()) > longest + 1
