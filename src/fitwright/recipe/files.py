"""`recipe.yaml`."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from fitwright.errors import SettingError
from fitwright.recipe.group import with_changes
from fitwright.recipe.settings import Recipe

FORMAT_VERSION = 1
TABLE_SETTINGS = ("data.source", "validation.table", "validation.test_table")


class _Dumper(yaml.SafeDumper):
    """A list of plain values takes one line."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        is_plain = not any(isinstance(item, dict | list) for item in sequence)
        return super().represent_sequence(tag, sequence, is_plain)


def recipe_yaml(recipe: Recipe) -> str:
    values = {"format_version": FORMAT_VERSION, **recipe.model_dump(exclude_defaults=True)}
    # Python and the command line differ in the default of this one.
    values = with_changes(values, {"validation.test_share": recipe.validation.test_share})
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A recipe file's settings, not yet checked, since flags may add to them."""
    try:
        values = yaml.safe_load(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise SettingError(f"Cannot read the recipe {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        # The line is not quoted, as it may hold a key.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "not text")
        place = f", line {mark.line + 1}," if mark else ""
        raise SettingError(f"The recipe {path}{place} is not valid YAML: {problem}.") from None
    if not isinstance(values, dict):
        raise SettingError(f"The recipe {path} holds no settings. Start with 'target: COLUMN'.")
    if (found := values.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise SettingError(
            f"The recipe {path} has format {found}, and this fitwright reads format "
            f"{FORMAT_VERSION}. Upgrade fitwright."
        )
    for setting in TABLE_SETTINGS:
        group, _, name = setting.partition(".")
        if isinstance(values.get(group), dict) and isinstance(
            source := values[group].get(name), str
        ):
            values[group][name] = from_folder(source, Path(path).expanduser().parent)
    return values


def seen_from(source: str, folder: Path) -> str:
    """A local table's path, as a file in that folder names it."""
    with suppress(ValueError):  # on Windows, another drive has no relative path
        if _is_local(source):
            return Path(
                os.path.relpath(Path(source).expanduser().resolve(), folder.resolve())
            ).as_posix()
    return source


def from_folder(source: str, folder: Path) -> str:
    return str(folder / Path(source).expanduser()) if _is_local(source) else source


def _is_local(source: str) -> bool:
    return not re.match(r"[A-Za-z][\w+]+:", source)
