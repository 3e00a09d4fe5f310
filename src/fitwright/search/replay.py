"""Fit a recipe's members exactly as they are listed, with no search."""

from collections.abc import Sequence

from fitwright.errors import SettingError, suggestion
from fitwright.features.steps.registry import STEPS
from fitwright.learners.registry import LEARNERS
from fitwright.recipe.settings import Member
from fitwright.search.candidate import Candidate
from fitwright.search.ensemble import Part
from fitwright.search.fitting import Job
from fitwright.search.planner import no_model_error
from fitwright.search.runner import Runner
from fitwright.search.trial import Trial


def replay(members: Sequence[Member], runner: Runner) -> list[Part]:
    parts = [
        Part(
            Trial(as_candidate(member), runner.problem.folds),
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


def as_candidate(member: Member) -> Candidate:
    _check("learner", [member.learner], list(LEARNERS), member)
    _check("step", member.steps, list(STEPS), member)
    _check("setting", list(member.settings), list(LEARNERS[member.learner].DEFAULTS), member)
    values = member.model_dump(exclude={"weight", "fits"})
    return Candidate(**{**values, "steps": tuple(member.steps)})


def _check(noun: str, names: list[str], known: list[str], member: Member) -> None:
    for name in names:
        if name not in known:
            raise SettingError(
                f"The member {member.name!r} names the {noun} {name!r}, which does not exist. "
                + suggestion(name, known)
            )
