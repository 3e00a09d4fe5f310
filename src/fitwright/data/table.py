"""A table with what its reader learned about it."""

from dataclasses import dataclass

import polars as pl

from fitwright.data.cells import Spelling
from fitwright.model.decisions import Decision


@dataclass(frozen=True)
class Table:
    """`is_text` says that the source stores no types, so its text may stand for other things."""

    frame: pl.DataFrame
    spelling: Spelling
    decisions: tuple[Decision, ...] = ()
    is_text: bool = False
