"""What the search needs from whatever runs its fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from fitwright.errors import TrainingError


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


def run_all(
    executor: Executor, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]
) -> list[Any]:
    """The function's value for each job's arguments. Any failure ends them all."""
    waiting, values = list(enumerate(jobs)), dict[int, Any]()
    while len(values) < len(jobs):
        if waiting and executor.has_room():
            number, arguments = waiting.pop(0)
            executor.submit(number, function, *arguments)
            continue
        for finished in executor.collect(0.1):
            if finished.failure is not None:
                raise TrainingError(f"A job failed: {finished.failure}")
            values[finished.ticket] = finished.value
    return [values[number] for number in range(len(jobs))]


def describe_failure(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:400]
