"""What the search needs from whatever runs its fits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Finished:
    """A job's value, or the reason that it has none."""

    ticket: Any
    value: Any = None
    failure: str | None = None


class Executor(Protocol):
    slots: int
    threads: int

    def has_room(self) -> bool: ...

    def submit(self, ticket: Any, function: Callable[..., Any], *arguments: Any) -> None: ...

    def cancel(self, ticket: Any) -> None: ...

    def collect(self, timeout: float) -> list[Finished]:
        """Wait until a job ends or the timeout passes."""


def describe_failure(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:400]
