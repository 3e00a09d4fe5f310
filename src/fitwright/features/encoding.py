"""From raw cells to one matrix of 32-bit floats. Training and prediction share this code."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fitwright.data.cells import Spelling, category_key
from fitwright.data.frames import Cells
from fitwright.data.kinds import Column, holds_single_values, simple_values
from fitwright.errors import ColumnError, counted, listed, warn
from fitwright.features.columns import boolean, category, date, image, number, text
from fitwright.features.columns.contract import Encoder, Reading
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

ENCODERS: dict[str, Encoder] = {
    "number": number,
    "boolean": boolean,
    "category": category,
    "date": date,
    "text": text,
    "image": image,
}
NO_SPELLING = Spelling()


class Encoding:
    """One state for each column used. Keys that start with `_` are caches, and are not saved."""

    def __init__(self, states: list[State]) -> None:
        self.states = states
        self.names = [state["name"] for state in states]
        self.features = [feature for state in states for feature in state["features"]]
        sizes = [state.get("sizes", [0] * len(state["features"])) for state in states]
        # As `Rows` has them.
        self.levels = np.array([size for own in sizes for size in own], int)
        # For each feature, the place of the column that it comes from.
        self.owners = np.repeat(np.arange(len(states)), [len(own) for own in sizes])
        self._spellings = [Spelling(state["decimal"], state["day_first"]) for state in states]

    @classmethod
    def fit(cls, columns: Iterable[Column], spelling: Spelling) -> "Encoding":
        return cls(
            [
                {
                    "name": column.name,
                    "kind": column.kind,
                    "has_odd_values": column.has_odd_values,
                    "decimal": column.spelling.otherwise(spelling).decimal,
                    "day_first": column.spelling.otherwise(spelling).day_first,
                    **ENCODERS[str(column.kind)].fit(column),
                }
                for column in columns
            ]
        )

    def only(self, features: Array) -> "Encoding":
        """Of the columns that these features come from."""
        return Encoding([self.states[owner] for owner in np.unique(self.owners[features])])

    def to_state(self) -> list[State]:
        return [{k: v for k, v in state.items() if not k.startswith("_")} for state in self.states]

    def apply(
        self,
        columns: Sequence[Cells],
        spelling: Spelling = NO_SPELLING,
        is_quiet: bool = False,
        is_usual: bool = True,
        folder: Path | None = None,
    ) -> Array:
        """`spelling` is what is known of these rows. The rest is taken to be as in training.

        Unless `is_usual`, they come from another kind of file, whose decimal mark may differ too.
        Paths of images start from `folder`, and with none they are refused.
        """
        matrix = np.empty((len(self.features), len(columns[0])), np.float32)
        start = 0
        if not matrix.size:
            return matrix.T
        for state, cells, trained in zip(self.states, columns, self._spellings, strict=True):
            trained = trained if is_usual else Spelling(day_first=trained.day_first)
            own = trained if spelling is NO_SPELLING else spelling.otherwise(trained)
            reading = Reading(own, folder)
            values = _encode(state, cells, reading)
            width = len(state["features"])
            if width == 1 and isinstance(values, list):
                matrix[start] = values
            else:
                matrix[start : start + width] = np.transpose(values)
            if reading.unknown and not is_quiet:
                _report_unknown(state, cells, reading.unknown)
            start += width
        return np.ascontiguousarray(matrix.T)


def _encode(state: State, cells: Cells, reading: Reading) -> Any:
    encoder: Any = ENCODERS[state["kind"]]
    if isinstance(cells, list):
        return encoder.apply(state, cells, reading)
    cells = simple_values(cells)
    if (encoder is number and cells.dtype.is_numeric()) or (
        encoder is date and cells.dtype.is_temporal()
    ):
        return encoder.apply(state, cells.to_numpy(), reading)
    if not holds_single_values(cells):
        return encoder.apply(state, cells.to_list(), reading)
    # Each distinct value is read once.
    distinct = cells.unique(maintain_order=True)
    positions = cells.replace_strict(distinct, pl.int_range(len(distinct), eager=True))
    values = np.asarray(encoder.apply(state, distinct.to_list(), reading), np.float32)
    return values[positions.to_numpy()]


def _report_unknown(state: State, cells: Cells, unknown: list[Any]) -> None:
    name, kind = state["name"], state["kind"]
    texts = dict.fromkeys(map(str, unknown))
    if kind == "category":
        levels = f"{counted(len(texts), 'level')} not seen in training"
        warn(f"Column {name!r} has {levels}, treated as unknown: {listed(texts)}.")
        return
    present = [str(cell) for cell in cells if category_key(cell)]
    rows = sum(cell in texts for cell in present)
    problem = f"has {counted(rows, 'value')} that cannot be read as a {kind}: {listed(texts)}."
    if 2 * rows > len(present) and kind != "boolean" and not state["has_odd_values"]:
        raise ColumnError(name, f"{problem} Correct them, or leave the cells empty.")
    warn(f"Column {name!r} {problem} They are treated as missing.")
