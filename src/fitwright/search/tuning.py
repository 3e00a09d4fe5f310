"""New candidates near those that the blend already leans on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitwright.learners.boosting import MOST_ROUNDS
from fitwright.learners.registry import LEARNERS
from fitwright.search.candidate import Candidate
from fitwright.search.standing import Standing
from fitwright.search.trial import Trial

# Of a setting's whole range, on a log scale.
STEP = 0.25


def propose(
    standing: Standing, tried: Sequence[Trial], seed: int
) -> tuple[Trial, Candidate] | None:
    """A parent, drawn by weight, and its child with some settings moved."""
    parents = [trial for trial in standing.members if LEARNERS[trial.candidate.learner].RANGES]
    if not parents:
        return None
    number = len(tried) + 1
    random = np.random.default_rng([seed, number])
    # Each family gets its turn, as unlike members gain more than many of one kind.
    kin = Counter(family(trial.candidate) for trial in tried)
    weights = np.array([standing.weights[t] / kin[family(t.candidate)] ** 2 for t in parents])
    parent = parents[random.choice(len(parents), p=weights / weights.sum())]
    learner, settings = LEARNERS[parent.candidate.learner], parent.settled.full_settings()
    ranges = learner.RANGES
    for name in random.choice(list(ranges), max(2, len(ranges) // 2), replace=False).tolist():
        low, high = ranges[name].low, ranges[name].high
        start = min(max(settings[name], low), high)
        ratio = (high / low) ** (STEP * random.uniform(0.5, 1.5) * random.choice([-1, 1]))
        value = start * ratio if low <= start * ratio <= high else start / ratio
        is_whole = isinstance(learner.DEFAULTS[name], int)
        settings[name] = round(value) if is_whole else float(f"{value:.2g}")
    if learner.ROUNDS_GROW_WITH_ROWS:
        slowing = max(1, parent.settled.settings["rate"] / settings["rate"])
        settings["rounds"] = min(MOST_ROUNDS, int(settings["rounds"] * slowing))
    name = f"{family(parent.candidate)}, tuned {number}"
    return parent, replace(parent.candidate, name=name, settings=settings)


def is_tuned(candidate: Candidate) -> bool:
    return ", tuned " in candidate.name


def family(candidate: Candidate) -> str:
    return candidate.name.partition(",")[0]
