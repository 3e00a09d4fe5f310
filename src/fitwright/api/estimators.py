"""fitwright as scikit-learn estimators."""

from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from fitwright.api.functions import train
from fitwright.data.frames import to_polars
from fitwright.data.names import unused_name
from fitwright.measures.arrays import Array


class _Auto(BaseEstimator):
    """After `fit`, `model_` is the fitwright model, with its leaderboard and decisions."""

    _task: ClassVar[str]

    def __init__(
        self,
        *,
        time_budget: float | None = None,
        trials: int | None = None,
        metric: str | None = None,
        learners: list[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.time_budget = time_budget
        self.trials = trials
        self.metric = metric
        self.learners = learners
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.input_tags.string = True
        return tags

    def _fit(self, x: Any, y: Array) -> Self:
        frame = to_polars(self._rows(x, reset=True))
        check_consistent_length(frame, y)
        target = unused_name("target", frame.columns)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        self.model_ = train(
            frame.hstack([pl.Series(target, y)]),
            target,
            task=self._task,
            metric=self.metric,
            time_budget=self.time_budget,
            seed=int(seed),
            search={"trials": self.trials, "learners": self.learners},
            compute={"cores": self.n_jobs if (self.n_jobs or 0) > 0 else None},
        )
        self._names = frame.columns
        return self

    def _outputs(self, x: Any) -> Array:
        check_is_fitted(self)
        rows = self._rows(x, reset=False)
        if not isinstance(rows, np.ndarray) and list(map(str, rows.columns)) != self._names:
            rows = np.asarray(rows)
        return self.model_.outputs(rows)

    def _rows(self, x: Any, reset: bool) -> Any:
        """Frames keep their columns' types. All else becomes an array, as scikit-learn has it."""
        if hasattr(x, "columns"):
            x = x.reset_index(drop=True) if hasattr(x, "iloc") else x
            return validate_data(self, x, reset=reset, skip_check_array=True)
        if hasattr(x, "toarray"):
            x = x.toarray()
        return validate_data(
            self, x, reset=reset, dtype=None, ensure_all_finite=False, ensure_min_samples=1 + reset
        )

    def _targets(self, y: Any, dtype: Any) -> Array:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        y = check_array(y, ensure_2d=False, dtype=dtype, input_name="y", estimator=self)
        return column_or_1d(y, warn=True)


class AutoClassifier(ClassifierMixin, _Auto):
    """`fw.train` for classes. `trials` with no `time_budget` makes a fit exactly repeatable."""

    _task = "classification"

    def fit(self, X: Any, y: Any) -> Self:
        y = self._targets(y, None)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._fit(X, codes)

    def predict(self, X: Any) -> Array:
        predicted = self._outputs(X)
        return self.classes_[self.model_.chosen(predicted)]

    def predict_proba(self, X: Any) -> Array:
        return self._outputs(X)


class AutoRegressor(RegressorMixin, _Auto):
    """`fw.train` for values. `trials` with no `time_budget` makes a fit exactly repeatable."""

    _task = "regression"

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(X, self._targets(y, np.float64))

    def predict(self, X: Any) -> Array:
        return self._outputs(X)
