"""What the search chose, as decisions."""

from collections.abc import Sequence

from fitwright.compute.allocation import Allocation
from fitwright.errors import counted, listed
from fitwright.model.decisions import Decision
from fitwright.recipe.validation import Validation
from fitwright.search.ensemble import Part
from fitwright.search.search import Search
from fitwright.supervised.prepared import Prepared

_ENDINGS = {
    "time": ("No more fit in the time budget", "search.time_budget"),
    "trials": ("That is the limit on trials", "search.trials"),
    "score": ("The validation score is good enough", "search.stop_at_score"),
    "no progress": ("Tuning has stopped gaining", "search.patience"),
    "nothing to try": ("There is nothing more to try", "search.tuning"),
}


def search_notes(
    search: Search, parts: Sequence[Part], run: Prepared, earlier_fits: int, taken: str | None
) -> list[Decision]:
    notes = [_cores(run.allocation), _folds(search, run.recipe.validation)]
    if taken is not None:
        what, why = f"Took {search.trials[0].name!r} out of the leaderboard", "It was asked for"
        return [*notes, Decision(what=what, why=why), *_samples(parts)]
    notes += [Decision(**one) for one in search.journal.decisions.values()]
    if earlier_fits:
        what, why = f"Went on from {counted(earlier_fits, 'earlier fit')}", "A run was continued"
        notes.append(Decision(what=what, why=why))
    return [
        *notes,
        *_failures(search),
        *_untried(search, run.recipe.search.learners is not None),
        *_tuning(search),
        _ending(search),
        _blend(search, parts),
        *_samples(parts),
    ]


def _cores(allocation: Allocation) -> Decision:
    fits, cores = counted(allocation.slots, "fit"), counted(allocation.threads, "core")
    what = f"Ran {fits} at a time, on {cores} each"
    why = f"The allowed cores and {allocation.memory / 1e9:.1f} GB of free memory permit that"
    return Decision(what=what, why=why, setting="compute.cores")


def _folds(search: Search, settings: Validation) -> Decision:
    folds, depth, asked = search.folds, search.standing.depth, settings.folds
    if folds.method == "table":
        what, why = "Validated on the given table, and did not learn from it", "The settings say so"
        return Decision(what=what, why=why, rows=folds.rows_in(1), setting="validation.table")
    kind = "stratified" if folds.method == "random" and settings.stratify else folds.method
    what, why = f"Validated on {depth} of {folds.count} {kind} folds", "That suits the table's size"
    if depth < folds.count:
        why = "There was no time for more"
    elif asked is not None:
        why = "The settings say so"
    if asked is not None and folds.count < asked:
        limit = {"group": f"{folds.count} groups", "time": "times for fewer"}
        why = (
            f"{asked} folds were asked for, and there are only "
            f"{limit.get(folds.method, f'{folds.rows} rows')}"
        )
    is_warning = asked is not None and depth < asked
    rows = folds.rows_in(depth)
    return Decision(
        what=what, why=why, rows=rows, setting="validation.folds", is_warning=is_warning
    )


def _failures(search: Search) -> list[Decision]:
    names: dict[str, list[str]] = {}
    for trial in search.trials:
        if trial.failure:
            names.setdefault(trial.failure.rstrip("."), []).append(trial.candidate.name)
    return [
        Decision(
            what=f"A fit of {listed(failed)} failed",
            why=why,
            setting="search.learners",
            is_warning=True,
        )
        for why, failed in names.items()
    ]


def _untried(search: Search, is_asked: bool) -> list[Decision]:
    tried = {trial.candidate.learner for trial in search.trials if trial.fits or trial.failure}
    left = list(
        dict.fromkeys(one.learner for one in search.plan.portfolio if one.learner not in tried)
    )
    if not (left and is_asked) or search.ending == "score":
        return []
    why, setting = _ENDINGS["trials" if search.ending == "trials" else "time"]
    return [
        Decision(what=f"Did not try {listed(left, 15)}", why=why, setting=setting, is_warning=True)
    ]


def _ending(search: Search) -> Decision:
    tried = sum(bool(trial.fits or trial.failure) for trial in search.trials)
    what = f"Stopped after {counted(tried, 'candidate')}"
    if search.clock.interrupted:
        return Decision(what=what, why="Ctrl-C was pressed", is_warning=True)
    why, setting = _ENDINGS[search.ending]
    is_short = search.plan.tuner.method == "grid" and search.ending in ("time", "trials")
    why += ", so the grid may be unfinished" * is_short
    return Decision(what=what, why=why, setting=setting, is_warning=is_short)


def _tuning(search: Search) -> list[Decision]:
    count = sum(trial.candidate.origin == "tuned" and bool(trial.fits) for trial in search.trials)
    method, pinned = search.plan.tuner.method, listed(search.plan.tuner.space.given)
    what = (
        "Did not tune"
        if method == "none"
        else f"Tuned {counted(count, 'candidate')} by {method} search"
    )
    why = (
        "Small steps from good settings suit a short budget"
        if method == "nearby"
        else "The settings say so"
    )
    what += f", within the ranges of {pinned}" * bool(pinned)
    if is_short := method in ("optuna", "random") and not count and search.ending != "score":
        why = _ENDINGS[search.ending][0]
    return [Decision(what=what, why=why, setting="search.tuning", is_warning=is_short)]


def _blend(search: Search, parts: Sequence[Part]) -> Decision:
    ensemble, setting = search.judge.ensemble, "search.ensemble"
    if not parts:
        what, why = "Predicts the same for every row", "No candidate validates better than that"
        return Decision(what=what, why=why, is_warning=True)
    if ensemble == "single":
        return Decision(
            what=f"Kept only {parts[0].trial.name!r}", why="It validates best", setting=setting
        )
    what = f"Blended {counted(len(parts), 'member')}"
    what += ", each a bag of its folds' fits" * (ensemble == "bagging")
    why = "Each lowers the validation loss by enough to pay for its size and prediction time"
    if search.judge.merit is not None:
        return Decision(
            what=what, why="Of the blends tried, it is the best by the metric", setting=setting
        )
    if search.problem.objective.is_classification:
        total = sum(part.weight for part in parts)
        why += f", and weights that sum to {total:.2f} calibrate the probabilities"
    return Decision(what=what, why=why, setting=setting)


def _samples(parts: Sequence[Part]) -> list[Decision]:
    """The members that saw only some of the rows, or were stopped early."""
    notes = []
    for part in parts:
        trial, folds = part.trial, part.trial.folds
        seen = folds.rows if len(part.rounds) > 1 else folds.training_rows(next(iter(part.rounds)))
        seen = min(seen, trial.candidate.max_rows or seen)
        if seen < folds.rows:
            what = f"Fitted {trial.candidate.name!r} to {seen:,} of {folds.rows:,} rows"
            why = "More would not fit in the time or the memory, or would gain too little"
            if is_stale := folds.method == "time" and None not in part.rounds:
                why = "There was no time to fit it again with the latest rows"
            notes.append(
                Decision(
                    what=what, why=why, rows=seen, setting="search.time_budget", is_warning=is_stale
                )
            )
    if parts and all(part.trial.fits[fold].was_cut_short for part in parts for fold in part.rounds):
        what, why = "Kept fits that were stopped before their end", "The time ran out"
        notes.append(Decision(what=what, why=why, setting="search.time_budget", is_warning=True))
    return notes
