"""An executor with no workers, for a process that may not start any or has no memory for them."""

from collections.abc import Callable
from typing import Any

from fitwright.compute.executor import Finished, describe_failure
from fitwright.compute.threads import one_blas_thread


class InlineExecutor:
    slots = 1

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads
        self._finished: list[Finished] = []

    def has_room(self) -> bool:
        return not self._finished

    def submit(self, ticket: Any, function: Callable[..., Any], *arguments: Any) -> None:
        try:
            with one_blas_thread():
                self._finished.append(Finished(ticket, function(*arguments)))
        except Exception as error:
            self._finished.append(Finished(ticket, failure=describe_failure(error)))

    def cancel(self, ticket: Any) -> None:
        self._finished = [one for one in self._finished if one.ticket != ticket]

    def collect(self, timeout: float) -> list[Finished]:
        finished, self._finished = self._finished, []
        return finished
