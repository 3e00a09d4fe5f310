"""One training run, from a table and a recipe to a model's state."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from fitwright.compute.allocation import Allocation
from fitwright.compute.clock import Clock
from fitwright.compute.executor import Executor
from fitwright.compute.limits import allowed_cores, free_memory
from fitwright.compute.shared import scratch_folder
from fitwright.compute.threads import one_blas_thread
from fitwright.data.frames import select_cells
from fitwright.data.table import Table
from fitwright.errors import DataError
from fitwright.features.encoding import Encoding
from fitwright.measures.arrays import Array
from fitwright.measures.metrics import METRICS, score
from fitwright.model.decisions import Decision, warn_of
from fitwright.model.protocol import State
from fitwright.recipe.settings import Member, Recipe
from fitwright.search.blend import MOST_SCORES
from fitwright.search.ensemble import Part, ensemble_state
from fitwright.search.fitting import Problem
from fitwright.search.leaderboard import Entry, Scoreboard
from fitwright.search.planner import Plan, Search
from fitwright.search.replay import as_candidate, replay
from fitwright.search.runner import Runner
from fitwright.supervised import budget, portfolio
from fitwright.supervised.dataset import Dataset
from fitwright.supervised.outputs import all_scores, default_metric, outputs
from fitwright.supervised.search_notes import search_notes
from fitwright.supervised.target import Target


@dataclass(frozen=True)
class Progress:
    stage: str
    clock: Clock
    metric: str
    entries: Callable[[], list[Entry]]


Watcher = Callable[[Progress], None]


@dataclass(frozen=True)
class _Found:
    parts: list[Part]
    intercept: float
    entries: list[Entry]
    scores: dict[str, float | None]
    decisions: list[Decision]


def train(
    table: Table, recipe: Recipe, clock: Clock, watch: Watcher, test: Table | None = None
) -> tuple[State, Array]:
    """The model's state, and the positions of the rows that were held out.

    `test` shapes nothing. It is checked now, so that a fault in it does not cost the whole run.
    """
    learners = portfolio.allowed_learners(recipe.search.learners)
    dataset = Dataset.prepare(table, recipe)
    clock.budget, decisions = budget.choose_budget(
        recipe.search, len(dataset.rows), len(dataset.used)
    )
    encoding = dataset.fit_encoding()
    memory, width = free_memory(recipe.compute.memory_gb), len(encoding.features)
    rows, sampling = budget.choose_rows(
        recipe.search, len(dataset.rows), width, clock.budget, memory
    )
    if sampling:
        dataset = replace(dataset, rows=dataset.rows[:rows])
        encoding = dataset.fit_encoding()
    target = dataset.standardised_target()
    test_rows = len(dataset.test_rows) if test is None else _checked_rows(test, target, encoding)
    metric = recipe.metric or default_metric(target)
    if recipe.metric is None:
        why = "It is the usual one for this kind of target"
        decisions.append(Decision(what=f"Scored by {metric}", why=why, setting="metric"))
    decisions = [*dataset.decisions, *dataset.notes(encoding), *decisions, *sampling]
    warn_of(decisions)
    allocation = Allocation.plan(allowed_cores(recipe.compute.cores), memory, rows * width)
    with scratch_folder() as folder, allocation.executor() as executor:
        problem = dataset.share(encoding, target, recipe, folder)
        run = _Run(problem, target, metric, recipe, allocation, executor, clock, watch)
        with clock.stopping_on_interrupt(), one_blas_thread():
            clock.reserve(run.closing_seconds(test_rows))
            members = recipe.search.members
            found = run.search(learners) if members is None else run.replay(members)
        ensemble = ensemble_state(
            found.parts, problem.objective.prior(problem.y.open()), found.intercept
        )
    warn_of(found.decisions)
    repeat = {
        "target": target.name,
        "task": target.task,
        "metric": metric,
        "search.members_rows": rows if sampling else None,
        "search.members": [part.as_recipe() for part in found.parts],
        "search.intercept": found.intercept,
    }
    state = {
        "target": asdict(target),
        "columns": [{"name": column.name, "kind": column.kind} for column in dataset.columns],
        "usual_decimal": table.usual_decimal,
        "encoding": encoding.to_state(),
        "ensemble": ensemble,
        "recipe": recipe.changed(repeat).model_dump_json(exclude_defaults=True),
        "leaderboard": [asdict(entry) for entry in found.entries],
        "decisions": [
            asdict(decision) for decision in (*table.decisions, *decisions, *found.decisions)
        ],
        "validation_scores": found.scores,
        "test_scores": {},
        "rows": rows,
        "seconds": round(clock.elapsed(), 2),
    }
    return state, dataset.test_rows


@dataclass(frozen=True)
class _Run:
    problem: Problem
    target: Target
    metric: str
    recipe: Recipe
    allocation: Allocation
    executor: Executor
    clock: Clock
    watch: Watcher

    def closing_seconds(self, test_rows: int) -> float:
        """Time to score the blend honestly, and to predict the test rows."""
        scored = min(self.problem.folds.covered * self.problem.objective.width, MOST_SCORES)
        return 0.05 + 2e-6 * scored + 2e-5 * test_rows

    def search(self, learners: Sequence[str]) -> _Found:
        plan = Plan(
            portfolio=[c for c in portfolio.portfolio(self.problem) if c.learner in learners],
            starter=portfolio.STARTER if portfolio.STARTER.learner in learners else None,
            probe=portfolio.PROBE if portfolio.PROBE.learner in learners else None,
            most_trials=budget.most_trials(
                self.recipe.search, self.clock.budget, self.executor.slots
            ),
            fit_bytes=self.allocation.fit_bytes,
            needs_all_folds=self.recipe.validation.folds is not None,
        )
        board = Scoreboard(
            lambda depth, raw: score(self.metric, self._truth(depth), outputs(self.target, raw)),
            METRICS[self.metric].higher_is_better,
        )

        def show(search: Search) -> None:
            self._show(search.stage, lambda: board.entries(search.trials, search.standing, False))

        search = Search(self.problem, plan, self.executor, self.clock, show)
        parts = search.run()
        standing = search.standing
        predicted = outputs(self.target, search.judge.honest_scores(standing))
        return _Found(
            parts,
            standing.intercept,
            board.entries(search.trials, standing, is_over=True),
            all_scores(self.target, self.metric, self._truth(standing.depth), predicted),
            search_notes(search, parts, self.allocation, self.recipe.validation.folds),
        )

    def replay(self, members: Sequence[Member]) -> _Found:
        runner = Runner(
            self.problem, self.executor, self.clock, lambda: self._show("Fitting", list)
        )
        members, decisions = self._within_memory(members)
        parts = replay(members, runner)
        entries = [
            Entry(
                name=member.name,
                learner=member.learner,
                weight=member.weight,
                rounds=member.fits[0].rounds,
                rows=part.trial.rows,
                seconds=round(part.trial.seconds, 3),
                status="in blend",
            )
            for member, part in zip(members, parts, strict=True)
        ]
        what, why = "Fitted the listed members, with no search or validation", "The settings say so"
        decisions.append(Decision(what=what, why=why, setting="search.members"))
        return _Found(parts, self.recipe.search.intercept, entries, {}, decisions)

    def _within_memory(self, members: Sequence[Member]) -> tuple[list[Member], list[Decision]]:
        problem, fitted, decisions = self.problem, [], []
        room = 0.7 * self.allocation.memory / self.allocation.slots
        for member in members:
            if member.log_target and (
                self.target.classes or problem.y.open().min() <= problem.zero
            ):
                member = member.model_copy(update={"log_target": False})
                what = f"Fitted {member.name!r} to the target and not to its logarithm"
                decisions.append(Decision(what=what, why="The target is not always positive"))
            rows = int(
                room // as_candidate(member).bytes_a_row(problem.levels, problem.objective.width)
            )
            if rows < min(member.max_rows or problem.folds.rows, problem.folds.rows):
                member = member.model_copy(update={"max_rows": max(1000, rows)})
                what, why = f"Fitted {member.name!r} to {rows:,} rows", "No more fit in memory"
                decisions.append(
                    Decision(what=what, why=why, setting="compute.memory_gb", is_warning=True)
                )
            fitted.append(member)
        return fitted, decisions

    def _truth(self, depth: int) -> Array:
        y = self.problem.folds.validated(self.problem.y.open(), depth)
        return y if self.target.classes else outputs(self.target, y[:, np.newaxis])

    def _show(self, stage: str, entries: Callable[[], list[Entry]]) -> None:
        self.watch(Progress(stage, self.clock, self.metric, entries))


def _checked_rows(test: Table, target: Target, encoding: Encoding) -> int:
    try:
        encoding.apply(select_cells(test.frame, encoding.names), test.full_spelling, is_quiet=True)
        target.known_rows(test)
    except DataError as error:
        raise DataError(f"The test table cannot be used. {error}") from None
    return test.frame.height
