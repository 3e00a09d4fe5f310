"""Open whatever the user gave as a table."""

import bz2
import gzip
import lzma
import os
import zlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeGuard

import polars as pl

from fitwright.data.cells import Spelling
from fitwright.data.examples import EXAMPLE_PREFIX, read_example
from fitwright.data.frames import to_polars
from fitwright.data.table import Table
from fitwright.errors import DataError, suggestion
from fitwright.model.decisions import warn_of
from fitwright.recipe.settings import Data

_DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}
_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".json", ".jsonl", ".zip", ".feather", ".pkl", ".fw"}


def is_address(source: Any) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike)


def open_table(source: Any, options: Data, as_text: Collection[str] = ()) -> Table:
    """`as_text` names columns whose cells must stay as a text file spells them."""
    spelling = Spelling(options.decimal or ".", options.day_first)
    if isinstance(source, Table):
        return source
    if not is_address(source):
        return Table(to_polars(source), spelling)
    address = os.fspath(source)
    if address.startswith(EXAMPLE_PREFIX):
        return Table(read_example(address.removeprefix(EXAMPLE_PREFIX)), spelling)
    if "://" in address:
        # The address is not repeated, as it may hold a password.
        raise DataError("Only local files can be read. Download the table, and give its path.")
    path = Path(address).expanduser()
    if path.suffix.lower() in _OTHER_FORMATS:
        raise DataError(f"{path} is not a CSV or Parquet file. Save the table as one of those.")
    try:
        if _is_parquet(path):
            return Table(to_polars(pl.read_parquet(path, glob=False)), spelling)
        from fitwright.data.delimited import read_delimited

        decompress = _DECOMPRESSORS.get(path.suffix.lower(), bytes)
        table = read_delimited(decompress(path.read_bytes()), str(path), options, as_text)
    except FileNotFoundError:
        raise DataError(f"{path} does not exist.{_similar_file(path)}") from None
    except IsADirectoryError:
        raise DataError(f"{path} is a folder. Give the path of a CSV or Parquet file.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, pl.exceptions.PolarsError) as error:
        raise DataError(f"{path} cannot be read: {error}. Check that the file is whole.") from None
    warn_of(table.decisions)
    return table


def _is_parquet(path: Path) -> bool:
    if path.suffix.lower() == ".parquet" or not path.is_file():
        return path.is_file()
    with path.open("rb") as file:
        return file.read(5) == b"PAR1\x15"


def _similar_file(path: Path) -> str:
    siblings = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
    near = suggestion(path.name, siblings)
    return f" {near}" if near.endswith("?") else " Check the path."
