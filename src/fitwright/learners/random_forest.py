"""Trees with the best splits, each on a bootstrap sample."""

from fitwright.learners import forest
from fitwright.learners.contract import Settings

TRAITS, RANGES = forest.TRAITS, forest.RANGES
DEFAULTS: Settings = {**forest.DEFAULTS, "column_share": 0.35, "leaf_rows": 2}
fit, longer, at_round = forest.fit, forest.longer, forest.at_round
predictor, microseconds = forest.predictor, forest.microseconds
