"""Learning from rows with no label: the blend labels them, and students learn from those too."""

from collections.abc import Mapping

from fitwright.errors import counted
from fitwright.model.decisions import Decision
from fitwright.search.ensemble import Part
from fitwright.search.lessons import lessons
from fitwright.search.search import LEAST_ALLOWANCE, Search
from fitwright.search.standing import Standing
from fitwright.search.trial import Trial

SETTING = "objective.self_training"
MOST_STUDENTS = 2
LONGER = 4


def try_students(search: Search) -> None:
    before, depth = search.standing, search.standing.depth
    if not before.members or search.runner.is_over():
        why = "There was no time or no teacher for it"
        search.note(SETTING, Decision(what="Did not self-train", why=why, setting=SETTING))
        return
    search.stage = "Self-training"
    appoint(search, {trial: before.weights[trial] for trial in before.members}, depth)
    parents, keep = _parents(before), search.final_seconds()
    seconds = 0.8 * (search.clock.left() - keep) * search.slots / len(parents) / (depth + 1.5)
    students = []
    for parent in parents:
        settled = parent.settled
        changes = settled.module.longer(settled.settings, settled.settings["rounds"], LONGER) or {}
        label = f"self-trained {search.next_number()}"
        student = settled.with_settings(**changes).child("self-trained", label, is_student=True)
        students.append(search.add(student, max(LEAST_ALLOWANCE, seconds)))
    search.runner.advance(students, depth, keep)
    search.blend([*before.weights, *students], depth)
    gain = 1 - search.standing.loss / max(before.loss, 1e-30)
    rows = max((len(one.rows) for one in search.runner.lessons.values()), default=0)
    what = f"Learned from {counted(rows, 'row')} that the model labelled itself"
    why = f"That lowers the validation loss by {gain:.1%}"
    if not search.is_clear_gain(before.loss, search.standing.loss):
        search.adopt(before)
        what, why = "Did not keep self-training", "It gains no more in validation than luck would"
        if not search.ready(students, depth):
            why = "Its fits failed, or did not end in time"
    search.note(SETTING, Decision(what=what, why=why, rows=rows, setting=SETTING))


def is_due(search: Search) -> bool:
    """Unless an earlier run's students got far enough to be judged."""
    depth = len(search.teachers[0].rounds) if search.teachers else 1
    is_judged = any(t.candidate.is_student and t.depth >= depth for t in search.trials)
    return search.problem.unlabelled is not None and not is_judged


def _parents(standing: Standing) -> list[Trial]:
    """The best network, as those gain most from more rows, and the heaviest other member."""
    ranked = sorted(standing.weights, key=lambda trial: trial.validated(standing.depth).loss)
    network = [trial for trial in ranked if trial.candidate.learner == "network"][:1]
    return list(dict.fromkeys([*network, *standing.members]))[:MOST_STUDENTS]


def appoint(search: Search, weights: Mapping[Trial, float], depth: int) -> None:
    search.teachers = [Part(t, weight, t.fold_rounds(depth)) for t, weight in weights.items()]
    search.runner.lessons = lessons(search.problem, search.teachers)
