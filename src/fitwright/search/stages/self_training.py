"""Learning from rows with no label: the blend labels them, and students learn from those too.

A fold's labels come from the fits that left that fold out, so its own rows teach nothing.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from fitwright.compute.threads import map_blocks
from fitwright.errors import counted
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Objective
from fitwright.model.decisions import Decision
from fitwright.search.ensemble import Ensemble, Part, ensemble_predictor
from fitwright.search.fitting import Lesson, Problem
from fitwright.search.search import LEAST_ALLOWANCE, Search
from fitwright.search.trial import Trial

SETTING = "objective.self_training"
MOST_STUDENTS = 2
# Of the rows given to each class, this share is kept: the surest.
SURE_SHARE = 0.6
# The labelled rows keep at least this share of the weight.
LABELLED_SHARE = 0.3
LONGER = 4


def try_students(search: Search) -> None:
    before, depth = search.standing, search.standing.depth
    if not before.members or search.runner.is_over():
        why = "There was no time or no teacher for it"
        search.decisions.append(Decision(what="Did not self-train", why=why, setting=SETTING))
        return
    search.stage = "Self-training"
    appoint(search, {trial: before.weights[trial] for trial in before.members}, depth)
    parents, keep = before.members[:MOST_STUDENTS], search.final_seconds()
    seconds = 0.8 * (search.clock.left() - keep) * search.slots / len(parents) / (depth + 1.5)
    students = []
    for parent in parents:
        settled = parent.settled
        changes = settled.module.longer(settled.settings, settled.settings["rounds"], LONGER) or {}
        label = f"self-trained {len(search.trials) + 1}"
        student = settled.with_settings(**changes).child("self-trained", label, is_student=True)
        students.append(search.add(student, max(LEAST_ALLOWANCE, seconds)))
    search.runner.advance(students, depth, keep)
    search.blend([*before.weights, *students], depth)
    gain, rows = (
        1 - search.standing.loss / max(before.loss, 1e-30),
        len(search.runner.lessons[None].rows),
    )
    what = f"Learned from {counted(rows, 'row')} that the model labelled itself"
    why = f"That lowers the validation loss by {gain:.1%}"
    if not search.is_clear_gain(before.loss, search.standing.loss):
        search.adopt(before)
        what, why = "Did not keep self-training", "It gains no more in validation than luck would"
        if not search.ready(students, depth):
            why = "Its fits failed, or did not end in time"
    search.decisions.append(Decision(what=what, why=why, rows=rows, setting=SETTING))


def appoint(search: Search, weights: Mapping[Trial, float], depth: int) -> None:
    search.teachers = [Part(t, weight, t.fold_rounds(depth)) for t, weight in weights.items()]
    search.runner.lessons = lessons(search.problem, search.teachers)


def lessons(problem: Problem, teachers: Sequence[Part]) -> dict[int | None, Lesson]:
    if problem.unlabelled is None or not teachers:
        return {}
    x, blend = problem.unlabelled.open(), Ensemble(teachers, problem.prior(), 0.0)
    raws = {
        fold: map_blocks(ensemble_predictor(blend.of_fold(fold)), x) for fold in teachers[0].rounds
    }
    raws[None] = np.mean(list(raws.values()), axis=0)
    found = {}
    for fold, raw in raws.items():
        rows, y = _labelled(problem.objective, problem.objective.output(raw))
        weight = problem.folds.rows * (1 / LABELLED_SHARE - 1) / len(rows)
        found[fold] = Lesson(rows, y.reshape(len(y), *problem.y.shape[1:]), min(1.0, weight))
    return found


def _labelled(objective: Objective, outputs: Array) -> tuple[Array, Array]:
    """The rows that the teachers are surest of, and their labels."""
    if not objective.is_classification:
        return np.arange(len(outputs)), outputs.astype(np.float32)
    if objective.link == "logit":
        y, sureness = (outputs > 0.5).astype(np.int32), np.abs(outputs - 0.5).min(axis=1)
        classes = y[:, 0] * (objective.width == 1)
    else:
        y = classes = outputs.argmax(axis=1).astype(np.int32)
        sureness = outputs.max(axis=1)
    is_kept = np.zeros(len(y), bool)
    for own in (classes == one for one in np.unique(classes)):
        is_kept[own] = sureness[own] >= np.quantile(sureness[own], 1 - SURE_SHARE)
    return np.flatnonzero(is_kept), y[is_kept]
