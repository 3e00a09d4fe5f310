"""The order of a search's stages. Each is planned from the fit times measured before it."""

import numpy as np

from fitwright.errors import SettingError, TrainingError, suggestion
from fitwright.search import final
from fitwright.search.ensemble import Ensemble
from fitwright.search.folds import ENOUGH_ROWS
from fitwright.search.search import LEAST_ROWS, Search, no_model_error
from fitwright.search.stages import self_training, stacking
from fitwright.search.stages.deepen import deepen
from fitwright.search.stages.features import try_features
from fitwright.search.stages.grow import grow
from fitwright.search.stages.screen import screen
from fitwright.search.stages.tune import tune
from fitwright.search.trial import Trial

# The shares of the time that are kept for these stages, when they are asked for.
SELF_TRAINING_SHARE = 0.5
STACKING_SHARE = 0.15


def run(search: Search) -> Ensemble:
    _restore(search)
    clock, count = search.clock, search.folds.count
    is_teaching = self_training.is_due(search)
    is_stacking = search.judge.ensemble == "stacking"
    with clock.keeping(STACKING_SHARE * is_stacking):
        with clock.keeping(SELF_TRAINING_SHARE * is_teaching):
            _explore(search)
            deepen(search, count, count)
        if is_teaching and not search.has_its_score():
            self_training.try_students(search)
    if search.ending == "score":
        search.trials = [trial for trial in search.trials if trial.fits or trial.failure]
    return (stacking.stacked(search) if is_stacking else None) or finish(search)


def take(search: Search, name: str) -> Ensemble:
    """One trial of an earlier search as the whole model."""
    _restore(search)
    trial = _entry(search, name.strip())
    search.trials, search.ending = [trial], "trials"
    depth = max(search.folds_for(LEAST_ROWS), min(trial.depth, search.standing.depth))
    search.stage = "Fitting"
    search.runner.advance([trial], depth, 0.0)
    if not search.ready([trial], depth):
        raise KeyboardInterrupt if search.clock.interrupted else no_model_error([trial])
    search.blend([trial], depth)
    return finish(search)


def finish(search: Search) -> Ensemble:
    search.stage, standing, limits = "Fitting on all rows", search.standing, search.judge.limits
    if limits is not None and not standing.members:
        least = np.min([limits.measured(trial, standing.depth) for trial in standing.weights], 0)
        size, seconds = limits.fixed + least
        found = [
            f"the smallest takes {size / 1e6:.3g} MB",
            f"the quickest takes {1e3 * seconds:.3g} ms",
        ]
        raise TrainingError(
            "No candidate is safely within the limits: "
            + " and ".join(np.array(found)[np.isfinite(limits.most)])
            + ". Raise search.max_size_mb or search.max_predict_ms, or leave out columns."
        )
    parts = final.finish(standing, search.judge, search.runner)
    return Ensemble(
        parts, search.judge.prior, standing.intercept, teachers=search.teachers_of(parts)
    )


def _entry(search: Search, name: str) -> Trial:
    """By its name, or the best of a learner's."""
    depth, scored = search.standing.depth, [trial for trial in search.trials if trial.depth]
    scored.sort(key=lambda t: (-min(t.depth, depth), t.validated(min(t.depth, depth)).loss))
    found = [
        *(trial for trial in search.trials if trial.name == name),
        *(trial for trial in scored if trial.candidate.learner == name),
        *(trial for trial in search.trials if trial.name.casefold() == name.casefold()),
    ]
    if not found:
        known = suggestion(name, [trial.name for trial in search.trials])
        raise SettingError(f"The leaderboard has no entry {name!r}. {known}")
    return found[0]


def _explore(search: Search) -> None:
    wanted = search.folds_for(ENOUGH_ROWS)
    screen(search)
    if search.folds.rows_in(1) < LEAST_ROWS / 3:
        deepen(search, min(wanted, 2), wanted)
    if search.plan.is_good_enough:
        deepen(search, wanted, wanted)
    if not search.has_its_score():
        try_features(search)
    while not search.has_its_score() and grow(search):
        pass
    deepen(search, wanted, wanted)
    tune(search)


def _restore(search: Search) -> None:
    """Take up what an earlier run left in the journal."""
    journal = search.journal
    search.trials = journal.trials
    search.runner.has_result = any(0 in trial.fits for trial in search.trials)
    by_name = {trial.name: trial for trial in search.trials}
    if journal.teachers and journal.teachers["weights"].keys() <= by_name.keys():
        weights = {by_name[name]: weight for name, weight in journal.teachers["weights"].items()}
        self_training.appoint(search, weights, journal.teachers["depth"])
    if journal.standing:
        trials = [by_name[name] for name in journal.standing["names"] if name in by_name]
        search.blend(trials, journal.standing["depth"])
