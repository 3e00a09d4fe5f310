"""Read CSV and its kin. Plain numbers become numbers, and every other column stays text."""

import csv
import io
import re
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from fitwright.data import dates, numbers
from fitwright.data.cells import Spelling
from fitwright.data.content import Content, for_polars
from fitwright.data.debris import without_debris
from fitwright.data.headers import filled, is_gap_word, is_value
from fitwright.data.layout import SEPARATORS, Layout, find_layout
from fitwright.data.limits import check_width
from fitwright.data.names import column_names, loosely
from fitwright.data.table import Table
from fitwright.data.texts import ADVICE, as_utf8
from fitwright.errors import DataError
from fitwright.recipe.settings import Data

HEAD_BYTES = 2_000_000
SHOWING_CELLS = 5000
QUOTE_BLOCK = 1_000_000
Types = dict[int, type[pl.DataType]]


def read_delimited(content: Content, name: str, options: Data, as_text: Collection[str]) -> Table:
    csv.field_size_limit(2**31 - 1)
    content, decisions = as_utf8(content, name, options.encoding)
    if content.find(b"\n") < 0:
        content = content[:].replace(b"\r", b"\n")
    head = content[:HEAD_BYTES].decode(errors="ignore")
    if not head.strip():
        raise DataError(f"{name} is empty.")
    line = head.partition("\n")[0]
    check_width(0 if '"' in line else max(map(line.count, options.separator or SEPARATORS)), name)
    layout = find_layout(head, options)
    check_width(layout.width, name)
    names = column_names(layout.header, layout.width, decisions)
    cells = _first_cells(layout)
    shown = Spelling(numbers.decimal_shown_by(cells), dates.day_first_shown_by(cells))
    spelling = Spelling.given(options).otherwise(shown)
    # Semicolons are what spreadsheets use where the comma is the decimal mark.
    usual_decimal = None if layout.separator == ";" else "."
    keep = {loosely(column) for column in as_text}
    types = {
        position: dtype
        for position, column in enumerate(names)
        if loosely(column) not in keep
        and (dtype := _plain_type(cells[position], spelling.decimal or usual_decimal))
    }
    body = _Body(_after_lines(content, layout.lines_above), name, layout)
    frame = pl.DataFrame([c.alias(n) for c, n in zip(body.columns(types), names, strict=True)])
    frame, _ = without_debris(frame, layout.header or names, decisions)
    decisions += layout.decisions
    return Table(frame, spelling, tuple(decisions), is_text=True, usual_decimal=usual_decimal)


def _after_lines(content: Content, count: int) -> Content:
    start = 0
    for _ in range(count):
        start = content.find(b"\n", start) + 1
    return content[start:] if start else content


