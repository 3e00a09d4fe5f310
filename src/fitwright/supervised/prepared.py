"""All that comes before the first fit: rows, columns, the budget, the shared matrix and workers."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from fitwright.compute.allocation import Allocation
from fitwright.compute.clock import Clock
from fitwright.compute.executor import Executor
from fitwright.compute.limits import allowed_cores, free_memory
from fitwright.compute.shared import scratch_folder
from fitwright.features.encoding import Encoding
from fitwright.measures.arrays import Array
from fitwright.measures.metrics import Outcome
from fitwright.model.decisions import Decision, warn_of
from fitwright.recipe.settings import Recipe
from fitwright.search.fitting import Problem
from fitwright.supervised import budget
from fitwright.supervised.columns import slopes
from fitwright.supervised.dataset import Dataset, Inputs, other_rows
from fitwright.supervised.goal import Goal, Known
from fitwright.supervised.scoring import Scorer
from fitwright.supervised.selecting import Verdict
from fitwright.supervised.thresholds import Ruling


@dataclass(frozen=True)
class Prepared:
    """`known` has the targets of the problem's rows, in their order."""

    dataset: Dataset
    encoding: Encoding
    problem: Problem
    known: Known
    ruling: Ruling
    allocation: Allocation
    executor: Executor
    is_sampled: bool
    decisions: list[Decision]
    verdicts: Sequence[Verdict] = ()

    @property
    def recipe(self) -> Recipe:
        return self.dataset.inputs.recipe

    @property
    def scorer(self) -> Scorer:
        return self.ruling.scorer

    @property
    def goal(self) -> Goal:
        return self.scorer.goal

    @property
    def fingerprint(self) -> int:
        """Of the targets and a sample of the rows, but for embeddings, whose last digits vary."""
        problem, encoding, x = self.problem, self.encoding, self.problem.x.open()
        is_exact = np.array([not state.get("model") for state in encoding.states])[encoding.owners]
        parts = [x[:: 1 + x.size // 5_000_000, is_exact], problem.y.open(), np.array(x.shape)]
        if problem.weights is not None:
            parts.append(problem.weights.open())
        if problem.unlabelled is not None:
            parts.append(problem.unlabelled.open()[:, is_exact])
        return zlib.crc32(b"".join(part.tobytes() for part in parts))

    def outcome(self, positions: Array, raw: Array, is_quick: bool = False) -> Outcome:
        known = self.known.take(positions)
        return self.ruling.honest(known, self.goal.outputs(raw, known.exposure), is_quick)

    def score(self, positions: Array, raw: Array) -> float | None:
        return self.scorer.main.score(self.outcome(positions, raw, is_quick=True))

    def merit(self, positions: Array, raw: Array) -> float:
        return self.scorer.main.merit(self.score(positions, raw))


@contextmanager
def prepared(inputs: Inputs, clock: Clock, rows: int | None = None) -> Iterator[Prepared]:
    """`rows` is the size of the sample that an earlier run took."""
    recipe, dataset = inputs.recipe, Dataset.prepare(inputs)
    clock.budget, decisions = budget.choose_budget(recipe, len(dataset.rows), len(dataset.used))
    is_budget_ours, encoding = bool(decisions), dataset.fit_encoding()
    memory, width = free_memory(recipe.compute.memory_gb), len(encoding.features)
    rows, sampling = budget.choose_rows(
        recipe, len(dataset.rows), width, clock.budget, memory, rows
    )
    if sampling:
        dataset = replace(dataset, split=dataset.split.sampled(rows))
        encoding = dataset.fit_encoding()
    known = dataset.split.known
    goal = dataset.goal.standardised(known, recipe.prediction.negative)
    scorer, chosen = Scorer.choose(goal, recipe, inputs.own, known)
    ruling = Ruling.of(scorer, recipe, known)
    directions, held = slopes(encoding, inputs.table.frame.columns, recipe)
    decisions = [*dataset.decisions, *dataset.notes(encoding), *held, *decisions, *chosen]
    decisions += sampling + _floor_notes(goal, recipe)
    test_rows = len(dataset.split.test_rows)
    if inputs.test is not None:
        test_rows = len(other_rows(inputs.test, goal, encoding, "test").rows)
    allocation = Allocation.plan(allowed_cores(recipe.compute.cores), memory, rows * width)
    with scratch_folder() as folder, allocation.executor() as executor:
        before = clock.elapsed()
        problem, known = dataset.share(encoding, goal, folder)
        encoding_seconds = clock.elapsed() - before
        decisions += dataset.shared_rows(encoding)
        warn_of(decisions)
        if is_budget_ours and any(state.get("model") for state in encoding.states):
            clock.budget += encoding_seconds * (1 + test_rows / rows)
        clock.reserve(test_rows * (2e-5 + encoding_seconds / rows))
        problem, is_sampled = replace(problem, slopes=directions), bool(sampling)
        yield Prepared(
            dataset, encoding, problem, known, ruling, allocation, executor, is_sampled, decisions
        )


def _floor_notes(goal: Goal, recipe: Recipe) -> list[Decision]:
    if recipe.prediction.negative is not None or goal.objective.link != "identity":
        return []
    what, why = "Predicts nothing below zero", "No training value is negative"
    return [
        Decision(column=target.name, what=what, why=why, setting="prediction.negative")
        for target in goal.targets
        if not target.is_signed
    ]
