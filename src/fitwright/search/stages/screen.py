"""A linear model, so that there is an answer, and then the portfolio on one fold."""

import math
from dataclasses import replace

from fitwright.recipe.search import WIDE_TUNING
from fitwright.search.search import LEAST_ALLOWANCE, LEAST_ROWS, Search, no_model_error

# Screening may take this share of the time, and one of its fits this share of all slots' time.
SCREEN_SHARE = 0.45
FIT_SHARE = 1 / 26
USUAL_CANDIDATES = 11
START_CELLS = 200_000
PROBED_CELLS = 500_000
# A screening fit should have time for about this many times the probe's rounds.
PROBE_MULTIPLE = 5
# Where a score ends the search, it is first looked at after this many candidates.
FIRST_LOOK = 3


def screen(search: Search) -> None:
    plan, clock, runner = search.plan, search.clock, search.runner
    cells_a_row = int((search.problem.levels >= 0).sum()) * search.problem.objective.width
    names = {trial.name for trial in search.trials}
    if plan.starter and not names:
        starter = replace(plan.starter, max_rows=max(500, START_CELLS // cells_a_row))
        runner.run_here(search.add(starter, 0.3))
    search.stage = "Screening"
    share = FIT_SHARE / search.folds_for(LEAST_ROWS) ** 0.5
    if plan.tuner.method not in WIDE_TUNING:  # a short portfolio's fits may take longer
        share *= max(1, USUAL_CANDIDATES / max(3, len(plan.portfolio)))
    allowance = max(LEAST_ALLOWANCE, share * search.slots * clock.left())
    screen_share, new = SCREEN_SHARE, [one for one in plan.portfolio if one.name not in names]
    if rows := _screening_rows(search, cells_a_row, allowance) if new else None:
        # These fits only rank the candidates, so most of the time is kept for the winners.
        rows, allowance, screen_share = rows // 2, allowance / 2, SCREEN_SHARE / 2
    for trial in search.trials:
        if names and not trial.fits:
            trial.allowance = allowance if search.is_timed else math.inf
    for candidate in new[: search.trials_left()]:
        search.add(replace(candidate, max_rows=rows), allowance)
    if search.standing.weights:  # a continued search takes up untried candidates as it tunes
        return
    keep = max(0.0, clock.left() * (1 - screen_share) - 1) if search.is_timed else 0.0
    runner.advance(search.trials[: FIRST_LOOK if plan.is_good_enough else None], 1, keep)
    if not search.ready(search.trials, 1):
        runner.has_result = False
        runner.advance(search.trials, 1, 0.0)
    if not search.ready(search.trials, 1):
        raise KeyboardInterrupt if clock.interrupted else no_model_error(search.trials)
    search.blend(search.trials, 1)


def _screening_rows(search: Search, cells_a_row: int, allowance: float) -> int | None:
    if not (search.is_timed and search.folds.rows * cells_a_row > PROBED_CELLS):
        return None
    rows, quick = max(1000, PROBED_CELLS // cells_a_row), search.plan.probe
    if quick is None or search.trials_left() < 2:
        return None
    probe = next((trial for trial in search.trials if trial.name == quick.name), None)
    probe = probe or search.add(replace(quick, max_rows=rows), allowance)
    search.runner.advance([probe], 1, 0.0)
    if not probe.fits:
        return rows
    fit = probe.fits[0]
    seconds = fit.seconds * quick.full_settings()["rounds"] / fit.rounds
    # On fewer rows, the time would go to overhead and the ranking would mislead.
    least = max(2000, int(rows * search.problem.objective.width**0.5))
    affordable = max(least, int(rows * allowance / (PROBE_MULTIPLE * seconds)))
    return affordable if affordable < search.folds.training_rows(0) / 2 else None
