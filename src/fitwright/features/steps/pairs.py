"""Ratios and differences of related columns: directions that trees cannot split along."""

import numpy as np

from fitwright.features.rows import Rows
from fitwright.features.steps import choosing
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

MOST_PAIRS = 16
MOST_USES = 4
MOST_COLUMNS = 200
LEAST_CORRELATION = 0.5


def fit(rows: Rows) -> tuple[State, Rows]:
    sample = rows.sample()[:3000].astype(np.float64)
    ordered = np.sort(sample, axis=0)
    is_varied = (ordered[1:] > ordered[:-1]).sum(axis=0) >= 12
    columns = np.flatnonzero(is_varied & (rows.levels == 0) & rows.is_free)[:MOST_COLUMNS]
    values = sample[:, columns]
    values = np.where(np.isnan(values), np.nanmedian(values, axis=0), values)
    ranks = np.array([np.sort(column).searchsorted(column) for column in values.T])
    correlation = np.corrcoef(ranks) if len(columns) > 1 else np.zeros((0, 0))
    left, right = _closest_pairs(np.abs(correlation))
    is_positive = (values > 0).mean(axis=0) > 0.98
    is_ratio = is_positive[left] & is_positive[right] & (correlation[left, right] > 0)
    spread = values.std(axis=0)
    slope = np.sign(correlation[left, right]) * spread[left] / spread[right]
    state = {
        "left": columns[left],
        "right": columns[right],
        "is_ratio": is_ratio,
        "slope": slope.astype(np.float32),
    }
    return state, rows.with_columns(apply(state, rows.x))


def apply(state: State, x: Array) -> Array:
    if not len(state["left"]):
        return x
    left, right = x[:, state["left"]], x[:, state["right"]]
    with np.errstate(all="ignore"):
        made = np.where(state["is_ratio"], left / right, left - state["slope"] * right)
    return choosing.appended(x, made)


def names(state: State, names: list[str]) -> list[str]:
    made = zip(state["left"], state["right"], state["is_ratio"], state["slope"], strict=True)
    own = list(map(choosing.operand, names))
    return names + [
        f"{own[left]} / {own[right]}"
        if is_ratio
        else f"{own[left]} {'-' if slope > 0 else '+'} {abs(slope):.3g} * {own[right]}"
        for left, right, is_ratio, slope in made
    ]


def _closest_pairs(strength: Array) -> tuple[Array, Array]:
    left, right = np.triu_indices(len(strength), 1)
    uses, chosen = np.zeros(len(strength), int), list[int]()
    for pair in np.argsort(-strength[left, right], kind="stable"):
        both = [left[pair], right[pair]]
        if len(chosen) == MOST_PAIRS or not strength[both[0], both[1]] >= LEAST_CORRELATION:
            break
        if uses[both].max() < MOST_USES and strength[both[0], both[1]] < 1 - 1e-9:
            uses[both] += 1
            chosen.append(pair)
    return left[chosen], right[chosen]
