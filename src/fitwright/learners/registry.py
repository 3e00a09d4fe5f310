"""The learners that a candidate can name."""

from fitwright.learners import (
    catboost,
    decision_tree,
    extra_trees,
    kernel,
    knn,
    lightgbm,
    linear,
    naive_bayes,
    network,
    random_forest,
    xgboost,
)
from fitwright.learners.contract import Learner
from fitwright.learners.own import OwnLearner
from fitwright.model.own_code import OwnCode

LEARNERS: dict[str, Learner] = {
    "lightgbm": lightgbm,
    "catboost": catboost,
    "xgboost": xgboost,
    "network": network,
    "linear": linear,
    "kernel": kernel,
    "knn": knn,
    "naive_bayes": naive_bayes,
    "decision_tree": decision_tree,
    "random_forest": random_forest,
    "extra_trees": extra_trees,
}


def is_own(name: str) -> bool:
    """A user's learner or metric goes by its import path."""
    return ":" in name


def learner_named(name: str, code: OwnCode | None = None) -> Learner:
    return OwnLearner(code) if is_own(name) else LEARNERS[name]
