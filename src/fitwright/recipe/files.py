"""`recipe.yaml`."""

import os
from pathlib import Path
from typing import Any

import yaml

from fitwright.errors import SettingError
from fitwright.recipe.settings import Recipe

FORMAT_VERSION = 1


def recipe_yaml(recipe: Recipe) -> str:
    values = {"format_version": FORMAT_VERSION, **recipe.model_dump(exclude_defaults=True)}
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True)


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A recipe file's settings, not yet checked, since flags may add to them."""
    try:
        values = yaml.safe_load(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise SettingError(f"Cannot read the recipe {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise SettingError(f"The recipe {path} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise SettingError(f"The recipe {path} holds no settings. Start with 'target: COLUMN'.")
    if (found := values.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise SettingError(
            f"The recipe {path} has format {found}, and this fitwright reads format "
            f"{FORMAT_VERSION}. Upgrade fitwright."
        )
    return values
