"""One fit of one candidate: a pure function of data, settings and seed, run by a worker."""

import math
import time
from dataclasses import dataclass

import numpy as np

from fitwright.compute.shared import SharedArray
from fitwright.features.rows import Rows
from fitwright.learners.contract import Referee, Settings
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Objective
from fitwright.model.file import stored_bytes
from fitwright.model.protocol import State
from fitwright.search.candidate import Candidate, at_round, fit_pipeline
from fitwright.search.folds import Folds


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
    """`scores` holds the validation rows' raw scores at each round that was reported."""

    pipeline: State
    settings: Settings
    scores: dict[int, Array]
    rounds: int
    seconds: float
    bytes: int
    was_hurried: bool
    was_cut_short: bool


def run_fit(problem: Problem, job: Job, threads: int) -> Fit:
    started = time.time()
    x, y, folds, candidate = problem.x.open(), problem.y.open(), problem.folds, job.candidate
    seed = (problem.seed + 7919 * (0 if job.fold is None else job.fold + 1)) % 2**31

    def rows(x: Array, y: Array) -> Rows:
        return Rows(x, problem.levels, y, np.zeros(0), problem.objective, seed, threads)

    referee = Referee(aim=started + job.allowance, deadline=job.deadline)
    if job.rounds is not None:
        candidate = candidate.with_settings(rounds=job.rounds)
    elif job.fold is not None:
        referee.valid = rows(x[folds.validation(job.fold)], y[folds.validation(job.fold)])
    training = rows(*(folds.training(part, job.fold, candidate.max_rows) for part in (x, y)))
    pipeline, settings = fit_pipeline(candidate, training, referee, problem.zero)
    if not all(np.isfinite(raw).all() for raw in referee.scores.values()):
        raise ArithmeticError("its predictions were not finite")
    rounds = max(referee.scores, default=settings["rounds"])
    return Fit(
        pipeline=pipeline,
        settings=settings,
        scores=referee.scores,
        rounds=rounds,
        seconds=time.time() - started,
        bytes=stored_bytes(at_round(pipeline, rounds)),
        was_hurried=referee.was_hurried,
        was_cut_short=referee.was_cut_short,
    )
