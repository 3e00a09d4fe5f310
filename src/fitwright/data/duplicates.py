"""Rows that are equal to an earlier row."""

import polars as pl


def is_repeat(frame: pl.DataFrame) -> pl.Series:
    comparable = [
        column.alias(str(n)) for n, column in enumerate(frame) if column.dtype != pl.Object
    ]
    repeats = pl.repeat(False, frame.height, eager=True)
    if not comparable or not frame.height:
        return repeats
    frame = pl.DataFrame(comparable)
    # Hashes rule out most rows cheaply. Only the rest are compared.
    suspects = frame.hash_rows().is_duplicated().arg_true()
    is_first = frame[suspects].select(pl.struct(pl.all()).is_first_distinct()).to_series()
    return repeats.scatter(suspects.filter(~is_first), True)
