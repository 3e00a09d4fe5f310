"""What a run predicts: its targets, its loss, and the columns that weigh or scale its rows."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from fitwright.data.cells import Spelling
from fitwright.data.names import loosely
from fitwright.data.table import Table
from fitwright.errors import ColumnError, counted, warn
from fitwright.measures import objectives
from fitwright.measures.arrays import Array
from fitwright.measures.metrics import TargetKind
from fitwright.model.protocol import State
from fitwright.supervised.target import Target


@dataclass(frozen=True)
class Known:
    """The targets of a table's `rows`, with one column for each if there are several."""

    rows: Array
    truth: Array
    weights: Array | None = None
    exposure: Array | None = None

    def take(self, places: Array | slice) -> "Known":
        parts = (self.weights, self.exposure)
        rest = (None if part is None else part[places] for part in parts)
        return Known(self.rows[places], self.truth[places], *rest)

    def then(self, other: "Known") -> "Known":
        def joined(ours: Array | None, theirs: Array | None) -> Array | None:
            if ours is None:
                return None
            return np.append(
                ours, np.full(len(other.rows), ours.mean()) if theirs is None else theirs
            )

        return Known(
            np.append(self.rows, other.rows),
            np.concatenate([self.truth, other.truth]),
            joined(self.weights, other.weights),
            joined(self.exposure, other.exposure),
        )


@dataclass(frozen=True)
class Goal:
    """`weights` and `exposure` are read as a numeric target is. Learners see the rate."""

    targets: Sequence[Target]
    loss: str | None = None
    quantile: float = 0.5
    power: float = 1.5
    weights: Target | None = None
    exposure: Target | None = None

    @classmethod
    def from_state(cls, state: State) -> "Goal":
        amounts = {key: state[key] and Target(**state[key]) for key in ("weights", "exposure")}
        return cls(**{**state, **amounts, "targets": [Target(**one) for one in state["targets"]]})

    def to_state(self) -> State:
        return asdict(self)

    @property
    def names(self) -> list[str]:
        return [target.name for target in self.targets]

    @property
    def is_several(self) -> bool:
        return len(self.targets) > 1

    @cached_property
    def kind(self) -> TargetKind:
        if not self.targets[0].is_classification:
            return "values"
        return "labels" if self.is_several else "classes"

    @property
    def has_threshold(self) -> bool:
        return len(self.targets[0].classes) == 2

    @cached_property
    def objective(self) -> objectives.Objective:
        width = len(self.targets)
        if self.kind != "values":
            classes = len(self.targets[0].classes)
            return objectives.Logistic(width) if classes == 2 else objectives.Softmax(classes)
        return {
            "absolute": objectives.Absolute(width),
            "quantile": objectives.Quantile(width, self.quantile),
            "poisson": objectives.Poisson(width),
            "tweedie": objectives.Tweedie(width, self.power),
        }.get(str(self.loss), objectives.Squared(width))

    @cached_property
    def centres(self) -> Array:
        return np.array([target.centre for target in self.targets])

    @cached_property
    def spreads(self) -> Array:
        return np.array([target.spread for target in self.targets])

    @cached_property
    def floors(self) -> Array:
        return np.array([-np.inf if target.is_signed else 0 for target in self.targets])

    def standardised(self, known: Known, negative: bool | None = None) -> "Goal":
        """With targets of mean 0 and spread 1 on these rows, or of mean 1 for a log link."""
        if self.kind != "values":
            return self
        targets = []
        for target, values in zip(self.targets, self._rates(known).T, strict=True):
            size = np.abs(values).max() or 1.0  # so that squares neither overflow nor vanish
            centre, spread = (values / size).mean() * size, (values / size).std() * size
            if self.objective.link == "log":
                centre, spread = 0.0, np.average(values, weights=known.exposure)
            is_signed = bool(values.min() < 0) if negative is None else negative
            targets.append(
                replace(
                    target, centre=float(centre), spread=float(spread or 1), is_signed=is_signed
                )
            )
        return replace(self, targets=targets)

    def learnable(self, known: Known) -> tuple[Array, Array | None]:
        """The targets and weights as learners take them, before the weights are scaled."""
        y = known.truth
        if self.kind == "values":
            y = ((self._rates(known) - self.centres) / self.spreads).reshape(y.shape)
        factors = [one for one in (known.weights, known.exposure) if one is not None]
        return y, np.prod(factors, axis=0) if factors else None

    def outputs(self, raw: Array, exposure: Array | None = None) -> Array:
        """A value for each row and target, or a probability for each row and class or label."""
        found = self.objective.output(raw.astype(np.float64, copy=False))
        if self.kind != "values":
            return np.concatenate([1 - found, found], axis=1) if raw.shape[1] == 1 else found
        found = objectives.weighted(
            np.maximum(found * self.spreads + self.centres, self.floors), exposure
        )
        return found if self.is_several else found[:, 0]

    def known(self, table: Table, values: Sequence[Array] | None = None) -> Known:
        """The rows that have every target, and a weight and an exposure above zero."""
        truth = np.stack(values or [target.of(table) for target in self.targets], axis=1)
        is_known, amounts = ~np.isnan(truth).any(axis=1), []
        for column in (self._weights_in(table), self.exposure):
            amount = None if column is None else checked_amounts(column, column.of(table))
            if column is not None and amount is not None:
                if lost := int((is_known & ~(amount > 0)).sum()):
                    warn(
                        f"Left out {counted(lost, 'row')} where {column.name!r} is zero or missing."
                    )
                is_known &= amount > 0
            amounts.append(amount)
        if not is_known.any():
            raise ColumnError(
                self.names[0], "has no usable rows, so there is nothing to compare with."
            )
        truth = np.nan_to_num(truth if self.is_several else truth[:, 0])
        whole = Known(
            np.arange(len(truth)), truth.astype(float if self.kind == "values" else int), *amounts
        )
        return whole if is_known.all() else whole.take(is_known)

    def exposures(self, cells: pl.Series, spelling: Spelling) -> Array:
        """Of rows to predict."""
        assert self.exposure is not None
        amounts = checked_amounts(self.exposure, self.exposure.read(cells, spelling))
        if gaps := int(np.isnan(amounts).sum()):
            warn(
                f"Column {self.exposure.name!r} is the exposure, and has no number in "
                f"{counted(gaps, 'row')}, which get no prediction. Give 1 to predict the rate."
            )
        return amounts

    def _weights_in(self, table: Table) -> Target | None:
        if self.weights and loosely(self.weights.name) not in map(loosely, table.frame.columns):
            warn(f"The rows have no column {self.weights.name!r}, so they are scored unweighted.")
            return None
        return self.weights

    def _rates(self, known: Known) -> Array:
        values = known.truth.reshape(len(known.truth), -1)
        return values if known.exposure is None else values / known.exposure[:, None]


def checked_amounts(column: Target, amounts: Array) -> Array:
    if negative := int((amounts < 0).sum()):
        raise ColumnError(column.name, f"is negative in {counted(negative, 'row')}. Correct them.")
    return amounts
