"""The learners that a candidate can name."""

from fitwright.learners import catboost, forest, lightgbm, linear, network
from fitwright.learners.contract import Learner

LEARNERS: dict[str, Learner] = {
    "lightgbm": lightgbm,
    "catboost": catboost,
    "network": network,
    "linear": linear,
    "forest": forest,
}
