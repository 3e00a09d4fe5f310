"""Automated machine learning for tables.

Names load on first use, so that `import fitwright` imports no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fitwright.errors import (
    ColumnError,
    DataError,
    FitwrightError,
    FitwrightWarning,
    ModelFileError,
    OutputError,
    SettingError,
    TrainingError,
)

if TYPE_CHECKING:
    from fitwright.api.estimators import AutoClassifier, AutoRegressor
    from fitwright.api.functions import load, resume, select_features, train
    from fitwright.api.model import Model
    from fitwright.api.tables import clean, profile, read, sample, write

__all__ = [
    "AutoClassifier",
    "AutoRegressor",
    "ColumnError",
    "DataError",
    "FitwrightError",
    "FitwrightWarning",
    "Model",
    "ModelFileError",
    "OutputError",
    "SettingError",
    "TrainingError",
    "clean",
    "load",
    "profile",
    "read",
    "resume",
    "sample",
    "select_features",
    "train",
    "write",
]

_HOMES = {
    "AutoClassifier": "estimators",
    "AutoRegressor": "estimators",
    "Model": "model",
    **dict.fromkeys(("load", "resume", "select_features", "train"), "functions"),
    **dict.fromkeys(("read", "write", "profile", "clean", "sample"), "tables"),
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("fitwright")
    if name not in _HOMES:
        raise AttributeError(f"module 'fitwright' has no attribute {name!r}")
    return getattr(import_module(f"fitwright.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
