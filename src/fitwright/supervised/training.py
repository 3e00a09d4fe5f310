"""One training run, from tables and a recipe to a model's state."""

import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fitwright.compute.clock import Clock
from fitwright.compute.threads import one_blas_thread
from fitwright.errors import DataError, TrainingError, counted
from fitwright.measures.arrays import Array
from fitwright.model.decisions import Decision, warn_of
from fitwright.model.file import saved_bytes
from fitwright.search import planner
from fitwright.search.blend import MOST_SCORES
from fitwright.search.ensemble import Ensemble
from fitwright.search.journal import Journal
from fitwright.search.limits import seconds_of
from fitwright.search.search import Search
from fitwright.search.selection import select
from fitwright.supervised import selecting
from fitwright.supervised.assembling import Trained, assemble
from fitwright.supervised.choices import learner_name
from fitwright.supervised.dataset import Inputs
from fitwright.supervised.model import SupervisedModel
from fitwright.supervised.prepared import Prepared, prepared
from fitwright.supervised.search_notes import search_notes
from fitwright.supervised.searching import (
    Fitted,
    Progress,
    Watcher,
    fit_found,
    most_allowed,
    new_search,
    timed_rows,
)

TIGHTENINGS = 3
# For the test scores and the seconds, which are added to a model last.
LAST_BYTES = 400


def train(
    inputs: Inputs, clock: Clock, watch: Watcher, journal: Journal, take: str | None = None
) -> Trained:
    """The search goes on from what `journal` holds. With `take`, that entry becomes the model."""
    for name in inputs.recipe.search.learners or ():
        learner_name(name)
    with (
        prepared(inputs, clock, journal.header.get("rows")) as run,
        clock.stopping_on_interrupt(),
        one_blas_thread(),
    ):
        fingerprint = _fingerprint(run) if inputs.recipe.found is None else 0
        if journal.header.get("fingerprint", fingerprint) != fingerprint:
            raise DataError(
                "The table is not the one that the run learned from, so the run's fits do not "
                "apply. Give the same table, or train anew."
            )
        run, verdicts = _with_selection(run, clock, watch)
        if inputs.recipe.found is not None:
            trained = assemble(run, fit_found(run, inputs.recipe.found, clock, watch), verdicts)
        else:
            trained = _searched(run, clock, watch, journal, take, verdicts, fingerprint)
        if (inputs.recipe.found or take) and np.isfinite(most_allowed(run)).any():
            trained = trained.noting(_measured(run, trained)[1])
    warn_of(trained.decisions)
    trained.state["seconds"] = round(clock.elapsed(), 2)
    return trained


def _searched(
    run: Prepared,
    clock: Clock,
    watch: Watcher,
    journal: Journal,
    take: str | None,
    verdicts: list[selecting.Verdict],
    fingerprint: int,
) -> Trained:
    folds, earlier = run.problem.folds, sum(len(trial.fits) for trial in journal.trials)
    scored = min(folds.rows_in(folds.count) * run.problem.objective.width, MOST_SCORES)
    clock.reserve(0.05 + 2.5e-6 * scored + 0.3 * bool(run.ruling.tuned_for))
    search, board = new_search(run, clock, watch, journal, is_single=take is not None)
    journal.begin({"rows": folds.rows, "fingerprint": fingerprint}, folds)

    def assembled(ensemble: Ensemble) -> Trained:
        standing = search.standing
        raw = search.judge.honest_scores(standing) + ensemble.corrections
        notes = search_notes(search, ensemble.parts, run, earlier, take)
        entries = board.entries(search.trials, standing, is_over=True)
        return assemble(
            run,
            Fitted(
                ensemble,
                entries,
                notes,
                (folds.positions(standing.depth), raw),
                run.recipe.search.trials and search.plan.most_trials,
            ),
            verdicts,
        )

    trained = assembled(planner.run(search) if take is None else planner.take(search, take))
    journal.trials = search.trials
    return _within_limits(search, run, trained, assembled) if search.judge.limits else trained


def _with_selection(
    run: Prepared, clock: Clock, watch: Watcher
) -> tuple[Prepared, list[selecting.Verdict]]:
    settings, owners = run.recipe.selection, run.encoding.owners
    if not settings.is_asked:
        return run, []
    watch(Progress("Selecting columns", clock, run.scorer.name, list))
    selected = select(run.problem, owners, settings, run.executor, needs_curve=False)
    if run.problem.folds.method == "table":
        selected.kept[0] = selected.kept[None]
    features = {fold: np.flatnonzero(np.isin(owners, kept)) for fold, kept in selected.kept.items()}
    verdicts = selecting.verdicts(selected, run.encoding.names, settings)
    return replace(run, problem=replace(run.problem, selected=features)), verdicts


def _within_limits(
    search: Search, run: Prepared, trained: Trained, assembled: Callable[[Ensemble], Trained]
) -> Trained:
    """If the finished model shows that the estimates were too low, blend again with less room."""
    limits, most = search.judge.limits, most_allowed(run)
    assert limits is not None
    for _ in range(TIGHTENINGS):
        found, note = _measured(run, trained)
        if not note.is_warning:
            return trained.noting(note)
        limits.most = limits.most * np.where(found > most, 0.7 * most / found, 1)
        search.blend(list(search.standing.weights), search.standing.depth)
        trained = assembled(planner.finish(search))
    raise TrainingError(
        f"No blend kept within the limits. {note.why}. Raise them, or leave out columns."
    )


def _measured(run: Prepared, trained: Trained) -> tuple[Array, Decision]:
    """A model's bytes and seconds, and whether they are within the limits."""
    table, most, model = run.dataset.inputs.table, most_allowed(run), SupervisedModel(trained.state)
    rows = replace(table, frame=table.frame[timed_rows(run)], decisions=())
    seconds = seconds_of(lambda: model.outputs(rows, is_quiet=True))
    found = np.array([saved_bytes(trained.state) + LAST_BYTES, seconds])
    is_over, batch = bool((found > most).any()), counted(len(rows.frame), "row")
    return found, Decision(
        what="The model is past its limits" if is_over else "Kept the model within its limits",
        why=f"It takes {found[0] / 1e6:.3g} MB, and {1e3 * seconds:.3g} ms for {batch}",
        setting="search.max_size_mb" if np.isfinite(most[0]) else "search.max_predict_ms",
        is_warning=is_over,
    )


def _fingerprint(run: Prepared) -> int:
    """Of the targets and a sample of the rows, but for embeddings, whose last digits vary."""
    problem, states = run.problem, run.encoding.states
    is_exact = np.array([not state.get("model") for state in states])[run.encoding.owners]
    x = problem.x.open()
    parts = [x[:: 1 + x.size // 5_000_000, is_exact], problem.y.open(), np.array(x.shape)]
    parts += [one.open() for one in (problem.weights,) if one]
    parts += [one.open()[:, is_exact] for one in (problem.unlabelled,) if one]
    return zlib.crc32(b"".join(np.ascontiguousarray(part).tobytes() for part in parts))
