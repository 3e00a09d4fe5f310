"""The candidates that every search begins with, in order of gain a second."""

from collections.abc import Sequence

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
    rows = problem.folds.rows
    logs = _suits_logarithm(problem)
    steps = int(np.clip(12 * rows**0.5, 100, 2000))
    dense = ("large_category_means", "squash")
    ramps = ("large_category_means", "squash_and_ramps")
    return [
        Candidate("LightGBM", "lightgbm", {}, ("large_category_means",)),
        Candidate("Network", "network", {"steps": steps}, dense, log_target=logs),
        Candidate("CatBoost", "catboost", {}, ("category_means",)),
        Candidate("Network on ramps", "network", {"steps": steps, "dropout": 0.2}, ramps),
        Candidate(
            "LightGBM on means",
            "lightgbm",
            {"leaves": 16, "column_share": 0.4},
            ("value_means", "pairs"),
            log_target=logs,
        ),
        Candidate(
            "LightGBM random splits",
            "lightgbm",
            {"random_splits": True, "rate": 0.07},
            ("category_means", "pairs"),
        ),
        Candidate(
            "LightGBM after linear", "lightgbm", {"leaves": 12}, ("category_means",), logs, True
        ),
        Candidate("Linear on ramps", "linear", {}, ramps, log_target=logs),
        Candidate("LightGBM shallow", "lightgbm", {"leaves": 4, "rate": 0.1}, ("category_means",)),
        Candidate("Extra trees", "forest", {}, ("category_means", "pairs")),
    ]


def _suits_logarithm(problem: Problem) -> bool:
    """Whether the target is positive and has a long upper tail."""
    if problem.objective.is_classification:
        return False
    y = problem.y.open()
    return bool(y.min() - problem.zero > 1e-4 and (y[:100_000] ** 3).mean() > 0.5)
