"""How much each column says of the target. Higher is better.

`owners` gives, for each feature, the column that it comes from, counted from 0 with no holes.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from fitwright.features.quick_trees import QuickTrees
from fitwright.features.rows import Rows
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Softmax

BINS = 10
MOST_LEVELS = 30
SHUFFLES = 3
SCORED_ROWS = 2000
SUBSETS = 48
SUBSET_ROWS = 1500
MOST_IN_A_SUBSET = 30


def tree_importance(rows: Rows, owners: Array) -> Array:
    return np.bincount(owners, QuickTrees.fit(rows).gains())


def permutation_importance(rows: Rows, owners: Array) -> Array:
    """The rise in loss when a column is shuffled, on rows that the trees did not learn from."""
    fitted, held = _held_out(rows)
    trees, random = QuickTrees.fit(fitted), np.random.default_rng(rows.seed)
    before, rises, x = held.loss(trees.raw(held.x)), np.zeros(owners.max() + 1), np.array(held.x)
    for column in np.flatnonzero(np.bincount(owners, trees.gains())):
        own = owners == column
        for _ in range(SHUFFLES):
            x[:, own] = random.permutation(held.x[:, own])
            rises[column] += (held.loss(trees.raw(x)) - before) / SHUFFLES
        x[:, own] = held.x[:, own]
    return rises


def random_subsets(rows: Rows, owners: Array) -> Array:
    """The loss that a column saves the random subsets that it is in. Later ones favour the good."""
    (fitted, held), count = _held_out(rows), owners.max() + 1
    random, size = np.random.default_rng(rows.seed), min(MOST_IN_A_SUBSET, (count + 1) // 2)
    is_in, losses, saved = np.zeros((SUBSETS, count)), np.zeros(SUBSETS), np.zeros(count)
    for done in range(SUBSETS):
        lean = saved / (saved.std() or 1) * (done >= SUBSETS // 2) / 2
        is_in[done, np.argsort(random.normal(size=count) - lean)[:size]] = 1
        own = np.flatnonzero(is_in[done, owners])
        losses[done] = held.loss(QuickTrees.fit(fitted.only(own), SUBSET_ROWS).raw(held.x[:, own]))
        x, y = (part[: done + 1] - part[: done + 1].mean(axis=0) for part in (is_in, losses))
        saved = -x.T @ np.linalg.solve(x @ x.T + np.eye(done + 1), y)
    return saved


def _by_feature(
    statistic: Callable[[Array, bool, Array, bool], float], rows: Rows, owners: Array
) -> Array:
    """A column's best feature, summed over the targets."""
    is_classes, scores = rows.objective.is_classification, np.zeros(owners.max() + 1)
    targets = [
        y if is_classes or statistic is _f else _bins(y, False)
        for y in rows.y.reshape(len(rows.y), -1).T
    ]
    for x, levels, owner in zip(rows.x.T, rows.levels, owners, strict=True):
        score = sum(statistic(x, levels > 0, y, is_classes) for y in targets)
        scores[owner] = max(scores[owner], score)
    return scores


def _information(x: Array, is_category: bool, y: Array, _: bool) -> float:
    """In nats, less what chance gives a table of this size."""
    counts, expected, freedom = _crossed(_bins(x, is_category), y)
    return ((counts * np.log(np.maximum(counts, 1) / expected)).sum() - freedom / 2) / len(x)


def _chi_square(x: Array, is_category: bool, y: Array, _: bool) -> float:
    """In standard deviations above chance, so that columns of few and many levels compare."""
    counts, expected, freedom = _crossed(_bins(x, is_category), y)
    return (((counts - expected) ** 2 / expected).sum() - freedom) / np.sqrt(2 * max(1, freedom))


def _f(x: Array, is_category: bool, y: Array, is_classes: bool) -> float:
    if is_category:
        values = Softmax(y.max() + 1).expected(y) if is_classes else y[:, None]
        return _between_groups(values.astype(np.float64), _bins(x, True))
    x, y = x[~np.isnan(x)].astype(np.float64), y[~np.isnan(x)]
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return 0.0
    if is_classes:
        return _between_groups(x[:, None], y)
    explained = np.corrcoef(x, y)[0, 1] ** 2
    return (len(x) - 2) * explained / max(1 - explained, 1e-12)


def _between_groups(values: Array, groups: Array) -> float:
    values, sizes = values - values.mean(axis=0), np.bincount(groups)
    sums = np.array([np.bincount(groups, one) for one in values.T])
    between = float((sums**2 / np.maximum(sizes, 1)).sum())
    count = int(np.count_nonzero(sizes))
    within = max(float((values**2).sum()) - between, 1e-12 * between, 1e-300)
    return between / max(1, count - 1) / (within / max(1, len(values) - count))


def _bins(x: Array, is_category: bool) -> Array:
    """0 for a gap, and then ranges of equal size or the commonest levels."""
    known = np.sort(x[~np.isnan(x)])
    if not len(known):
        return np.zeros(len(x), int)
    if is_category:
        rank = np.argsort(np.argsort(-np.bincount(known.astype(int)), kind="stable"))
        places = np.minimum(rank[np.nan_to_num(x).astype(int)], MOST_LEVELS)
    else:
        bins = int(np.clip(len(x) // 40, 2, BINS))
        edges = known[len(known) * np.arange(1, bins) // bins]
        # The largest value gets a range of its own if it is an edge, as a flag's 1 may be.
        places = edges.searchsorted(x) + ((x == known[-1]) & (edges[-1] == known[-1]))
    return np.where(np.isnan(x), 0, places + 1)


def _crossed(first: Array, second: Array) -> tuple[Array, Array, int]:
    width = second.max() + 1
    counts = np.bincount(first * width + second, minlength=(first.max() + 1) * width).reshape(
        -1, width
    )
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(first)
    return counts, expected, (counts.shape[0] - 1) * (counts.shape[1] - 1)


def _held_out(rows: Rows) -> tuple[Rows, Rows]:
    held = max(1, min(SCORED_ROWS, len(rows.y) // 3))
    return rows.take(slice(-held)), rows.take(slice(-held, None))


SCORES: dict[str, Callable[[Rows, Array], Array]] = {
    "tree_importance": tree_importance,
    "permutation_importance": permutation_importance,
    "mutual_information": partial(_by_feature, _information),
    "chi_square": partial(_by_feature, _chi_square),
    "f_test": partial(_by_feature, _f),
    "random_subsets": random_subsets,
}
