"""Extra trees and random forests. scikit-learn grows them, and we keep the nodes as arrays."""

from typing import Any

import numpy as np

from fitwright.features.rows import Rows
from fitwright.learners.contract import Predictor, Range, Referee, Settings
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

LIBRARY = "sklearn.tree"
BYTES_A_CELL = 8
DEFAULTS: Settings = {"rounds": 64, "leaf_rows": 1, "column_share": 0.5, "random_splits": True}
RANGES = {"leaf_rows": Range(1, 30), "column_share": Range(0.1, 1)}
KEEPS_FOLDS = False
ROUNDS_GROW_WITH_ROWS = False

# Bounds the model's size on large tables.
MOST_LEAVES = 6000
# Gaps go below every value.
_GAP = np.float32(-2e30)


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    from sklearn.tree import DecisionTreeRegressor

    # On one column a class, the squared error picks the same splits as the Gini index.
    target = rows.objective.expected(rows.y).astype(np.float64)
    x = np.asfortranarray(np.fmax(rows.x, _GAP))
    random = np.random.default_rng(rows.seed)
    state: State = {
        "link": rows.objective.name if rows.objective.is_classification else "identity",
        "prior": rows.objective.prior(rows.y),
        "trees": [],
    }
    total: Any = 0.0
    for done in range(1, settings["rounds"] + 1):
        tree = DecisionTreeRegressor(
            splitter="random" if settings["random_splits"] else "best",
            max_features=float(settings["column_share"]),
            min_samples_leaf=max(settings["leaf_rows"], len(x) // MOST_LEAVES),
            random_state=int(random.integers(2**31)),
        )
        draws = None if settings["random_splits"] else random.poisson(1, len(x)) + 1e-9
        state["trees"].append(_nodes(tree.fit(x, target, sample_weight=draws).tree_))
        is_late = referee.is_out_of_time() or referee.seconds_to_aim() < 0
        if referee.valid is not None:
            leaves = tree.apply(np.fmax(referee.valid.x, _GAP), check_input=False)
            total = total + state["trees"][-1]["value"][leaves].astype(np.float64)
            if is_late or done % 16 == 0 or done == settings["rounds"]:
                referee.record(done, _raw(state, total, done))
        if is_late:
            break
    referee.rounds_done = len(state["trees"])
    return state, {**settings, "rounds": referee.rounds_done}


def longer(settings: Settings, best_round: int, factor: float) -> Settings | None:
    rounds = min(DEFAULTS["rounds"], int(settings["rounds"] * factor))
    return {"rounds": rounds} if rounds > settings["rounds"] else None


def at_round(state: State, rounds: int) -> State:
    """Joins the trees' nodes into one set of arrays."""
    trees = state["trees"][:rounds]
    joined = {part: np.concatenate([tree[part] for tree in trees]) for part in trees[0]}
    sizes = np.array([len(tree["column"]) for tree in trees])
    return {"link": state["link"], "prior": state["prior"], "sizes": sizes, **joined}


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
        return _raw(state, total, len(roots))

    return predict


def microseconds(state: State, rounds: int) -> float:
    tree = state["trees"][0]
    return rounds * (0.01 * np.log2(1 + len(tree["column"])) + 0.003 * tree["value"].shape[1])


def _nodes(tree: Any) -> State:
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
        "value": (tree.value[:, :, 0] * is_leaf[:, None]).astype(np.float16),
    }


def _raw(state: State, total: Array, trees: int) -> Array:
    if state["link"] == "identity":
        return total / trees - state["prior"]
    # Half a tree's vote for the prior keeps the logarithms finite.
    if state["link"] == "logistic":
        odds = np.exp(state["prior"])
        yes, no = total + 0.5 * odds / (1 + odds), trees - total + 0.5 / (1 + odds)
        return np.log(yes / no) - state["prior"]
    return np.log(total + 0.5 * np.exp(state["prior"])) - np.log(trees + 0.5) - state["prior"]
