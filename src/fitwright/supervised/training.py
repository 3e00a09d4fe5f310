"""One training run, from tables and a recipe to a model's state."""

from dataclasses import replace

import numpy as np

from fitwright.compute.clock import Clock
from fitwright.compute.threads import one_blas_thread
from fitwright.errors import DataError
from fitwright.model.decisions import warn_of
from fitwright.search.journal import Journal
from fitwright.search.selection import select
from fitwright.supervised.assembling import Trained, assemble
from fitwright.supervised.choices import learner_name
from fitwright.supervised.dataset import Inputs
from fitwright.supervised.limiting import measured
from fitwright.supervised.prepared import Prepared, prepared
from fitwright.supervised.progress import Progress, Watcher
from fitwright.supervised.replaying import fit_found
from fitwright.supervised.searching import search_for
from fitwright.supervised.selecting import verdicts


def train(
    inputs: Inputs, clock: Clock, watch: Watcher, journal: Journal, take: str | None = None
) -> Trained:
    """The search goes on from what `journal` holds. With `take`, that entry becomes the model."""
    recipe = inputs.recipe
    for name in recipe.search.learners or ():
        learner_name(name)  # a wrong one is refused before any work
    with (
        prepared(inputs, clock, journal.header.get("rows")) as run,
        clock.stopping_on_interrupt(),
        one_blas_thread(),
    ):
        if journal.header and journal.header["fingerprint"] != run.fingerprint:
            raise DataError(
                "The table is not the one that the run learned from, so the run's fits do not "
                "apply. Give the same table, or train anew."
            )
        if recipe.selection.is_asked:
            watch(Progress("Selecting columns", clock, run.scorer.name))
            run = _with_selection(run)
        if recipe.found is None:
            trained = search_for(run, clock, watch, journal, take)
        else:
            trained = assemble(run, fit_found(run, recipe.found, clock, watch))
        if recipe.search.has_limits and (recipe.found or take):
            trained = trained.noting(measured(run, trained)[1])
    warn_of(trained.decisions)
    trained.state["seconds"] = round(clock.elapsed(), 2)
    return trained


def _with_selection(run: Prepared) -> Prepared:
    settings, owners = run.recipe.selection, run.encoding.owners
    selected = select(run.problem, owners, settings, run.executor, needs_curve=False)
    if run.problem.folds.method == "table":  # its one fold's fit is the model
        selected.kept[0] = selected.kept[None]
    features = {fold: np.flatnonzero(np.isin(owners, kept)) for fold, kept in selected.kept.items()}
    problem = replace(run.problem, selected=features)
    return replace(run, problem=problem, verdicts=verdicts(selected, run.encoding.names, settings))
