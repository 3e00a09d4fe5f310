"""A table with what its reader learned about it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from fitwright.data.cells import Spelling
from fitwright.data.names import find_column
from fitwright.data.retype import typed_frame
from fitwright.model.decisions import Decision


@dataclass(frozen=True)
class Table:
    """`is_text` says that the source stores few types, so its text may stand for other things.

    `spelling` is what was set or shown. `usual_decimal` is the custom for this kind of source.
    Paths in its cells start from `folder`, and with none they are not opened.
    """

    frame: pl.DataFrame
    spelling: Spelling
    decisions: tuple[Decision, ...] = ()
    is_text: bool = False
    usual_decimal: str | None = "."
    folder: Path | None = Path()

    @property
    def full_spelling(self) -> Spelling:
        return self.spelling.otherwise(Spelling(self.usual_decimal))

    @cached_property
    def typed(self) -> pl.DataFrame:
        return typed_frame(self.frame, self.full_spelling) if self.is_text else self.frame

    def column(self, name: str) -> pl.Series:
        return self.frame.get_column(find_column(name, self.frame.columns))
