"""Write a table as CSV or Parquet."""

import os
from pathlib import Path

import polars as pl

from fitwright.errors import OutputError
from fitwright.model.atomic import replacing

# Text that a spreadsheet would run. Signed numbers, ranges and @handles do not match.
_FORMULA = r"(?s)^(\s*(?:=.|[-+@].*[A-Za-z].*[(|!]))"


def check_table_path(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in (".csv", ".tsv", ".parquet"):
        raise OutputError(f"Cannot tell the format of {path}. End it in .csv, .tsv or .parquet.")


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    check_table_path(path)
    suffix = Path(path).suffix.lower()
    with replacing(path) as draft, draft.open("wb") as file:
        if suffix == ".parquet":
            frame.write_parquet(file)
        else:
            _inert(frame).write_csv(file, separator="\t" if suffix == ".tsv" else ",")


def _inert(frame: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe before a formula makes spreadsheets show it as text."""
    names = pl.Series(frame.columns).str.replace(_FORMULA, "'$1")
    texts = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
    safe = frame.with_columns(texts.str.replace(_FORMULA, "'$1"))
    return safe.rename(dict(zip(frame.columns, names, strict=True)))
