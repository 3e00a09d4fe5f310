"""More rows or time for the members that wanted them."""

import math

from fitwright.search import final
from fitwright.search.candidate import Candidate
from fitwright.search.search import CLEAR_GAIN, LEAST_ROWS, Search
from fitwright.search.trial import Trial

GROWN_WEIGHT = 0.2


def grow(search: Search) -> bool:
    """Says whether that helped."""
    before, depth, slots = search.standing, search.standing.depth, search.slots
    heavy = [
        trial
        for rank, trial in enumerate(before.members)
        if (before.weights[trial] >= GROWN_WEIGHT or (trial.is_sampled and rank < slots))
        and _grown(search, trial, 2) is not None
    ]
    if not search.is_timed or not heavy or not search.trials_left():
        return False
    search.stage = "Growing the best"
    folds, left = max(depth, search.folds_for(LEAST_ROWS)), search.clock.left()
    is_final_due = search.folds.training_rows(0) < final.ENOUGH_SHARE * search.folds.rows
    is_final_due = is_final_due or search.folds.method == "time" or bool(search.problem.selected)
    fits = folds + 1.3 * is_final_due
    others = sum(t.fold_seconds() for t in before.members if t not in heavy) * (fits - depth)
    seconds = 0.9 * (left * slots - others)
    longest = 0.9 * left / (1 + (folds > 1) + 1.3 * is_final_due)
    grown = []
    for trial in heavy[: search.trials_left()]:
        share = before.weights[trial] / sum(before.weights[other] for other in heavy)
        allowance = longest if fits == 1 else min(longest, seconds * share / fits)
        factor = min(allowance / trial.fold_seconds(), math.inf if trial.is_sampled else 4)
        if factor >= 1.7 and (candidate := _grown(search, trial, factor)):
            grown.append(search.add(candidate, min(allowance, 1.3 * factor * trial.fold_seconds())))
        if fits == 1 and len(grown) == slots:
            break
    spare = [trial for trial in before.members if trial not in heavy and folds > depth]
    search.runner.advance(grown, depth, 0.0, spare)
    search.blend([*before.weights, *grown], depth)
    return search.standing.loss < before.loss * (1 - 5 * CLEAR_GAIN)


def _grown(search: Search, trial: Trial, factor: float) -> Candidate | None:
    settled, learner = trial.settled, trial.candidate.module
    later = (other.candidate for other in search.trials[search.trials.index(trial) + 1 :])
    if any(other.family == settled.family and other.origin == "grown" for other in later):
        return None
    changes = learner.longer(
        settled.settings, trial.validated(search.standing.depth).rounds, factor
    )
    changes = {k: v for k, v in (changes or {}).items() if k not in settled.pinned}
    rows = search.affordable_rows(settled)
    if trial.is_sampled:
        # Part of the measured time went to validation rows, which do not grow.
        scored = search.folds.rows_in(1) // 2
        rows = min(rows, int(((settled.max_rows or 0) + scored) * factor) - scored)
    if not changes and not (trial.is_sampled and rows > 1.5 * (settled.max_rows or 0)):
        return None
    changes = changes or learner.longer(settled.settings, settled.settings["rounds"], factor) or {}
    label = f"grown {search.next_number()}"
    return settled.with_settings(**changes).child("grown", label, max_rows=rows)
