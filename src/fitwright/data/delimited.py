"""Read CSV and its kin. Plain numbers become numbers, and every other column stays text."""

import codecs
import csv
import io
import re
from collections.abc import Collection

import charset_normalizer
import polars as pl

from fitwright.data.cells import Spelling
from fitwright.data.layout import Layout, find_layout, footer_length
from fitwright.data.names import loosely, unused_name
from fitwright.data.numbers import CODE_PATTERN, decimal_shown_by
from fitwright.data.table import Table
from fitwright.errors import DataError, SettingError, counted
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Data

HEAD_BYTES = 2_000_000
# Rarer code pages are left to `data.encoding`: offered, they win over the right one on short files.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030"]


def read_delimited(content: bytes, name: str, options: Data, as_text: Collection[str]) -> Table:
    csv.field_size_limit(2**31 - 1)
    content, decisions = _as_utf8(content, name, options.encoding)
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    head = content[:HEAD_BYTES].decode(errors="ignore")
    if not head.strip():
        raise DataError(f"{name} is empty.")
    layout = find_layout(head, options.separator)
    body = _after_lines(content, layout.lines_above)
    del content
    names = _column_names(layout, decisions)
    decimal = options.decimal or _file_decimal(layout)
    keep = {loosely(column) for column in as_text}
    plain = {
        column: dtype
        for position, column in enumerate(names)
        if loosely(column) not in keep and (dtype := _plain_type(layout, position, decimal))
    }
    frame = _parse(_well_quoted(body, name, layout), name, layout, names, plain)
    frame = _without_debris(frame, layout, decisions)
    if layout.separator != ",":
        what = f"Split the fields at {layout.separator!r}"
        why = "That gives rows of one width"
        decisions.append(Decision(what=what, why=why, setting="data.separator"))
    if layout.lines_above:
        what = f"Skipped {counted(layout.lines_above, 'line')} above the header"
        decisions.append(Decision(what=what, why="Titles and empty lines are not data"))
    return Table(frame, Spelling(decimal, options.day_first), tuple(decisions), is_text=True)


def _as_utf8(content: bytes, name: str, encoding: str | None) -> tuple[bytes, list[Decision]]:
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff").encode(), []
        except (LookupError, UnicodeError) as error:
            raise SettingError(f"{name} cannot be read as {encoding!r}: {error}.") from None
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False
    )
    # Bytes are seldom valid UTF-8 by chance, however odd the text looks.
    match = min(matches, key=lambda one: one.encoding != "utf_8", default=None)
    if match is None or "\0" in content[:4096].decode(match.encoding, "ignore"):
        raise DataError(
            f"{name} is not a CSV or Parquet file, or its encoding is unusual. "
            "Save it as CSV, or name the encoding with data.encoding (--encoding)."
        )
    if match.encoding == "utf_8":
        return content.removeprefix(codecs.BOM_UTF8), []
    what, why = f"Read the file as {match.encoding}", "It is not UTF-8, and this fits best"
    return str(match).encode(), [Decision(what=what, why=why, setting="data.encoding")]


def _after_lines(content: bytes, count: int) -> bytes:
    start = 0
    for _ in range(count):
        start = content.index(b"\n", start) + 1
    return content[start:]


def _column_names(layout: Layout, decisions: list[Decision]) -> list[str]:
    header = list(layout.header)
    rows = layout.first_rows
    if rows and all(len(row) == len(header) + 1 for row in rows):
        # R names no column for its row labels; other tools end each row with a separator.
        header = ["", *header] if any(row[-1].strip() for row in rows) else [*header, ""]
    names: dict[str, None] = {}
    given = set(header)
    for position, cell in enumerate(header):
        name = cell
        if not cell or cell in names:
            name = unused_name(cell or f"Unnamed: {position}", given)
            given.add(name)
            if cell:
                what, why = f"Renamed to {name!r}", "An earlier column has the same name"
                decisions.append(Decision(column=cell, what=what, why=why, is_warning=True))
        names[name] = None
    return list(names)


def _first_cells(layout: Layout, position: int) -> list[str]:
    return [row[position] for row in layout.first_rows if len(row) > position and row[position]]


def _file_decimal(layout: Layout) -> str | None:
    columns = [_first_cells(layout, position)[:50] for position in range(len(layout.header))]
    # Semicolons are what spreadsheets use where the comma is the decimal mark.
    return decimal_shown_by(columns) or (None if layout.separator == ";" else ".")


def _plain_type(layout: Layout, position: int, decimal: str | None) -> type[pl.DataType] | None:
    cells = " ".join(_first_cells(layout, position)[:50])
    if re.fullmatch(r"[-\d ]+", cells):
        return pl.Int64
    return pl.Float64 if decimal == "." and re.fullmatch(r"[-+.eE\d ]+", cells) else None


