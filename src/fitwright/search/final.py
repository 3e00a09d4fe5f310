"""The last fits: the blend's members again, on all rows, with the rounds that the folds found."""

import heapq
import math
from collections.abc import Iterable

from fitwright.learners.registry import LEARNERS
from fitwright.search.ensemble import Part
from fitwright.search.fitting import Job
from fitwright.search.runner import Runner
from fitwright.search.standing import Standing
from fitwright.search.trial import Trial

SAFETY = 1.15
# Folds that trained on more than this share of the rows leave little to gain.
ENOUGH_SHARE = 0.93
# With this many fits, a bag has seen every row several times.
ENOUGH_FOLDS = 4


def final_seconds(standing: Standing, slots: int) -> float:
    """How long the final fits should take."""
    return SAFETY * makespan((_seconds(trial, standing.depth) for trial in standing.members), slots)


def makespan(seconds: Iterable[float], slots: int) -> float:
    ends = [0.0] * slots
    for job in sorted(seconds, reverse=True):
        heapq.heapreplace(ends, ends[0] + job)
    return max(ends)


def finish(standing: Standing, runner: Runner) -> list[Part]:
    """Members for which there is no time keep the fits of their folds."""
    depth, chosen = standing.depth, list[Trial]()
    for trial in standing.members:
        seconds = [_seconds(one, depth) for one in (*chosen, trial)]
        if seconds[-1] and makespan(seconds, runner.executor.slots) < runner.clock.left():
            chosen.append(trial)
    chosen.sort(key=lambda trial: -_seconds(trial, depth))
    runner.complete(
        [(t, Job(t.settled, None, _rounds(t, depth), math.inf, runner.deadline())) for t in chosen]
    )
    return [Part(trial, standing.weights[trial], _kept(trial, depth)) for trial in standing.members]


def _growth(trial: Trial) -> float:
    most = trial.candidate.max_rows or math.inf
    return min(most, trial.folds.rows) / min(most, trial.folds.training_rows(0))


def _rounds(trial: Trial, depth: int) -> int:
    rounds = trial.validated(depth).rounds
    grows = LEARNERS[trial.candidate.learner].ROUNDS_GROW_WITH_ROWS
    return round(rounds * _growth(trial) ** 0.7) if grows else rounds


def _seconds(trial: Trial, depth: int) -> float:
    """Zero where no final fit is wanted."""
    learner = LEARNERS[trial.candidate.learner]
    if learner.KEEPS_FOLDS and depth >= ENOUGH_FOLDS:
        return 0.0
    if _growth(trial) * ENOUGH_SHARE < 1:
        return 0.0
    fits = [trial.fits[fold] for fold in range(depth)]
    share = depth * _rounds(trial, depth) / sum(fit.rounds for fit in fits)
    return (
        trial.fold_seconds() * (0.1 + 0.9 * share) * (1 if learner.KEEPS_FOLDS else _growth(trial))
    )


def _kept(trial: Trial, depth: int) -> dict[int | None, int]:
    learner, rounds = LEARNERS[trial.candidate.learner], trial.validated(depth).rounds
    kept: dict[int | None, int] = {}
    for fold in range(depth):
        fit = trial.fits[fold]
        kept[fold] = int(fit.reported[fit.place_of(rounds)])
    whole = trial.fits.get(None)
    if whole is None:
        return kept
    if whole.was_cut_short and not (learner.ROUNDS_GROW_WITH_ROWS and whole.rounds > 0.8 * rounds):
        return kept
    return {None: whole.rounds, **(kept if learner.KEEPS_FOLDS else {})}
