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
    if not isinstance(changes.get("target", ""), str | int):
        raise SettingError(
            "The target is a column's name. Give one table that has that column too."
        )
    values = _without_stale_members(values, changes)
    recipe = checked(Recipe, with_changes(values, changes))
    if free_memory(recipe.compute.memory_gb) > 10 * WORKER_BYTES:
        warm_up(min(FIRST_WORKERS, allowed_cores(recipe.compute.cores)))
    return recipe


def _without_stale_members(values: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Another target or task, or a setting of the search, asks for a new search."""
    is_new = {
        key: key in values and changes.get(key, values[key]) != values[key]
        for key in ("target", "task")
    }
    if any(is_new.values()):
        values = with_changes(values, {"task": None, "metric": None})
    if any(is_new.values()) or any(path.startswith("search.") for path in changes):
        found = {"search.members": None, "search.members_rows": None, "search.intercept": 0.0}
        return with_changes(values, found)
    return values


def _has(values: Mapping[str, Any], path: str) -> bool:
    group, _, name = path.partition(".")
    return isinstance(values.get(group), Mapping) and name in values[group]
