"""Settle a run's goal from its table and its recipe, and refuse settings that do not fit it."""

from dataclasses import replace

import numpy as np

from fitwright.data.names import find_column
from fitwright.data.table import Table
from fitwright.errors import ColumnError, SettingError, listed
from fitwright.learners.registry import is_own
from fitwright.measures.arrays import Array
from fitwright.measures.metrics import find_metric
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Recipe, Task
from fitwright.supervised.goal import Goal
from fitwright.supervised.target import Target, amount_column, decide_target

MOST_TARGETS = 200
COUNTS = ("poisson", "tweedie")
_BALANCED = {
    "weights": "Weighted the classes evenly",
    "smote": "Made up rows of the smaller classes by SMOTE",
}


def decide_goal(table: Table, recipe: Recipe) -> tuple[Goal, list[Array], list[Decision]]:
    """The goal, each target's values for all rows, and the choices made."""
    columns, settings = table.frame.columns, recipe.objective
    names = list(dict.fromkeys(find_column(name, columns) for name in recipe.targets))
    if len(names) > MOST_TARGETS:
        raise SettingError(f"There are {len(names)} targets, and the limit is {MOST_TARGETS}.")
    texts = [find_column(text, columns) for text in recipe.columns.texts]

    def decided(name: str, task: Task | None) -> tuple[Target, Array, list[Decision]]:
        task = task or ("classification" if name in texts else None)
        is_typed = table.is_text and name not in texts
        cells = table.frame.get_column(name)
        return decide_target(cells, task, table.full_spelling, is_typed, settings.self_training)

    asked = _task(recipe)
    found, notes = [decided(name, asked) for name in names], []
    if len(names) > 1 and any(len(target.classes) != 2 for target, _, _ in found):
        _refuse_unlike_targets([target for target, _, _ in found], asked)
        found = [decided(name, "regression") for name in names]
        if asked is None:
            why = "The targets are numbers, and not all of two values"
            notes.append(Decision(what="Chose regression", why=why, setting="task"))
    notes += [note for _, _, own in found for note in own]
    turned = [_with_positive(target, values, recipe) for target, values, _ in found]
    targets, values = [target for target, _ in turned], [own for _, own in turned]
    weights, exposure = (
        None if name is None else amount_column(table.column(name), table.full_spelling)
        for name in (settings.weights, settings.exposure)
    )
    goal = Goal(
        targets, _loss(recipe), settings.quantile or 0.5, settings.tweedie_power, weights, exposure
    )
    _check(goal, values, recipe)
    return goal, values, notes + _notes(goal, recipe)


def _refuse_unlike_targets(targets: list[Target], task: Task | None) -> None:
    """Among labels, a column with a third value is a fault, and no reason for regression."""
    are_labels = task is not None or any(len(target.classes) == 2 for target in targets)
    for target in sorted(targets, key=lambda target: len(target.classes) == 2):
        is_text = any(isinstance(label, str) for label in target.classes)
        if is_text or (are_labels and len(target.classes) > 2):
            raise ColumnError(
                target.name,
                f"has the classes {listed(target.classes)}, and several targets must all hold "
                "two classes, or all hold numbers. Correct it, or set task to regression.",
            )


def _task(recipe: Recipe) -> Task | None:
    settings = recipe.objective
    if recipe.metric is not None and not is_own(recipe.metric):
        is_values = find_metric(recipe.metric).reads == "values"
        if recipe.task is not None and is_values != (recipe.task == "regression"):
            find_metric(recipe.metric, "classes" if is_values else "values")
        return "regression" if is_values else "classification"
    asks_for_values = settings.loss or settings.quantile or settings.exposure or settings.log_target
    return recipe.task or ("regression" if asks_for_values else None)


def _loss(recipe: Recipe) -> str | None:
    settings, metric = recipe.objective, recipe.metric
    of_metric = None if metric is None or is_own(metric) else find_metric(metric).loss
    return (
        settings.loss
        or ("quantile" if settings.quantile else of_metric)
        or ("poisson" if settings.exposure else "absolute" if metric == "mae" else None)
    )


def _with_positive(target: Target, values: Array, recipe: Recipe) -> tuple[Target, Array]:
    """The positive class is always the second."""
    if (label := recipe.prediction.positive_class) is None or len(target.classes) != 2:
        return target, values
    if (position := target.position(label)) is None:
        raise ColumnError(
            target.name,
            f"has no class {label!r}. The positive class is one of {listed(target.classes)}.",
        )
    if position:
        return target, values
    return replace(target, classes=target.classes[::-1]), 1 - values


def _check(goal: Goal, values: list[Array], recipe: Recipe) -> None:
    if fault := _misfit(goal, recipe):
        raise SettingError(f"{fault}.")
    is_counts = goal.loss in COUNTS
    for target, own in zip(goal.targets, values, strict=True):
        if (is_counts or recipe.objective.log_target) and (least := np.nanmin(own)) < 0:
            asked = f"the {goal.loss} loss" if is_counts else "a log target"
            raise ColumnError(
                target.name, f"goes down to {least:g}, and {asked} needs values of 0 or more."
            )


def _misfit(goal: Goal, recipe: Recipe) -> str | None:
    settings, prediction = recipe.objective, recipe.prediction
    if goal.kind != "values" and (goal.loss or settings.log_target):
        return "objective.loss, quantile, exposure and log_target are for regression"
    if settings.quantile and goal.loss != "quantile":
        return "objective.quantile needs the quantile loss"
    if goal.exposure and goal.loss not in COUNTS:
        return "objective.exposure needs the poisson or tweedie loss"
    if settings.log_target and goal.loss in COUNTS:
        return f"The {goal.loss} loss already works on a log scale. Leave out objective.log_target"
    if settings.balance != "none" and goal.kind != "classes":
        return "objective.balance is for one target of classes"
    if settings.monotonic and goal.objective.width > 1:
        return "objective.monotonic is for one target, of numbers or of two classes"
    rules = (prediction.positive_class, prediction.threshold, prediction.costs)
    if not goal.has_threshold and any(rule is not None for rule in rules):
        return "A positive class, a threshold and costs are for targets of two classes"
    return None


def _notes(goal: Goal, recipe: Recipe) -> list[Decision]:
    settings, done = recipe.objective, {}
    if goal.loss:
        level = f" at {goal.quantile:g}" if goal.loss == "quantile" else ""
        done["objective.loss"] = f"Minimised the {goal.loss} loss{level}"
    if settings.log_target:
        done["objective.log_target"] = "Fitted the target's logarithm"
    if settings.balance != "none":
        done["objective.balance"] = f"{_BALANCED[settings.balance]}, in training rows only"
    if recipe.prediction.positive_class is not None:
        positive = goal.targets[0].classes[1]
        done["prediction.positive_class"] = f"Took {positive!r} as the positive class"
    why = "The settings call for it"
    return [Decision(what=what, why=why, setting=setting) for setting, what in done.items()]
