"""One tree, stored as a forest of one."""

from fitwright.features.rows import Rows
from fitwright.learners import forest, single_round, votes
from fitwright.learners.contract import Range, Referee, Settings
from fitwright.model.protocol import State

TRAITS = forest.TRAITS
DEFAULTS: Settings = {"rounds": 1, "depth": 6, "leaf_rows": 10}
RANGES = {"depth": Range(2, 24), "leaf_rows": Range(1, 200)}
VOTES = 10_000


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    leaf_rows = max(1, min(settings["leaf_rows"], len(rows.x) // 20))
    own = {**forest.DEFAULTS, **settings, "leaf_rows": leaf_rows, "column_share": 1}
    tree = forest.grown(rows, forest.without_gaps(rows.x), own, rows.seed, rows.weights)
    values = tree.tree_.value[:, :, 0]
    if rows.objective.link != "identity" and rows.slopes is None:
        # One more row, of the prior, keeps a small pure leaf from being certain.
        sizes = tree.tree_.n_node_samples[:, None]
        values = (sizes * values + votes.prior_output(rows)) / (sizes + 1)
    state = {**votes.scale(rows), "votes": VOTES, "trees": [forest.nodes(tree.tree_, values)]}
    single_round.report(at_round(state, 1), predictor, referee)
    return state, settings


longer = single_round.longer
at_round, predictor, microseconds = forest.at_round, forest.predictor, forest.microseconds
