"""A second model that corrects the blend, from its members' out-of-fold scores and the columns."""

from dataclasses import replace

import numpy as np

from fitwright.compute.shared import SharedArray
from fitwright.compute.threads import map_blocks
from fitwright.measures.arrays import Array
from fitwright.model.decisions import Decision
from fitwright.search.candidate import Candidate
from fitwright.search.ensemble import Ensemble, Part, ensemble_predictor
from fitwright.search.fitting import Job, Problem
from fitwright.search.folds import Folds
from fitwright.search.runner import Runner
from fitwright.search.search import LEAST_ALLOWANCE, Search
from fitwright.search.trial import Trial

SETTING = "search.ensemble"
FOLDS = 4
STACKER = Candidate(
    "Stacker",
    "lightgbm",
    {"rounds": 600, "rate": 0.04, "leaves": 8, "leaf_rows": 40},
    start="blend",
)


def stacked(search: Search) -> Ensemble | None:
    """None unless it wins. Its members stay bags of their folds, as it learned from those."""
    standing, depth = search.standing, search.standing.depth
    parts = [Part(t, standing.weights[t], t.fold_rounds(depth)) for t in standing.members]
    blend = Ensemble(
        parts, search.judge.prior, standing.intercept, teachers=search.teachers_of(parts)
    )
    if not parts:
        return None
    search.stage, second = "Stacking", second_problem(search.problem, blend)
    runner = Runner(second, search.executor, search.clock, search.runner.on_tick)
    runner.has_result, count = True, second.folds.count
    allowance = max(LEAST_ALLOWANCE, 0.5 * search.clock.left() * search.slots / (count + 2))
    trial = Trial(STACKER, second.folds, allowance)
    runner.advance([trial], count, search.final_seconds())
    why = trial.failure or "There was no time for it"
    if trial.depth == count and not trial.failure:
        rows = second.rows(lambda values: second.folds.validated(values, count))
        own = trial.validated(count)
        start = rows.x[:, : rows.objective.width]
        before, after = rows.loss(start), rows.loss(own.scores)
        why = f"It changes the validation loss by {after / max(before, 1e-30) - 1:+.1%}"
        if search.is_clear_gain(before, after):
            runner.complete([(trial, Job(trial.settled, None, own.rounds))])
        if None in trial.fits:
            search.note(
                SETTING, Decision(what="Stacked LightGBM on the blend", why=why, setting=SETTING)
            )
            stacker = Part(trial, 1.0, {None: own.rounds})
            return replace(blend, stacker=stacker, corrections=own.scores - start)
    search.note(SETTING, Decision(what="Did not stack", why=why, setting=SETTING))
    return None


def second_problem(problem: Problem, blend: Ensemble) -> Problem:
    """The validated rows, as a stacker sees them. Its folds give them in the same order."""
    folds, depth = problem.folds, len(blend.parts[0].rounds)
    blocks = [
        map_blocks(ensemble_predictor(blend.of_fold(fold), True), problem.validation(fold).x)
        for fold in range(depth)
    ]
    count = folds.rows_in(depth)
    edges = tuple(count - folds.rows_in(fold) for fold in range(depth + 1))
    own = Folds(edges, folds.method) if depth > 1 else Folds.even(count, min(FOLDS, count), count)
    order, positions = np.argsort(own.positions(own.count)), folds.positions(depth)

    def shared(like: SharedArray, values: Array) -> SharedArray:
        return SharedArray.of(like.path.with_suffix(".second"), like.dtype, values[order])

    added = blocks[0].shape[1] - len(problem.levels)
    return Problem(
        x=shared(problem.x, np.concatenate(blocks)),
        y=shared(problem.y, problem.y.open()[positions]),
        levels=np.pad(problem.levels, (added, 0)),
        objective=problem.objective,
        folds=own,
        seed=problem.seed,
        weights=problem.weights and shared(problem.weights, problem.weights.open()[positions]),
        # Where columns were selected, it sees only the scores.
        selected=problem.selected and dict.fromkeys([None, *range(own.count)], np.arange(added)),
    )
