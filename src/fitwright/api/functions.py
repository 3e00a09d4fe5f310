"""The public functions for models. Their heavy imports come late, for the budget to count them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from fitwright.compute.clock import Clock
from fitwright.errors import SettingError

if TYPE_CHECKING:
    from fitwright.api.model import Model


def train(
    table: Any,
    target: str | None = None,
    *,
    time_budget: float | None = None,
    task: str | None = None,
    metric: str | None = None,
    test: Any = None,
    seed: int | None = None,
    recipe: str | os.PathLike[str] | None = None,
    **groups: Mapping[str, Any],
) -> Model:
    """Learn to predict the `target` column from the others, within `time_budget` seconds.

    `test` is a share of rows to hold out, or a table of test rows. `recipe` is the path of a
    `recipe.yaml`, whose settings the other arguments replace. The groups are `data`, `columns`,
    `cleaning`, `validation`, `search` and `compute`, each a dict of settings.
    """
    clock = Clock()
    from fitwright.api.settings import starting_recipe

    is_share = isinstance(test, int | float)
    changes = {
        "target": target,
        "task": task,
        "metric": metric,
        "seed": seed,
        "search.time_budget": time_budget,
        "validation.test_share": test if is_share else None if test is None else 0.0,
    }
    for group, values in groups.items():
        if not isinstance(values, Mapping):
            changes[group] = values  # the recipe will name it as a fault
            continue
        for name, value in values.items():
            if changes.get(f"{group}.{name}") is None:
                changes[f"{group}.{name}"] = value
    settings = starting_recipe(recipe, changes)
    if table is None:
        raise SettingError("No table was given. Give a file's path or a data frame.")
    from fitwright.api.runs import run_training

    return run_training(table, settings, clock, None if is_share else test).model


def load(path: str | os.PathLike[str]) -> Model:
    """Open a saved model. No code in the file is run."""
    from fitwright.api.model import Model
    from fitwright.model.file import load_model

    return load_model(path, {Model.kind: Model})
