"""Every trial in one line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from fitwright.measures.arrays import Array
from fitwright.search.standing import Standing
from fitwright.search.trial import Trial


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`score` is on the validation rows of `folds` folds, so compare entries with equal `folds`."""

    name: str
    learner: str
    score: float | None = None
    folds: int = 0
    weight: float = 0.0
    rounds: int | None = None
    rows: int | None = None
    seconds: float = 0.0
    status: str
    reason: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    # The settings that the user gave ranges for.
    ranged: list[str] = field(default_factory=list)


class Scoreboard:
    """`score` takes a depth, and raw scores for the validation rows of that many folds."""

    def __init__(self, score: Callable[[int, Array], float | None], higher_is_better: bool) -> None:
        self._score, self._sign = score, -1 if higher_is_better else 1
        self._scores: dict[tuple[Trial, int], float | None] = {}

    def entries(self, trials: Sequence[Trial], standing: Standing, is_over: bool) -> list[Entry]:
        entries = [self._entry(trial, standing, is_over) for trial in trials]
        return sorted(
            entries, key=lambda e: (-e.folds, e.score is None, self._sign * (e.score or 0))
        )

    def _entry(self, trial: Trial, standing: Standing, is_over: bool) -> Entry:
        weight, depth = standing.weights.get(trial, 0.0), min(trial.depth, standing.depth)
        if trial.failure and not weight:
            status, depth = "failed", 0
        elif trial.running and not is_over:
            status = "running"
        elif depth:
            status = "in blend" if weight else "tried" if depth == standing.depth else "dropped"
        else:
            status = "no time" if is_over else "waiting"
        if depth and (trial, depth) not in self._scores:
            self._scores[trial, depth] = self._score(depth, trial.validated(depth).scores)
        return Entry(
            name=trial.candidate.name,
            learner=trial.candidate.learner,
            score=self._scores.get((trial, depth)),
            folds=depth,
            weight=weight,
            rounds=trial.validated(depth).rounds if depth else None,
            rows=trial.rows,
            seconds=round(trial.seconds, 3),
            status=status,
            reason=trial.failure,
            settings=(trial.settled if 0 in trial.fits else trial.candidate).full_settings(),
            steps=list(trial.candidate.steps),
            ranged=list(trial.candidate.pinned),
        )
