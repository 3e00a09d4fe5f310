"""A small neural network in NumPy: SiLU units, dropout, SOAP, and averaged weights.

Training is cut into `ROUNDS` equal stretches, and the weights after each are kept.
"""

import itertools
import math
import time
from collections.abc import Iterator

import numpy as np

from fitwright.features.rows import Rows
from fitwright.learners.contract import Predictor, Range, Referee, Settings, Traits
from fitwright.learners.soap import Soap
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

TRAITS = Traits("numpy", keeps_folds=True, cannot=("monotonic",))
ROUNDS = 20
DEFAULTS: Settings = {
    "rounds": ROUNDS,
    "steps": 2500,
    "batch": 128,
    "units": 64,
    "layers": 3,
    "rate": 0.01,
    "decay": 0.1,
    "dropout": 0.1,
}
RANGES = {
    "steps": Range(200, 20_000),
    "units": Range(32, 256),
    "layers": Range(1, 4),
    "rate": Range(0.003, 0.03),
    "decay": Range(0.005, 0.3),
    "dropout": Range(0.01, 0.5),
}

TIMED_STEPS = 12
PATIENCE = 4
# While the rate is high the loss is noisy, so only a clear rise shows overfitting.
CLEAR_RISE = 1.04


def fit(rows: Rows, settings: Settings, referee: Referee) -> tuple[State, Settings]:
    if referee.aim < math.inf and "steps" not in referee.pinned:
        settings = _paced(rows, settings, referee)
    training = _Training(rows, settings)
    snapshots, rises = [], 0
    for done in range(1, min(settings["rounds"], ROUNDS) + 1):
        while training.steps < settings["steps"] * done / ROUNDS and not referee.is_out_of_time():
            training.step()
        snapshots.append([layer.copy() for layer in training.averaged])
        if referee.valid is not None:
            referee.record(done, _forward(training.averaged, referee.valid.x))
            rises = rises + 1 if referee.last_loss > CLEAR_RISE * referee.best_loss else 0
            if rises == PATIENCE:
                break
        if referee.was_cut_short:
            break
    referee.rounds_done = len(snapshots)
    return {"snapshots": snapshots}, settings


def longer(settings: Settings, best_round: int, factor: float) -> Settings | None:
    """A network that was still improving at its end gains from more steps and more units."""
    if best_round < 0.75 * ROUNDS:
        return None
    units = min(256, 16 * round(settings["units"] * factor**0.2 / 16))
    # The optimiser's cost grows with the units, and a larger batch spreads it.
    batch = max(settings["batch"], 2 * units - 32)
    work = (units / settings["units"]) * (batch / settings["batch"]) ** 0.7
    rate = max(RANGES["rate"].low, round(settings["rate"] / factor**0.35, 4))
    return {
        "units": units,
        "batch": batch,
        "rate": rate,
        "steps": int(settings["steps"] * factor / work),
    }


def at_round(state: State, rounds: int) -> State:
    return {"snapshots": state["snapshots"][:rounds][-1:]}


def predictor(state: State) -> Predictor:
    # In 32 bits, a row's answer would depend slightly on the size of its batch.
    layers = [layer.astype(np.float64) for layer in state["snapshots"][-1]]
    return lambda x: _forward(layers, x)


def microseconds(state: State, rounds: int) -> float:
    return sum(4e-5 * layer.size + 0.003 * layer.shape[1] for layer in state["snapshots"][0])


def _forward(layers: list[Array], x: Array) -> Array:
    """A layer's last row is its bias."""
    for layer in layers[:-1]:
        x = x @ layer[:-1]
        x += layer[-1]
        x *= _gate(x)
    return x @ layers[-1][:-1] + layers[-1][-1]


def _gate(x: Array) -> Array:
    gate = np.maximum(x, -30)
    np.negative(gate, out=gate)
    np.exp(gate, out=gate)
    gate += 1
    return np.reciprocal(gate, out=gate)


