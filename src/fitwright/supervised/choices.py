"""The candidates that a run's settings allow, with those settings applied to each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import get_args

from fitwright.errors import SettingError, listed, suggestion
from fitwright.learners.contract import Need
from fitwright.learners.registry import LEARNERS, is_own
from fitwright.model.decisions import Decision
from fitwright.model.own_code import OwnCode
from fitwright.recipe.features import Family
from fitwright.recipe.group import as_choice
from fitwright.recipe.search import WIDE_TUNING
from fitwright.recipe.settings import Recipe
from fitwright.search.candidate import Candidate
from fitwright.search.fitting import Problem
from fitwright.search.space import Space
from fitwright.supervised import portfolio
from fitwright.supervised.own_learners import own_candidate, own_notes

OTHER_NAMES = {
    **dict.fromkeys(("logistic", "logistic_regression", "linear_regression", "ridge"), "linear"),
    **dict.fromkeys(("svm", "svc", "svr", "support_vector", "support_vector_machine"), "kernel"),
    **dict.fromkeys(("k_nearest_neighbours", "k_nearest_neighbors", "nearest_neighbours"), "knn"),
    **dict.fromkeys(("neural_network", "mlp"), "network"),
}
_UNMET: dict[Need, str] = {
    "values": "predicts only classes",
    "quantile": "cannot predict a quantile",
    "monotonic": "cannot be held monotonic",
    "several_losses": "has no such loss for several targets",
}
_BALANCE = {"none": (), "weights": ("class_weights",), "smote": ("smote",)}


@dataclass(frozen=True)
class Choices:
    candidates: list[Candidate]
    starter: Candidate | None
    probe: Candidate | None
    space: Space
    features: list[str]
    decisions: list[Decision]


def learner_name(name: str) -> str:
    """As the table of learners has it. Raises if there is none, or if its extra is missing."""
    name = as_choice(name)
    name = OTHER_NAMES.get(name, name)
    if is_own(name):
        return name
    if name not in LEARNERS:
        raise SettingError(f"There is no learner {name!r}. {suggestion(name, LEARNERS)}")
    if (traits := LEARNERS[name].TRAITS).extra and not find_spec(traits.module):
        traits.library()
    return name


def choose(problem: Problem, recipe: Recipe, own: Mapping[str, OwnCode]) -> Choices:
    candidates, notes = _suited(_asked(problem, recipe, own), problem, recipe)
    candidates = [_tailored(candidate, recipe) for candidate in candidates]
    space, learners = _space(recipe, candidates), {one.learner for one in candidates}
    notes += [note for one in candidates if one.code for note in own_notes(one.code)]
    for kind in recipe.features.always:
        what, why = f"Gave every learner the features {kind!r}", "The settings say so"
        notes.append(Decision(what=what, why=why, setting="features.always"))
    candidates = _with_room_to_explore(candidates, space, recipe)
    starter = next((one for one in candidates if one.name == portfolio.STARTER.name), None)
    probe = _tailored(portfolio.PROBE, recipe) if portfolio.PROBE.learner in learners else None
    others = [one for one in candidates if one is not starter]
    return Choices(others, starter, probe, space, _features(recipe), notes)


def _asked(problem: Problem, recipe: Recipe, own: Mapping[str, OwnCode]) -> list[Candidate]:
    candidates = [portfolio.STARTER, *portfolio.usual(problem)]
    if recipe.search.has_limits:
        candidates[2:2] = portfolio.COMPACT
    if not recipe.search.learners:
        return candidates
    names = list(dict.fromkeys(map(learner_name, recipe.search.learners)))
    candidates += portfolio.on_request(problem)
    candidates += [own_candidate(own[name]) for name in names if is_own(name)]
    return _in_turns([one for name in names for one in candidates if one.learner == name])


def _suited(
    candidates: list[Candidate], problem: Problem, recipe: Recipe
) -> tuple[list[Candidate], list[Decision]]:
    unmet = {one.learner: why for one in candidates if (why := why_unsuited(one, problem))}
    notes = []
    for learner, why in unmet.items():
        if recipe.search.learners:
            raise SettingError(f"The learner {learner!r} {why}. Leave it out of search.learners.")
        notes.append(Decision(what=f"Did not try {learner}", why=f"It {why}", setting="objective"))
    if problem.slopes is not None:  # a linear start would not keep to them
        candidates = [one for one in candidates if one.start == "prior"]
    return [one for one in candidates if one.learner not in unmet], notes


def _with_room_to_explore(
    candidates: list[Candidate], space: Space, recipe: Recipe
) -> list[Candidate]:
    """Without candidates that the ranges make equal, or that would crowd out what was asked for."""
    search, kept = recipe.search, dict[object, Candidate]()
    for one in map(space.within, candidates):
        whole = (one.learner, one.steps, one.start, one.log_target, repr(one.full_settings()))
        kept.setdefault(one.learner if search.tuning in WIDE_TUNING else whole, one)
    wanted = len(_features(recipe))
    wanted += (search.trials or 0) // 2 if search.tuning in WIDE_TUNING else 0
    if search.trials is None or not wanted:
        return list(kept.values())
    return list(kept.values())[: max(1, len(search.learners or ()), search.trials - wanted)]


def _in_turns(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each learner's first candidate comes before any learner's second."""
    learners = [one.learner for one in candidates]
    turns = [learners[:at].count(learner) for at, learner in enumerate(learners)]
    return [candidates[at] for at in sorted(range(len(turns)), key=turns.__getitem__)]


def why_unsuited(candidate: Candidate, problem: Problem) -> str | None:
    objective = problem.objective
    is_several_values = objective.width > 1 and not objective.is_classification
    needs = {
        "values": not objective.is_classification,
        "quantile": objective.name == "quantile",
        "monotonic": problem.slopes is not None,
        "several_losses": is_several_values and objective.name != "squared",
    }
    return next((_UNMET[need] for need in candidate.module.TRAITS.cannot if needs[need]), None)


def _tailored(candidate: Candidate, recipe: Recipe) -> Candidate:
    candidate = candidate.with_steps(*recipe.features.always)
    log_target = recipe.objective.log_target
    return replace(
        candidate,
        steps=(*candidate.steps, *_BALANCE[recipe.objective.balance]),
        log_target=candidate.log_target if log_target is None else log_target,
    )


def _space(recipe: Recipe, candidates: Sequence[Candidate]) -> Space:
    learners = list(dict.fromkeys(one.learner for one in candidates))
    short = {one.code.name: one.learner for one in candidates if one.code}
    space = Space(
        {
            short.get(name) or learner_name(name): spans
            for name, spans in recipe.search.ranges.items()
        }
    )
    for name in space.given.keys() - learners:
        raise SettingError(
            f"search.ranges names {name!r}, and the run has only {listed(learners, 15)}. "
            "Add it to search.learners."
        )
    return space


def _features(recipe: Recipe) -> list[str]:
    asked = recipe.features.candidates
    kinds = get_args(Family) if "all" in asked else asked
    return [kind for kind in kinds if kind not in recipe.features.always]
