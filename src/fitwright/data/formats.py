"""One file's bytes as a table, by its name or its first bytes."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from fitwright.data.addresses import reaching
from fitwright.data.cells import Spelling
from fitwright.data.content import Content, for_polars
from fitwright.data.table import Table
from fitwright.errors import DataError, listed
from fitwright.recipe.settings import Data

COMPRESSIONS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "excel"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json",
}
_SIGNATURES = {rb"\x1f\x8b\x08": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}


def named_format(name: str) -> tuple[str, Any]:
    """A name's ending before any compression's, and that compression's module."""
    path = PurePosixPath(name.lower())
    if path.suffix in COMPRESSIONS:
        return path.with_suffix("").suffix, COMPRESSIONS[path.suffix]
    return path.suffix, None


def read_file(
    content: Content, name: str, ending: str, options: Data, as_text: Collection[str]
) -> Table:
    """`name` is for messages."""
    with reaching(name, {}, "unpack"):
        content, ending = _unpacked(content, name, ending)
    if not len(content):
        raise DataError(f"{name} is empty.")
    if re.match(rb"\s*<(!doctype html|html|table|\?xml)", content[:200], re.IGNORECASE):
        raise DataError(f"{name} is a web page or XML, not a table. Give the table's own file.")
    kind = options.format or _format_shown(content) or FORMATS.get(ending) or _text_format(content)
    if kind == "parquet":
        with reaching(name, {}, "read as Parquet"):
            return Table(
                pl.read_parquet(for_polars(content), glob=False),
                Spelling.given(options),
            )
    if kind == "excel":
        from fitwright.data.excel import read_excel

        return read_excel(content[:], name, options)
    if kind in ("json", "jsonl"):
        from fitwright.data.records import read_json

        return read_json(content, name, options)
    from fitwright.data.delimited import read_delimited

    return read_delimited(content, name, options, as_text)


def _unpacked(content: Content, name: str, ending: str) -> tuple[Content, str]:
    for signature, module in _SIGNATURES.items():
        if re.match(signature, content[:8]):
            return module.decompress(content), ending
    if not content[:8].startswith(b"PK\x03\x04"):
        return content, ending
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [one for one in archive.namelist() if not re.search(r"^__MACOSX|/$", one)]
        if "[Content_Types].xml" in names or "mimetype" in names:
            return content, ending
        tables = [one for one in names if named_format(one)[0] in FORMATS] or names
        if len(tables) != 1:
            raise DataError(
                f"{name} holds {len(tables)} tables ({listed(tables)}). Unpack it first."
            )
        return archive.read(tables[0]), named_format(tables[0])[0]


def _format_shown(content: Content) -> str | None:
    if content[:8].startswith(b"PAR1\x15"):
        return "parquet"
    return "excel" if content[:8].startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) else None


def _text_format(content: Content) -> str:
    return "json" if re.match(rb'\s*(\[\s*)?\{\s*"', content[:200]) else "csv"
