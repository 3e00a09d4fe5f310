"""The pairs of rows that SMOTE makes new rows between."""

import numpy as np

from fitwright.measures.arrays import Array

NEIGHBOURS = 5


def near_pairs(points: Array, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """`count` random points, and for each one of its nearest neighbours."""
    from sklearn.neighbors import NearestNeighbors

    near = np.zeros((1, 1), int)
    if len(points) > 1:
        search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(points) - 1))
        near = search.fit(points).kneighbors(return_distance=False)
    chosen = random.integers(len(points), size=count)
    return chosen, near[chosen, random.integers(near.shape[1], size=count)]
