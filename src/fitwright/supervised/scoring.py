"""A run's metric, and all the scores of some predictions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fitwright.learners.registry import is_own
from fitwright.measures.arrays import Array
from fitwright.measures.metrics import METRICS, Metric, Outcome, find_metric
from fitwright.model.decisions import Decision
from fitwright.model.own_code import OwnCode
from fitwright.recipe.settings import Recipe
from fitwright.supervised.goal import Goal, Known
from fitwright.supervised.own_metric import own_metric, own_name, with_direction

Scores = dict[str, float | None]


@dataclass(frozen=True)
class Scorer:
    """`setting` is the metric as a recipe has it. `metric` is None for code that is not trusted."""

    goal: Goal
    setting: str
    metric: Metric | None
    costs: tuple[float, float] | None = None

    @classmethod
    def choose(
        cls, goal: Goal, recipe: Recipe, own: Mapping[str, OwnCode], known: Known
    ) -> tuple["Scorer", list[Decision]]:
        setting, costs = recipe.metric, recipe.prediction.costs
        if setting is None:
            name, why = _usual_metric(goal), "It is the usual one for this kind of target"
            return cls(goal, name, METRICS[name], costs), [
                Decision(what=f"Scored by {name}", why=why, setting="metric")
            ]
        if not is_own(setting):
            return cls(goal, setting, find_metric(setting, goal.kind), costs), []
        metric = with_direction(own_metric(own[setting], goal), own[setting], goal, known)
        what = f"Scored the predicted {metric.reads} by {own_name(setting)}"
        why = (
            f"Right answers show that {'higher' if metric.higher_is_better else 'lower'} is better"
        )
        return cls(goal, setting, metric, costs), [Decision(what=what, why=why, setting="metric")]

    @property
    def name(self) -> str:
        return own_name(self.setting) if is_own(self.setting) else self.setting

    @property
    def main(self) -> Metric:
        assert self.metric is not None
        return self.metric

    def outcome(self, known: Known, predicted: Array, chosen: Array) -> Outcome:
        return Outcome(
            known.truth, predicted, chosen, known.weights, self.goal.quantile, self.goal.power
        )

    def scores(self, outcome: Outcome) -> Scores:
        """Every metric of this kind of target, with the run's own first."""
        scores = {self.name: None if self.metric is None else self.metric.score(outcome)}
        for name, metric in METRICS.items():
            if (
                name not in scores
                and self.goal.kind in metric.kinds
                and metric.loss in (None, self.goal.loss)
            ):
                scores[name] = metric.score(outcome)
        return scores if self.costs is None else {**scores, "cost": self.cost(outcome)}

    def cost(self, outcome: Outcome) -> float:
        """Of a row, on average."""
        _, alarms, misses = (part[outcome.scored()].sum() for part in outcome.errors())
        return float(np.dot(self.costs or (1, 1), (alarms, misses)))


def _usual_metric(goal: Goal) -> str:
    if goal.kind != "values":
        return "micro_f1" if goal.is_several else "roc_auc" if goal.has_threshold else "log_loss"
    own = (name for name, metric in METRICS.items() if goal.loss and metric.loss == goal.loss)
    return next(own, "r2" if goal.is_several else "mae" if goal.loss == "absolute" else "rmse")
