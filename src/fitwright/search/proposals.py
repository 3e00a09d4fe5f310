"""New settings to try. A proposal follows from the trials so far and the seed, and nothing else."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitwright.learners.boosting import MOST_ROUNDS
from fitwright.learners.contract import Settings
from fitwright.search import space as spaces
from fitwright.search.candidate import Candidate
from fitwright.search.space import Space
from fitwright.search.standing import Standing
from fitwright.search.trial import Trial

# Of a setting's whole range.
STEP = 0.25
ATTEMPTS = 20
OPTUNA_ATTEMPTS = 3
RANDOM_TRIALS = 5


@dataclass(frozen=True)
class Tuner:
    method: str
    space: Space
    seed: int

    def propose(
        self, standing: Standing, tried: Sequence[Trial], number: int, attempt: int = 0
    ) -> tuple[Trial, Candidate] | None:
        """A trial, and an untried child of it."""
        random = np.random.default_rng([self.seed + attempt, number])
        for parent in self._parents(standing, tried, random):
            kin = [trial for trial in tried if trial.candidate.family == parent.candidate.family]
            spans = self.space.spans(parent.candidate)
            seen = [
                _point(trial.candidate, spans)
                for trial in kin
                if trial.candidate.steps == parent.candidate.steps
            ]
            for changes in self._changes(parent, kin, standing.depth, random):
                child = _child(parent, changes, number)
                if _point(child, spans) not in seen:
                    return parent, child
        return None

    def _parents(
        self, standing: Standing, tried: Sequence[Trial], random: np.random.Generator
    ) -> list[Trial]:
        """In the order to ask them. Each gets its turn, as unlike members gain the most."""
        kin = Counter(trial.candidate.family for trial in tried)
        if self.method == "nearby":
            parents = [trial for trial in standing.members if self.space.spans(trial.candidate)]
            odds = np.array([standing.weights[t] / kin[t.candidate.family] ** 2 for t in parents])
            order: Any = (
                random.choice(len(odds), len(odds), False, odds / odds.sum()) if parents else []
            )
            return [parents[at] for at in order]
        # One parent for each learner, which stays the same, so that its children are comparable.
        ranked = sorted(standing.weights, key=lambda trial: trial.validated(standing.depth).loss)
        tuned = {trial.candidate.family for trial in tried if trial.candidate.origin == "tuned"}
        ranked = [
            t for t in ranked if t.candidate.origin != "tuned" and self.space.spans(t.candidate)
        ]
        ranked.sort(key=lambda trial: trial.candidate.family not in tuned)
        parents = list({trial.candidate.learner: trial for trial in reversed(ranked)}.values())
        parents = [t for t in parents if t.candidate.pinned] or parents
        return sorted(parents, key=lambda trial: kin[trial.candidate.family])

    def _changes(
        self, parent: Trial, kin: Sequence[Trial], depth: int, random: np.random.Generator
    ) -> Iterator[Settings]:
        spans = self.space.spans(parent.candidate)
        if self.method == "grid":
            grid = self.space.grid(parent.candidate)
            return (
                dict(zip(grid, point, strict=True)) for point in itertools.product(*grid.values())
            )
        if self.method == "nearby":
            return (_nearby(parent.settled.full_settings(), spans, random) for _ in range(ATTEMPTS))
        # Optuna may only repeat itself once it has tried all of a good region.
        seeds = random.integers(2**31, size=OPTUNA_ATTEMPTS * (self.method == "optuna")).tolist()
        return itertools.chain(
            (_by_optuna(kin, depth, spans, seed) for seed in seeds),
            (
                {name: _drawn(span, random.random()) for name, span in spans.items()}
                for _ in range(ATTEMPTS)
            ),
        )


def _point(candidate: Candidate, spans: dict[str, Any]) -> list[Any]:
    return [candidate.full_settings().get(name) for name in spans]


def _child(parent: Trial, changes: Settings, number: int) -> Candidate:
    before = parent.settled.full_settings()
    settings = {**before, **changes}
    if (
        parent.candidate.module.TRAITS.rounds_grow_with_rows
        and "rounds" not in parent.candidate.pinned
    ):
        slowing = max(1, before["rate"] / max(settings["rate"], 1e-9))
        settings["rounds"] = min(MOST_ROUNDS, int(settings["rounds"] * slowing))
    return parent.candidate.child("tuned", f"tuned {number}", settings=settings)


def _drawn(span: Any, share: float) -> Any:
    return (
        span.values[int(share * len(span.values))] if span.values else spaces.value_at(span, share)
    )


def _nearby(settings: Settings, spans: dict[str, Any], random: np.random.Generator) -> Settings:
    changes = {}
    count = min(len(spans), max(2, len(spans) // 2))
    for name in random.choice(list(spans), count, replace=False).tolist():
        share = random.random()
        if not spans[name].values:
            start = spaces.share_of(spans[name], settings[name])
            step = STEP * (0.5 + share) * random.choice([-1, 1])
            share = start + step if 0 <= start + step <= 1 else start - step
        changes[name] = _drawn(spans[name], share)
    return changes


def _by_optuna(kin: Sequence[Trial], depth: int, spans: dict[str, Any], seed: int) -> Settings:
    """The study is built anew from the trials, so a continued run needs no other record of it."""
    import optuna
    from optuna.distributions import CategoricalDistribution, FloatDistribution

    shapes: dict[str, Any] = {
        name: CategoricalDistribution(span.values) if span.values else FloatDistribution(0, 1)
        for name, span in spans.items()
    }
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
        study = optuna.create_study(sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)
    losses = {trial: trial.validated(depth).loss for trial in kin if trial.depth >= depth}
    for trial in kin:
        own = trial.candidate.full_settings()
        point = {n: own[n] if s.values else spaces.share_of(s, own[n]) for n, s in spans.items()}
        # One that failed or is still to run counts as poor, so that a wave spreads out.
        loss = losses.get(trial, max(losses.values()))
        study.add_trial(optuna.create_trial(params=point, distributions=shapes, value=loss))
    asked = study.ask(shapes).params
    return {n: asked[n] if s.values else spaces.value_at(s, asked[n]) for n, s in spans.items()}
