"""Workbooks: one sheet as a table, and a table as one sheet."""

import logging
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any

import polars as pl

from fitwright.data.addresses import reaching
from fitwright.data.cells import Spelling
from fitwright.data.debris import without_debris
from fitwright.data.headers import HEAD_ROWS, find_head, skipped_note
from fitwright.data.names import column_names
from fitwright.data.retype import narrowest
from fitwright.data.table import Table
from fitwright.errors import DataError, OutputError, listed, suggestion
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Data

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767
_LIKE_THOUSANDS = r"^-?[1-9]\d{0,2}\.\d{3}$"
_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def read_excel(content: bytes, name: str, options: Data) -> Table:
    import fastexcel

    logging.getLogger("fastexcel").setLevel(logging.ERROR)  # it logs every empty column
    with reaching(name, {}, "read as a workbook"):
        book = fastexcel.read_excel(content)
        sheet, head, decisions = _chosen_sheet(book, options.sheet, name)
        filled = [
            at
            for at, row in enumerate(head)
            if any(map(str.strip, row)) and at >= (options.skip_rows or 0)
        ]
        if not filled:
            raise DataError(f"{name} has no cells after the rows that data.skip_rows skips.")
        after_blank = {n for n in range(1, len(filled)) if filled[n] > filled[n - 1] + 1}
        found = find_head(
            [head[at] for at in filled], after_blank, options.header, options.skip_rows is not None
        )
        header, first = found.names, filled[found.first]
        names = column_names(header, len(head[first]), decisions)
        skipped = first if header is None else filled[found.last] + 1

        def body(rows: int | None) -> pl.DataFrame:
            if skipped >= len(head):
                return pl.DataFrame(schema=dict.fromkeys(names, pl.String))
            frame = _cells(book, sheet, skip_rows=skipped, n_rows=rows, schema_sample_rows=None)
            return pl.DataFrame([c.alias(n) for c, n in zip(frame, names, strict=True)])

        cells = body(None)
        notes: list[Decision] = []
        frame, last = without_debris(cells, header or names, notes)
        if last < cells.height:
            # Notes under a column of numbers make it one of text, with fewer digits.
            frame, _ = without_debris(body(last), header or names, [])
    frame = frame.with_columns(narrowest(c) for c in frame if c.dtype in (pl.Float64, pl.Datetime))
    decisions += [*notes, *skipped_note(first), *found.decisions]
    return Table(frame, Spelling.given(options), tuple(decisions), is_text=True)


def check_replaceable(content: bytes, name: str, sheet: str | None) -> None:
    import fastexcel

    with suppress(fastexcel.FastExcelError):
        sheets = fastexcel.read_excel(content).sheet_names
        if len(sheets) > 1 or (sheet is not None and sheets != [sheet]):
            raise OutputError(
                f"Writing {name} would lose its sheets {listed(sheets)}, as a workbook is written "
                "whole. Choose another name, or delete the file first."
            )


def write_excel(frame: pl.DataFrame, file: Any, sheet: str | None) -> None:
    import xlsxwriter

    longest = max((c.str.len_chars().max() or 0 for c in frame if c.dtype == pl.String), default=0)
    if frame.height > MOST_ROWS or frame.width > MOST_COLUMNS or longest > MOST_CHARACTERS:  # type: ignore[operator]
        raise OutputError(
            f"A sheet holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,} cells of {MOST_CHARACTERS:,} "
            "characters, and the table is larger. Write it as .parquet or .csv."
        )
    settings = {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    with (
        reaching("the workbook", {}, "write", OutputError),
        xlsxwriter.Workbook(file, settings) as book,
    ):
        page = book.add_worksheet(sheet)
        formats = {kind: book.add_format({"num_format": text}) for kind, text in _FORMATS.items()}
        page.freeze_panes(1, 0)
        page.set_column(0, max(0, frame.width - 1), 18)
        for row, cells in enumerate((frame.columns, *frame.iter_rows())):
            for column, cell in enumerate(cells):
                # Text must never become a formula, and Excel keeps only 15 digits.
                if isinstance(cell, str) or (isinstance(cell, int) and abs(cell) >= 10**15):
                    page.write_string(row, column, str(cell))
                elif cell is not None:
                    page.write(row, column, cell, formats.get(type(cell)))


def _chosen_sheet(
    book: Any, wanted: str | None, name: str
) -> tuple[str, list[list[str]], list[Decision]]:
    """The sheet that was named, or else the first visible one with a table, and its first rows."""
    sheets = book.sheet_names
    if wanted is not None:
        sheets = [
            sheet for sheet in sheets if sheet.strip().casefold() == wanted.strip().casefold()
        ]
        if not sheets:
            raise DataError(
                f"{name} has no sheet {wanted!r}. {suggestion(wanted, book.sheet_names)}"
            )
    heads = {}
    for sheet in sheets:
        loaded = book.load_sheet(
            sheet, header_row=None, skip_rows=0, n_rows=HEAD_ROWS, dtypes="string"
        )
        head = [[cell or "" for cell in row] for row in pl.DataFrame(loaded).rows()]
        widths = [sum(bool(cell.strip()) for cell in row) for row in head]
        if any(widths) and (wanted or loaded.visible == "visible"):
            heads[sheet] = head
            if sum(width > 1 for width in widths) > 2:  # more than a page of notes
                heads = {sheet: head}
                break
    if not heads:
        raise DataError(
            f"{name} is empty." if wanted is None else f"The sheet {wanted!r} of {name} is empty."
        )
    sheet = next(iter(heads))
    others = [other for other in sheets if other != sheet]
    what = f"Read the sheet {sheet!r}"
    why = f"It has the first table. There are also {listed(others)}"
    note = Decision(what=what, why=why, setting="data.sheet", is_warning=True)
    return sheet, heads[sheet], [note] if others else []


def _cells(book: Any, sheet: str, **options: Any) -> pl.DataFrame:
    frame = pl.DataFrame(book.load_sheet(sheet, header_row=None, **options))
    texts = [column for column in frame if column.dtype == pl.String]
    if doubtful := [column for column in texts if column.str.contains(_LIKE_THOUSANDS).any()]:
        # A true number among texts comes as text. It gets another zero, so that 1.125 cannot be
        # taken for 1,125. Only true numbers can be loaded as booleans.
        truths = pl.DataFrame(book.load_sheet(sheet, header_row=None, dtypes="boolean", **options))
        frame = frame.with_columns(
            column.str.replace(_LIKE_THOUSANDS, "${0}0").zip_with(
                truths[column.name].is_not_null(), column
            )
            for column in doubtful
            if column.str.contains(",", literal=True).any()
        )
    return frame.with_columns(
        pl.col(pl.Datetime).cast(pl.Datetime("us")), pl.col(pl.Null).cast(pl.String)
    )
