"""New candidates in waves, until the search has a reason to end."""

from fitwright.search.search import LEAST_ALLOWANCE, Search
from fitwright.search.trial import Trial

WAVE = 4
# Tuned candidates with no weight leave the standing unless they are among this many best.
MOST_RIVALS = 20


def tune(search: Search) -> None:
    plan, idle = search.plan, 0
    while not search.has_its_score() and not search.runner.is_over():
        before, depth = search.standing, search.standing.depth
        keep = 1.2 * search.final_seconds()
        wave = _next_wave(search, search.clock.left() - keep, plan.patience - idle)
        if not wave:
            if all(trial.fits or trial.failure for trial in search.trials):
                if not search.trials_left():
                    search.ending = "trials"
                elif plan.tuner.method == "none" or not plan.tuner.propose(
                    before, search.trials, 0
                ):
                    search.ending = "nothing to try"
            return
        search.stage = "Tuning"
        search.runner.advance(wave, depth, keep)
        ranked = sorted(before.weights, key=lambda trial: trial.validated(depth).loss)
        kept = [
            t
            for at, t in enumerate(ranked)
            if at < MOST_RIVALS or before.weights[t] or t.candidate.origin != "tuned"
        ]
        search.blend([*kept, *wave], depth)
        tuned = [trial for trial in wave if trial.candidate.origin == "tuned"]
        has_gained = search.is_clear_gain(before.loss, search.standing.loss)
        if not has_gained and tuned and plan.tuner.method == "nearby":
            # Lucky newcomers would crowd out unlike members. The portfolio's own may stay.
            if len(tuned) == len(wave):
                search.adopt(before)
            else:
                search.blend([*before.weights, *(t for t in wave if t not in tuned)], depth)
        idle = 0 if has_gained else idle + len(tuned)
        if idle >= plan.patience:
            search.ending = "no progress"
            return


def _next_wave(search: Search, room: float, most: float) -> list[Trial]:
    """The portfolio's untried candidates first, then new ones."""
    depth, tuner = search.standing.depth, search.plan.tuner
    size = int(min(most, max(WAVE, search.slots if search.is_timed else 0)))
    untried = [trial for trial in search.trials if not trial.fits and not trial.failure]
    untried = [trial for trial in untried if not trial.candidate.is_student]
    wave: list[Trial] = []
    seconds = 0.0
    for attempt in range(3 * size):
        if untried:
            trial, candidate = untried.pop(0), None
            allowance = trial.allowance
        elif search.trials_left() and tuner.method != "none":
            if not (
                proposal := tuner.propose(
                    search.standing, search.trials, search.next_number(), attempt
                )
            ):
                break
            trial, candidate = proposal
            # Settings that are drawn from the whole range may be much slower than the parent's.
            slack = 1.5 if tuner.method == "nearby" else 2
            allowance = max(LEAST_ALLOWANCE, slack * trial.fold_seconds())
        else:
            break
        # It needs its folds and, if it wins, a final fit.
        needed = allowance * (depth + 1)
        if max((seconds + needed) / search.slots, allowance * min(depth, 2)) <= room:
            seconds += needed
            wave.append(trial if candidate is None else search.add(candidate, allowance))
        if len(wave) == size:
            break
    return wave
