"""Labels for the rows that have none: the teachers' guesses, spread among neighbouring rows.

A model that only learns its own guesses gains little. Where like rows share a class, their
neighbours' guesses correct it. A fold's own labels have no part in its lesson.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fitwright.compute.threads import map_blocks
from fitwright.features.steps.registry import STEPS
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Objective
from fitwright.search.ensemble import Ensemble, Part, ensemble_predictor
from fitwright.search.fitting import Lesson, Problem

# Of the rows given to each class, this share is kept: the surest.
SURE_SHARE = 0.8
# The labelled rows keep at least this share of the weight.
LABELLED_SHARE = 0.2
NEIGHBOURS = 5
# The shares of a row's label that may come from its neighbours.
SPREADS = (0.0, 0.6, 0.9)
SPREADING_STEPS = 15
# Finding the neighbours takes the square of the rows times the columns.
MOST_WORK = 3e10


def lessons(problem: Problem, teachers: Sequence[Part]) -> dict[int | None, Lesson]:
    if problem.unlabelled is None or problem.teachable is None or not teachers:
        return {}
    objective, folds, y = problem.objective, problem.folds, problem.y.open()
    blend, unlabelled = Ensemble(teachers, problem.prior(), 0.0), problem.unlabelled.open()
    graph, count = _graph(problem, unlabelled), len(unlabelled)
    guesses, errors = {}, {}
    for fold in range(len(teachers[0].rounds)):
        predict = ensemble_predictor(blend.of_fold(fold))
        guess = objective.output(map_blocks(predict, unlabelled)).astype(np.float32)
        if graph is None:
            guesses[fold], errors[fold] = [guess], np.zeros(1)
            continue
        taught = folds.training(np.arange(len(y)), fold % folds.count)
        block = folds.validation(fold % folds.count)
        others = np.setdiff1d(np.arange(len(y)), taught)
        start = np.vstack([objective.expected(y), guess], dtype=np.float32)
        start[others] = objective.output(predict(problem.x.open()[others]))
        spread = [_spread(graph, start, taught, share) for share in SPREADS]
        guesses[fold] = [one[-count:] for one in spread]
        errors[fold] = np.array([_errors(objective, y[block], one[block]) for one in spread])
    total = np.sum(list(errors.values()), axis=0)
    outputs: dict[int | None, Array] = {
        f: own[(total - errors[f] * (len(errors) > 1)).argmin()] for f, own in guesses.items()
    }
    outputs[None] = np.mean([own[total.argmin()] for own in guesses.values()], axis=0)
    found = {}
    for key, own in outputs.items():
        allowed = problem.teachable[None if key is None else key % folds.count]
        if allowed.any():
            found[key] = _lesson(problem, own[allowed], np.flatnonzero(allowed))
    return found


def _graph(problem: Problem, unlabelled: Array) -> Any:
    """The mean over each row's neighbours, as a sparse matrix. Labelled rows come first."""
    plain, count = np.flatnonzero(problem.levels >= 0), problem.x.shape[0] + len(unlabelled)
    if not problem.objective.is_classification or count**2 * max(len(plain), 20) > MOST_WORK:
        return None
    from sklearn.neighbors import kneighbors_graph

    scaling = STEPS["standardise_and_clip"]
    state, _ = scaling.fit(problem.training(None).only(plain))
    points = scaling.apply(state, np.vstack([problem.x.open(), unlabelled])[:, plain])
    links = kneighbors_graph(points, min(NEIGHBOURS, count - 1))
    links = links + links.T
    return links.multiply(1 / links.sum(axis=1).reshape(-1, 1)).tocsr().astype(np.float32)


def _spread(graph: Any, start: Array, fixed: Array, share: float) -> Array:
    outputs = start
    for _ in range(SPREADING_STEPS if share else 0):
        outputs = (1 - share) * start + share * (graph @ outputs)
        outputs[fixed] = start[fixed]
    return outputs


def _errors(objective: Objective, y: Array, outputs: Array) -> int:
    return int((_labels(objective, outputs).reshape(y.shape) != y).sum())


def _labels(objective: Objective, outputs: Array) -> Array:
    return (outputs > 0.5 if objective.link == "logit" else outputs.argmax(axis=1)).astype(np.int32)


def _lesson(problem: Problem, outputs: Array, rows: Array) -> Lesson:
    objective, y, is_kept = problem.objective, outputs, np.ones(len(outputs), bool)
    if objective.is_classification:
        y, is_flags = _labels(objective, outputs), objective.link == "logit"
        sureness = np.abs(outputs - 0.5).mean(axis=1) if is_flags else outputs.max(axis=1)
        classes = y[:, 0] * (objective.width == 1) if is_flags else y
        for own in (classes == one for one in np.unique(classes)):
            is_kept[own] = sureness[own] >= np.quantile(sureness[own], 1 - SURE_SHARE)
    rows = rows[is_kept]
    weight = min(1.0, problem.folds.rows * (1 / LABELLED_SHARE - 1) / len(rows))
    return Lesson(rows, y[is_kept].reshape(len(rows), *problem.y.shape[1:]), weight)
