"""The recipe that fits a model's blend again, on the same columns, to all of another table."""

from fitwright.data.names import find_column, find_positions, loosely
from fitwright.learners.registry import learner_named
from fitwright.recipe.features import Selection
from fitwright.recipe.search import Member, MemberFit
from fitwright.recipe.settings import Data, Recipe
from fitwright.supervised.model import SupervisedModel


def refit_recipe(model: SupervisedModel, names: list[str]) -> Recipe:
    """`names` are the table's columns."""
    recipe, goal, found = model.recipe, model.goal, model.recipe.found
    assert found is not None
    needed = {**model.columns, **dict.fromkeys(goal.names)}
    places = find_positions(list(needed), names)
    kinds = dict(zip((names[at] for at in places), needed.values(), strict=True))
    kinds |= {name: "identifier" for name in model.identifiers if name in names}
    if goal.weights:
        kinds[find_column(goal.weights.name, names)] = None
    used, present = set(map(loosely, model.columns)), set(map(loosely, names))
    validation = recipe.validation.model_dump(exclude={"test_share", "table", "test_table"})
    if any(
        name and loosely(name) not in present for name in (validation["group"], validation["time"])
    ):
        validation |= dict.fromkeys(("group", "time", "gap"))
    members = found.members
    if found.stacker is None and recipe.search.ensemble != "bagging":
        members = [_on_all_rows(member) for member in members]
    if found.stacker is not None and len(members[0].fits) > 1:
        validation["folds"] = max(validation["folds"] or 0, len(members[0].fits))
    return recipe.changed(
        {
            "data": Data(),
            "cleaning.most_missing": 1.0,
            "cleaning.columns": {
                name: rule.model_copy(update={"most_missing": 1.0})
                for name, rule in recipe.cleaning.columns.items()
                if name in kinds
            },
            "columns.drop": [name for name in names if name not in kinds],
            "columns.kinds": {name: kind for name, kind in kinds.items() if kind},
            "selection": Selection(),
            "objective.monotonic": {
                k: v for k, v in recipe.objective.monotonic.items() if loosely(k) in used
            },
            "objective.self_training": bool(found.teachers),
            "validation": validation,
            "search.max_rows": None,
            "found": found.model_copy(update={"members": members, "rows": None}),
        }
    )


def _on_all_rows(member: Member) -> Member:
    """A member that was a bag stays one."""
    whole = MemberFit(rounds=member.fits[0].rounds)
    is_bag = learner_named(member.learner).TRAITS.keeps_folds and len(member.fits) > 1
    folds = [fit for fit in member.fits if fit.fold is not None and is_bag]
    return member.model_copy(update={"fits": [whole, *folds], "max_rows": None})