def _paced(rows: Rows, settings: Settings, referee: Referee) -> Settings:
    trial = _Training(rows, settings)
    times = []
    for _ in range(TIMED_STEPS):
        start = time.perf_counter()
        trial.step()
        times.append(time.perf_counter() - start)
    # The quickest step has no refresh of the optimiser's axes; those add about a quarter.
    affordable = max(3 * ROUNDS, int(referee.seconds_to_aim() / (1.25 * min(times))))
    return {**settings, "steps": min(settings["steps"], affordable)}


class _Training:
    def __init__(self, rows: Rows, settings: Settings) -> None:
        self.rows, self.settings, self.steps = rows, settings, 0
        self.random = np.random.default_rng(rows.seed)
        sizes = [rows.x.shape[1], *[settings["units"]] * settings["layers"], rows.objective.width]
        self.layers = [self._new_layer(*shape) for shape in itertools.pairwise(sizes)]
        self.layers[-1] *= 0
        self.averaged = [layer.copy() for layer in self.layers]
        self.optimisers = [Soap(layer.shape) for layer in self.layers]
        self.size = min(settings["batch"], len(rows.x))
        self.batches = self._batches()
        self.ones = np.ones(self.size, np.float32)
        # Drawing masks is slow, so each step takes a slice of this one.
        draws = self.random.random(2 * self.size * settings["units"] + 4096, np.float32)
        self.masks = (draws >= settings["dropout"]) / np.float32(1 - settings["dropout"])

    def step(self) -> None:
        self.steps += 1
        progress = self.steps / self.settings["steps"]
        rate = self.settings["rate"] * min(progress / 0.03, 1, max(0.02, (1 - progress) / 0.7))
        averaging = max(4 / (self.steps + 3), min(1, 25 / self.settings["steps"]))
        gradients = self._gradients(next(self.batches))
        for layer, mean, optimiser, gradient in zip(
            self.layers, self.averaged, self.optimisers, gradients, strict=True
        ):
            change = optimiser.direction(gradient)
            change *= rate
            layer[:-1] *= 1 - rate * self.settings["decay"]
            layer -= change
            mean += averaging * (layer - mean)

    def _gradients(self, batch: Array) -> list[Array]:
        inputs, slopes = [self.rows.x[batch]], []
        for layer in self.layers[:-1]:
            active = inputs[-1] @ layer[:-1]
            active += layer[-1]
            gate = _gate(active)
            slope = 1 - gate
            if self.settings["dropout"]:
                start = self.random.integers(len(self.masks) - active.size)
                gate *= self.masks[start : start + active.size].reshape(active.shape)
            active *= gate
            slope *= active
            slope += gate
            inputs.append(active)
            slopes.append(slope)
        raw = inputs[-1] @ self.layers[-1][:-1] + self.layers[-1][-1] + self.rows.offset[batch]
        error = self.rows.objective.gradient(self.rows.y[batch], raw).astype(np.float32)
        if self.rows.weights is not None:
            error *= self.rows.weights[batch, None]
        gradients = []
        for layer in reversed(self.layers):
            gradient = np.empty_like(layer)
            np.matmul(inputs.pop().T, error, out=gradient[:-1])
            np.matmul(self.ones, error, out=gradient[-1])
            gradients.append(gradient)
            if slopes:
                error = error @ layer[:-1].T if error.shape[1] > 1 else error * layer[:-1].T
                error *= slopes.pop()
        return gradients[::-1]

    def _batches(self) -> Iterator[Array]:
        while True:
            order = self.random.permutation(len(self.rows.x))
            yield from order[: len(order) - len(order) % self.size].reshape(-1, self.size)

    def _new_layer(self, inputs: int, outputs: int) -> Array:
        layer = self.random.standard_normal((inputs + 1, outputs), np.float32)
        layer[:-1] /= math.sqrt(max(inputs, 1))
        layer[-1] *= 0.3
        return layer
