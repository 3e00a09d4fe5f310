"""What to fit next.

1. Start: a linear model, so that there is an answer.
2. Screen: the portfolio on one fold, each fit within an allowance of time.
3. Grow: give more rows or time to the members that wanted them.
4. Deepen: more folds for as many trials as time allows.
5. Tune: new candidates near the members, until they stop helping.
6. Finish: the members again on all rows.

Each stage is planned from the fit times that were measured in those before it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from fitwright.compute.clock import Clock
from fitwright.compute.executor import Executor
from fitwright.errors import TrainingError
from fitwright.learners.registry import LEARNERS
from fitwright.search import final, tuning
from fitwright.search.candidate import Candidate
from fitwright.search.ensemble import Part
from fitwright.search.fitting import Problem
from fitwright.search.folds import ENOUGH_ROWS
from fitwright.search.runner import Runner
from fitwright.search.standing import Judge, Standing
from fitwright.search.trial import Trial

# Screening may take this share of the time, and one of its fits this share of all slots' time.
SCREEN_SHARE = 0.45
FIT_SHARE = 1 / 26
LEAST_ALLOWANCE = 0.2
START_CELLS = 200_000
PROBED_CELLS = 500_000
# A screening fit should have time for about this many times the probe's rounds.
PROBE_MULTIPLE = 5
# Fewer validation rows than this are too few to choose members by.
LEAST_ROWS = 2500
GROWN_WEIGHT = 0.2
WAVE = 4
# A wave must gain this share of the loss, and more log likelihood than luck would.
WAVE_GAIN = 1e-3
WAVE_NATS = 3.5
WAVES_OF_PATIENCE = 4


@dataclass(frozen=True)
class Plan:
    """`starter` and `probe` are quick candidates: a first answer, and a measure of speed."""

    portfolio: Sequence[Candidate]
    starter: Candidate | None
    probe: Candidate | None
    most_trials: int
    fit_bytes: int
    needs_all_folds: bool


class Search:
    def __init__(
        self,
        problem: Problem,
        plan: Plan,
        executor: Executor,
        clock: Clock,
        on_tick: Callable[["Search"], None],
    ) -> None:
        self.problem, self.plan, self.clock, self.folds = problem, plan, clock, problem.folds
        self.slots, self.is_timed = executor.slots, clock.budget < math.inf
        self.runner = Runner(problem, executor, clock, lambda: on_tick(self))
        self.judge = Judge(problem)
        self.trials: list[Trial] = []
        self.standing = Standing(1, {}, 0.0, math.inf)
        self.stage = "Starting"
        self.ending: Literal["time", "trials", "nothing to gain"] = "time"

    def run(self) -> list[Part]:
        self._screen()
        wanted = self._folds_for(ENOUGH_ROWS)
        if self.folds.rows_in(1) < LEAST_ROWS / 3:
            self._deepen(min(wanted, 2), wanted)
        while self._grow():
            pass
        self._deepen(wanted, wanted)
        self._tune()
        self._deepen(self.folds.count, self.folds.count)
        self.stage = "Fitting on all rows"
        return final.finish(self.standing, self.runner)

    def _screen(self) -> None:
        cells_a_row = len(self.problem.levels) * self.problem.objective.width
        if self.plan.starter:
            starter = replace(self.plan.starter, max_rows=max(500, START_CELLS // cells_a_row))
            self.runner.run_here(self._add(starter, 0.3 if self.is_timed else math.inf))
        self.stage = "Screening"
        share = FIT_SHARE / self._folds_for(LEAST_ROWS) ** 0.5
        allowance = max(LEAST_ALLOWANCE, share * self.slots * self.clock.left())
        screen_share = SCREEN_SHARE
        if rows := self._screening_rows(cells_a_row, allowance):
            # These fits only rank the candidates, so most of the time is kept for the winners.
            rows, allowance, screen_share = rows // 2, allowance / 2, SCREEN_SHARE / 2
        for candidate in self.plan.portfolio[: self._trials_left()]:
            self._add(replace(candidate, max_rows=rows), allowance)
        keep = max(0.0, self.clock.left() * (1 - screen_share) - 1) if self.is_timed else 0.0
        self.runner.advance(self.trials, 1, keep)
        if not self._ready(self.trials, 1):
            self.runner.has_result = False
            self.runner.advance(self.trials, 1, 0.0)
        if not self._ready(self.trials, 1):
            raise self._no_model()
        self._judge(self.trials, 1)

    def _screening_rows(self, cells_a_row: int, allowance: float) -> int | None:
        if not (self.is_timed and self.folds.rows * cells_a_row > PROBED_CELLS):
            return None
        rows = max(1000, PROBED_CELLS // cells_a_row)
        if self.plan.probe is None or self._trials_left() < 2:
            return None
        probe = self._add(replace(self.plan.probe, max_rows=rows), allowance)
        self.runner.advance([probe], 1, 0.0)
        if not probe.fits:
            return rows
        fit = probe.fits[0]
        seconds = fit.seconds * self.plan.probe.full_settings()["rounds"] / fit.rounds
        # On fewer rows, the time would go to overhead and the ranking would mislead.
        least = max(2000, int(rows * self.problem.objective.width**0.5))
        affordable = max(least, int(rows * allowance / (PROBE_MULTIPLE * seconds)))
        return affordable if affordable < self.folds.training_rows(0) / 2 else None

    def _grow(self) -> bool:
        """Try the heavy members with more time. Says whether that helped."""
        before, depth = self.standing, self.standing.depth
        heavy = [
            trial
            for rank, trial in enumerate(before.members)
            if (before.weights[trial] >= GROWN_WEIGHT or (trial.is_sampled and rank < self.slots))
            and self._grown(trial, 2) is not None
        ]
        if not self.is_timed or not heavy or not self._trials_left():
            return False
        self.stage = "Growing the best"
        folds = max(depth, self._folds_for(LEAST_ROWS))
        is_final_due = self.folds.training_rows(0) < final.ENOUGH_SHARE * self.folds.rows
        fits = folds + 1.3 * is_final_due
        others = sum(t.fold_seconds() for t in before.members if t not in heavy) * (fits - depth)
        seconds = 0.9 * (self.clock.left() * self.slots - others)
        longest = 0.9 * self.clock.left() / (1 + (folds > 1) + 1.3 * is_final_due)
        grown = []
        for trial in heavy[: self._trials_left()]:
            share = before.weights[trial] / sum(before.weights[other] for other in heavy)
            allowance = longest if fits == 1 else min(longest, seconds * share / fits)
            factor = min(allowance / trial.fold_seconds(), math.inf if trial.is_sampled else 4)
            if factor >= 1.7 and (candidate := self._grown(trial, factor)):
                grown.append(
                    self._add(candidate, min(allowance, 1.3 * factor * trial.fold_seconds()))
                )
            if fits == 1 and len(grown) == self.slots:
                break
        spare = [trial for trial in before.members if trial not in heavy and folds > depth]
        self.runner.advance(grown, depth, 0.0, spare)
        self._judge([*before.weights, *grown], depth)
        return self.standing.loss < before.loss * (1 - 5 * WAVE_GAIN)

    def _grown(self, trial: Trial, factor: float) -> Candidate | None:
        family, learner = tuning.family(trial.candidate), LEARNERS[trial.candidate.learner]
        later = self.trials[self.trials.index(trial) + 1 :]
        if any(other.candidate.name.startswith(f"{family}, grown") for other in later):
            return None
        settled, rounds = trial.settled, trial.validated(self.standing.depth).rounds
        changes = learner.longer(settled.settings, rounds, factor)
        rows = self._affordable_rows(settled)
        if trial.is_sampled:
            # Part of the measured time went to validation rows, which do not grow.
            scored = self.folds.rows_in(1) // 2
            rows = min(rows, int(((settled.max_rows or 0) + scored) * factor) - scored)
        if changes is None and not (trial.is_sampled and rows > 1.5 * (settled.max_rows or 0)):
            return None
        if changes is None:
            changes = learner.longer(settled.settings, settled.settings["rounds"], factor) or {}
        name = f"{family}, grown {len(self.trials) + 1}"
        return replace(settled.with_settings(**changes), name=name, max_rows=rows)

    def _deepen(self, until: int, wanted: int) -> None:
        """Add folds. Trials with no weight come along if there is time to take them to `wanted`."""
        while (depth := self.standing.depth) < until and not self.runner.is_over():
            members = self.standing.members
            keep = final.final_seconds(self.standing, self.slots)
            room = self.clock.left() - keep
            if self._seconds_to(members, depth + 1) > room:
                return
            trials = list(members)
            others = [trial for trial in self.standing.weights if trial not in members]
            for trial in sorted(others, key=lambda trial: trial.validated(depth).loss):
                is_open = self.folds.rows_in(depth) < ENOUGH_ROWS or not self.is_timed
                if is_open and self._seconds_to([*trials, trial], wanted) < 0.7 * room:
                    trials.append(trial)
            self.stage = f"Fold {depth + 1} of {self.folds.count}"
            trials.sort(key=lambda trial: (trial not in members, -trial.fold_seconds()))
            spare = members if depth + 1 < until else []
            self.runner.advance(trials, depth + 1, 0.8 * keep, spare)
            left_behind = [t for t in members if t.depth <= depth and not t.failure]
            if left_behind or not self._ready(trials, depth + 1):
                self._judge(list(self.standing.weights), depth)
                return
            self._judge(trials, depth + 1)

    def _tune(self) -> None:
        idle_waves = 0
        while not self.runner.is_over():
            before, depth = self.standing, self.standing.depth
            keep = 1.2 * final.final_seconds(before, self.slots)
            wave = self._next_wave(self.clock.left() - keep)
            if not wave:
                if not self._trials_left() and all(t.fits or t.failure for t in self.trials):
                    self.ending = "trials"
                elif tuning.propose(before, self.trials, 0) is None:
                    self.ending = "nothing to gain"
                return
            self.stage = "Tuning"
            self.runner.advance(wave, depth, keep)
            self._judge([*before.weights, *wave], depth)
            has_gained = self._is_clear_gain(before)
            if not has_gained:
                # Lucky newcomers would crowd out unlike members. The portfolio's own may stay.
                fixed = [trial for trial in wave if not tuning.is_tuned(trial.candidate)]
                self._judge([*before.weights, *fixed], depth)
            idle_waves = 0 if has_gained else idle_waves + 1
            if idle_waves == WAVES_OF_PATIENCE:
                self.ending = "nothing to gain"
                return

    def _is_clear_gain(self, before: Standing) -> bool:
        gain = before.loss - self.standing.loss
        scale = 1 if self.problem.objective.is_classification else 2 * before.loss
        nats = gain * self.folds.rows_in(before.depth) / max(scale, 1e-30)
        return gain > WAVE_GAIN * before.loss and nats > WAVE_NATS

    def _next_wave(self, room: float) -> list[Trial]:
        """The portfolio's untried candidates first, then new ones."""
        depth, size = self.standing.depth, max(WAVE, self.slots if self.is_timed else 0)
        untried = [trial for trial in self.trials if not trial.fits and not trial.failure]
        wave: list[Trial] = []
        seconds = 0.0
        for attempt in range(3 * size):
            if untried:
                trial, candidate = untried.pop(0), None
                allowance = trial.allowance
            elif self._trials_left():
                seed = self.problem.seed + attempt
                if not (proposal := tuning.propose(self.standing, self.trials, seed)):
                    break
                trial, candidate = proposal
                allowance = max(LEAST_ALLOWANCE, 1.5 * trial.fold_seconds())
            else:
                break
            # It needs its folds and, if it wins, a final fit.
            needed = allowance * (depth + 1)
            if max((seconds + needed) / self.slots, allowance * min(depth, 2)) <= room:
                seconds += needed
                wave.append(trial if candidate is None else self._add(candidate, allowance))
            if len(wave) == size:
                break
        return wave

    def _trials_left(self) -> int:
        return max(0, self.plan.most_trials - len(self.trials))

    def _folds_for(self, validation_rows: int) -> int:
        enough = math.ceil(validation_rows / self.folds.rows_in(1))
        return self.folds.count if self.plan.needs_all_folds else min(enough, self.folds.count)

    def _add(self, candidate: Candidate, allowance: float) -> Trial:
        rows = min(candidate.max_rows or self.folds.rows, self._affordable_rows(candidate))
        candidate = replace(candidate, max_rows=rows if rows < self.folds.rows else None)
        self.trials.append(Trial(candidate, self.folds, allowance if self.is_timed else math.inf))
        return self.trials[-1]

    def _affordable_rows(self, candidate: Candidate) -> int:
        bytes_a_row = candidate.bytes_a_row(self.problem.levels, self.problem.objective.width)
        return max(1000, self.plan.fit_bytes // bytes_a_row)

    def _seconds_to(self, trials: Sequence[Trial], depth: int) -> float:
        seconds = (t.fold_seconds() for t in trials for fold in range(depth) if fold not in t.fits)
        return final.makespan(seconds, self.slots)

    def _ready(self, trials: Sequence[Trial], depth: int) -> list[Trial]:
        """In the order that they were added, so that the blend does not depend on timing."""
        return [t for t in self.trials if t in trials and t.depth >= depth and not t.failure]

    def _judge(self, trials: Sequence[Trial], depth: int) -> None:
        if ready := self._ready(trials, depth):
            self.standing = self.judge.standing(ready, depth)

    def _no_model(self) -> BaseException:
        if self.clock.interrupted:
            return KeyboardInterrupt()
        return no_model_error(self.trials)


def no_model_error(trials: Sequence[Trial]) -> TrainingError:
    causes = "".join(f"\n  {t.candidate.name}: {t.failure}" for t in trials if t.failure)
    return TrainingError(f"No model could be trained, because these fits failed:{causes}")
