"""From probabilities to a class."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitwright.measures.arrays import Array
from fitwright.measures.metrics import TargetKind

# Of the thresholds that are tried, so many neighbours share their score, which evens out luck.
SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9


@dataclass(frozen=True)
class Rule:
    """Positive from a `threshold` on, or else the class of most probability times `favour`."""

    threshold: float | None = None
    favour: list[float] | None = None

    def chosen(self, predicted: Array, kind: TargetKind) -> Array:
        if kind == "values":
            return predicted
        if self.threshold is not None:
            return ((predicted if kind == "labels" else predicted[:, 1]) >= self.threshold).astype(
                int
            )
        return (predicted if self.favour is None else predicted * self.favour).argmax(axis=1)


def best_threshold(shares: Array, merit: Callable[[float], float], steps: int) -> float:
    """`shares` are the probabilities of a positive. Some thresholds follow their quantiles."""
    even = np.linspace(0, 1, steps // 2 + 2)[1:-1]
    thresholds = np.unique(np.append(even, np.quantile(shares, even**0.5)).clip(1e-6, 1 - 1e-6))
    merits = np.array([merit(threshold) for threshold in thresholds.tolist()])
    if not np.isfinite(merits).any():
        return 0.5
    merits = np.maximum(merits, merits[np.isfinite(merits)].min())
    smooth = np.convolve(np.pad(merits, len(SMOOTHING) // 2, "edge"), SMOOTHING, "valid")
    best = thresholds[smooth >= smooth.max() - 1e-12]
    return float(f"{best[len(best) // 2]:.4g}")
