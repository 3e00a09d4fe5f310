"""One fit of one candidate: a pure function of data, settings and seed, run by a worker."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fitwright.compute.shared import SharedArray
from fitwright.features.rows import Rows
from fitwright.learners.contract import Referee, Settings
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Objective, weighted
from fitwright.model.file import stored_bytes
from fitwright.model.protocol import State
from fitwright.search.candidate import Candidate
from fitwright.search.folds import GROUPS, Folds
from fitwright.search.pipeline import at_round, fit_pipeline


@dataclass(frozen=True)
class Problem:
    """The encoded rows, in the order that `folds` expects. `zero` is as in `fit_pipeline`.

    `selected` has, for each fold and for None, the features that its fits may see, and
    `teachable` says which of the `unlabelled` rows they may learn from.
    """

    x: SharedArray
    y: SharedArray
    levels: Array
    objective: Objective
    folds: Folds
    seed: int
    zero: Array | float = 0.0
    weights: SharedArray | None = None
    slopes: Array | None = None
    unlabelled: SharedArray | None = None
    teachable: dict[int | None, Array] | None = None
    selected: dict[int | None, Array] | None = None

    def prior(self) -> Array:
        return self.rows(lambda values: values[: self.folds.rows]).prior()

    def rows(self, choose: Callable[[Array], Array], seed: int = 0, threads: int = 1) -> Rows:
        x, y = choose(self.x.open()), choose(self.y.open())
        weights = None if self.weights is None else choose(self.weights.open())
        return Rows(
            x, self.levels, y, np.zeros(0), self.objective, seed, threads, weights, self.slopes
        )

    def training(self, fold: int | None, most: int | None = None, threads: int = 1) -> Rows:
        # With a given validation table, the one fold's fit is the fit on all rows.
        number = 0 if fold is None or self.folds.method == "table" else fold + 1
        seed = (self.seed + 7919 * number) % 2**31
        return self.rows(lambda values: self.folds.training(values, fold, most), seed, threads)

    def validation(self, fold: int) -> Rows:
        return self.rows(lambda values: values[self.folds.validation(fold)])


@dataclass(frozen=True)
class Lesson:
    """Rows that have no label, by position, and the labels that teachers gave them."""

    rows: Array
    y: Array
    weight: float


@dataclass(frozen=True)
class Job:
    """With `fold` None the fit takes all rows. With `rounds` it runs just so many, unscored."""

    candidate: Candidate
    fold: int | None
    rounds: int | None = None
    allowance: float = math.inf
    deadline: float = math.inf
    lesson: Lesson | None = None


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
    candidate, scored = job.candidate, None
    candidate.module.TRAITS.library()
    started = time.time()
    aim = min(started + job.allowance, job.deadline) if job.allowance < math.inf else math.inf
    referee = Referee(aim=aim, deadline=job.deadline, pinned=candidate.pinned)
    if job.rounds is not None:
        candidate = candidate.with_settings(rounds=job.rounds)
    elif job.fold is not None:
        referee.valid = scored = problem.validation(job.fold)
    rows = problem.training(job.fold, candidate.max_rows, threads)
    if job.lesson is not None and problem.unlabelled is not None:
        rows = _taught(rows, problem.unlabelled.open(), job.lesson)
    fold = None if job.fold is None else job.fold % problem.folds.count
    columns = None if problem.selected is None else problem.selected[fold]
    pipeline, settings = fit_pipeline(candidate, rows, referee, problem.zero, columns)
    scores, losses = _worth_keeping(referee), []
    if not all(np.isfinite(raw).all() for raw in scores.values()):
        raise ArithmeticError("its predictions were not finite")
    if scored is not None and job.fold is not None:
        groups = problem.folds.groups(problem.folds.validation(job.fold))
        each = (problem.objective.losses(scored.y, raw) for raw in scores.values())
        losses = [np.bincount(groups, weighted(own, scored.weights), GROUPS) for own in each]
    is_whole = candidate.module.TRAITS.rounds_grow_with_rows  # its state is that of its last round
    return Fit(
        pipeline=pipeline,
        settings=settings,
        rounds=referee.rounds_done,
        reported=np.array(list(scores)),
        scores=list(scores.values()),
        losses=np.array(losses),
        seconds=time.time() - started,
        bytes=stored_bytes(pipeline if is_whole else at_round(pipeline, referee.rounds_done)),
        was_cut_short=referee.was_cut_short,
    )


def _taught(rows: Rows, unlabelled: Array, lesson: Lesson) -> Rows:
    own = np.ones(len(rows.y)) if rows.weights is None else rows.weights
    weights = np.append(own, np.full(len(lesson.y), lesson.weight))
    both = replace(
        rows,
        x=np.concatenate([rows.x, unlabelled[lesson.rows]]),
        y=np.concatenate([rows.y, lesson.y], dtype=rows.y.dtype),
        weights=(weights / weights.mean()).astype(np.float32),
    )
    return both.take(np.random.default_rng(rows.seed).permutation(len(weights)))


def _worth_keeping(referee: Referee) -> dict[int, Array]:
    """With many validation rows, rounds far before the best are never chosen, and are bulky."""
    return {
        rounds: raw
        for rounds, raw in referee.scores.items()
        if raw.size < 10_000 or 3 * rounds >= referee.best_round
    }
