"""What an encoder of one kind of column provides."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from fitwright.data.cells import Spelling
from fitwright.data.kinds import Column
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State


@dataclass
class Reading:
    """How to read a column's cells, and the cells that an encoder could not use."""

    spelling: Spelling
    # Where paths start from. With None, no file is opened.
    folder: Path | None = None
    unknown: list[Any] = field(default_factory=list)


class Encoder(Protocol):
    def fit(self, column: Column) -> State:
        """The state names its output `features`, and gives `sizes` as `Rows.levels` has them."""

    def apply(self, state: State, cells: list[Any], reading: Reading) -> Array | list[Any]:
        """One value, or one row of values, for each cell. NaN is a gap."""
