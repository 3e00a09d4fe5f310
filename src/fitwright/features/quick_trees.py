"""A small boosted model that says which columns matter. It never becomes part of a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fitwright.features.rows import Rows
from fitwright.measures.arrays import Array

MOST_ROWS = 10_000
TREES = 50
LEAST_ROUNDS = 12


@dataclass(frozen=True)
class QuickTrees:
    booster: Any
    prior: Array

    @classmethod
    def fit(cls, rows: Rows, most_rows: int = MOST_ROWS, most_columns: int = 200) -> "QuickTrees":
        """Each tree sees about `most_columns` of the columns."""
        import lightgbm

        rows = rows.take(slice(most_rows))
        (count, columns), width, prior = rows.x.shape, rows.objective.width, rows.prior()
        rounds = max(LEAST_ROUNDS, int(TREES / width**0.5))
        parameters = {
            "objective": "none",
            "num_class": width,
            "learning_rate": min(0.3, 6 / rounds),
            "num_leaves": int(np.clip(count // 100, 4, 24)),
            "min_data_in_leaf": int(np.clip(count // 40, 1, 20)),
            "feature_fraction": float(np.clip(most_columns / columns, 0.1, 1)),
            "lambda_l2": 2,
            "max_bin": 63,
            "min_data_in_bin": 1,
            "min_data_per_group": 20,
            "feature_pre_filter": False,
            "force_col_wise": True,
            "deterministic": True,
            "seed": rows.seed,
            "num_threads": rows.threads,
            "verbosity": -1,
        }
        categories = np.flatnonzero(rows.levels > 2).tolist()
        data = lightgbm.Dataset(rows.x, categorical_feature=categories, params=parameters)
        booster = lightgbm.Booster(parameters, data)
        # With no objective of its own, LightGBM refuses a table in which nothing varies.
        for _ in range(rounds if any(map(data.feature_num_bin, range(columns))) else 0):
            booster.update(fobj=lambda raw, _: rows.derivatives(prior + raw.reshape(count, -1)))
        return cls(booster, prior)

    def gains(self) -> Array:
        """Each column's share of what the splits gained."""
        gains = self.booster.feature_importance("gain")
        return gains / (gains.sum() or 1)

    def raw(self, x: Array) -> Array:
        if not self.booster.num_trees():
            return np.zeros((len(x), 1)) + self.prior
        scores = self.booster.predict(x, raw_score=True, num_threads=1)
        return self.prior + scores.reshape(len(x), -1)
