"""The candidates that every search begins with, in order of gain a second."""

from dataclasses import replace

import numpy as np

from fitwright.search.candidate import Candidate
from fitwright.search.fitting import Problem

MEANS, LARGE_MEANS = ("category_means",), ("large_category_means",)
STANDARD = (*LARGE_MEANS, "standardise")
DENSE, RAMPS = (*LARGE_MEANS, "standardise_and_clip"), (*LARGE_MEANS, "squash_and_ramps")
STARTER = Candidate("Linear", "linear", steps=STANDARD)
PROBE = Candidate("LightGBM quick", "lightgbm", {"rounds": 30, "rate": 0.2, "leaves": 31})
# For a model that must be small or quick.
COMPACT = [
    Candidate("LightGBM small", "lightgbm", {"rounds": 60, "rate": 0.2, "leaves": 12}),
    Candidate("CatBoost small", "catboost", {"rounds": 300, "rate": 0.15, "depth": 4}, LARGE_MEANS),
    Candidate("Network small", "network", {"units": 32, "layers": 2, "dropout": 0.02}, DENSE),
    Candidate("LightGBM tiny", "lightgbm", {"rounds": 20, "rate": 0.35, "leaves": 6}),
]


def usual(problem: Problem) -> list[Candidate]:
    rows, logs = problem.folds.rows, _suits_logarithm(problem)
    rounds, steps = _rounds(problem), int(np.clip(24 * rows**0.5, 100, 6000))

    def lightgbm(name: str, steps: tuple[str, ...], **settings: float) -> Candidate:
        return Candidate(name, "lightgbm", {"rounds": rounds, **settings}, steps)

    # With many outputs, choosing these features takes longer than it pays for.
    made = ("arithmetic",) if problem.objective.width == 1 else ()
    on_means = lightgbm("LightGBM on means", ("value_means", "pairs"), leaves=16, column_share=0.4)
    return [
        lightgbm("LightGBM", LARGE_MEANS),
        Candidate("Network", "network", {"steps": steps}, DENSE, log_target=logs),
        Candidate("CatBoost", "catboost", {"rounds": rounds, "depth": 5, "rate": 0.08}, MEANS),
        replace(on_means, log_target=logs),
        Candidate("Network on ramps", "network", {"steps": steps, "decay": 0.15}, RAMPS),
        replace(lightgbm("LightGBM after linear", MEANS, leaves=12), start="linear"),
        Candidate("Extra trees", "extra_trees", {}, (*MEANS, "pairs")),
        Candidate("Linear on ramps", "linear", {}, RAMPS, log_target=logs),
        Candidate(
            "Network of one layer",
            "network",
            {"steps": steps // 3, "layers": 1, "units": 128, "rate": 0.004, "dropout": 0.3},
            RAMPS,
        ),
        lightgbm("LightGBM random splits", (*made, *MEANS, "pairs"), random_splits=True, rate=0.07),
        lightgbm("LightGBM shallow", MEANS, leaves=4, rate=0.1),
    ]


def on_request(problem: Problem) -> list[Candidate]:
    """For learners that are asked for by name."""
    rounds = _rounds(problem)
    return [
        Candidate("XGBoost", "xgboost", {"rounds": rounds}, MEANS),
        Candidate("Random forest", "random_forest", {}, MEANS),
        Candidate("Kernel machine", "kernel", {}, DENSE),
        Candidate("Nearest neighbours", "knn", {}, DENSE),
        Candidate("Decision tree", "decision_tree", {}, MEANS),
        Candidate("Naive Bayes", "naive_bayes", {}, (*LARGE_MEANS, "squash")),
        Candidate("XGBoost shallow", "xgboost", {"rounds": rounds, "depth": 3, "rate": 0.1}, MEANS),
        Candidate("Kernel machine sharp", "kernel", {"sharpness": 3.0}, DENSE),
        Candidate("Nearest 4 neighbours", "knn", {"neighbours": 4, "closeness": 2.0}, DENSE),
        Candidate("Decision tree deep", "decision_tree", {"depth": 14}, MEANS),
    ]


def _rounds(problem: Problem) -> int:
    return int(np.clip(problem.folds.rows, 400, 3000))


def _suits_logarithm(problem: Problem) -> bool:
    """Whether the target is positive and has a long upper tail."""
    if problem.objective.link != "identity" or problem.objective.width > 1:
        return False
    y = problem.y.open()[: problem.folds.rows]
    return bool(np.all(y.min() - problem.zero > 1e-4) and (y[:100_000] ** 3).mean() > 0.5)
