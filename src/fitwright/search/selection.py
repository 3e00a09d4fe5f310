"""Columns chosen inside each fold, and how many: the fewest that validate as well as any number."""

import math
from dataclasses import dataclass

import numpy as np

from fitwright.compute.executor import Executor, run_all
from fitwright.features.quick_trees import MOST_ROWS, QuickTrees
from fitwright.features.rows import Rows
from fitwright.features.selection.ranking import Ranking, rank
from fitwright.features.steps.registry import STEPS
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import weighted
from fitwright.recipe.features import Selection
from fitwright.search.fitting import Problem

POINTS = 10
SCORED_ROWS = 4000
# Of the loss.
NEGLIGIBLE = 0.005


@dataclass(frozen=True)
class Selected:
    """`kept` has the columns of each fold, and of all rows under None.

    `scores` has, for each of `counts`, small trees' raw scores for the rows at `positions`.
    """

    ranking: Ranking
    kept: dict[int | None, Array]
    counts: list[int]
    scores: Array
    positions: Array


def select(
    problem: Problem, owners: Array, settings: Selection, executor: Executor, needs_curve: bool
) -> Selected:
    folds, columns = problem.folds, int(owners.max()) + 1
    is_open = settings.keep is None and settings.method != "unranked"
    steps = np.geomspace(1, columns, POINTS) if columns > POINTS else np.arange(1, columns + 1)
    counts = sorted({*steps.round().astype(int).tolist(), min(settings.keep or 1, columns)})
    depth = min(folds.count, max(2, math.ceil(SCORED_ROWS / folds.rows_in(1))))
    scored = range(depth if is_open or needs_curve else 0)
    asked: list[int | None] = [*range(folds.count), None]
    asked = [*scored, None] if needs_curve else asked
    jobs = [(problem, owners, settings, fold, counts if fold in scored else []) for fold in asked]
    done = dict(zip(asked, run_all(executor, _in_fold, jobs), strict=True))
    losses = {fold: _losses(problem, fold, done[fold][1]) for fold in scored}
    kept = {}
    for fold, (ranking, _) in done.items():
        count = settings.keep or columns
        if is_open:
            # A fold's own rows have no say in its number of columns.
            others = [own for other, own in losses.items() if other != fold] or [losses[0]]
            count = counts[_fewest(np.hstack(others))]
        kept[fold] = ranking.order[:count]
    if not scored:
        return Selected(done[None][0], kept, [], np.zeros(0), np.zeros(0, int))
    scores = np.concatenate([done[fold][1] for fold in scored], axis=1)
    positions = [np.arange(folds.edges[0])[folds.validation(fold)][:SCORED_ROWS] for fold in scored]
    return Selected(done[None][0], kept, counts, scores, np.concatenate(positions))


def _in_fold(
    problem: Problem, owners: Array, settings: Selection, fold: int | None, counts: list[int]
) -> tuple[Ranking, Array]:
    valid = problem.validation(fold or 0).x[:SCORED_ROWS]
    rows, valid, owners = _with_texts_scored(problem.training(fold, MOST_ROWS), valid, owners)
    ranking, scores = rank(rows, owners, settings), dict[int, Array]()
    sizes = [min(count, len(ranking.order)) for count in counts]
    for size in dict.fromkeys(sizes):
        own = np.flatnonzero(np.isin(owners, ranking.order[:size]))
        scores[size] = QuickTrees.fit(rows.only(own)).raw(valid[:, own])
    return ranking, np.array([scores[size] for size in sizes], np.float32)


def _with_texts_scored(rows: Rows, valid: Array, owners: Array) -> tuple[Rows, Array, Array]:
    """Each text's terms give way to scores of its own."""
    is_plain, step = rows.levels >= 0, STEPS["text_scores"]
    if is_plain.all():
        return rows, valid, owners
    plain = rows.only(np.flatnonzero(is_plain))
    x, others, whose = [plain.x], [valid[:, is_plain]], [owners[is_plain]]
    for owner in np.unique(owners[~is_plain]):
        terms = np.flatnonzero(~is_plain & (owners == owner))
        state, scored = step.fit(rows.only(terms))
        x.append(scored.x)
        others.append(step.apply(state, valid[:, terms]))
        whose.append(np.full(scored.x.shape[1], owner))
    order = np.argsort(owners := np.concatenate(whose), kind="stable")
    return plain.with_columns(np.hstack(x)).only(order), np.hstack(others)[:, order], owners[order]


def _losses(problem: Problem, fold: int, scores: Array) -> Array:
    rows = problem.validation(fold).take(slice(SCORED_ROWS))
    return np.array([weighted(rows.objective.losses(rows.y, raw), rows.weights) for raw in scores])


def _fewest(losses: Array) -> int:
    """The first count that is within one standard error of the best, or too near it to matter."""
    best = losses[losses.mean(axis=1).argmin()]
    excess = losses - best
    slack = np.maximum(excess.std(axis=1) / len(best) ** 0.5, NEGLIGIBLE * best.mean())
    return int(np.argmax(excess.mean(axis=1) <= slack))
