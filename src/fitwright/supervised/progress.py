"""What a run tells whoever watches it."""

from collections.abc import Callable
from dataclasses import dataclass

from fitwright.compute.clock import Clock
from fitwright.search.leaderboard import Entry


@dataclass(frozen=True)
class Progress:
    stage: str
    clock: Clock
    metric: str
    entries: Callable[[], list[Entry]] = list


Watcher = Callable[[Progress], None]
