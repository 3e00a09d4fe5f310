"""What a call asks for, as a recipe and the things that a recipe cannot hold."""

import inspect
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fitwright.api.settings import starting_recipe
from fitwright.errors import SettingError
from fitwright.model.own_code import OwnCode
from fitwright.recipe.files import TABLE_SETTINGS
from fitwright.recipe.settings import Recipe


@dataclass(frozen=True)
class Request:
    """`frames` has the tables that are in memory, by setting. The recipe names the others."""

    recipe: Recipe
    frames: Mapping[str, Any] = field(default_factory=dict)
    own: Mapping[str, OwnCode] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        changes: Mapping[str, Any],
        file: str | os.PathLike[str] | None = None,
        trust: bool = False,
        defaults: Mapping[str, Any] | None = None,
    ) -> "Request":
        """`changes` has settings by their dotted paths, and may have tables and code among them."""
        changes, frames, own = dict(changes), {}, dict[str, OwnCode]()
        for path in TABLE_SETTINGS:
            if isinstance(source := changes.get(path), str | os.PathLike):
                changes[path] = os.fspath(source)
            elif source is not None:
                frames[path] = changes.pop(path)
        if callable(changes.get("metric")):
            changes["metric"] = _named(changes["metric"], own, is_function=True)
        if not isinstance(learners := changes.get("search.learners"), str | None):
            learners = learners if isinstance(learners, list | tuple) else [learners]
            changes["search.learners"] = [
                one if isinstance(one, str) else _named(one, own) for one in learners
            ]
        recipe = starting_recipe(file, changes, defaults).changed(dict.fromkeys(frames))
        if "validation.table" in frames:
            recipe = recipe.changed({"found": None})
        settings = recipe.validation
        if (settings.table or "validation.table" in frames) and (
            settings.folds or settings.group or settings.time
        ):
            raise SettingError(
                "A validation table takes the place of folds. Leave out "
                "validation.folds, group and time."
            )
        if "validation.test_table" in frames or recipe.validation.test_table:
            recipe = recipe.changed({"validation.test_share": 0.0})
        return cls(recipe, frames, own).with_code(trust)

    def with_code(self, trust: bool) -> "Request":
        """With all the code that the recipe names."""
        missing = [path for path in code_paths(self.recipe) if path not in self.own]
        return replace(
            self, own={**self.own, **{path: OwnCode.imported(path, trust) for path in missing}}
        )

    def source(self, path: str) -> Any:
        return self.frames.get(path, self.recipe.at(path))


def code_paths(recipe: Recipe) -> list[str]:
    names = [recipe.metric or "", *(recipe.search.learners or ())]
    if recipe.found is not None:
        members = (*recipe.found.members, *recipe.found.teachers)
        names[1:] = [member.learner for member in members]
    return [name for name in dict.fromkeys(names) if ":" in name]


def flattened(settings: Mapping[str, Any], groups: Mapping[str, Any]) -> dict[str, Any]:
    """Settings by their dotted paths. Those in `settings` that are not None win."""
    changes = dict(settings)
    for group, values in groups.items():
        if group == "found" or not isinstance(values, Mapping):
            changes[group] = values  # if it is a fault, the recipe will name it
            continue
        for name, value in values.items():
            if changes.get(f"{group}.{name}") is None:
                changes[f"{group}.{name}"] = value
    return changes


def _named(value: Any, own: dict[str, OwnCode], is_function: bool = False) -> str:
    code = OwnCode.of(value)
    if is_function and not inspect.isroutine(value):  # such as a partial, which no path leads to
        code = OwnCode(f"<object>:{OwnCode.of(getattr(value, 'func', value)).name}", value)
    if own.setdefault(code.path, code).value is not value:
        raise SettingError(
            f"Two learners are of the class {code.name}. Give one, and its other settings "
            "in search.ranges."
        )
    return code.path
