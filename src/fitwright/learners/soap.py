"""The SOAP optimiser (Vyas et al., 2024): Adam in the eigenbasis of a layer's gradient moments.

A step costs about twice Adam's, and a small network needs several times fewer of them.
"""

import numpy as np

from fitwright.measures.arrays import Array

MOMENTUM = 0.9
MEMORY = 0.99
# A longer side of a weight matrix is left as it is, since its eigenvectors would cost too much.
MOST_ROTATED = 400


class Soap:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.steps = 0
        self.next_refresh = 1
        self.mean = np.zeros(shape, np.float32)
        self.square = np.zeros(shape, np.float32)
        sides = [side for side in (0, 1) if 1 < shape[side] <= MOST_ROTATED]
        self.moments = {side: np.zeros((shape[side],) * 2, np.float32) for side in sides}
        self.bases: dict[int, Array] = {}

    def direction(self, gradient: Array) -> Array:
        self.steps += 1
        if self.steps < 20 or self.steps % 3 == 0:
            for side, moment in self.moments.items():
                moment *= MEMORY**3
                moment += gradient.T @ gradient if side else gradient @ gradient.T
        if self.steps == self.next_refresh:
            self._refresh()
        rotated = self._rotate(gradient)
        self.mean *= MOMENTUM
        self.mean += rotated
        self.square *= MEMORY
        self.square += rotated * rotated
        scale = np.sqrt(self.square)
        scale += 1e-7
        step = self._rotate_back(np.divide(self.mean, scale, out=scale))
        mean_weight = (1 - MOMENTUM) / (1 - MOMENTUM**self.steps)
        step *= mean_weight / ((1 - MEMORY) / (1 - MEMORY**self.steps)) ** 0.5
        return step

    def _refresh(self) -> None:
        self.next_refresh += min(80, 4 + self.steps // 2)
        mean = self._rotate_back(self.mean)
        for side, moment in self.moments.items():
            basis = np.linalg.eigh(moment)[1]
            if side in self.bases:
                # Carry the second moments over to the new axes.
                overlap = (basis.T @ self.bases[side]) ** 2
                self.square = self.square @ overlap.T if side else overlap @ self.square
            self.bases[side] = basis
        self.mean = self._rotate(mean)

    def _rotate(self, matrix: Array) -> Array:
        for side, basis in self.bases.items():
            matrix = matrix @ basis if side else basis.T @ matrix
        return matrix

    def _rotate_back(self, matrix: Array) -> Array:
        for side, basis in self.bases.items():
            matrix = matrix @ basis.T if side else basis @ matrix
        return matrix
