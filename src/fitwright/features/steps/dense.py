"""Inputs for linear models and networks: scaled numbers, flags for gaps and levels, no NaN."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from fitwright.features.rows import Rows
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

MOST_FLAGS_A_COLUMN = 64
MOST_RAMPS = 256
BLOCK_ROWS = 16_384


def fit(rows: Rows, squash: bool, ramps: int, reach: float) -> tuple[State, Rows]:
    """`squash` tames outliers. `ramps` adds that many steps between each number's quantiles.

    No value lies further from the middle than `reach` spreads.
    """
    numbers, categories = np.flatnonzero(rows.levels == 0), np.flatnonzero(rows.levels)
    sample = rows.sample()[:, numbers].astype(np.float64)
    is_gap = np.isnan(sample)
    ordered = np.sort(sample, axis=0)
    last = np.maximum(len(sample) - is_gap.sum(axis=0) - 1, 0)

    def quantile(share: float) -> Array:
        return np.nan_to_num(ordered[np.round(last * share).astype(int), np.arange(len(numbers))])

    centre, span = quantile(0.5), quantile(1) - quantile(0)
    spread = np.where(is_gap, centre, sample).std(axis=0)
    if squash:
        middle = quantile(0.75) - quantile(0.25)
        spread = np.where(middle > 0, middle, np.maximum(spread, np.minimum(span / 2, 4 * spread)))
    else:
        spread = np.maximum(spread, np.minimum(span / 4, 4 * spread))
    spread[spread < 1e-30] = 1
    state = {
        "numbers": numbers,
        "centre": centre.astype(np.float32),
        "spread": spread.astype(np.float32),
        # Far outside the training range a straight line is a poor guess.
        "low": np.maximum(quantile(0) - span, centre - reach * spread).astype(np.float32),
        "high": np.minimum(quantile(1) + span, centre + reach * spread).astype(np.float32),
        "squash": squash,
        "gappy": np.flatnonzero(is_gap.any(axis=0)),
        **_fit_ramps(np.array([quantile(share) for share in np.linspace(0, 1, ramps + 1)]).T),
        **_fit_flags(rows, categories),
    }
    x = np.empty((len(rows.x), _width(state)), np.float32)
    for start in range(0, len(x), BLOCK_ROWS):
        x[start : start + BLOCK_ROWS] = apply(state, rows.x[start : start + BLOCK_ROWS])
    return state, replace(rows, x=x, levels=np.zeros(x.shape[1], int), slopes=None)


def apply(state: State, x: Array) -> Array:
    numbers = x[:, state["numbers"]]
    is_gap = np.isnan(numbers)
    numbers = np.where(is_gap, state["centre"], numbers)
    numbers = np.minimum(np.maximum(numbers, state["low"]), state["high"])
    scaled = (numbers - state["centre"]) / state["spread"]
    if state["squash"]:
        scaled /= np.sqrt(1 + scaled * scaled / 9)
    blocks = [scaled, is_gap[:, state["gappy"]]]
    if len(state["ramp_of"]):
        ramps = (numbers[:, state["ramp_of"]] - state["ramp_middle"]) / state["ramp_width"]
        blocks.append(np.minimum(np.maximum(ramps, -0.5), 0.5))
    if len(state["flag_of"]):
        blocks.append(x[:, state["flag_of"]] == state["flag_code"])
    return np.concatenate(blocks, axis=1, dtype=np.float32)


def names(state: State, names: list[str]) -> list[str]:
    numbers = [names[column] for column in state["numbers"]]
    ramps = zip(state["ramp_of"], state["ramp_middle"], state["ramp_width"] / 2, strict=True)
    flags = zip(state["flag_of"], state["flag_code"], strict=True)
    return [
        *(f"{name} (scaled)" for name in numbers),
        *(f"{numbers[at]} is missing" for at in state["gappy"]),
        *(f"{numbers[at]} from {mid - half:.4g} to {mid + half:.4g}" for at, mid, half in ramps),
        *(f"{names[column]} is level {code:.0f}" for column, code in flags),
    ]


def columns(levels: Array, ramps: int) -> int:
    numbers = int((levels == 0).sum())
    return (
        numbers + min(MOST_RAMPS, ramps * numbers) + np.minimum(levels, MOST_FLAGS_A_COLUMN).sum()
    )


def _width(state: State) -> int:
    return sum(len(state[part]) for part in ("numbers", "gappy", "ramp_of", "flag_of"))


def _fit_ramps(quantiles: Array) -> State:
    edges = [np.unique(row.astype(np.float32)) for row in quantiles]
    stride = 1 + sum(len(row) - 1 for row in edges if len(row) > 2) // (MOST_RAMPS + 1)
    edges = [np.unique(np.append(row[::stride], row[-1])) for row in edges]
    ramps = [
        (column, low / 2 + high / 2, high - low)
        for column, row in enumerate(edges)
        if len(row) > 2
        for low, high in pairwise(row)
    ]
    column, middle, width = np.array(ramps, np.float32).reshape(-1, 3).T
    return {"ramp_of": column.astype(int), "ramp_middle": middle, "ramp_width": width}


def _fit_flags(rows: Rows, categories: Array) -> State:
    flags = []
    for column in categories:
        codes = rows.sample()[:, column]
        counts = np.bincount(codes[~np.isnan(codes)].astype(int))
        commonest = np.argsort(-counts, kind="stable")[:MOST_FLAGS_A_COLUMN]
        flags += [(column, code) for code in commonest if counts[code] >= 2]
    column, code = np.array(flags, int).reshape(-1, 2).T
    return {"flag_of": column, "flag_code": code.astype(np.float32)}
