"""The steps that a candidate can name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from fitwright.features.rows import Rows
from fitwright.features.steps import dense, pairs, target_means
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State


@dataclass(frozen=True)
class Step:
    """`fit` also returns the training rows as transformed, which may differ from `apply`'s."""

    fit: Callable[[Rows], tuple[State, Rows]]
    apply: Callable[[State, Array], Array]
    # About how many columns come out, given the levels of those that go in.
    columns: Callable[[Array], int]


def _means(least_levels: int, whole_numbers: bool) -> Step:
    fit = partial(target_means.fit, least_levels=least_levels, whole_numbers=whole_numbers)
    return Step(fit, target_means.apply, lambda levels: len(levels) + 2 * int((levels > 0).sum()))


def _dense(squash: bool, ramps: int, reach: float = 1e4) -> Step:
    fit = partial(dense.fit, squash=squash, ramps=ramps, reach=reach)
    return Step(fit, dense.apply, partial(dense.columns, ramps=ramps))


STEPS = {
    "category_means": _means(least_levels=3, whole_numbers=False),
    "large_category_means": _means(least_levels=30, whole_numbers=False),
    "value_means": _means(least_levels=3, whole_numbers=True),
    "pairs": Step(pairs.fit, pairs.apply, lambda levels: len(levels) + pairs.MOST_PAIRS),
    "standardise": _dense(squash=False, ramps=0),
    "standardise_and_clip": _dense(squash=False, ramps=0, reach=5),
    "squash": _dense(squash=True, ramps=0),
    "squash_and_ramps": _dense(squash=True, ramps=12),
}
