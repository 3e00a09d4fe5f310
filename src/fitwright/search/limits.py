"""Limits on a model's size and prediction time, and how much of them each trial would take."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from fitwright.compute.threads import map_blocks
from fitwright.measures.arrays import Array
from fitwright.model.file import saved_bytes
from fitwright.search.pipeline import at_round, pipeline_predictor
from fitwright.search.trial import Trial

TIMINGS = 9
TIMING_SECONDS = 0.05
# Room for a slower moment, and for the final fit, which has more rows and rounds than a fold's.
SAFETY = np.array([1.25, 1.5])


@dataclass
class Limits:
    """Each pair is bytes and seconds. `fixed` is what a model takes with no member in it."""

    most: Array
    fixed: Array
    batch: Array
    _measured: dict[tuple[Trial, int], Array] = field(default_factory=dict)

    def usage(self, trial: Trial, depth: int) -> Array:
        """The share of the room for members that one fit takes."""
        return SAFETY * self.measured(trial, depth) / np.maximum(self.most - self.fixed, 1e-12)

    def measured(self, trial: Trial, depth: int) -> Array:
        rounds = trial.fold_rounds(depth)[0]
        if (trial, rounds) not in self._measured:
            pipeline, size, seconds = at_round(trial.fits[0].pipeline, rounds), 0, 0.0
            if self.most[0] < math.inf:
                size = saved_bytes(pipeline)
            if self.most[1] < math.inf:
                predict = pipeline_predictor(pipeline)
                seconds = seconds_of(lambda: map_blocks(predict, self.batch))
            self._measured[trial, rounds] = np.array([size, seconds])
        return self._measured[trial, rounds]


def seconds_of(call: Callable[[], object]) -> float:
    """The median, after a first call that loads what the others need."""
    call()
    times = list[float]()
    while len(times) < TIMINGS and sum(times) < TIMING_SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
