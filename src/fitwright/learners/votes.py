"""Raw scores from learners that average the targets of like rows, and know of no offset."""

import numpy as np

from fitwright.features.rows import Rows
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State


def scale(rows: Rows) -> State:
    return {"link": rows.objective.link, "prior": rows.prior()}


def raw(state: State, total: Array, votes: float) -> Array:
    """`total` is the sum of `votes` expected outputs."""
    if state["link"] == "identity":
        return total / votes - state["prior"]
    # Half a vote for the prior keeps the logarithms finite.
    if state["link"] == "logit":
        odds = np.exp(state["prior"])
        yes, no = total + 0.5 * odds / (1 + odds), np.maximum(votes - total, 0) + 0.5 / (1 + odds)
        return np.log(yes / no) - state["prior"]
    total = np.maximum(total, 0)
    return np.log(total + 0.5 * np.exp(state["prior"])) - np.log(votes + 0.5) - state["prior"]


def prior_output(rows: Rows) -> Array:
    return rows.objective.output(rows.prior()[None])
