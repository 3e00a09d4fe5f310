"""More folds, for as many trials as time allows."""

from fitwright.search.folds import ENOUGH_ROWS
from fitwright.search.search import Search


def deepen(search: Search, until: int, wanted: int) -> None:
    """Trials with no weight come along if there is time to take them to `wanted` folds."""
    if any(trial.candidate.is_student for trial in search.standing.weights):
        return  # further folds have no lesson
    while (depth := search.standing.depth) < until and not search.runner.is_over():
        members, keep = search.standing.members, search.final_seconds()
        room = search.clock.left() - keep
        if search.seconds_to(members, depth + 1) > room:
            return
        trials = list(members)
        others = [trial for trial in search.standing.weights if trial not in members]
        for trial in sorted(others, key=lambda trial: trial.validated(depth).loss):
            is_open = search.folds.rows_in(depth) < ENOUGH_ROWS or not search.is_timed
            if is_open and search.seconds_to([*trials, trial], wanted) < 0.7 * room:
                trials.append(trial)
        search.stage = f"Fold {depth + 1} of {search.folds.count}"
        trials.sort(key=lambda trial: (trial not in members, -trial.fold_seconds()))
        spare = members if depth + 1 < until else []
        search.runner.advance(trials, depth + 1, 0.8 * keep, spare)
        left_behind = [trial for trial in members if trial.depth <= depth and not trial.failure]
        if left_behind or not search.ready(trials, depth + 1):
            search.blend(list(search.standing.weights), depth)
            return
        search.blend(trials, depth + 1)
