"""The first step of a run: settle its recipe, and start its workers."""

import os
from collections.abc import Mapping
from typing import Any

from fitwright.compute.limits import allowed_cores, free_memory
from fitwright.compute.workers import WORKER_BYTES, warm_up
from fitwright.recipe.files import read_settings
from fitwright.recipe.group import checked, given, with_changes
from fitwright.recipe.settings import Recipe

# More are started once the table's size is known.
FIRST_WORKERS = 2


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
    values = _without_stale_members(values, changes)
    recipe = checked(Recipe, with_changes(values, changes))
    if free_memory(recipe.compute.memory_gb) > 10 * WORKER_BYTES:
        warm_up(min(FIRST_WORKERS, allowed_cores(recipe.compute.cores)))
    return recipe


def _without_stale_members(values: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Another target, or a setting of the search, asks for a new search."""
    has_new_target = changes.get("target", values.get("target")) != values.get("target")
    if has_new_target and "target" in values:
        values = with_changes(values, {"task": None, "metric": None})
    if has_new_target or any(path.startswith("search.") for path in changes):
        return with_changes(values, {"search.members": None, "search.intercept": 0.0})
    return values


def _has(values: Mapping[str, Any], path: str) -> bool:
    group, _, name = path.partition(".")
    return isinstance(values.get(group), Mapping) and name in values[group]
