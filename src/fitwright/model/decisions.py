"""The record of an automatic choice."""

from collections.abc import Iterable
from dataclasses import dataclass

from fitwright.errors import warn


@dataclass(frozen=True, kw_only=True)
class Decision:
    """What was done, to which column, why, to how many rows, and the setting that overrules it."""

    what: str
    why: str
    column: str | None = None
    rows: int | None = None
    setting: str | None = None
    is_warning: bool = False

    def __str__(self) -> str:
        place = "" if self.column is None else f"{self.column!r}: "
        overrule = "" if self.setting is None else f" (setting: {self.setting})"
        return f"{place}{self.what}. {self.why}.{overrule}"


def warn_of(decisions: Iterable[Decision]) -> None:
    for decision in decisions:
        if decision.is_warning:
            warn(str(decision))
