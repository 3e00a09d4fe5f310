"""Drop columns that hardly vary or that repeat another, and rank the rest."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fitwright.features.rows import Rows
from fitwright.features.selection.scores import SCORES
from fitwright.measures.arrays import Array
from fitwright.measures.associations import cramers_v
from fitwright.recipe.features import Selection

MOST_ROWS = 10_000
MOST_CELLS = 5_000_000
MOST_CATEGORIES = 100
BLOCK = 256


@dataclass(frozen=True)
class Ranking:
    """Columns go by their number. `order` has those that are left, best first.

    `flat` has the variance of each that hardly varies. `twins` has, for each that repeats
    another, that other and their correlation.
    """

    order: Array
    scores: Array
    flat: dict[int, float]
    twins: dict[int, tuple[int, float]]


def rank(rows: Rows, owners: Array, settings: Selection) -> Ranking:
    rows = rows.take(slice(min(MOST_ROWS, max(1000, MOST_CELLS // len(owners)))))
    variances = np.zeros(owners.max() + 1)
    np.maximum.at(variances, owners, [_flag_variance(values) for values in rows.x.T])
    is_flat = variances < min(settings.least_variance, variances.max())
    strength = SCORES["mutual_information"](rows, owners)
    by_strength = np.argsort(-strength, kind="stable")
    twins = _twins(rows, owners, by_strength[~is_flat[by_strength]], settings.most_correlation)
    left = np.array([column for column in np.flatnonzero(~is_flat) if column not in twins])
    scores = strength
    if settings.method not in ("unranked", "mutual_information"):
        features, scores = np.flatnonzero(np.isin(owners, left)), np.zeros(len(strength))
        method = SCORES[settings.method or "tree_importance"]
        scores[left] = method(rows.only(features), left.searchsorted(owners[features]))
    order = left[np.lexsort((-strength[left], -scores[left]))]
    flat = {int(column): float(variances[column]) for column in np.flatnonzero(is_flat)}
    return Ranking(order, scores, flat, twins)


def _flag_variance(values: Array) -> float:
    """That of "is not the commonest value", which no unit of measure changes."""
    share = max(0.5, np.unique(values, return_counts=True)[1].max() / len(values))
    return share * (1 - share)


def _twins(rows: Rows, owners: Array, order: Array, most: float) -> dict[int, tuple[int, float]]:
    """A date goes by the time passed. Texts and images have no twins."""
    first, sizes = owners.searchsorted(order), np.bincount(owners)[order]
    is_category, twins = rows.levels[first] > 2, dict[int, tuple[int, float]]()
    is_number = ~is_category & (sizes <= 10)
    numbers, ranks = order[is_number].tolist(), _ranks(rows.x[:, first[is_number]])
    is_kept = np.ones(len(numbers), bool)
    for start in range(0, len(numbers), BLOCK):
        block = np.minimum(np.abs(ranks[start : start + BLOCK] @ ranks[: start + BLOCK].T), 1)
        for at, correlations in enumerate(block, start):
            if at and (stronger := correlations[:at] * is_kept[:at]).max() > most:
                twins[numbers[at]] = numbers[stronger.argmax()], float(stronger.max())
                is_kept[at] = False
    kept: dict[int, Array] = {}
    for column, feature in list(zip(order[is_category].tolist(), first[is_category], strict=True))[
        :MOST_CATEGORIES
    ]:
        codes = np.unique(rows.x[:, feature], return_inverse=True)[1]
        found = {other: _sameness(codes, theirs) for other, theirs in kept.items()}
        if found and found[twin := max(found, key=found.__getitem__)] > most:
            twins[column] = twin, found[twin]
        else:
            kept[column] = codes
    return twins


def _sameness(first: Array, second: Array) -> float:
    """Towns fix their country, but say more than it, so levels must be about as many."""
    fewer, more = sorted((first.max() + 1, second.max() + 1))
    return cramers_v(first + 1, second + 1) if more <= min(1.25 * fewer, 300) else 0.0


def _ranks(x: Array) -> Array:
    """One row for each column, centred and of length 1. A gap is in the middle."""
    if not x.size:
        return x.T
    frame = pl.DataFrame(x, orient="row").select(pl.all().fill_nan(None).rank())
    ranks = frame.select((pl.all() - pl.all().mean()).fill_null(0)).to_numpy().T.astype(np.float32)
    return ranks / (np.linalg.norm(ranks, axis=1, keepdims=True) + 1e-30)
