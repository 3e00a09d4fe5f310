"""Share the allowed cores and memory among fits."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fitwright.compute.executor import Executor
from fitwright.compute.inline import InlineExecutor
from fitwright.compute.workers import WORKER_BYTES, LocalExecutor, can_start_workers

MOST_SLOTS = 16
# From this many cells on, a few fits with several threads each beat many with one.
LARGE_CELLS = 10_000_000
LARGE_SLOTS = 4
# However much is free, a fit is planned to take no more than this or the table's own size.
USUAL_FIT_BYTES = 500_000_000


@dataclass(frozen=True)
class Allocation:
    """All workers together may hold `memory`. One fit is planned to take `fit_bytes`."""

    slots: int
    threads: int
    memory: int
    fit_bytes: int
    has_workers: bool

    @classmethod
    def plan(cls, cores: int, memory: int, cells: int) -> "Allocation":
        memory -= 4 * cells  # the shared matrix
        workers = memory // (2 * WORKER_BYTES) if can_start_workers() else 0
        slots = max(1, min(cores, workers, LARGE_SLOTS if cells > LARGE_CELLS else MOST_SLOTS))
        room = memory // slots - (WORKER_BYTES if workers > 0 else 0)
        fit_bytes = min(int(0.7 * room), max(USUAL_FIT_BYTES, 8 * cells))
        return cls(slots, cores // slots, memory, fit_bytes, workers > 0)

    @contextmanager
    def executor(self) -> Iterator[Executor]:
        if not self.has_workers:
            yield InlineExecutor(self.threads)
            return
        with LocalExecutor(self.slots, self.threads, self.memory) as executor:
            yield executor
