"""Ridge and logistic regression. Each round weakens the penalty."""

import numpy as np

from fitwright.features.rows import Rows
from fitwright.learners.contract import Predictor, Range, Referee, Settings, Traits
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import weighted
from fitwright.model.protocol import State

TRAITS = Traits("scipy.optimize", cannot=("monotonic",))
DEFAULTS: Settings = {"rounds": 14, "first_penalty": 3000.0}
RANGES: dict[str, Range] = {}

PENALTY_STEP = 4
# Up to this many columns, the solver works in the eigenvectors of their covariance.
MOST_WHITENED = 600


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    mean = rows.x.mean(axis=0, dtype=np.float64)
    basis, variances = _principal_axes(rows.x, mean)
    weights = np.zeros((len(mean) + 1, rows.objective.width))
    path = []
    for done in range(1, settings["rounds"] + 1):
        penalty = settings["first_penalty"] / PENALTY_STEP ** (done - 1) / len(rows.x)
        weights = _solve(rows, mean, basis, variances, penalty, weights, referee)
        slopes = weights[:-1] if basis is None else basis @ weights[:-1]
        path.append(np.vstack([slopes, weights[-1] - mean @ slopes]))
        if referee.valid is not None:
            referee.record(done, predictor({"path": path})(referee.valid.x))
            if done >= referee.best_round + 3:
                break
        if referee.is_out_of_time() or referee.seconds_to_aim() < 0:
            break
    referee.rounds_done = len(path)
    return {"path": np.array(path)}, settings


def longer(settings: Settings, best_round: int, factor: float) -> Settings | None:
    return None


def at_round(state: State, rounds: int) -> State:
    return {"path": state["path"][:rounds][-1:]}


def predictor(state: State) -> Predictor:
    weights = state["path"][-1]
    return lambda x: x @ weights[:-1] + weights[-1]


def microseconds(state: State, rounds: int) -> float:
    return 0.0005 * state["path"][0].size


def _principal_axes(x: Array, mean: Array) -> tuple[Array | None, Array]:
    sample = x[:20_000] - mean
    if x.shape[1] > MOST_WHITENED:
        return None, sample.var(axis=0)
    variances, basis = np.linalg.eigh(sample.T @ sample / len(sample))
    return basis, np.maximum(variances, 0)


def _solve(
    rows: Rows,
    mean: Array,
    basis: Array | None,
    variances: Array,
    penalty: float,
    start: Array,
    referee: Referee,
) -> Array:
    """L-BFGS along scaled principal axes, where it needs few steps."""
    from scipy.optimize import minimize

    bend = 0.1 if rows.objective.is_classification else 1.0
    scale = np.append(1 / np.sqrt(bend * variances + penalty), 1 / np.sqrt(bend))[:, None]

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(start.shape) * scale
        slopes = weights[:-1] if basis is None else basis @ weights[:-1]
        raw = rows.x @ slopes.astype(np.float32) + (weights[-1] - mean @ slopes) + rows.offset
        residual = weighted(rows.objective.gradient(rows.y, raw), rows.weights) / len(raw)
        total = residual.sum(axis=0)
        gradient = rows.x.T @ residual.astype(np.float32) - np.outer(mean, total)
        gradient = (gradient if basis is None else basis.T @ gradient) + penalty * weights[:-1]
        loss = weighted(rows.objective.losses(rows.y, raw), rows.weights).mean()
        loss += penalty * (weights[:-1] ** 2).sum() / 2
        return loss, (np.vstack([gradient, total]) * scale).ravel()

    def watch(_: Array) -> None:
        if referee.is_out_of_time():
            raise StopIteration

    options = {"maxiter": 40, "ftol": 1e-7, "gtol": 1e-6}
    first = (start / scale).ravel()
    found = minimize(
        loss_and_gradient, first, jac=True, method="L-BFGS-B", callback=watch, options=options
    )
    return found.x.reshape(start.shape) * scale
