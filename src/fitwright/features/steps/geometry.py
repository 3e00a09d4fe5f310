"""Where a row lies among the others: principal components, and distances to cluster centres."""

import numpy as np

from fitwright.features.rows import Rows
from fitwright.features.steps import choosing
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

MOST_COLUMNS = 500
MOST_COMPONENTS = 12
MOST_CLUSTERS = 12
REACH = 5


def fit_components(rows: Rows) -> tuple[State, Rows]:
    state, points = _fit_space(rows)
    variances, axes = np.linalg.eigh(points.T @ points)
    count = min(MOST_COMPONENTS, int((variances > 1e-9 * variances.sum()).sum()))
    state["axes"] = axes[:, ::-1][:, : count if len(variances) > 1 else 0]
    return state, rows.with_columns(components(state, rows.x))


def components(state: State, x: Array) -> Array:
    return choosing.appended(x, _points(state, x) @ state["axes"])


def component_names(state: State, names: list[str]) -> list[str]:
    return names + [f"principal component {at + 1}" for at in range(state["axes"].shape[1])]


def fit_clusters(rows: Rows) -> tuple[State, Rows]:
    from sklearn.cluster import KMeans

    state, points = _fit_space(rows)
    state["centres"] = points[:0]
    if points.shape[1] and (count := min(MOST_CLUSTERS, len(points) // 10)) > 1:
        state["centres"] = KMeans(count, random_state=rows.seed).fit(points).cluster_centers_
    return state, rows.with_columns(distances(state, rows.x))


def distances(state: State, x: Array) -> Array:
    points, centres = _points(state, x), state["centres"]
    squares = (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + (centres**2).sum(axis=1)
    return choosing.appended(x, np.sqrt(np.maximum(squares, 0)))


def distance_names(state: State, names: list[str]) -> list[str]:
    return names + [f"distance to cluster {at + 1}" for at in range(len(state["centres"]))]


def _fit_space(rows: Rows) -> tuple[State, Array]:
    columns = np.flatnonzero(choosing.varied_numbers(rows, 3))[:MOST_COLUMNS]
    sample = rows.x[: choosing.ROWS]
    values = sample[:, columns].astype(np.float64)
    state = {
        "columns": columns,
        "centre": np.nanmean(values, axis=0),
        "spread": np.nanstd(values, axis=0),
    }
    return state, _points(state, sample)


def _points(state: State, x: Array) -> Array:
    scaled = (x[:, state["columns"]] - state["centre"]) / state["spread"]
    return np.clip(np.nan_to_num(scaled), -REACH, REACH)
