"""Flags for the settings of a run. A flag's help and its checks are those of its setting."""

import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from fitwright.cli.options import Command, setting, shared
from fitwright.errors import SettingError

SWITCH = ""
# For each flag, its setting and what it takes. With "..." it can be repeated.
GOAL = {
    "target": ("target", "COLUMN..."),
    "task": ("task", "NAME"),
    "metric": ("metric", "NAME"),
    "seed": ("seed", "N"),
    "weights": ("objective.weights", "COLUMN"),
    "loss": ("objective.loss", "NAME"),
    "exposure": ("objective.exposure", "COLUMN"),
    "cores": ("compute.cores", "N"),
    "memory_gb": ("compute.memory_gb", "GB"),
}
VALIDATION = {
    "folds": ("validation.folds", "N"),
    "stratify": ("validation.stratify", SWITCH),
    "group": ("validation.group", "COLUMN"),
    "time": ("validation.time", "COLUMN"),
    "gap": ("validation.gap", "LENGTH"),
    "validation": ("validation.table", "FILE"),
}
BUDGET = {"time_budget": ("search.time_budget", "SECONDS"), "trials": ("search.trials", "N")}
SELECTION = {
    "keep": ("selection.keep", "N"),
    "least_variance": ("selection.least_variance", "VARIANCE"),
    "most_correlation": ("selection.most_correlation", "R"),
}
TRAINING = {
    "test_share": ("validation.test_share", "SHARE"),
    "test": ("validation.test_table", "FILE"),
    "group_copies": ("validation.group_copies", SWITCH),
    "learner": ("search.learners", "NAME..."),
    "tuning": ("search.tuning", "HOW"),
    "range": ("search.ranges", "LEARNER.SETTING=VALUES..."),
    "stop_at_score": ("search.stop_at_score", "SCORE"),
    "patience": ("search.patience", "N"),
    "ensemble": ("search.ensemble", "HOW"),
    "max_size_mb": ("search.max_size_mb", "MB"),
    "max_predict_ms": ("search.max_predict_ms", "MS"),
    "predict_rows": ("search.predict_rows", "N"),
    "max_rows": ("search.max_rows", "N"),
    "quantile": ("objective.quantile", "SHARE"),
    "tweedie_power": ("objective.tweedie_power", "POWER"),
    "log_target": ("objective.log_target", SWITCH),
    "monotonic": ("objective.monotonic", "COLUMN=DIRECTION..."),
    "balance": ("objective.balance", "HOW"),
    "self_training": ("objective.self_training", SWITCH),
    "positive_class": ("prediction.positive_class", "LABEL"),
    "threshold": ("prediction.threshold", "VALUE"),
    "false_positive_cost": ("prediction.false_positive_cost", "COST"),
    "false_negative_cost": ("prediction.false_negative_cost", "COST"),
    "negative": ("prediction.negative", SWITCH),
    "interval": ("prediction.interval", "SHARE"),
    "features": ("features.candidates", "NAME..."),
    "always_features": ("features.always", "NAME..."),
    "date_parts": ("features.date_parts", "NAME..."),
    "pretrained": ("features.pretrained", SWITCH),
    "select": ("selection.method", "HOW"),
}


def _allow_own_code(is_trusted: bool) -> bool:
    if is_trusted:
        sys.path.append(os.getcwd())  # noqa: PTH109
    return is_trusted


Trust = Annotated[
    bool,
    typer.Option(
        "--trust",
        callback=_allow_own_code,
        help="Import the learners and metrics that are named as MODULE:NAME.",
    ),
]


def with_settings(flags: dict[str, tuple[str, str]]) -> Callable[[Command], Command]:
    """A decorator that hands a command `settings`, by their dotted paths."""

    def finish(**values: Any) -> dict[str, Any]:
        return {flags[flag][0]: _value(flag, flags[flag][1], one) for flag, one in values.items()}

    return shared("settings", {flag: _option(flag, *one) for flag, one in flags.items()}, finish)


def by_path(**groups: dict[str, Any]) -> dict[str, Any]:
    return {f"{group}.{name}": one for group, own in groups.items() for name, one in own.items()}


def _option(flag: str, path: str, takes: str) -> Any:
    name = flag.replace("_", "-")
    if takes == SWITCH:
        return Annotated[bool | None, setting(path, f"--{name}/--no-{name}")]
    option = setting(path, f"--{name}", metavar=takes)
    return (
        Annotated[list[str] | None, option]
        if takes.endswith("...")
        else Annotated[str | None, option]
    )


def _value(flag: str, takes: str, given: Any) -> Any:
    if given == []:
        return None
    if given is None or "=" not in takes:
        return given
    pairs: dict[str, Any] = {}
    for text in given:
        key, has_value, value = text.rpartition("=")
        owner, has_owner, name = key.rpartition(".")
        is_nested = "." in takes.removesuffix("...")
        if not has_value or (is_nested and not has_owner):
            raise SettingError(f"--{flag} takes {takes.removesuffix('...')}, and not {text!r}.")
        if is_nested:
            pairs.setdefault(owner, {})[name.replace("-", "_")] = value
        else:
            pairs[key] = value
    return pairs
