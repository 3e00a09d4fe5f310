"""The last fits: the blend's members again, on all rows, with the rounds that the folds found."""

import heapq
import math
from collections.abc import Iterable

from fitwright.search.ensemble import Part
from fitwright.search.fitting import Job
from fitwright.search.runner import Runner
from fitwright.search.standing import Judge, Standing
from fitwright.search.trial import Trial

SAFETY = 1.15
# Folds that trained on more than this share of the rows leave little to gain.
ENOUGH_SHARE = 0.93
# With this many fits, a bag has seen every row several times.
ENOUGH_FOLDS = 4


def final_seconds(standing: Standing, judge: Judge, slots: int) -> float:
    """How long the final fits should take."""
    # By time, a model without its final fits would lack the latest rows.
    safety = SAFETY * (1.4 if judge.problem.folds.method == "time" else 1)
    return safety * makespan((_seconds(t, standing.depth, judge) for t in standing.members), slots)


def makespan(seconds: Iterable[float], slots: int) -> float:
    ends = [0.0] * slots
    for job in sorted(seconds, reverse=True):
        heapq.heapreplace(ends, ends[0] + job)
    return max(ends)


def finish(standing: Standing, judge: Judge, runner: Runner) -> list[Part]:
    """Members for which there is no time keep the fits of their folds."""
    depth, chosen = standing.depth, dict[Trial, float]()
    for trial in standing.members:
        whole, seconds = trial.fits.get(None), _seconds(trial, depth, judge)
        if whole is not None and whole.rounds == _rounds(trial, depth):
            continue
        if (
            seconds
            and makespan([*chosen.values(), seconds], runner.executor.slots) < runner.clock.left()
        ):
            chosen[trial] = seconds
    runner.complete(
        [
            (trial, Job(trial.settled, None, _rounds(trial, depth), math.inf, runner.deadline()))
            for trial in sorted(chosen, key=lambda trial: -chosen[trial])
        ]
    )
    return [Part(t, standing.weights[t], _kept(t, depth, judge)) for t in standing.members]


def _growth(trial: Trial) -> float:
    most = trial.candidate.max_rows or math.inf
    return min(most, trial.folds.rows) / min(most, trial.folds.training_rows(0))


def _rounds(trial: Trial, depth: int) -> int:
    rounds, candidate = trial.validated(depth).rounds, trial.candidate
    if not candidate.module.TRAITS.rounds_grow_with_rows or "rounds" in candidate.pinned:
        return rounds
    return round(rounds * _growth(trial) ** 0.7)


def _seconds(trial: Trial, depth: int, judge: Judge) -> float:
    """Zero where no final fit is wanted."""
    folds = trial.folds
    if judge.ensemble == "bagging" or (judge.keeps_folds(trial) and depth >= ENOUGH_FOLDS):
        return 0.0
    # The latest rows matter most, and a selection on all rows may differ from the folds'.
    is_needed = folds.method == "time" or judge.problem.selected is not None
    if folds.method == "table" or (_growth(trial) * ENOUGH_SHARE < 1 and not is_needed):
        return 0.0
    fits = [trial.fits[fold] for fold in range(depth)]
    share = depth * _rounds(trial, depth) / sum(fit.rounds for fit in fits)
    growth = 1 if trial.candidate.module.TRAITS.keeps_folds else _growth(trial)
    if folds.method == "time":
        growth *= depth * folds.training_rows(0) / sum(map(folds.training_rows, range(depth)))
    return trial.fold_seconds() * (0.1 + 0.9 * share) * growth


def _kept(trial: Trial, depth: int, judge: Judge) -> dict[int | None, int]:
    whole, kept = trial.fits.get(None), trial.fold_rounds(depth)
    grows = trial.candidate.module.TRAITS.rounds_grow_with_rows
    if judge.ensemble == "bagging":
        return kept
    if whole and (not whole.was_cut_short or (grows and whole.rounds > 0.8 * kept[0])):
        return {None: whole.rounds, **(kept if judge.keeps_folds(trial) else {})}
    is_one_enough = judge.limits or judge.problem.selected or trial.folds.method == "time"
    return {0: kept[0]} if is_one_enough or judge.ensemble == "single" else kept
