"""The time budget, and Ctrl-C as a request to finish now."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Clock:
    """`reserved` seconds of the budget are kept for the work that follows the search."""

    started: float = field(default_factory=time.monotonic)
    budget: float = math.inf
    reserved: float = 0.0
    interrupted: bool = False

    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def left(self) -> float:
        return 0.0 if self.interrupted else self.budget - self.reserved - self.elapsed()

    def reserve(self, seconds: float) -> None:
        self.reserved += seconds

    @contextmanager
    def keeping(self, share: float) -> Iterator[None]:
        """Hold back a share of the time that is left, for what follows the block."""
        seconds = share * max(0.0, self.left()) if self.budget < math.inf else 0.0
        self.reserved += seconds
        try:
            yield
        finally:
            self.reserved -= seconds

    @contextmanager
    def stopping_on_interrupt(self) -> Iterator[None]:
        """Let the first Ctrl-C end the budget. A second one raises, as usual."""
        is_ours = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if not is_ours:
            yield
            return

        def stop(*_: object) -> None:
            self.interrupted = True
            signal.signal(signal.SIGINT, signal.default_int_handler)

        signal.signal(signal.SIGINT, stop)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
