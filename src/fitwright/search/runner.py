"""Hand fits to the executor, keep every slot busy, and stop on time."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from fitwright.compute.clock import Clock
from fitwright.compute.executor import Executor
from fitwright.compute.inline import InlineExecutor
from fitwright.search.fitting import Job, Lesson, Problem, run_fit
from fitwright.search.trial import Trial

TICK_SECONDS = 0.1
# A fit's deadline comes this long before ours, for its result to reach us.
RETURN_SECONDS = 0.1
LEAST_ALLOWANCE = 0.1
# A fit is stuck once it has taken this many times its plan, and this long to start.
STUCK_MULTIPLE = 4
STUCK_SECONDS = 5


class Runner:
    """`keep` is always the seconds that must be left once the fits at hand have ended."""

    def __init__(
        self,
        problem: Problem,
        executor: Executor,
        clock: Clock,
        on_tick: Callable[[], None],
        on_fit: Callable[[Trial, int | None], None] = lambda *_: None,
    ) -> None:
        self.problem, self.executor, self.clock, self.on_tick = problem, executor, clock, on_tick
        self.on_fit, self.has_result = on_fit, False
        # What a student learns from in each fold, beside the labelled rows.
        self.lessons: dict[int | None, Lesson] = {}
        self._overdue_at: dict[tuple[Trial, int | None], float] = {}

    def is_over(self) -> bool:
        """Until there is one result, only Ctrl-C ends the run."""
        return self.clock.interrupted or (self.has_result and self.clock.left() <= 0)

    def run_here(self, trial: Trial) -> None:
        """Fit a first fold in this process, while the workers start."""
        here = InlineExecutor()
        self._submit(here, trial, Job(trial.candidate, 0, allowance=trial.allowance))
        self._collect(here)

    def advance(
        self, trials: Sequence[Trial], depth: int, keep: float, spare: Sequence[Trial] = ()
    ) -> None:
        """Bring trials to a depth. Slots that would be idle meanwhile take `spare` ones further."""
        while not self.is_over():
            work = self._next(trials, depth, keep)
            awaited = [fold for trial in trials for fold in trial.running if (fold or 0) < depth]
            if work is None and not awaited:
                return
            work = work or self._next(spare, min(depth + 1, self.problem.folds.count), keep)
            if work and self.executor.has_room():
                self._submit(self.executor, *work)
            else:
                self._collect(self.executor)

    def complete(self, jobs: Sequence[tuple[Trial, Job]]) -> None:
        waiting = list(jobs)
        while waiting or any(job.fold in trial.running for trial, job in jobs):
            if self.is_over():
                return
            if waiting and self.executor.has_room():
                self._submit(self.executor, *waiting.pop(0))
            else:
                self._collect(self.executor)

    def deadline(self, keep: float = 0.0) -> float:
        return time.time() + self.clock.left() - keep - RETURN_SECONDS

    def _next(self, trials: Sequence[Trial], depth: int, keep: float) -> tuple[Trial, Job] | None:
        room = self.clock.left() - keep - RETURN_SECONDS
        # A fit that runs a little late may eat into what is kept.
        deadline = self.deadline(keep / 2)
        for fold in range(depth):
            for trial in trials:
                if trial.failure or fold in trial.fits or fold in trial.running:
                    continue
                is_worth_starting = room >= max(LEAST_ALLOWANCE, trial.allowance / 4)
                if fold == 0 and (is_worth_starting or not self.has_result):
                    allowance = max(LEAST_ALLOWANCE, min(trial.allowance, room))
                    return trial, Job(trial.candidate, 0, None, allowance, deadline)
                if 0 in trial.fits and trial.fold_seconds() < room:
                    return trial, Job(trial.settled, fold, deadline=deadline)
        return None

    def _submit(self, executor: Executor, trial: Trial, job: Job) -> None:
        trial.running.add(job.fold)
        planned = max(trial.allowance, trial.fold_seconds() if 0 in trial.fits else 0)
        self._overdue_at[trial, job.fold] = (
            self.clock.elapsed() + STUCK_MULTIPLE * planned + STUCK_SECONDS
        )
        if trial.candidate.is_student:
            job = replace(job, lesson=self.lessons.get(job.fold))
        executor.submit((trial, job.fold), run_fit, self.problem, job, executor.threads)

    def _collect(self, executor: Executor) -> None:
        for finished in executor.collect(max(0.001, min(TICK_SECONDS, abs(self.clock.left())))):
            trial, fold = finished.ticket
            trial.running.discard(fold)
            del self._overdue_at[trial, fold]
            if finished.failure is None:
                trial.fits[fold] = finished.value
                self.has_result = True
                self.on_fit(trial, fold)
            else:
                trial.failure = finished.failure
        self._stop_stuck_fits()
        self.on_tick()

    def _stop_stuck_fits(self) -> None:
        for (trial, fold), moment in list(self._overdue_at.items()):
            if self.has_result and self.clock.elapsed() > moment:
                self.executor.cancel((trial, fold))
                del self._overdue_at[trial, fold]
                trial.running.discard(fold)
                trial.failure = "Stopped, as it ran far past the time that was planned for it"
