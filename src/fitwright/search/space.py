"""Where tuning may take each learner's settings: our ranges, under the user's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fitwright.errors import SettingError, suggestion
from fitwright.learners.own import parameters
from fitwright.recipe.search import Span
from fitwright.search.candidate import Candidate

GRID_VALUES = 3
# With no ranges from the user, a grid has this many of a learner's settings.
GRID_SETTINGS = 2
_USUAL_NAMES = {
    "learning_rate": "rate",
    "n_estimators": "rounds",
    "iterations": "rounds",
    "subsample": "row_share",
    "colsample_bytree": "column_share",
    "max_features": "column_share",
    "k": "neighbours",
}


@dataclass(frozen=True)
class Space:
    given: Mapping[str, Mapping[str, Span]] = field(default_factory=dict)

    def spans(self, candidate: Candidate) -> dict[str, Span]:
        """The settings that can move."""
        usual = candidate.module.DEFAULTS
        ours = {
            name: Span(low=type(usual[name])(one.low), high=type(usual[name])(one.high))
            for name, one in candidate.module.RANGES.items()
        }
        spans = {**ours, **self._theirs(candidate)}
        return {name: span for name, span in spans.items() if len(span.values) != 1}

    def grid(self, candidate: Candidate) -> dict[str, list[Any]]:
        spans = self._theirs(candidate) or dict(list(self.spans(candidate).items())[:GRID_SETTINGS])
        shares = np.linspace(0, 1, GRID_VALUES).tolist()
        return {
            name: span.values or list(dict.fromkeys(value_at(span, share) for share in shares))
            for name, span in spans.items()
        }

    def within(self, candidate: Candidate) -> Candidate:
        """With each setting moved to the nearest value that the user allows."""
        spans, settings = self._theirs(candidate), candidate.full_settings()
        moved = {name: _nearest(span, settings.get(name)) for name, span in spans.items()}
        return replace(candidate.with_settings(**moved), pinned=tuple(spans))

    def _theirs(self, candidate: Candidate) -> dict[str, Span]:
        spans = self.given.get(candidate.learner, {})
        usual = parameters(candidate.code) if candidate.code else candidate.module.DEFAULTS
        for name in spans:
            if name.partition("__")[0] not in usual:
                raise SettingError(
                    f"In search.ranges for {candidate.learner}, there is no setting {name!r}. "
                    + suggestion(_USUAL_NAMES.get(name, name), usual)
                )
        if candidate.code:
            return dict(spans)
        return {name: _typed(candidate, name, span) for name, span in spans.items()}


def ends(span: Span) -> tuple[float, float]:
    assert span.low is not None and span.high is not None
    return span.low, span.high


def is_whole(span: Span) -> bool:
    return all(isinstance(end, int) for end in ends(span))


def value_at(span: Span, share: float) -> float:
    """That share of the way through a range, by ratios where it is positive."""
    low, high = ends(span)
    return rounded(span, low * (high / low) ** share if low > 0 else low + share * (high - low))


def share_of(span: Span, value: float) -> float:
    low, high = ends(span)
    value = min(max(value, low), high)
    return np.log(value / low) / np.log(high / low) if low > 0 else (value - low) / (high - low)


def rounded(span: Span, value: float) -> float:
    low, high = ends(span)
    return min(max(round(value) if is_whole(span) else float(f"{value:.2g}"), low), high)


def _nearest(span: Span, value: Any) -> Any:
    is_number = isinstance(value, int | float)
    if not span.values:
        low, high = ends(span)
        return min(max(value, low), high) if is_number else value_at(span, 0.5)
    if is_number and all(isinstance(one, int | float) for one in span.values):
        return min(span.values, key=lambda one: abs(one - value))
    return value if value in span.values else span.values[0]


def _typed(candidate: Candidate, name: str, span: Span) -> Span:
    usual, place = candidate.module.DEFAULTS, f"search.ranges for {candidate.learner}"
    kind, least = type(usual[name]), 2 if name == "leaves" else 1
    values: list[Any] = list(span.values or ends(span))
    for at, value in enumerate(values):
        try:
            values[at] = kind(float(value))
            is_right = values[at] == float(value) and (kind is bool or 0 <= values[at] < np.inf)
        except (TypeError, ValueError, OverflowError):
            is_right = False
        if (
            not is_right
            or (kind is int and values[at] < least)
            or ("share" in name and not 0 < values[at] <= 1)
        ):
            wanted = {bool: "true or false", int: f"a whole number from {least}"}.get(
                kind, "a number from 0"
            )
            wanted = "a share, over 0 and up to 1" if "share" in name else wanted
            raise SettingError(f"In {place}, {name!r} is {wanted}, and cannot be {value!r}.")
    return (
        Span(values=values) if span.values or kind is bool else Span(low=values[0], high=values[1])
    )
