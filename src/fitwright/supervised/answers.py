"""Predictions as users read them."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from fitwright.measures.arrays import Array
from fitwright.measures.metrics import Outcome
from fitwright.recipe.search import Spread
from fitwright.supervised import intervals
from fitwright.supervised.goal import Goal


def standard(goal: Goal, values: Array) -> Array:
    """One row for each target."""
    return ((values.reshape(len(values), len(goal.targets)) - goal.centres) / goal.spreads).T


def bounds(goal: Goal, spreads: Sequence[Spread], predicted: Array, level: float) -> Array:
    """For each row and target, a lower and an upper bound."""
    own = standard(goal, predicted)
    return in_units(goal, lambda at: intervals.bounds(spreads[at], own[at], level))


def in_units(goal: Goal, bounds_of: Callable[[int], Array]) -> Array:
    found = [
        np.maximum(bounds_of(at) * target.spread + target.centre, goal.floors[at])
        for at, target in enumerate(goal.targets)
    ]
    return np.stack(found, axis=1)


def coverage(outcome: Outcome, bounds: Array) -> float:
    truth = outcome.truth.reshape(bounds.shape[:2])
    return float(((bounds[..., 0] <= truth) & (truth <= bounds[..., 1])).mean())


def tabulate(
    goal: Goal, predicted: Array, chosen: Array, bounds: Array | None, truth: Array | None = None
) -> pl.DataFrame:
    """With several targets, each column's name ends in its target's."""
    columns = []
    for at, target in enumerate(goal.targets):
        own = {} if truth is None else {"actual": truth}
        own = {
            name: one[:, at] if goal.is_several else one
            for name, one in {**own, "prediction": chosen}.items()
        }
        cells = {
            name: pl.Series(target.classes).gather(one) if target.classes else pl.Series(one)
            for name, one in own.items()
        }
        if bounds is not None:
            cells |= {"lower": pl.Series(bounds[:, at, 0]), "upper": pl.Series(bounds[:, at, 1])}
        if goal.kind == "labels":
            cells["probability"] = pl.Series(predicted[:, at])
        elif goal.kind == "classes":
            cells |= {
                f"probability_{label}": pl.Series(one)
                for label, one in zip(target.classes, predicted.T, strict=True)
            }
        cells = {name: one.fill_nan(None) if goal.exposure else one for name, one in cells.items()}
        columns += [
            one.alias(name + f"_{target.name}" * goal.is_several) for name, one in cells.items()
        ]
    return pl.DataFrame(columns)