def _well_quoted(body: bytes, name: str, layout: Layout) -> bytes:
    """Polars loses rows after a stray quote such as in `3" pipe`, so such a file is requoted."""
    mark = re.escape(layout.separator.encode())
    field = rb'(?<![^%b\n])"(?:[^"]++|"")*+"(?![^%b\r\n])' % (mark, mark)
    if b'"' not in body or re.fullmatch(rb'(?:[^"]*+%b)*+[^"]*+' % field, body):
        return body
    tidy = io.StringIO()
    writer = csv.writer(tidy, delimiter=layout.separator, lineterminator="\n")
    reader = _python_reader(body, layout)
    line = 0
    for row in reader:
        # A quote that never closes swallows the rows after it into one cell.
        if any("\n" in cell and cell.count(layout.separator) >= len(layout.header) for cell in row):
            raise DataError(
                f"{name}, line {layout.lines_above + line + 1}: a quote opens and is not closed "
                'where its field ends. Close it, or write a quote inside a field as "".'
            )
        writer.writerow(row)
        line = reader.line_num
    return tidy.getvalue().encode()


def _python_reader(body: bytes, layout: Layout) -> "csv._reader":  # type: ignore[name-defined]
    lines = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=layout.separator, skipinitialspace=True)


def _parse(
    body: bytes, name: str, layout: Layout, names: list[str], plain: dict[str, type[pl.DataType]]
) -> pl.DataFrame:
    # Positions stand in for names, which Polars could take for patterns. The spare column
    # catches rows that are too long.
    schema = dict.fromkeys(map(str, range(len(names) + 1)), pl.String)
    types = {
        str(position): plain[column] for position, column in enumerate(names) if column in plain
    }
    texts = pl.scan_csv(
        body,
        has_header=False,
        skip_lines=layout.header_lines,
        separator=layout.separator,
        schema=schema,
        missing_columns="insert",
        raise_if_empty=False,
    )
    numbers = {key: pl.col(key).cast(dtype, strict=False) for key, dtype in types.items()}
    misfits = {
        f"misfit {key}": pl.col(key).is_not_null()
        & (number.is_null() | pl.col(key).str.contains(CODE_PATTERN))
        for key, number in numbers.items()
    }
    try:
        frame = texts.with_columns(**numbers, **misfits).collect(engine="streaming")
        if again := [key for key in types if frame[f"misfit {key}"].any()]:
            frame = frame.with_columns(texts.select(again).collect(engine="streaming"))
    except pl.exceptions.PolarsError as error:
        raise _malformed(body, name, layout, len(names), str(error).splitlines()[0]) from None
    if (frame[str(len(names))].str.strip_chars() != "").any():
        raise _malformed(body, name, layout, len(names), "a row is longer than the header")
    return pl.DataFrame([frame[str(index)].alias(column) for index, column in enumerate(names)])


def _malformed(body: bytes, name: str, layout: Layout, width: int, cause: str) -> DataError:
    reader = _python_reader(body, layout)
    for row in reader:
        if len(row) > width + 1 or any(cell.strip() for cell in row[width:]):
            return DataError(
                f"{name}, line {layout.lines_above + reader.line_num}: the row has {len(row)} "
                f"fields and the header has {width}. Put quotes around values that hold "
                f"{layout.separator!r}, or set data.separator (--separator)."
            )
    return DataError(f"{name} cannot be read as CSV: {cause}.")


def _without_debris(frame: pl.DataFrame, layout: Layout, decisions: list[Decision]) -> pl.DataFrame:
    """Drop empty rows, repeats of the header, the footer, and empty columns with no name."""
    is_empty, is_header = pl.repeat(True, frame.height, eager=True), None
    blanks = {}
    for column in frame:
        blanks[column.name] = column.is_null()
        if column.dtype == pl.String:
            cells = column.str.strip_chars()
            blanks[column.name] |= cells == ""
        is_empty &= blanks[column.name]
    named = [frame[cell] for cell in layout.header if cell]
    if len(named) > 1 and all(column.dtype == pl.String for column in named[:2]):
        is_header = pl.repeat(True, frame.height, eager=True)
        for column in named:
            is_header &= column.cast(pl.String).str.strip_chars().eq_missing(column.name)
    debris = {"empty row": is_empty, "repeated header": is_header}
    if footer := footer_length(frame, is_empty):
        positions = pl.int_range(frame.height, eager=True)
        debris["footer row"] = (positions >= frame.height - footer) & ~is_empty
    dropped = pl.repeat(False, frame.height, eager=True)
    for noun, rows in debris.items():
        if rows is not None and (count := int(rows.sum())):
            what = f"Skipped {counted(count, noun)}"
            why = "Such rows are not data"
            decisions.append(
                Decision(what=what, why=why, rows=count, is_warning=rows is not is_empty)
            )
            dropped |= rows
    header = set(layout.header)
    kept = pl.DataFrame([c for c in frame if c.name in header or not blanks[c.name].all()])
    return kept.filter(~dropped) if dropped.any() else kept
