"""A user's own learner or metric. Files keep its import path, and import it only on trust."""

import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from typing import Any

from fitwright.errors import FitwrightError, OutputError, SettingError


@dataclass(frozen=True, eq=False)
class OwnCode:
    """`path` is MODULE:NAME. `value` is what it names, or an instance of that."""

    path: str
    value: Any

    @classmethod
    def of(cls, value: Any) -> "OwnCode":
        named = value if hasattr(value, "__qualname__") else type(value)
        return cls(f"{named.__module__}:{named.__qualname__}", value)

    @classmethod
    def imported(
        cls, path: str, trust: bool, fault: type[FitwrightError] = SettingError
    ) -> "OwnCode":
        if not cls(path, None).is_importable:
            raise fault(f"{path!r} has no import path. Define it at a module's top level.")
        if not trust:
            raise fault(
                f"{path!r} is Python code, which runs when it is imported. If you trust it, "
                "pass trust=True, or --trust on the command line."
            )
        module, _, name = path.partition(":")
        try:
            return cls(
                path, reduce(getattr, name.split("."), import_module(module.removesuffix(".py")))
            )
        except Exception as error:
            raise fault(
                f"Cannot import {path!r} ({type(error).__name__}: {error}). Install its module, "
                "or put it on PYTHONPATH."
            ) from None

    @property
    def name(self) -> str:
        return self.path.rpartition(":")[2].rpartition(".")[2]

    @property
    def is_importable(self) -> bool:
        return "<" not in self.path

    def importable_path(self) -> str:
        if not self.is_importable:
            raise OutputError(f"Cannot save {self.name}. Define it at the top level of a module.")
        return self.path

    def __reduce__(self) -> tuple[Callable[..., "OwnCode"], tuple[Any, ...]]:
        import cloudpickle

        return _in_worker, (self.path, sys.path, cloudpickle.dumps(self.value))


@dataclass(frozen=True)
class Unsaveable:
    """An object in a model's state that works in memory, and that no file may hold."""

    value: Any
    reason: str


def _in_worker(path: str, folders: list[str], value: bytes) -> OwnCode:
    """A worker may have been started before the module's folder was on the path."""
    sys.path.extend(folder for folder in folders if folder not in sys.path)
    return OwnCode(path, pickle.loads(value))
