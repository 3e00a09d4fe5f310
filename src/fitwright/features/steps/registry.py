"""The steps that a candidate can name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from fitwright.features.rows import Rows
from fitwright.features.steps import (
    arithmetic,
    balance,
    bins,
    dense,
    flags,
    frequencies,
    geometry,
    group_aggregates,
    pairs,
    target_means,
    text_scores,
    transforms,
)
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State


@dataclass(frozen=True)
class Step:
    """`fit` also returns the training rows as transformed, which may differ from `apply`'s."""

    fit: Callable[[Rows], tuple[State, Rows]]
    apply: Callable[[State, Array], Array]
    # The names of the columns that come out, given those that go in.
    names: Callable[[State, list[str]], list[str]]
    # About how many columns come out, given the levels of those that go in.
    columns: Callable[[Array], int]
    # Whether it only brings columns into the form that a learner takes.
    is_scaling: bool = False


def _adding(module: Any, most: int) -> Step:
    return Step(module.fit, module.apply, module.names, lambda levels: len(levels) + most)


def _means(least_levels: int, whole_numbers: bool) -> Step:
    return Step(
        partial(target_means.fit, least_levels=least_levels, whole_numbers=whole_numbers),
        target_means.apply,
        target_means.names,
        lambda levels: len(levels) + 2 * int((levels > 0).sum()),
    )


def _dense(squash: bool, ramps: int, reach: float = 1e4) -> Step:
    fit = partial(dense.fit, squash=squash, ramps=ramps, reach=reach)
    return Step(fit, dense.apply, dense.names, partial(dense.columns, ramps=ramps), True)


STEPS = {
    "text_scores": _adding(text_scores, text_scores.MOST_OUTPUTS),
    "category_means": _means(least_levels=3, whole_numbers=False),
    "large_category_means": _means(least_levels=30, whole_numbers=False),
    "value_means": _means(least_levels=3, whole_numbers=True),
    "pairs": _adding(pairs, pairs.MOST_PAIRS),
    "arithmetic": _adding(arithmetic, 6 * arithmetic.MOST_MADE),
    "group_aggregates": _adding(group_aggregates, 4 * group_aggregates.MOST_MADE),
    "frequencies": _adding(frequencies, 3 * frequencies.MOST_COLUMNS),
    "transforms": _adding(transforms, 2 * transforms.MOST_COLUMNS),
    "bins": _adding(bins, 4 * bins.MOST_COLUMNS),
    "flags": _adding(flags, 2 * flags.MOST_COLUMNS),
    "pca": Step(
        geometry.fit_components,
        geometry.components,
        geometry.component_names,
        lambda levels: 5 * len(levels),
    ),
    "clusters": Step(
        geometry.fit_clusters,
        geometry.distances,
        geometry.distance_names,
        lambda levels: 5 * len(levels),
    ),
    "standardise": _dense(squash=False, ramps=0),
    "standardise_and_clip": _dense(squash=False, ramps=0, reach=5),
    "squash": _dense(squash=True, ramps=0),
    "squash_and_ramps": _dense(squash=True, ramps=12),
    "class_weights": Step(balance.fit_weights, balance.apply, balance.names, lambda _: 1),
    "smote": Step(balance.fit_smote, balance.apply, balance.names, lambda levels: 6 * len(levels)),
}
