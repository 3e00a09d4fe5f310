"""What saving, loading and batch scoring need from any kind of model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

if TYPE_CHECKING:
    import polars as pl

# Plain data: dicts, lists, text, numbers, None, NumPy arrays and bytes.
State = dict[str, Any]


class Storable(Protocol):
    kind: ClassVar[str]

    def predict_table(self, rows: Any) -> pl.DataFrame: ...

    def to_state(self) -> State: ...

    @classmethod
    def from_state(cls, state: State) -> Self: ...