def _first_cells(layout: Layout) -> list[list[str]]:
    rows = layout.first_rows[: max(5, min(300, SHOWING_CELLS // layout.width))]
    return [[row[at] for row in rows if len(row) > at and row[at]] for at in range(layout.width)]


def _plain_type(cells: list[str], decimal: str | None) -> type[pl.DataType] | None:
    if not cells or any(re.match(numbers.CODE_PATTERN, cell) for cell in cells):
        return None
    if all(re.fullmatch(r"-?\d+", cell) for cell in cells):
        return pl.Int64
    is_real = all(re.fullmatch(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", cell) for cell in cells)
    return pl.Float64 if is_real and decimal == "." else None


def _is_odd(cell: str) -> bool:
    return not is_value(cell) and not is_gap_word(cell)


class _Body:
    """The text from the header on."""

    def __init__(self, content: Content, name: str, layout: Layout) -> None:
        self.content, self.name, self.layout = content, name, layout
        self._tidy = self._well_quoted()

    def columns(self, types: Types) -> list[pl.Series]:
        """Columns in `types` are numbers if all their cells are such, and otherwise text."""
        width = self.layout.width
        reals: Types = {at: dtype for at, dtype in types.items() if dtype == pl.Float64}
        try:
            try:
                frame = self._typed(types, reals)
            except pl.exceptions.ComputeError:
                frame = self._typed(types, {})
            again = [
                at
                for at in types
                if f"misfit {at}" in frame.columns and frame[f"misfit {at}"].any()
            ]
            if again:
                frame = frame.with_columns(
                    self._scan({}).select(map(str, again)).collect(engine="streaming")
                )
        except pl.exceptions.PolarsError as error:
            raise self._too_long(str(error).splitlines()[0]) from None
        if (frame[str(width)].drop_nulls().str.strip_chars() != "").any():
            raise self._too_long("a row is longer than the header")
        if frame[str(width - 1)].has_nulls():
            self._refuse_shifted(frame)
        return frame.get_columns()[:width]

    def _scan(self, types: Types) -> pl.LazyFrame:
        # Positions stand in for names. The spare column catches rows that are too long.
        return pl.scan_csv(
            for_polars(self._tidy),
            glob=False,
            has_header=False,
            skip_lines=self.layout.header_lines,
            separator=self.layout.separator,
            schema={str(at): types.get(at, pl.String) for at in range(self.layout.width + 1)},
            missing_columns="insert",
            raise_if_empty=False,
        )

    def _typed(self, types: Types, parsed: Types) -> pl.DataFrame:
        """Columns in `parsed` are left to Polars. The others pass through text, to keep codes."""
        made = []
        for at in types.keys() - parsed.keys():
            text = pl.col(str(at))
            number = text.cast(types[at], strict=False)
            misfit = number.is_null()
            if types[at] == pl.Int64:
                length = text.str.len_bytes()
                misfit |= (text.str.starts_with("0") & (length > 1)) | (length > 15)
            made += [number, (misfit & text.is_not_null()).alias(f"misfit {at}")]
        return self._scan(parsed).with_columns(made).collect(engine="streaming")

    def _well_quoted(self) -> Content:
        """Polars loses rows after a stray quote such as in `3" pipe`, so we requote those."""
        tidy, separator = io.StringIO(), self.layout.separator
        is_sound = self.content.find(b'"') < 0 or has_sound_quotes(self.content, separator)
        if is_sound and separator != " ":  # Polars would take a run of spaces for empty fields
            return self.content
        writer = csv.writer(tidy, delimiter=separator, lineterminator="\n")
        for line, row in self._rows():
            # A quote that never closes swallows the rows after it into one cell.
            if any(
                "\n" in cell and cell.count(separator) >= self.layout.width - 1 > 0 for cell in row
            ):
                raise DataError(
                    f"{self.name}, line {line}: a quote opens and is not closed where its field "
                    'ends. Close it, or write a quote inside a field as "".'
                )
            writer.writerow(row)
        return tidy.getvalue().encode()

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with the line that it starts on. Slow, and so only for files with faults."""
        lines = io.TextIOWrapper(
            io.BytesIO(self.content), encoding="utf-8", errors="replace", newline=""
        )
        reader = csv.reader(lines, delimiter=self.layout.separator, skipinitialspace=True)
        done = 0
        for row in reader:
            yield self.layout.lines_above + done + 1, row
            done = reader.line_num

    def _too_long(self, cause: str) -> DataError:
        width = self.layout.width
        for line, row in self._rows():
            if len(row) > width + 1 or filled(row[width:]):
                return DataError(
                    f"{self.name}, line {line}: the row has {len(row)} fields and the table has "
                    f"{width} columns. Put quotes around values that hold "
                    f"{self.layout.separator!r}, or set data.separator (--separator)."
                )
        advice = f" {ADVICE}" if "utf-8" in cause.lower() else ""
        return DataError(f"{self.name} cannot be read as CSV: {cause}.{advice}")

    def _refuse_shifted(self, frame: pl.DataFrame) -> None:
        """A short row may lack its last cells. With text among its numbers, it lacks others."""
        is_short, cells = frame[str(self.layout.width - 1)].is_null(), _first_cells(self.layout)
        number_columns = [
            at
            for at, column in enumerate(frame.get_columns()[: self.layout.width])
            if column.dtype == pl.String
            and sum(map(is_value, cells[at])) > 0.9 * len(cells[at])
            and any(map(_is_odd, column.filter(is_short).drop_nulls().head(1000).unique()))
        ]
        if not number_columns:
            return
        for line, row in self._rows():
            if len(row) < self.layout.width and filled(row) > max(1, self.layout.width / 2):
                for cell in (row[at] for at in number_columns if at < len(row)):
                    if _is_odd(cell) and line > self.layout.lines_above + 1:
                        raise DataError(
                            f"{self.name}, line {line}: the row has only {len(row)} of "
                            f"{self.layout.width} fields, and {cell!r} stands where a number "
                            f"should. Put in the {self.layout.separator!r} that is missing."
                        )


def has_sound_quotes(content: Content, separator: str) -> bool:
    """Whether each quote opens a field, closes one, or is one of a pair inside one."""
    is_edge = np.zeros(256, bool)
    is_edge[list(f'{separator}"\r\n'.encode())] = True
    data, seen = np.frombuffer(content, np.uint8), 0
    for start in range(0, len(data), QUOTE_BLOCK):
        places = np.flatnonzero(data[start : start + QUOTE_BLOCK] == ord('"')) + start
        opening, closing = places[seen % 2 :: 2], places[1 - seen % 2 :: 2]
        if not (
            is_edge[data.take(opening - 1, mode="clip")].all()
            and is_edge[data.take(closing + 1, mode="clip")].all()
        ):
            return False
        seen += len(places)
    return seen % 2 == 0
