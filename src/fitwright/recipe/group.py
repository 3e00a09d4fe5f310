"""What every group of settings shares: checking, changing, and help."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from fitwright.errors import SettingError, suggestion

Names = Annotated[
    list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)
]
Lower = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)


def as_choice(word: Any) -> Any:
    """'Random Forest' and 'random-forest' are 'random_forest'. An import path stays as it is."""
    if not isinstance(word, str) or ":" in word:
        return word
    return "_".join(word.lower().replace("-", " ").split())


def _as_choices(words: Any) -> Any:
    words = [words] if isinstance(words, str) else words
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        return words
    return list(dict.fromkeys(as_choice(one.strip()) for word in words for one in word.split(",")))


Choice, Choices = BeforeValidator(as_choice), BeforeValidator(_as_choices)
# What other libraries call our settings.
_USUAL_NAMES = {
    "sep": "separator",
    "delimiter": "separator",
    "time_limit": "time_budget",
    "label": "target",
    "sample_weight": "weights",
    "class_weight": "balance",
    "groups": "group",
    "cv": "folds",
    "n_trials": "trials",
}
_BRANCH = re.compile(r"\w+\[.*\]|str|int|float|bool")


class Group(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
    )


G = TypeVar("G", bound=Group)


def with_changes(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with some settings replaced, each named by its dotted path."""
    merged = dict(values)
    for path, value in changes.items():
        group, _, name = path.rpartition(".")
        if not group:
            merged[name] = value
        elif isinstance(current := merged.get(group) or {}, Mapping | Group):
            merged[group] = {**dict(current), name: value}
    return merged


def checked(group: type[G], values: Mapping[str, Any]) -> G:
    """Build a group, or raise one error that names every bad setting."""
    try:
        return group.model_validate(values)
    except ValidationError as error:
        faults = dict.fromkeys(_explain(group, fault) for fault in error.errors())
        raise SettingError(" ".join(faults)) from None


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def help_text(group: Any, path: str) -> str:
    name, _, rest = path.partition(".")
    field = group.model_fields[name]
    return help_text(field.annotation, rest) if rest else field.description or ""


def setting_paths(group: type[Group]) -> list[str]:
    paths = list(group.model_fields)
    for name, field in group.model_fields.items():
        if isinstance(field.default, Group):
            paths += [f"{name}.{inner}" for inner in type(field.default).model_fields]
    return paths


def _explain(root: type[Group], fault: Any) -> str:
    # pydantic adds the branch of a union, such as literal[...], to the place.
    place = [str(part) for part in fault["loc"] if not _BRANCH.fullmatch(str(part))]
    path = ".".join(place)
    if fault["type"] == "missing":
        return f"The setting {path!r} is required."
    if fault["type"] == "extra_forbidden":
        known = setting_paths(root)
        ours = _USUAL_NAMES.get(place[-1], place[-1])
        moved = [other for other in known if f".{other}".endswith(f".{ours}")]
        return f"There is no setting {path!r}. {suggestion(moved[0] if moved else path, known)}"
    if fault["type"] == "value_error" and isinstance(fault["input"], Mapping):
        return f"The settings of {path!r} do not fit: {fault['ctx']['error']}."
    shown = repr(fault["input"])
    if (
        "storage_options" in place
        or "://" in shown
        or not isinstance(fault["input"], str | float | int)
    ):
        shown = "that"  # it may hold a password
    return f"The setting {path!r} cannot be {shown}. {fault['msg']}."
