"""Ways to choose rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fitwright.measures.arrays import Array
from fitwright.measures.coding import Coded, sample_rows
from fitwright.measures.neighbours import near_pairs

MOST_CLUSTERS = 8
CLUSTERED_ROWS = 1500
MOST_COLUMNS = 50
MOST_LEVELS = 10
BLOCK_ROWS = 100_000


def _nothing() -> Array:
    return np.zeros(0, int)


@dataclass(frozen=True)
class Draw:
    """Real `rows`, and made-up ones that lie `step` of the way from row `start` to row `end`."""

    rows: Array
    note: str
    start: Array = field(default_factory=_nothing)
    end: Array = field(default_factory=_nothing)
    step: Array = field(default_factory=_nothing)


class Space:
    """Rows as points: standardised numbers, and flags for the commonest levels."""

    def __init__(self, columns: Sequence[Coded]) -> None:
        self._columns = []
        for column in columns[:MOST_COLUMNS]:
            known = column.values[sample_rows(len(column.values), 10_000)]
            known = known[~np.isnan(known)]
            if len(known):
                size = np.abs(known).max() or 1.0
                self._columns.append(
                    (column, np.median(known), (known / size).std() * size or 1.0, known.max())
                )

    def points(self, rows: Array) -> Array:
        parts = [np.zeros((len(rows), 1))]
        for column, centre, spread, top in self._columns:
            values = column.values[rows, None]
            if column.is_ordered:
                parts.append(np.clip(np.nan_to_num((values - centre) / spread), -3, 3))
            else:
                parts.append(values == np.arange(min(MOST_LEVELS, top + 1)))
        return np.hstack(parts, dtype=np.float32)


def at_random(count: int, size: int, random: np.random.Generator) -> Draw:
    return Draw(random.choice(count, size, replace=False), "Each row had the same chance")


def systematic(count: int, size: int, random: np.random.Generator) -> Draw:
    rows = (np.arange(size) * count + random.integers(count)) // size
    return Draw(rows, f"One row in every {count / size:.4g}, from a random start")


def stratified(strata: Array, size: int, random: np.random.Generator, note: str) -> Draw:
    """Evenly spaced rows of the table in order of stratum, so each gets its share within a row."""
    order = random.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    return Draw(order[systematic(len(strata), size, random).rows], note)


def clusters(space: Space, count: int, seed: int) -> tuple[Array, str]:
    """Each row's k-means cluster, with the k that has the best silhouette."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances, silhouette_score

    points = space.points(sample_rows(count, CLUSTERED_ROWS))
    most = min(MOST_CLUSTERS, len(np.unique(points, axis=0)), len(points) - 1)
    if most < 2:
        return np.zeros(count, int), "The rows are too few or too alike to cluster"
    distances = pairwise_distances(points)
    fits = [KMeans(k, n_init=2, random_state=seed).fit(points) for k in range(2, most + 1)]
    scores = [silhouette_score(distances, fit.labels_, metric="precomputed") for fit in fits]
    best = fits[int(np.argmax(scores))]
    blocks = np.array_split(np.arange(count), -(-count // BLOCK_ROWS))
    labels = np.concatenate([best.predict(space.points(block)) for block in blocks])
    return labels, f"By {best.n_clusters} k-means clusters, with a silhouette of {max(scores):.2f}"


def balanced(classes: Array, space: Space, size: int, random: np.random.Generator) -> Draw:
    """As many rows of each class. SMOTE makes up those that a small class lacks."""
    labels = np.unique(classes[~np.isnan(classes)])
    rows, starts, ends = [], [_nothing()], [_nothing()]
    for place, label in enumerate(labels):
        wanted = max(1, size // len(labels) + (place < size % len(labels)))
        members = np.flatnonzero(classes == label)
        rows.append(random.choice(members, min(wanted, len(members)), replace=False))
        if (lacking := wanted - len(members)) > 0:
            first, second = near_pairs(space.points(members), lacking, random)
            starts.append(members[first])
            ends.append(members[second])
    start = np.concatenate(starts)
    note = f"{len(labels)} classes of equal size, with {len(start):,} rows made up by SMOTE"
    return Draw(np.concatenate(rows), note, start, np.concatenate(ends), random.random(len(start)))
