"""The first step of a run: settle its recipe, and start its workers."""

import os
from collections.abc import Mapping
from typing import Any

from fitwright.compute.limits import allowed_cores, free_memory
from fitwright.compute.workers import WORKER_BYTES, warm_up
from fitwright.errors import SettingError
from fitwright.recipe.files import read_settings
from fitwright.recipe.group import checked, given, with_changes
from fitwright.recipe.settings import Recipe

# More are started once the table's size is known.
FIRST_WORKERS = 2
# A threshold takes the place of a file's costs, and costs that of its threshold.
RULES = ("prediction.threshold", "prediction.false_positive_cost", "prediction.false_negative_cost")


def starting_recipe(
    file: str | os.PathLike[str] | None,
    changes: Mapping[str, Any],
    defaults: Mapping[str, Any] | None = None,
) -> Recipe:
    """`changes` that are not None, over the file, over `defaults`. Keys are dotted paths."""
    changes = given(changes)
    values = {} if file is None else read_settings(file)
    values = with_changes(
        values, {p: v for p, v in (defaults or {}).items() if not _has(values, p)}
    )
    targets = changes.get("target", "")
    if not all(
        isinstance(one, str | int)
        for one in (targets if isinstance(targets, list | tuple) else [targets])
    ):
        raise SettingError(
            "The target is a column's name, or a list of them. Give one table that has those too."
        )
    if changes.keys() & set(RULES):
        values = with_changes(
            values, dict.fromkeys(RULES[1:] if RULES[0] in changes else RULES[:1])
        )
    values = _without_stale_members(values, changes)
    recipe = checked(Recipe, with_changes(values, changes))
    if recipe.found is not None and recipe.found.checksum not in (None, recipe.checksum()):
        recipe = recipe.changed({"found": None})
    start_workers(recipe)
    return recipe


def start_workers(recipe: Recipe) -> None:
    if free_memory(recipe.compute.memory_gb) > 10 * WORKER_BYTES:
        warm_up(min(FIRST_WORKERS, allowed_cores(recipe.compute.cores)))


def _without_stale_members(values: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Another target or task, or a setting of the search, asks for a new search."""
    asked = {key: changes.get(key, values[key]) for key in ("target", "task") if key in values}
    if any(value not in (values[key], [values[key]]) for key, value in asked.items()):
        values = with_changes(
            values, dict.fromkeys(("task", "metric", "prediction.positive_class", "found"))
        )
    is_steered = any(path.startswith("search.") for path in changes)
    return with_changes(values, {"found": None}) if is_steered else values


def _has(values: Mapping[str, Any], path: str) -> bool:
    group, _, name = path.partition(".")
    return isinstance(values.get(group), Mapping) and name in values[group]
