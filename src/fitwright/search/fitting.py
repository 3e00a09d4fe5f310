"""One fit of one candidate: a pure function of data, settings and seed, run by a worker."""

import math
import time
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from fitwright.compute.shared import SharedArray
from fitwright.features.rows import Rows
from fitwright.learners.contract import Referee, Settings
from fitwright.learners.registry import LEARNERS
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Objective
from fitwright.model.file import stored_bytes
from fitwright.model.protocol import State
from fitwright.search.candidate import Candidate, at_round, fit_pipeline
from fitwright.search.folds import GROUPS, Folds


@dataclass(frozen=True)
class Problem:
    """The encoded rows, in the order that `folds` expects. `zero` is as in `fit_pipeline`."""

    x: SharedArray
    y: SharedArray
    levels: Array
    objective: Objective
    folds: Folds
    seed: int
    zero: float = 0.0


@dataclass(frozen=True)
class Job:
    """With `fold` None the fit takes all rows. With `rounds` it runs just so many, unscored."""

    candidate: Candidate
    fold: int | None
    rounds: int | None = None
    allowance: float = math.inf
    deadline: float = math.inf


@dataclass(frozen=True)
class Fit:
    """For each round in `reported`, the validation rows' raw `scores` and each group's `losses`."""

    pipeline: State
    settings: Settings
    rounds: int
    reported: Array
    scores: list[Array]
    losses: Array
    seconds: float
    bytes: int
    was_cut_short: bool

    def place_of(self, rounds: int | Array) -> Array:
        """The first report at or after a round, or the last one."""
        return np.minimum(self.reported.searchsorted(rounds), len(self.reported) - 1)


def run_fit(problem: Problem, job: Job, threads: int) -> Fit:
    import_module(LEARNERS[job.candidate.learner].LIBRARY)
    started = time.time()
    x, y, folds, candidate = problem.x.open(), problem.y.open(), problem.folds, job.candidate
    seed = (problem.seed + 7919 * (0 if job.fold is None else job.fold + 1)) % 2**31

    def rows(x: Array, y: Array) -> Rows:
        return Rows(x, problem.levels, y, np.zeros(0), problem.objective, seed, threads)

    aim = min(started + job.allowance, job.deadline) if job.allowance < math.inf else math.inf
    referee = Referee(aim=aim, deadline=job.deadline)
    block = slice(0)
    if job.rounds is not None:
        candidate = candidate.with_settings(rounds=job.rounds)
    elif job.fold is not None:
        block = folds.validation(job.fold)
        referee.valid = rows(x[block], y[block])
    training = rows(*(folds.training(part, job.fold, candidate.max_rows) for part in (x, y)))
    pipeline, settings = fit_pipeline(candidate, training, referee, problem.zero)
    scores = _worth_keeping(referee)
    if not all(np.isfinite(raw).all() for raw in scores.values()):
        raise ArithmeticError("its predictions were not finite")
    groups = folds.groups(block)
    losses = [
        np.bincount(groups, problem.objective.losses(y[block], raw), GROUPS)
        for raw in scores.values()
    ]
    return Fit(
        pipeline=pipeline,
        settings=settings,
        rounds=referee.rounds_done,
        reported=np.array(list(scores)),
        scores=list(scores.values()),
        losses=np.array(losses),
        seconds=time.time() - started,
        bytes=stored_bytes(at_round(pipeline, referee.rounds_done)),
        was_cut_short=referee.was_cut_short,
    )


def _worth_keeping(referee: Referee) -> dict[int, Array]:
    """With many validation rows, rounds far before the best are never chosen, and are bulky."""
    return {
        rounds: raw
        for rounds, raw in referee.scores.items()
        if raw.size < 10_000 or 3 * rounds >= referee.best_round
    }
