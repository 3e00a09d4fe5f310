"""The training rows of one fit, as steps and learners see them."""

from dataclasses import dataclass, replace

import numpy as np

from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Objective

SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Rows:
    """`x` is read-only float32 with NaN for gaps, in a random order that is even in `y`.

    `levels` counts the levels of each column that holds category codes, and is 0 for the others.
    A learner learns what to add to the raw scores in `offset`.
    """

    x: Array
    levels: Array
    y: Array
    offset: Array
    objective: Objective
    seed: int
    threads: int = 1

    def with_columns(self, x: Array) -> "Rows":
        """These rows with `x`, whose columns past the present ones are numbers."""
        return replace(self, x=x, levels=np.pad(self.levels, (0, x.shape[1] - len(self.levels))))

    def sample(self) -> Array:
        return self.x[:SAMPLE_ROWS]
