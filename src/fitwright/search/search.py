"""A search's state, and what its stages share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from fitwright.compute.clock import Clock
from fitwright.compute.executor import Executor
from fitwright.errors import TrainingError
from fitwright.model.decisions import Decision
from fitwright.search import final
from fitwright.search.candidate import Candidate
from fitwright.search.ensemble import Part
from fitwright.search.journal import Journal
from fitwright.search.proposals import Tuner
from fitwright.search.runner import Runner
from fitwright.search.standing import Judge, Standing
from fitwright.search.trial import Trial

LEAST_ALLOWANCE = 0.2
# Fewer validation rows than this are too few to choose members by.
LEAST_ROWS = 2500
# A clear gain is this share of the loss, and more log likelihood than luck would give.
CLEAR_GAIN = 1e-3
CLEAR_NATS = 3.5

Ending = Literal["time", "trials", "score", "no progress", "nothing to try"]


@dataclass(frozen=True)
class Plan:
    """`starter` and `probe` are quick candidates: a first answer, and a measure of speed.

    `features` are the steps to try. `is_good_enough` says whether a standing ends the search.
    """

    portfolio: Sequence[Candidate]
    starter: Candidate | None
    probe: Candidate | None
    tuner: Tuner
    most_trials: int
    patience: float
    fit_bytes: int
    needs_all_folds: bool
    features: Sequence[str] = ()
    is_good_enough: Callable[[Standing], bool] | None = None


@dataclass
class Search:
    plan: Plan
    judge: Judge
    journal: Journal
    executor: Executor
    clock: Clock
    on_tick: Callable[["Search"], None]
    trials: list[Trial] = field(default_factory=list)
    standing: Standing = field(default_factory=lambda: Standing(1, {}, 0.0, math.inf))
    teachers: list[Part] = field(default_factory=list)
    stage: str = "Starting"
    ending: Ending = "time"

    def __post_init__(self) -> None:
        self.problem, self.folds = self.judge.problem, self.judge.problem.folds
        self.slots, self.is_timed = self.executor.slots, self.clock.budget < math.inf
        self.runner = Runner(
            self.problem,
            self.executor,
            self.clock,
            lambda: self.on_tick(self),
            self.journal.add_fit,
        )

    def add(self, candidate: Candidate, allowance: float) -> Trial:
        rows = min(candidate.max_rows or self.folds.rows, self.affordable_rows(candidate))
        candidate = replace(candidate, max_rows=rows if rows < self.folds.rows else None)
        candidate = self.plan.tuner.space.within(candidate)
        self.trials.append(Trial(candidate, self.folds, allowance if self.is_timed else math.inf))
        self.journal.enrol(self.trials[-1])
        return self.trials[-1]

    def next_number(self) -> int:
        """For a new trial's name. A continued run may have lost trials that had no fit."""
        ends = (trial.name.rpartition(" ")[2] for trial in self.trials if trial.candidate.parent)
        return 1 + max([len(self.trials), *(int(end) for end in ends if end.isdigit())])

    def note(self, topic: str, decision: Decision) -> None:
        """It takes the place of an earlier run's on that topic."""
        self.journal.decisions[topic] = asdict(decision)
        self.adopt(self.standing)

    def affordable_rows(self, candidate: Candidate) -> int:
        problem = self.problem
        return candidate.most_rows_in(self.plan.fit_bytes, problem.levels, problem.objective.width)

    def trials_left(self) -> int:
        return max(0, self.plan.most_trials - len(self.trials))

    def folds_for(self, validation_rows: int) -> int:
        enough = math.ceil(validation_rows / self.folds.rows_in(1))
        return self.folds.count if self.plan.needs_all_folds else min(enough, self.folds.count)

    def seconds_to(self, trials: Sequence[Trial], depth: int) -> float:
        seconds = (t.fold_seconds() for t in trials for fold in range(depth) if fold not in t.fits)
        return final.makespan(seconds, self.slots)

    def final_seconds(self) -> float:
        return final.final_seconds(self.standing, self.judge, self.slots)

    def ready(self, trials: Sequence[Trial], depth: int) -> list[Trial]:
        """In the order that they were added, so that the blend does not depend on timing."""
        return [t for t in self.trials if t in trials and t.depth >= depth and not t.failure]

    def blend(self, trials: Sequence[Trial], depth: int) -> None:
        if ready := self.ready(trials, depth):
            self.adopt(self.judge.standing(ready, depth))

    def adopt(self, standing: Standing) -> None:
        self.standing = standing
        self.journal.set_standing(standing, self.teachers)

    def is_clear_gain(self, before: float, after: float) -> bool:
        objective, rows = self.problem.objective, self.folds.rows_in(self.standing.depth)
        scale = 1 if objective.is_classification else 2 * before / objective.width
        nats = (before - after) * rows / max(scale, 1e-30)
        return before - after > CLEAR_GAIN * before and nats > CLEAR_NATS

    def teachers_of(self, parts: Sequence[Part]) -> list[Part]:
        return self.teachers if any(part.trial.candidate.is_student for part in parts) else []

    def has_its_score(self) -> bool:
        if self.plan.is_good_enough and self.plan.is_good_enough(self.standing):
            self.ending = "score"
        return self.ending == "score"


def no_model_error(trials: Sequence[Trial]) -> TrainingError:
    causes = "".join(f"\n  {trial.name}: {trial.failure}" for trial in trials if trial.failure)
    return TrainingError(f"No model could be trained, because these fits failed:{causes}")
