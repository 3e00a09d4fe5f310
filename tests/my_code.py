"""What a user might write: learners and a metric."""

import time

import numpy as np
from sklearn.linear_model import LogisticRegression


class Logit:
    def __init__(self, strength=1.0):
        self.strength = strength

    def fit(self, x, y, sample_weight=None):
        fitted = LogisticRegression(C=self.strength).fit(x, y, sample_weight)
        self.slopes, self.intercept = fitted.coef_[0], fitted.intercept_[0]

    def predict_proba(self, x):
        share = 1 / (1 + np.exp(-x @ self.slopes - self.intercept))
        return np.column_stack([1 - share, share])

    def to_state(self):
        return vars(self)

    @classmethod
    def from_state(cls, state):
        restored = cls()
        vars(restored).update(state)
        return restored


class Slow(Logit):
    def predict_proba(self, x):
        time.sleep(0.2)
        return super().predict_proba(x)


class Odd(Logit):
    def to_state(self):
        return {"counts": {1: 2}}


def profit(actual, predicted):
    return np.mean((predicted == "yes") * np.where(actual == "yes", 9, -1))
