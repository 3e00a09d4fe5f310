"""What a learner provides, and the referee that watches its fit.

Every learner improves in rounds: trees, stretches of training, or steps down a path of penalties.
It reports its validation scores at some of them, and the search chooses the round afterwards.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal, Protocol

import numpy as np

from fitwright.data.addresses import needed
from fitwright.features.rows import Rows
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

Settings = dict[str, Any]
Predictor = Callable[[Array], Array]
# What a run may ask of a learner. The last is several targets with another loss than the squared.
Need = Literal["values", "quantile", "monotonic", "several_losses"]

# A gain below this share of the loss is not worth more rounds.
LEAST_GAIN = 2e-4
# Nor is one below this, summed over the rows. On separable classes the loss falls for ever.
LEAST_NATS = 0.1


@dataclass(frozen=True)
class Range:
    """Where tuning may take a setting. It moves by ratios, and keeps whole numbers whole."""

    low: float
    high: float


@dataclass
class Referee:
    """`aim` is when a first fit should be done, for it to adapt its settings. `deadline` is firm.

    Both are wall-clock times. Without validation rows in `valid`, all rounds are run.
    The user has set the settings in `pinned`, so they are not adapted.
    """

    valid: Rows | None = None
    aim: float = math.inf
    deadline: float = math.inf
    pinned: tuple[str, ...] = ()
    # The offset is not part of these.
    scores: dict[int, Array] = field(default_factory=dict)
    best_round: int = 0
    best_loss: float = math.inf
    last_loss: float = math.inf
    rounds_done: int = 0
    was_cut_short: bool = False

    def record(self, rounds: int, raw: Array) -> None:
        assert self.valid is not None
        self.scores[rounds] = raw.astype(np.float32)
        loss = self.valid.loss(self.valid.offset + raw)
        self.last_loss = loss
        slack = LEAST_NATS / len(raw) if self.valid.objective.is_classification else 0
        if loss < self.best_loss * (1 - LEAST_GAIN) - slack:
            self.best_round, self.best_loss = rounds, loss

    def seconds_to_aim(self) -> float:
        return self.aim - time.time()

    def is_out_of_time(self) -> bool:
        self.was_cut_short = self.was_cut_short or time.time() > self.deadline
        return self.was_cut_short


@dataclass(frozen=True)
class Traits:
    # Imported before a fit is timed, and the extra that installs it.
    module: str
    extra: str | None = None
    # Working memory of a fit.
    bytes_a_cell: int = 0
    bytes_a_row: int = 0
    most_rows: int | None = None
    # Whether the fits of all folds are worth keeping, or one fit on all rows serves as well.
    keeps_folds: bool = False
    rounds_grow_with_rows: bool = False
    cannot: tuple[Need, ...] = ()

    def library(self) -> Any:
        return needed(self.module, self.extra) if self.extra else import_module(self.module)


class Learner(Protocol):
    TRAITS: Traits
    DEFAULTS: Settings
    RANGES: dict[str, Range]

    def fit(self, rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
        """The fitted state, and the settings as they were adapted to the time at hand."""

    def longer(self, settings: Settings, best_round: int, factor: float) -> Settings | None:
        """Changes that put `factor` times the time to use, or None if the fit wanted no more."""

    def at_round(self, state: State, rounds: int) -> State:
        """The state as it was at a round that was reported, or at the last one."""

    def predictor(self, state: State) -> Predictor:
        """A function from rows to raw scores, for a state that `at_round` returned."""

    def microseconds(self, state: State, rounds: int) -> float:
        """The cost of predicting one row of a batch. An estimate, so that no clock is read."""
