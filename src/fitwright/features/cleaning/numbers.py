"""Cap outliers, fill gaps and scale, in that order. NaN is a gap."""

from collections.abc import Callable

import numpy as np

from fitwright.errors import counted
from fitwright.features.cleaning.rules import Change
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State
from fitwright.recipe.cleaning import Rule

FENCE = 1.5


def fit(values: Array, rule: Rule) -> State:
    """An empty state changes nothing."""
    state: State = {}
    if rule.fill_numbers == "none" and rule.scale == "none" and not rule.cap_outliers:
        return state
    known = values[np.isfinite(values)].astype(np.float64)
    if not len(known):
        return state
    if rule.cap_outliers:
        low, high = np.quantile(known, [0.25, 0.75])
        # With no spread in the middle half, every other value would be an outlier.
        if high > low:
            state["fences"] = [
                float(low - FENCE * (high - low)),
                float(high + FENCE * (high - low)),
            ]
            known = np.clip(known, *state["fences"])
    if rule.fill_numbers != "none":
        state["fill"] = _FILLS[rule.fill_numbers](known)
        state["flag"] = rule.fill_numbers == "zero" and len(known) < len(values)
    if rule.scale != "none":
        filled = apply(state, values)
        filled = filled[~np.isnan(filled)]
        centre, spread = filled.mean(), filled.std()
        if rule.scale == "minmax":
            centre, spread = filled.min(), np.ptp(filled)
        state["scale"] = [float(centre), float(spread or 1.0)]
    return state


def apply(state: State, values: Array) -> Array:
    values = np.where(np.isfinite(values), values, np.nan).astype(np.float64, copy=False)
    if "fences" in state:
        values = np.clip(values, *state["fences"])
    if "fill" in state:
        values[np.isnan(values)] = state["fill"]
    if "scale" in state:
        values = (values - state["scale"][0]) / state["scale"][1]
    return values


def changes(state: State, values: Array, rule: Rule) -> list[Change]:
    """What `apply` does to these values, to how many, and by which setting."""
    found, known = [], values[np.isfinite(values)]
    if "fences" in state:
        low, high = state["fences"]
        if count := int(((known < low) | (known > high)).sum()):
            what = f"Capped {counted(count, 'outlier')} to between {low:.6g} and {high:.6g}"
            found.append((what, count, "cap_outliers"))
    if "fill" in state and (count := len(values) - len(known)):
        how = (
            "zero, and flagged them"
            if state["flag"]
            else f"the {rule.fill_numbers}, {state['fill']:.6g}"
        )
        found.append((f"Filled {counted(count, 'gap')} with {how}", count, "fill_numbers"))
    if "scale" in state:
        what = "Scaled: less {:.6g}, divided by {:.6g}".format(*state["scale"])
        found.append((what, len(values), "scale"))
    return found


def _mode(values: Array) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()])


_FILLS: dict[str, Callable[[Array], float]] = {
    "median": lambda values: float(np.median(values)),
    "mean": lambda values: float(values.mean()),
    "mode": _mode,
    "zero": lambda values: 0.0,
}
