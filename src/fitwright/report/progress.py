"""A progress bar and a live leaderboard, on standard error."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from fitwright.report.section import number
from fitwright.report.terminal import as_text, drawn
from fitwright.report.training import leaderboard_section
from fitwright.supervised.progress import Progress, Watcher

REDRAW_SECONDS = 0.25
LIVE_ENTRIES = 10


@contextmanager
def watching(is_detailed: bool) -> Iterator[Watcher]:
    """A detailed view has the leaderboard, or in a log a line for each stage."""
    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        yield _StageLines(console) if is_detailed else lambda _: None
        return
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        drawn_at = -math.inf

        def redraw(progress: Progress) -> None:
            nonlocal drawn_at
            if time.monotonic() - drawn_at >= REDRAW_SECONDS:
                drawn_at = time.monotonic()
                live.update(_view(progress, is_detailed), refresh=True)

        yield redraw


class _StageLines:
    def __init__(self, console: Console) -> None:
        self.console, self.stage = console, ""

    def __call__(self, progress: Progress) -> None:
        if progress.stage == self.stage:
            return
        self.stage = progress.stage
        line = f"{_time(progress)}  {progress.stage}"
        if best := next((entry for entry in progress.entries() if entry.score is not None), None):
            line += f". Best so far: {best.name}, {progress.metric} {number(best.score)}"
        self.console.print(as_text(line), soft_wrap=True)


def _view(progress: Progress, is_detailed: bool) -> RenderableType:
    clock = progress.clock
    total = clock.budget if clock.budget < math.inf else None
    bar = Table.grid(padding=(0, 2))
    bar.add_row(ProgressBar(total, clock.elapsed(), width=30), _time(progress), progress.stage)
    if not is_detailed:
        return bar
    board = leaderboard_section(progress.entries(), progress.metric, LIVE_ENTRIES)
    return Group(
        drawn([board]), "", bar, as_text("Ctrl-C stops and keeps the best model so far.", "dim")
    )


def _time(progress: Progress) -> str:
    clock = progress.clock
    return f"{clock.elapsed():4.1f}" + (
        f" of {clock.budget:g} s" if clock.budget < math.inf else " s"
    )
