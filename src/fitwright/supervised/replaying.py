"""Fit what an earlier search found, as far as these rows and this memory allow."""

import numpy as np

from fitwright.compute.clock import Clock
from fitwright.errors import SettingError
from fitwright.model.decisions import Decision
from fitwright.recipe.search import Found, Member
from fitwright.search.ensemble import Part
from fitwright.search.leaderboard import Entry
from fitwright.search.replay import as_candidate, replay
from fitwright.search.runner import Runner
from fitwright.supervised.assembling import Fitted
from fitwright.supervised.choices import why_unsuited
from fitwright.supervised.prepared import Prepared
from fitwright.supervised.progress import Progress, Watcher


def fit_found(run: Prepared, found: Found, clock: Clock, watch: Watcher) -> Fitted:
    progress, decisions = Progress("Fitting", clock, run.scorer.name), list[Decision]()
    runner = Runner(run.problem, run.executor, clock, lambda: watch(progress))
    members = [_adapted(member, run, decisions) for member in found.members]
    ensemble = replay(found.model_copy(update={"members": members}), runner, run.dataset.inputs.own)
    what, why = "Fitted the listed members, with no search or validation", "The settings say so"
    decisions.append(Decision(what=what, why=why, setting="found"))
    return Fitted(ensemble, [_entry(part) for part in ensemble.parts], decisions)


def _entry(part: Part) -> Entry:
    trial = part.trial
    return Entry(
        name=trial.name,
        learner=trial.candidate.learner,
        weight=part.weight,
        rounds=next(iter(part.rounds.values())),
        rows=trial.rows,
        seconds=round(trial.seconds, 3),
        status="in blend",
        settings=trial.candidate.full_settings(),
        steps=list(trial.candidate.steps),
    )


def _adapted(member: Member, run: Prepared, decisions: list[Decision]) -> Member:
    problem, candidate = run.problem, as_candidate(member, run.dataset.inputs.own)
    if why := why_unsuited(candidate, problem):
        raise SettingError(f"The member {member.name!r} {why}. Leave out the setting 'found'.")
    is_positive = np.all(problem.y.open().min(axis=0) > problem.zero)
    if member.log_target and not (is_positive and problem.objective.link == "identity"):
        member = member.model_copy(update={"log_target": False})
        what = f"Fitted {member.name!r} to the target and not to its logarithm"
        decisions.append(Decision(what=what, why="The target is not always positive"))
    room = int(0.7 * run.allocation.memory / run.allocation.slots)
    rows = candidate.most_rows_in(room, problem.levels, problem.objective.width)
    if rows < min(member.max_rows or problem.folds.rows, problem.folds.rows):
        member = member.model_copy(update={"max_rows": rows})
        what = f"Fitted {member.name!r} to {rows:,} rows"
        why = "No more fit in memory, or in the model"
        decisions.append(Decision(what=what, why=why, setting="compute.memory_gb", is_warning=True))
    return member
