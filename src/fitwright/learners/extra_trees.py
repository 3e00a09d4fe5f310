"""Extremely randomised trees."""

from fitwright.learners import forest
from fitwright.learners.contract import Settings

TRAITS, RANGES = forest.TRAITS, forest.RANGES
DEFAULTS: Settings = {**forest.DEFAULTS, "random_splits": True}
fit, longer, at_round = forest.fit, forest.longer, forest.at_round
predictor, microseconds = forest.predictor, forest.microseconds
