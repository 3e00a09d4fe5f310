"""What the search chose, as decisions."""

from collections.abc import Sequence

from fitwright.compute.allocation import Allocation
from fitwright.errors import counted, listed
from fitwright.model.decisions import Decision
from fitwright.search.ensemble import Part
from fitwright.search.planner import Search


def search_notes(
    search: Search, parts: Sequence[Part], allocation: Allocation, asked_folds: int | None
) -> list[Decision]:
    return [
        _cores(allocation),
        _folds(search, asked_folds),
        *_failures(search),
        _ending(search),
        _blend(search, parts),
        *_samples(parts),
    ]


def _cores(allocation: Allocation) -> Decision:
    fits, cores = counted(allocation.slots, "fit"), counted(allocation.threads, "core")
    what = f"Ran {fits} at a time, on {cores} each"
    why = f"The allowed cores and {allocation.memory / 1e9:.1f} GB of free memory permit that"
    return Decision(what=what, why=why, setting="compute.cores")


def _folds(search: Search, asked: int | None) -> Decision:
    folds, depth = search.folds, search.standing.depth
    what, why = f"Validated on {depth} of {folds.count} folds", "That suits the table's size"
    if depth < folds.count:
        why = "There was no time for more"
    elif asked is not None:
        why = "The settings say so"
    if asked is not None and folds.count < asked:
        why = f"{asked} folds were asked for, and there are only {folds.rows} rows"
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


def _ending(search: Search) -> Decision:
    tried = sum(bool(trial.fits or trial.failure) for trial in search.trials)
    what, setting = f"Stopped after {counted(tried, 'candidate')}", "search.time_budget"
    if search.clock.interrupted:
        return Decision(what=what, why="Ctrl-C was pressed", is_warning=True)
    if search.ending == "trials":
        return Decision(what=what, why="That is the limit on trials", setting="search.trials")
    if search.ending == "nothing to gain":
        return Decision(what=what, why="Tuning has nothing more to gain", setting=setting)
    return Decision(what=what, why="No more fit in the time budget", setting=setting)


def _blend(search: Search, parts: Sequence[Part]) -> Decision:
    what = f"Blended {counted(len(parts), 'member')}"
    why = "Each lowers the validation loss by enough to pay for its size and prediction time"
    if search.problem.objective.is_classification:
        total = sum(part.weight for part in parts)
        why += f", and weights that sum to {total:.2f} calibrate the probabilities"
    return Decision(what=what, why=why, setting="search.members")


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
            notes.append(Decision(what=what, why=why, rows=seen, setting="search.time_budget"))
    if all(part.trial.fits[fold].was_cut_short for part in parts for fold in part.rounds):
        what, why = "Kept fits that were stopped before their end", "The time ran out"
        notes.append(Decision(what=what, why=why, setting="search.time_budget", is_warning=True))
    return notes
