"""Write a table to any place and in any format that tables are read from."""

import io
import os
from typing import Any

import polars as pl

from fitwright.data.addresses import file_name, is_database, reaching, without_secrets
from fitwright.data.formats import FORMATS, named_format
from fitwright.data.storage import place_of
from fitwright.errors import OutputError, counted, warn
from fitwright.recipe.settings import Destination

# Text that a spreadsheet would run. Signed numbers, ranges and @handles do not match.
_FORMULA = r"(?s)^(\s*(?:=.|[-+]\s*[A-Za-z]|[-+@].*[A-Za-z].*[(|!]))"
_READ_ONLY = (".xlsm", ".xlsb", ".xls", ".ods")


def check_destination(destination: str | os.PathLike[str], options: Destination) -> None:
    """Refuse now what would otherwise fail after the work."""
    address = os.fspath(destination)
    name = without_secrets(address)
    if is_database(address):
        from fitwright.data.databases import table_exists

        if not options.table:
            raise OutputError(f"Name the table to write in {name}, with table= or --out-table.")
        is_taken, name = table_exists(address, options.table), f"The table {options.table!r}"
    else:
        kind, place = _format(address, options), place_of(address, options.storage_options)
        if (is_taken := place.exists()) and kind == "excel":
            from fitwright.data.excel import check_replaceable

            check_replaceable(place.read()[:], name, options.sheet)
    if is_taken and not options.overwrite:
        raise OutputError(f"{name} already exists. Choose another, or set overwrite (--overwrite).")


def write_table(
    frame: pl.DataFrame, destination: str | os.PathLike[str], options: Destination
) -> None:
    check_destination(destination, options)
    address = os.fspath(destination)
    if is_database(address):
        from fitwright.data.databases import write_database

        write_database(frame, address, str(options.table))
        return
    place, kind = place_of(address, options.storage_options), _format(address, options)
    if kind == "delta":
        from fitwright.data.delta import write_delta

        write_delta(frame, place)
        return
    for column in frame if kind in ("csv", "excel") else ():
        if (
            column.dtype.is_nested()
            or column.dtype == pl.Binary
            or (column.dtype == pl.Duration and kind == "csv")
        ):
            raise OutputError(
                f"The column {column.name!r} holds {column.dtype}, which {kind} files cannot. "
                "Convert it, or write .parquet."
            )
    ending, compression = named_format(file_name(address))
    with place.writing() as file, reaching(address, {}, "write", OutputError):
        # Polars writes to a file's descriptor, and would pass a compressing wrapper by.
        plain = file if compression is None else io.BytesIO()
        _write(frame, plain, kind, "\t" if ending in (".tsv", ".tab") else ",", options)
        if compression is not None:
            file.write(compression.compress(plain.getbuffer()))


def _format(address: str, options: Destination) -> str:
    ending = named_format(file_name(address))[0]
    if kind := options.format or (None if ending in _READ_ONLY else FORMATS.get(ending)):
        return kind
    if ending == ".delta" or place_of(address, options.storage_options).is_delta():
        return "delta"
    raise OutputError(
        f"Cannot tell the format to write {without_secrets(address)} in. End it in .csv, .tsv, "
        ".parquet, .xlsx, .json, .jsonl or .delta."
    )


def _write(frame: pl.DataFrame, file: Any, kind: str, separator: str, options: Destination) -> None:
    if kind == "excel":
        from fitwright.data.excel import write_excel

        write_excel(frame, file, options.sheet)
    elif kind == "csv":
        _inert(frame).write_csv(file, separator=separator)
    elif kind == "parquet":
        frame.write_parquet(file)
    elif kind == "json":
        frame.write_json(file)
    else:
        frame.write_ndjson(file)


def _inert(frame: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe before a formula makes spreadsheets show it as text."""
    names = pl.Series(frame.columns, dtype=pl.String).str.replace(_FORMULA, "'$1")
    texts = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
    count = sum(frame.select(texts.str.contains(_FORMULA).sum()).to_numpy().ravel().tolist())
    if count:
        warn(
            f"Put an apostrophe before {counted(count, 'text')} that a spreadsheet would run as a "
            "formula. To keep them as they are, write .parquet, .xlsx or .jsonl."
        )
    safe = frame.with_columns(texts.str.replace(_FORMULA, "'$1")) if count else frame
    return safe.rename(dict(zip(frame.columns, names, strict=True)))
