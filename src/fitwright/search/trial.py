"""A candidate's fits so far, and what they say of it."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from fitwright.learners.contract import LEAST_GAIN
from fitwright.measures.arrays import Array
from fitwright.search.candidate import Candidate
from fitwright.search.fitting import Fit
from fitwright.search.folds import GROUPS, Folds


@dataclass(frozen=True)
class Validated:
    """A trial on its first folds. No row of `scores` had a say in the round that scored it."""

    rounds: int
    scores: Array
    loss: float


@dataclass(eq=False)
class Trial:
    """`allowance` is the time that its first fold may take. That fit settles the settings."""

    candidate: Candidate
    folds: Folds
    allowance: float = math.inf
    fits: dict[int | None, Fit] = field(default_factory=dict)
    running: set[int | None] = field(default_factory=set)
    failure: str | None = None
    _validated: dict[int, Validated] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.candidate.name

    @property
    def depth(self) -> int:
        """How many folds are done, counting from the first."""
        return next(fold for fold in range(len(self.fits) + 1) if fold not in self.fits)

    @property
    def settled(self) -> Candidate:
        return replace(self.candidate, settings=self.fits[0].settings)

    @property
    def is_sampled(self) -> bool:
        return (self.candidate.max_rows or math.inf) < self.folds.training_rows(0)

    @property
    def rows(self) -> int:
        return min(self.candidate.max_rows or self.folds.rows, self.folds.rows)

    @property
    def seconds(self) -> float:
        return sum(fit.seconds for fit in self.fits.values())

    def copy(self) -> "Trial":
        return Trial(
            self.candidate, self.folds, self.allowance, dict(self.fits), failure=self.failure
        )

    def fold_rounds(self, depth: int) -> dict[int | None, int]:
        """For each of the first folds, the round that its fit is kept at."""
        rounds, fits = self.validated(depth).rounds, [self.fits[fold] for fold in range(depth)]
        return {fold: int(fit.reported[fit.place_of(rounds)]) for fold, fit in enumerate(fits)}

    def fold_seconds(self) -> float:
        times = [fit.seconds for fold, fit in self.fits.items() if fold is not None]
        return sum(times) / len(times)

    def validated(self, depth: int) -> Validated:
        if depth not in self._validated:
            self._validated[depth] = self._validate(depth)
        return self._validated[depth]

    def cost(self, depth: int) -> tuple[float, float]:
        """Microseconds a row and megabytes, of one fit."""
        fit, rounds = self.fits[0], self.validated(depth).rounds
        learner = self.candidate.module
        share = rounds / fit.rounds if learner.TRAITS.rounds_grow_with_rows else 1
        return learner.microseconds(fit.pipeline["state"], rounds), fit.bytes * share / 1e6

    def _validate(self, depth: int) -> Validated:
        fits = [self.fits[fold] for fold in range(depth)]
        rounds = np.unique(np.concatenate([fit.reported for fit in fits]))
        rounds = rounds[rounds >= max(fit.reported[0] for fit in fits)]
        losses = np.sum([fit.losses[fit.place_of(rounds)] for fit in fits], axis=0)
        total = losses.sum(axis=1)
        chosen = [_earliest_best(total - losses[:, group]) for group in range(GROUPS)]
        scores = []
        for fold, fit in enumerate(fits):
            groups = self.folds.groups(self.folds.validation(fold))
            scores.append(np.empty_like(fit.scores[0]))
            for group, place in enumerate(fit.place_of(rounds[chosen])):
                scores[-1][groups == group] = fit.scores[place][groups == group]
        loss = losses[chosen, range(GROUPS)].sum() / self.folds.rows_in(depth)
        return Validated(int(rounds[_earliest_best(total)]), np.concatenate(scores), float(loss))


def _earliest_best(losses: Array) -> int:
    return int(np.argmax(losses <= losses.min() + LEAST_GAIN * abs(losses.min())))
