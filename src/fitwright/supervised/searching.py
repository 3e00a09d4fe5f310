"""Set up a search from a run's settings, or fit what an earlier one found."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np

from fitwright.compute.clock import Clock
from fitwright.data.frames import select_cells
from fitwright.errors import SettingError
from fitwright.features.encoding import Encoding
from fitwright.learners.registry import is_own
from fitwright.measures.arrays import Array
from fitwright.model.decisions import Decision, warn_of
from fitwright.model.file import saved_bytes
from fitwright.recipe.search import Found, Member
from fitwright.search.ensemble import Ensemble
from fitwright.search.journal import Journal
from fitwright.search.leaderboard import Entry, Scoreboard
from fitwright.search.limits import Limits, seconds_of
from fitwright.search.proposals import Tuner
from fitwright.search.replay import as_candidate, replay
from fitwright.search.runner import Runner
from fitwright.search.search import Plan, Search
from fitwright.search.standing import Judge, Standing
from fitwright.supervised import budget
from fitwright.supervised.choices import choose, why_unsuited
from fitwright.supervised.prepared import Prepared

# For the leaderboard, the recipe and the search's own decisions.
RECORD_BYTES = 5000


@dataclass(frozen=True)
class Progress:
    stage: str
    clock: Clock
    metric: str
    entries: Callable[[], list[Entry]]


Watcher = Callable[[Progress], None]


@dataclass(frozen=True)
class Fitted:
    """`validated` has the positions of the validated rows, and the blend's honest raw scores."""

    ensemble: Ensemble
    entries: list[Entry]
    decisions: list[Decision]
    validated: tuple[Array, Array] | None = None
    # All that a continued search was allowed, for its recipe.
    trials: int | None = None


def new_search(
    run: Prepared, clock: Clock, watch: Watcher, journal: Journal, is_single: bool
) -> tuple[Search, Scoreboard]:
    settings, problem, metric = run.recipe.search, run.problem, run.scorer.main
    _check(run)
    choices = choose(problem, run.recipe, run.dataset.inputs.own)
    warn_of(choices.decisions)

    def merit(positions: Array, raw: Array) -> float:
        return metric.merit(run.score(positions, raw))

    # A metric that the threshold is tuned for has had its say.
    is_steering = is_own(run.scorer.setting) and run.ruling.tuned_for is not metric
    judge = Judge(problem, "single", None, None)
    if not is_single:
        judge = Judge(problem, settings.ensemble, _limits(run), merit if is_steering else None)

    def is_good_enough(standing: Standing) -> bool:
        found = merit(problem.folds.positions(standing.depth), judge.honest_scores(standing))
        return found >= metric.merit(settings.stop_at_score)

    plan = Plan(
        portfolio=choices.candidates,
        starter=choices.starter,
        probe=choices.probe,
        tuner=Tuner(settings.tuning, choices.space, problem.seed),
        most_trials=len(journal.trials)
        + budget.most_trials(settings, clock.budget, run.executor.slots),
        patience=budget.patience(settings),
        fit_bytes=run.allocation.fit_bytes,
        needs_all_folds=run.recipe.validation.folds is not None,
        features=choices.features,
        is_good_enough=None if settings.stop_at_score is None else is_good_enough,
    )
    board = Scoreboard(
        lambda depth, raw: run.score(problem.folds.positions(depth), raw), metric.higher_is_better
    )

    def show(search: Search) -> None:
        watch(
            Progress(
                search.stage,
                clock,
                run.scorer.name,
                lambda: board.entries(search.trials, search.standing, False),
            )
        )

    return Search(
        plan, judge, journal, run.executor, clock, show, decisions=list(choices.decisions)
    ), board


