"""Whether a number is missing, is its one common value, is negative or is far out."""

import numpy as np

from fitwright.features.rows import Rows
from fitwright.features.steps import choosing
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

MOST_COLUMNS = 30
LEAST_SHARE = 0.005
COMMON_SHARE = 0.1


def fit(rows: Rows) -> tuple[State, Rows]:
    """Each flag says whether a value is in a range. A gap counts as minus infinity."""
    [columns] = choosing.strongest(rows, MOST_COLUMNS, choosing.varied_numbers(rows))
    flags, top = [], float(choosing.LARGEST)
    for column in columns:
        values = np.nan_to_num(rows.sample()[:, column], nan=-np.inf)
        known = values[np.isfinite(values)]
        distinct, counts = np.unique(known, return_counts=True)
        low, high = np.quantile(known, [0.25, 0.75])
        far, common = high + 3 * (high - low), distinct[counts.argmax()]
        ranges = {"is missing": (-np.inf, -np.inf), "< 0": (-top, -1 / top)}
        if counts.max() > COMMON_SHARE * len(known):
            ranges[f"is {common:g}"] = (common, common)
        if high > low:
            ranges[f">= {far:.4g}"] = (far, top)
        for words, (least, most) in ranges.items():
            if LEAST_SHARE < ((values >= least) & (values <= most)).mean() < 1 - LEAST_SHARE:
                flags.append((column, least, most, words))
    state = {
        "columns": np.array([flag[0] for flag in flags], int),
        "least": np.array([flag[1] for flag in flags], np.float32),
        "most": np.array([flag[2] for flag in flags], np.float32),
        "words": [flag[3] for flag in flags],
    }
    return state, rows.with_columns(apply(state, rows.x))


def apply(state: State, x: Array) -> Array:
    values = np.fmax(x[:, state["columns"]], -np.inf)
    return choosing.appended(x, ((values >= state["least"]) & (values <= state["most"])) * 1.0)


def names(state: State, names: list[str]) -> list[str]:
    made = zip(state["columns"], state["words"], strict=True)
    return names + [f"{names[column]} {words}" for column, words in made]
