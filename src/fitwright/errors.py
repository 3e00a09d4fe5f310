"""Faults in the user's input. Each message names the place, the cause and the fix."""

import contextlib
import re
import warnings
from collections.abc import Iterable
from pathlib import Path


class FitwrightError(Exception):
    """Base of every error that the user can mend."""


class DataError(FitwrightError, ValueError):
    """A table cannot be read or used."""


class ColumnError(DataError):
    """One column is absent, ambiguous or unusable."""

    def __init__(self, column: str, problem: str) -> None:
        super().__init__(column, problem)
        self.column = column
        self.problem = problem

    def __str__(self) -> str:
        return f"Column {self.column!r} {self.problem}"


class SettingError(FitwrightError, ValueError):
    """A setting has a value that is not allowed."""


class ModelFileError(FitwrightError):
    """A model file is absent, damaged or too new."""


class OutputError(FitwrightError):
    """A file cannot be written where it was asked for."""


class TrainingError(FitwrightError):
    """No learner produced a model."""


class FitwrightWarning(UserWarning):
    """The work went on, but the user should know of something in the data."""


def warn(message: str) -> None:
    """Warn, pointing at the caller's own line."""
    import inspect

    package = (str(Path(__file__).parent), contextlib.__file__)
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FitwrightWarning, stacklevel=level)


def listed(values: Iterable[object], most: int = 5) -> str:
    """The first few values, quoted, for a message."""
    every = list(values)
    shown = ", ".join(_shortened(repr(value)) for value in every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence with the nearest choice, or with the choices when none is near."""
    import difflib

    spellings = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(wrong.casefold(), spellings, n=1, cutoff=0.5)
    if near:
        return f"Did you mean {spellings[near[0]]!r}?"
    return f"Choose from {listed(spellings.values(), most=20)}."


def printable(text: str) -> str:
    """With control characters spelt out, so that users' text cannot steer a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def _shortened(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:56]}...{text[-1]}"
