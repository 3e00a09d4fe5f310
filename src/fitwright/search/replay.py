"""Fit what an earlier search found, exactly as it is listed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fitwright.errors import SettingError, suggestion
from fitwright.features.steps.registry import STEPS
from fitwright.learners.registry import LEARNERS, is_own
from fitwright.model.own_code import OwnCode
from fitwright.recipe.search import Found, Member
from fitwright.search.candidate import Candidate
from fitwright.search.ensemble import Ensemble, Part
from fitwright.search.fitting import Job
from fitwright.search.lessons import lessons
from fitwright.search.runner import Runner
from fitwright.search.search import no_model_error
from fitwright.search.stages.stacking import second_problem
from fitwright.search.trial import Trial


def replay(found: Found, runner: Runner, own: Mapping[str, OwnCode]) -> Ensemble:
    problem = runner.problem
    teachers = _fitted(found.teachers if problem.unlabelled else [], runner, own)
    runner.lessons = lessons(problem, teachers)
    parts = _fitted(found.members, runner, own)
    blend = Ensemble(parts, problem.prior(), found.intercept, teachers=teachers)
    if found.stacker is None:
        return blend
    folds = list(range(min(len(parts[0].rounds), problem.folds.count)))
    if any(list(part.rounds) != folds for part in parts):
        raise SettingError("A stacker needs each member's fits of the same first folds.")
    second = Runner(second_problem(problem, blend), runner.executor, runner.clock, runner.on_tick)
    return replace(blend, stacker=_fitted([found.stacker], second, own)[0])


def as_candidate(member: Member, own: Mapping[str, OwnCode]) -> Candidate:
    _check("step", member.steps, list(STEPS), member)
    if not is_own(member.learner):
        _check("learner", [member.learner], list(LEARNERS), member)
        _check("setting", list(member.settings), list(LEARNERS[member.learner].DEFAULTS), member)
    values = member.model_dump(exclude={"weight", "fits"})
    return Candidate(**{**values, "steps": tuple(member.steps)}, code=own.get(member.learner))


def _fitted(members: Sequence[Member], runner: Runner, own: Mapping[str, OwnCode]) -> list[Part]:
    parts = [
        Part(
            Trial(as_candidate(member, own), runner.problem.folds),
            member.weight,
            {fit.fold: fit.rounds for fit in member.fits},
        )
        for member in members
    ]
    runner.complete(
        [
            (part.trial, Job(part.trial.candidate, fold, rounds))
            for part in parts
            for fold, rounds in part.rounds.items()
        ]
    )
    if runner.clock.interrupted:
        raise KeyboardInterrupt
    if any(part.trial.failure for part in parts):
        raise no_model_error([part.trial for part in parts])
    return parts


def _check(noun: str, names: list[str], known: list[str], member: Member) -> None:
    for name in names:
        if name not in known:
            raise SettingError(
                f"The member {member.name!r} names the {noun} {name!r}, which does not exist. "
                + suggestion(name, known)
            )
