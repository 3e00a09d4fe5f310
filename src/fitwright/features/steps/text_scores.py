"""What a ridge regression on TF-IDF makes of a row's texts, in the place of their terms.

A training row's scores come from the other rows alone, so its own label never shapes them.
"""

import hashlib
from itertools import pairwise
from typing import Any

import numpy as np

from fitwright.features.rows import Rows
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

INNER_FOLDS = 5
PENALTY = 1.0
SOLVER_STEPS = 16
MOST_OUTPUTS = 40
# Every candidate of a fold asks for the same fit.
REMEMBERED = 12
_remembered: dict[bytes, tuple[State, Array]] = {}


def fit(rows: Rows) -> tuple[State, Rows]:
    terms = np.ascontiguousarray(rows.x[:, rows.levels < 0])
    digest = hashlib.sha1(repr((rows.seed, rows.objective)).encode(), usedforsecurity=False)
    for part in (terms, rows.levels, rows.y, rows.weights):
        digest.update(b"" if part is None else np.ascontiguousarray(part).data)
    if (key := digest.digest()) not in _remembered:
        if len(_remembered) == REMEMBERED:
            del _remembered[next(iter(_remembered))]
        _remembered[key] = _fit(rows)
    state, scores = _remembered[key]
    others = rows.only(state["others"])
    return state, others.with_columns(np.hstack([others.x, scores]))


def apply(state: State, x: Array) -> Array:
    scores = _tf_idf(state, x) @ state["weights"]
    return np.concatenate([x[:, state["others"]], scores], axis=1, dtype=np.float32)


def names(state: State, names: list[str]) -> list[str]:
    outputs = state["outputs"]
    made = ["text score"] if len(outputs) == 1 else [f"text score {at + 1}" for at in outputs]
    return [names[column] for column in state["others"]] + made


def _fit(rows: Rows) -> tuple[State, Array]:
    levels = rows.levels
    edges = [0, *np.flatnonzero(np.diff(levels)) + 1, len(levels)]
    # A bag is a run of columns that hold terms of one vocabulary.
    bags = [(int(a), int(b), int(-levels[a])) for a, b in pairwise(edges) if levels[a] < 0]
    counts = np.concatenate(
        [np.bincount(_ids(rows.x[:, a:b])[0], minlength=size) for a, b, size in bags]
    )
    rarity = (np.log((1 + len(rows.x)) / (1 + counts)) + 1).astype(np.float32)
    target = rows.objective.expected(rows.y)
    outputs = np.sort(np.argsort(-target.sum(axis=0), kind="stable")[:MOST_OUTPUTS])
    state = {
        "bags": bags,
        "rarity": rarity,
        "others": np.flatnonzero(levels >= 0),
        "outputs": outputs,
    }
    matrix, target = _tf_idf(state, rows.x), target[:, outputs].astype(np.float32)
    weights = np.ones(len(target), np.float32) if rows.weights is None else rows.weights
    part = np.random.default_rng(rows.seed).permutation(len(target)) % INNER_FOLDS
    scores, slopes = np.zeros_like(target), np.zeros((len(rarity), len(outputs)), np.float32)
    for held in range(INNER_FOLDS):
        is_held = part == held
        found = _ridge(matrix[~is_held], target[~is_held], weights[~is_held])
        scores[is_held] = matrix[is_held] @ found
        slopes += found / INNER_FOLDS
    return {**state, "weights": slopes}, scores


def _ids(block: Array) -> tuple[Array, Array]:
    is_term = ~np.isnan(block)
    return block[is_term].astype(np.int32), is_term.sum(axis=1)


def _tf_idf(state: State, x: Array) -> Any:
    """Each bag's part of a row has a length of 1."""
    from scipy.sparse import csr_array

    first = np.cumsum([0, *(size for _, _, size in state["bags"])])
    blocks = [
        x[:, a:b] + np.float32(at) for (a, b, _), at in zip(state["bags"], first, strict=False)
    ]
    values = []
    for block in blocks:
        rarity = np.where(np.isnan(block), 0, state["rarity"][np.nan_to_num(block).astype(np.intp)])
        values.append(rarity / np.sqrt((rarity**2).sum(axis=1, keepdims=True) + 1e-9))
    joined = np.hstack(blocks)
    ids, counts = _ids(joined)
    parts = np.hstack(values)[~np.isnan(joined)], ids, np.append(0, np.cumsum(counts))
    return csr_array(parts, shape=(len(x), first[-1]), dtype=np.float32)


def _ridge(x: Any, y: Array, weights: Array) -> Array:
    """Conjugate gradients, for all outputs at once."""
    weights = weights[:, None]
    residual = x.T @ (weights * (y - (weights * y).sum(axis=0) / (weights.sum() or 1)))
    slopes, direction, size = np.zeros_like(residual), residual, (residual**2).sum(axis=0)
    for _ in range(SOLVER_STEPS):
        bent = x.T @ (weights * (x @ direction)) + PENALTY * direction
        step = size / ((direction * bent).sum(axis=0) + 1e-20)
        slopes, residual = slopes + step * direction, residual - step * bent
        size, before = (residual**2).sum(axis=0), size
        direction = residual + size / (before + 1e-20) * direction
    return slopes
