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
from fitwright.supervised.goal import Goal, column_of
from fitwright.supervised.target import Target, amount_column, decide_target

MOST_TARGETS = 200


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

    found = [decided(name, _task(recipe)) for name in names]
    if len(names) > 1 and any(len(target.classes) != 2 for target, _, _ in found):
        is_mixed = any(len(target.classes) == 2 for target, _, _ in found)
        for target, _, _ in sorted(found, key=lambda one: len(one[0].classes) == 2):
            is_odd = len(target.classes) > 2 and (is_mixed or _task(recipe) is not None)
            if is_odd or any(isinstance(label, str) for label in target.classes):
                raise ColumnError(
                    target.name,
                    f"has the classes {listed(target.classes)}, and several targets must all hold "
                    "two classes, or all hold numbers. Correct it, or set task to regression.",
                )
        found = [decided(name, "regression") for name in names]
        what, why = "Chose regression", "The targets are numbers, and not all of two values"
        found[0][2].extend([Decision(what=what, why=why, setting="task")] * (_task(recipe) is None))
    targets, values = map(
        list, zip(*(_with_positive(*one[:2], recipe) for one in found), strict=True)
    )
    weights, exposure = (
        None if name is None else amount_column(column_of(table, name), table.full_spelling)
        for name in (settings.weights, settings.exposure)
    )
    goal = Goal(
        targets, _loss(recipe), settings.quantile or 0.5, settings.tweedie_power, weights, exposure
    )
    _check(goal, values, recipe)
    return goal, values, [note for _, _, notes in found for note in notes] + _notes(goal, recipe)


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
    return (
        (target, values)
        if position
        else (replace(target, classes=target.classes[::-1]), 1 - values)
    )


def _check(goal: Goal, values: list[Array], recipe: Recipe) -> None:
    settings, prediction, is_values = recipe.objective, recipe.prediction, goal.kind == "values"
    is_counts = goal.loss in ("poisson", "tweedie")
    faults = {
        "objective.loss, quantile, exposure and log_target are for regression": not is_values
        and (goal.loss or settings.log_target),
        "objective.quantile needs the quantile loss": settings.quantile and goal.loss != "quantile",
        "objective.exposure needs the poisson or tweedie loss": goal.exposure and not is_counts,
        f"The {goal.loss} loss already works on a log scale. Leave out "
        "objective.log_target": is_counts and settings.log_target,
        "objective.balance is for one target of classes": settings.balance != "none"
        and goal.kind != "classes",
        "objective.monotonic is for one target, of numbers or of two classes": settings.monotonic
        and goal.objective.width > 1,
        "A positive class, a threshold and costs are for targets of two "
        "classes": not goal.has_threshold
        and any(
            one is not None
            for one in (prediction.positive_class, prediction.threshold, prediction.costs)
        ),
    }
    for fault, is_there in faults.items():
        if is_there:
            raise SettingError(f"{fault}.")
    for target, own in zip(goal.targets, values, strict=True):
        if (is_counts or settings.log_target) and (least := np.nanmin(own)) < 0:
            asked = f"the {goal.loss} loss" if is_counts else "a log target"
            raise ColumnError(
                target.name, f"goes down to {least:g}, and {asked} needs values of 0 or more."
            )


def _notes(goal: Goal, recipe: Recipe) -> list[Decision]:
    settings, said = recipe.objective, "The settings say so"
    loss = f"Minimised the {goal.loss} loss" + f" at {goal.quantile:g}" * (goal.loss == "quantile")
    balance = {
        "weights": "Weighted the classes evenly",
        "smote": "Made up rows of the smaller classes by SMOTE",
    }
    notes = {
        "objective.loss": goal.loss
        and (loss, said if settings.loss else "The other settings call for it"),
        "objective.log_target": settings.log_target and ("Fitted the target's logarithm", said),
        "prediction.positive_class": recipe.prediction.positive_class is not None
        and (f"Took {goal.targets[0].classes[1]!r} as the positive class", said),
        "objective.balance": settings.balance in balance
        and (f"{balance[settings.balance]}, in training rows only", said),
    }
    return [Decision(what=note[0], why=note[1], setting=key) for key, note in notes.items() if note]