def fit_found(run: Prepared, found: Found, clock: Clock, watch: Watcher) -> Fitted:
    runner = Runner(
        run.problem,
        run.executor,
        clock,
        lambda: watch(Progress("Fitting", clock, run.scorer.name, list)),
    )
    decisions: list[Decision] = []
    members = [_fitted_to(run, member, decisions) for member in found.members]
    ensemble = replay(found.model_copy(update={"members": members}), runner, run.dataset.inputs.own)
    entries = [
        Entry(
            name=member.name,
            learner=member.learner,
            weight=member.weight,
            rounds=member.fits[0].rounds,
            rows=part.trial.rows,
            seconds=round(part.trial.seconds, 3),
            status="in blend",
            settings=part.trial.candidate.full_settings(),
            steps=member.steps,
        )
        for member, part in zip(members, ensemble.parts, strict=True)
    ]
    what, why = "Fitted the listed members, with no search or validation", "The settings say so"
    return Fitted(ensemble, entries, [*decisions, Decision(what=what, why=why, setting="found")])


def timed_rows(run: Prepared) -> Array:
    """Positions in the table of the batch whose prediction is timed."""
    return np.resize(run.dataset.rows, run.recipe.search.predict_rows)


def _check(run: Prepared) -> None:
    settings, problem = run.recipe.search, run.problem
    obstacles = {
        "time folds or a validation table": problem.folds.ends is not None,
        "objective.monotonic": problem.slopes is not None,
        "a limit on size or prediction time": settings.max_size_mb or settings.max_predict_ms,
    }
    if settings.ensemble == "bagging" and problem.folds.method == "time":
        raise SettingError(
            "A bag of time folds would never learn the latest rows. Choose another search.ensemble."
        )
    for obstacle, is_there in obstacles.items():
        if is_there and settings.ensemble == "stacking":
            raise SettingError(
                f"Stacking cannot be used with {obstacle}. Choose another search.ensemble."
            )


def most_allowed(run: Prepared) -> Array:
    """Bytes and seconds."""
    settings = run.recipe.search
    return np.array(
        [1e6 * (settings.max_size_mb or math.inf), (settings.max_predict_ms or math.inf) / 1e3]
    )


def _limits(run: Prepared) -> Limits | None:
    if np.isinf(most := most_allowed(run)).all():
        return None
    table, needed = run.dataset.inputs.table, run.encoding
    frame = table.frame[timed_rows(run)]
    if run.problem.selected:
        needed = needed.only(run.problem.selected[None])

    def encode(encoding: Encoding) -> Array:
        return encoding.apply(
            select_cells(frame, encoding.names), table.full_spelling, True, folder=table.folder
        )

    record = {"encoding": needed.to_state(), "decisions": [asdict(one) for one in run.decisions]}
    fixed = [saved_bytes(record) + RECORD_BYTES, 1.5 * seconds_of(lambda: encode(needed))]
    return Limits(most, np.array(fixed), encode(run.encoding))


def _fitted_to(run: Prepared, member: Member, decisions: list[Decision]) -> Member:
    """The member as these rows and this memory allow it."""
    problem, allocation = run.problem, run.allocation
    if member.log_target and (
        problem.objective.link != "identity" or np.any(problem.y.open().min(axis=0) <= problem.zero)
    ):
        member = member.model_copy(update={"log_target": False})
        what = f"Fitted {member.name!r} to the target and not to its logarithm"
        decisions.append(Decision(what=what, why="The target is not always positive"))
    candidate = as_candidate(member, run.dataset.inputs.own)
    if why := why_unsuited(candidate, problem):
        raise SettingError(f"The member {member.name!r} {why}. Leave out the setting 'found'.")
    rows = int(
        0.7
        * allocation.memory
        / allocation.slots
        // candidate.bytes_a_row(problem.levels, problem.objective.width)
    )
    rows = min(max(1000, rows), candidate.module.TRAITS.most_rows or problem.folds.rows)
    if rows < min(member.max_rows or problem.folds.rows, problem.folds.rows):
        member = member.model_copy(update={"max_rows": rows})
        what, why = (
            f"Fitted {member.name!r} to {rows:,} rows",
            "No more fit in memory, or in the model",
        )
        decisions.append(Decision(what=what, why=why, setting="compute.memory_gb", is_warning=True))
    return member
