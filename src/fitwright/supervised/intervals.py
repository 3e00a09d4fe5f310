"""Conformal prediction intervals, from out-of-fold errors.

An error is measured against the usual error for predictions of its size, so an interval widens
where the model is less sure. Everything here is in standard deviations of the target.
"""

import numpy as np

from fitwright.errors import SettingError
from fitwright.measures.arrays import Array
from fitwright.recipe.objective import LEAST_LEVEL, MOST_LEVEL
from fitwright.recipe.search import Spread
from fitwright.search.folds import GROUPS

_LOWER = np.array([0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25])
SHARES = np.append(_LOWER, 1 - _LOWER[::-1])
MOST_KNOTS = 10
ROWS_A_KNOT = 80


def fit_spread(actual: Array, predicted: Array, power: float) -> Spread:
    errors, count = (actual - predicted) / np.maximum(_growth(predicted, power), 1e-12), len(actual)
    parts = np.array_split(np.argsort(predicted), np.clip(count // ROWS_A_KNOT, 1, MOST_KNOTS))
    knots = np.array([predicted[part].mean() for part in parts])
    scales = np.array([np.abs(errors[part]).mean() for part in parts])
    scales = np.maximum(scales, 0.05 * scales.mean() + 1e-12)
    ordered = np.sort(errors / np.interp(predicted, knots, scales))
    # These ranks make the coverage hold for a finite number of rows.
    ranks = np.where(SHARES < 0.5, np.floor(SHARES * (count + 1)), np.ceil(SHARES * (count + 1)))
    quantiles = ordered[np.clip(ranks.astype(int) - 1, 0, count - 1)]
    return Spread(
        predictions=_short(knots), scales=_short(scales), quantiles=_short(quantiles), power=power
    )


def bounds(spread: Spread, predicted: Array, level: float) -> Array:
    """A lower and an upper bound for each row."""
    if not (isinstance(level, int | float | np.floating) and LEAST_LEVEL <= level <= MOST_LEVEL):
        raise SettingError(
            f"An interval's level is from {LEAST_LEVEL} to {MOST_LEVEL}, and cannot be {level!r}."
        )
    ends = np.interp([(1 - level) / 2, (1 + level) / 2], SHARES, spread.quantiles)
    scales = np.interp(predicted, spread.predictions, spread.scales)
    return predicted[:, None] + np.outer(scales * _growth(predicted, spread.power), ends)


def honest_bounds(actual: Array, predicted: Array, power: float, level: float) -> Array:
    """Each group of rows gets the bounds that the other groups give."""
    groups, found = np.arange(len(actual)) % GROUPS, np.empty((len(actual), 2))
    for own in (groups == group for group in np.unique(groups)):
        others = own if own.all() else ~own
        found[own] = bounds(
            fit_spread(actual[others], predicted[others], power), predicted[own], level
        )
    return found


def _growth(predicted: Array, power: float) -> Array:
    return np.abs(predicted) ** power


def _short(values: Array) -> list[float]:
    return [float(f"{value:.5g}") for value in values]
