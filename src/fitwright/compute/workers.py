"""This machine's executor: fresh interpreters that can crash or be stopped one at a time."""

import multiprocessing
import os
import re
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from typing import Any, Self

import loky
import psutil

from fitwright.compute.executor import Finished, describe_failure
from fitwright.compute.startup import start_worker

WORKER_BYTES = 200_000_000
IDLE_SECONDS = 60
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class _Worker:
    """A pool of one, because in loky a death breaks the whole pool."""

    def __init__(self) -> None:
        self.pool = loky.ProcessPoolExecutor(
            max_workers=1,
            timeout=IDLE_SECONDS,
            initializer=start_worker,
            initargs=(os.getpid(),),
            env={
                **dict.fromkeys(_THREAD_VARIABLES, "1"),  # learners are told their own count
                "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # we watch memory ourselves
                "PYTHONFAULTHANDLER": "",  # a crash is reported on the leaderboard
            },
        )
        self.wake()

    def wake(self) -> None:
        self._pid = self.pool.submit(os.getpid)

    def private_bytes(self) -> int:
        if not self._pid.done() or self._pid.exception():
            return 0
        try:
            memory = psutil.Process(self._pid.result()).memory_info()
        except psutil.Error:
            return 0
        return memory.rss - getattr(memory, "shared", 0)

    def kill(self) -> None:
        self.pool.shutdown(wait=False, kill_workers=True)


# Workers outlive a run by IDLE_SECONDS, so that a series of short runs starts them once.
_resting: list[_Worker] = []


def warm_up(count: int) -> None:
    """Start workers now, so that they import while the table is read."""
    if can_start_workers():
        _resting.extend([_take_worker() for _ in range(count)])


def can_start_workers() -> bool:
    return not multiprocessing.current_process().daemon


def _take_worker() -> _Worker:
    with suppress(IndexError):
        while worker := _resting.pop():
            with suppress(loky.BrokenProcessPool):
                worker.wake()
                return worker
    return _Worker()


class LocalExecutor:
    def __init__(self, slots: int, threads: int, memory: int) -> None:
        self.slots = slots
        self.threads = threads
        self._memory = memory
        self._idle = [_take_worker() for _ in range(slots)]
        self._busy: dict[Future[Any], tuple[_Worker, Any]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker, _ticket in self._busy.values():
            worker.kill()
        _resting.extend(self._idle)

    def has_room(self) -> bool:
        return len(self._busy) < self.slots

    def submit(self, ticket: Any, function: Callable[..., Any], *arguments: Any) -> None:
        worker = self._idle.pop(0) if self._idle else _Worker()
        try:
            worker.wake()  # after a long rest it is a new process
            future = worker.pool.submit(function, *arguments)
        except loky.BrokenProcessPool:
            worker = _Worker()
            future = worker.pool.submit(function, *arguments)
        self._busy[future] = (worker, ticket)

    def cancel(self, ticket: Any) -> None:
        for future in [future for future, (_, own) in self._busy.items() if own == ticket]:
            self._busy.pop(future)[0].kill()

    def collect(self, timeout: float) -> list[Finished]:
        done, _ = wait(self._busy, timeout, FIRST_COMPLETED)
        return [self._finish(future) for future in done] or self._enforce_memory()

    def _finish(self, future: Future[Any]) -> Finished:
        worker, ticket = self._busy.pop(future)
        error = future.exception()
        if isinstance(error, loky.BrokenProcessPool):
            code = re.search(r"exit codes of the workers are \{(.*?)\}", str(error))
            how = f" with {code[1]}" if code else ""
            return Finished(ticket, failure=f"Its process crashed{how}")
        self._idle.append(worker)
        if error is not None:
            return Finished(ticket, failure=describe_failure(error))
        return Finished(ticket, future.result())

    def _enforce_memory(self) -> list[Finished]:
        used = {future: worker.private_bytes() for future, (worker, _) in self._busy.items()}
        if sum(used.values()) + sum(map(_Worker.private_bytes, self._idle)) <= self._memory:
            return []
        if not used:
            return []
        worker, ticket = self._busy.pop(max(used, key=used.__getitem__))
        worker.kill()
        reason = f"Stopped, as it outgrew the {self._memory / 1e9:.2f} GB of memory left for fits"
        return [Finished(ticket, failure=reason)]
