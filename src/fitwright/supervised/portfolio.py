"""The candidates that every search begins with, in order of gain a second."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitwright.errors import SettingError, suggestion
from fitwright.learners.registry import LEARNERS
from fitwright.search.candidate import Candidate
from fitwright.search.fitting import Problem

STARTER = Candidate("Linear", "linear", steps=("large_category_means", "standardise"))
PROBE = Candidate("LightGBM quick", "lightgbm", {"rounds": 30, "rate": 0.2, "leaves": 31})


def allowed_learners(names: Sequence[str] | None) -> list[str]:
    for name in names or ():
        if name.lower() not in LEARNERS:
            raise SettingError(f"There is no learner {name!r}. {suggestion(name, LEARNERS)}")
    return [name.lower() for name in names or LEARNERS]


def portfolio(problem: Problem) -> list[Candidate]:
    rows, logs = problem.folds.rows, _suits_logarithm(problem)
    rounds, steps = int(np.clip(rows, 400, 3000)), int(np.clip(24 * rows**0.5, 100, 6000))
    means, large_means = ("category_means",), ("large_category_means",)
    dense, ramps = (*large_means, "standardise_and_clip"), (*large_means, "squash_and_ramps")

    def lightgbm(name: str, steps: tuple[str, ...], **settings: float) -> Candidate:
        return Candidate(name, "lightgbm", {"rounds": rounds, **settings}, steps)

    on_means = lightgbm("LightGBM on means", ("value_means", "pairs"), leaves=16, column_share=0.4)
    after_linear = lightgbm("LightGBM after linear", means, leaves=12)
    return [
        lightgbm("LightGBM", large_means),
        Candidate("Network", "network", {"steps": steps}, dense, log_target=logs),
        Candidate("CatBoost", "catboost", {"rounds": rounds, "depth": 5, "rate": 0.08}, means),
        replace(on_means, log_target=logs),
        Candidate("Network on ramps", "network", {"steps": steps, "decay": 0.15}, ramps),
        replace(after_linear, after_linear=True),
        Candidate("Extra trees", "forest", {}, (*means, "pairs")),
        Candidate("Linear on ramps", "linear", {}, ramps, log_target=logs),
        Candidate(
            "Network of one layer",
            "network",
            {"steps": steps // 3, "layers": 1, "units": 128, "rate": 0.004, "dropout": 0.3},
            ramps,
        ),
        lightgbm("LightGBM random splits", (*means, "pairs"), random_splits=True, rate=0.07),
        lightgbm("LightGBM shallow", means, leaves=4, rate=0.1),
    ]


def _suits_logarithm(problem: Problem) -> bool:
    """Whether the target is positive and has a long upper tail."""
    if problem.objective.is_classification:
        return False
    y = problem.y.open()
    return bool(y.min() - problem.zero > 1e-4 and (y[:100_000] ** 3).mean() > 0.5)
