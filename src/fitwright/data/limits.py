"""Limits far above real use. Past them, input is refused before it costs much."""

import polars as pl

from fitwright.errors import ColumnError, DataError

MOST_COLUMNS = 50_000
MOST_CELL_BYTES = 10_000_000


def check_width(columns: int, name: str) -> None:
    if columns > MOST_COLUMNS:
        raise DataError(
            f"{name} has more than {MOST_COLUMNS:,} columns, which is the limit. "
            "Check that rows and columns are not swapped, and that its lines have ends."
        )


def check_frame(frame: pl.DataFrame, name: str) -> None:
    check_width(frame.width, name)
    longest = frame.lazy().select(pl.col(pl.String).str.len_bytes().max()).collect()
    for column in longest:
        if (column.item() or 0) > MOST_CELL_BYTES:
            row = frame.get_column(column.name).str.len_bytes().arg_max() or 0
            raise ColumnError(
                column.name,
                f"has a cell of over {MOST_CELL_BYTES // 10**6} MB, which is the limit, in row "
                f"{row + 1:,} of {name}. Shorten it, or close its quote.",
            )
