"""What forests and single trees share. scikit-learn grows them, and we keep the nodes as arrays."""

from typing import Any

import numpy as np

from fitwright.features.rows import Rows
from fitwright.learners import votes
from fitwright.learners.contract import Predictor, Range, Referee, Settings, Traits
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import weighted
from fitwright.model.protocol import State

TRAITS = Traits("sklearn.tree", bytes_a_cell=8, cannot=("quantile",))
DEFAULTS: Settings = {
    "rounds": 64,
    "leaf_rows": 1,
    "column_share": 0.5,
    "depth": 100,
    "random_splits": False,
}
RANGES = {"leaf_rows": Range(1, 30), "column_share": Range(0.1, 1)}

# Bounds the model's size on large tables.
MOST_LEAVES = 6000
# Gaps go below every value.
_GAP = np.float32(-2e30)


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    x, random = without_gaps(rows.x), np.random.default_rng(rows.seed)
    state: State = {**votes.scale(rows), "votes": 1, "trees": []}
    total: Any = 0.0
    for done in range(1, settings["rounds"] + 1):
        seed, weights = int(random.integers(2**31)), rows.weights
        if not settings["random_splits"]:
            weights = weighted(random.poisson(1, len(x)) + 1e-9, weights)
        tree = grown(rows, x, settings, seed, weights)
        state["trees"].append(nodes(tree.tree_, tree.tree_.value[:, :, 0]))
        is_late = referee.is_out_of_time() or referee.seconds_to_aim() < 0
        if referee.valid is not None:
            leaves = tree.apply(np.fmax(referee.valid.x, _GAP), check_input=False)
            total = total + state["trees"][-1]["value"][leaves].astype(np.float64)
            if is_late or done % 16 == 0 or done == settings["rounds"]:
                referee.record(done, votes.raw(state, total, done))
        if is_late:
            break
    referee.rounds_done = len(state["trees"])
    return state, {**settings, "rounds": referee.rounds_done}


def without_gaps(x: Array) -> Array:
    return np.asfortranarray(np.fmax(x, _GAP))


def grown(rows: Rows, x: Array, settings: Settings, seed: int, weights: Array | None) -> Any:
    from sklearn.tree import DecisionTreeRegressor

    leaf_rows = max(settings["leaf_rows"], len(x) // MOST_LEAVES)
    # On one column a class, the squared error picks the same splits as the Gini index.
    return DecisionTreeRegressor(
        splitter="random" if settings["random_splits"] else "best",
        max_depth=settings["depth"],
        max_features=float(settings["column_share"]),
        min_samples_leaf=leaf_rows,
        # Rows of little weight would otherwise have leaves to themselves.
        min_weight_fraction_leaf=0 if weights is None else min(0.5, leaf_rows / len(x) / 2),
        monotonic_cst=rows.slopes,
        random_state=seed,
    ).fit(x, rows.objective.expected(rows.y).astype(np.float64), sample_weight=weights)


def longer(settings: Settings, best_round: int, factor: float) -> Settings | None:
    rounds = min(DEFAULTS["rounds"], int(settings["rounds"] * factor))
    return {"rounds": rounds} if rounds > settings["rounds"] else None


def at_round(state: State, rounds: int) -> State:
    """Joins the trees' nodes into one set of arrays."""
    trees = state["trees"][:rounds]
    joined = {part: np.concatenate([tree[part] for tree in trees]) for part in trees[0]}
    sizes = np.array([len(tree["column"]) for tree in trees])
    return {**{part: state[part] for part in ("link", "prior", "votes")}, "sizes": sizes, **joined}


def predictor(state: State) -> Predictor:
    roots = np.cumsum(state["sizes"]) - state["sizes"]
    column, threshold = state["column"].astype(np.intp), state["threshold"]
    jump, value = state["jump"].astype(np.intp), state["value"]
    # A leaf leads to itself, so finished rows can wait there for the others.
    places = np.arange(len(jump))
    following = np.stack([places + (jump > 0), places + jump], axis=1).ravel()

    def predict(x: Array) -> Array:
        cells = np.fmax(x, _GAP).ravel()
        leaves = np.repeat(roots, len(x))
        moving, node = np.arange(len(leaves)), leaves
        start = np.tile(np.arange(len(x)) * x.shape[1], len(roots))
        while len(moving):
            for _ in range(6):
                goes_right = cells.take(start + column.take(node)) > threshold.take(node)
                node = following.take(2 * node + goes_right)
            leaves[moving] = node
            inner = np.flatnonzero(jump.take(node))
            moving, node, start = moving[inner], node[inner], start[inner]
        total = value[leaves].reshape(len(roots), len(x), -1).sum(axis=0, dtype=np.float64)
        return votes.raw(state, state["votes"] * total, state["votes"] * len(roots))

    return predict


def microseconds(state: State, rounds: int) -> float:
    tree = state["trees"][0]
    return rounds * (0.01 * np.log2(1 + len(tree["column"])) + 0.003 * tree["value"].shape[1])


def nodes(tree: Any, values: Array) -> State:
    """Nodes in depth-first order: the left child comes next, and the right one `jump` further."""
    is_leaf = tree.children_left < 0
    threshold = np.where(is_leaf, 0, tree.threshold)
    narrow = threshold.astype(np.float32)
    return {
        "column": np.where(is_leaf, 0, tree.feature).astype(np.int32),
        "threshold": np.where(narrow > threshold, np.nextafter(narrow, -np.inf), narrow),
        "jump": np.where(is_leaf, 0, tree.children_right - np.arange(len(is_leaf))).astype(
            np.int32
        ),
        "value": (values * is_leaf[:, None]).astype(np.float16),
    }
