"""The rule that a run's settings call for. A tuned one is scored on rows that did not tune it."""

from dataclasses import dataclass

import numpy as np

from fitwright.errors import SettingError, listed
from fitwright.measures.arrays import Array
from fitwright.measures.metrics import METRICS, Metric, Outcome
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Recipe
from fitwright.search.folds import GROUPS
from fitwright.supervised.goal import Known
from fitwright.supervised.rule import Rule, best_threshold
from fitwright.supervised.scoring import Scorer

SETTING = "prediction.threshold"
STEPS = 80
QUICK_STEPS = 24
MOST_CELLS = 40_000
# The best threshold for these is 0 or 1.
ONE_SIDED = ("precision", "recall")
# For these, calibrated probabilities need no other threshold than a half.
AT_A_HALF = ("accuracy", "hamming_loss")


@dataclass(frozen=True)
class Ruling:
    """`rule` stands unless there is a metric that it is `tuned_for`."""

    scorer: Scorer
    rule: Rule
    why: str
    tuned_for: Metric | None = None
    is_doubtful: bool = False

    @classmethod
    def of(cls, scorer: Scorer, recipe: Recipe, known: Known) -> "Ruling":
        goal, asked, costs = scorer.goal, recipe.prediction.threshold, recipe.prediction.costs
        usual = Rule(0.5 if goal.has_threshold else None)
        if costs is not None:
            why = f"A false positive costs {costs[0]:g} and a false negative {costs[1]:g}"
            # Errors are usually priced with the rare class as the positive one.
            is_doubtful = recipe.prediction.positive_class is None and bool(
                known.truth.mean() > 0.5
            )
            if is_doubtful:
                why += (
                    f", where {goal.targets[0].classes[1]!r}, the commoner class, is "
                    "positive. If it is not, set prediction.positive_class"
                )
            return cls(scorer, Rule(costs[0] / sum(costs)), why, is_doubtful=is_doubtful)
        if isinstance(asked, float):
            return cls(scorer, Rule(asked), "The settings say so")
        if asked is None and goal.has_threshold and scorer.main.reads == "labels":
            asked = None if scorer.name in (*ONE_SIDED, *AT_A_HALF) else scorer.name
        if asked is not None:
            return cls(
                scorer, usual, f"It gives the best {asked} in validation", _tunable(asked, scorer)
            )
        if recipe.objective.balance == "none" and scorer.name != "balanced_accuracy":
            return cls(scorer, usual, "")
        shares = np.bincount(known.truth, known.weights, len(goal.targets[0].classes))
        shares = np.maximum(shares / shares.sum(), 1 / len(known.truth))
        rule = Rule(float(shares[1])) if goal.has_threshold else Rule(favour=(1 / shares).tolist())
        return cls(scorer, rule, "That treats the classes as equally common")

    def fit(self, known: Known, predicted: Array, steps: int = STEPS) -> Rule:
        if (metric := self.tuned_for) is None:
            return self.rule
        rows = slice(max(2000, MOST_CELLS // len(self.scorer.goal.targets)))
        known, predicted = known.take(rows), predicted[rows]

        def merit(threshold: float) -> float:
            return metric.merit(metric.score(self._outcome(known, predicted, Rule(threshold))))

        shares = predicted if self.scorer.goal.is_several else predicted[:, 1]
        return Rule(best_threshold(shares, merit, steps))

    def honest(self, known: Known, predicted: Array, is_quick: bool = False) -> Outcome:
        outcome = self._outcome(known, predicted, self.rule)
        if (
            self.tuned_for is None
            or len(predicted) < GROUPS
            or (is_quick and self.scorer.main.reads != "labels")
        ):
            return outcome
        groups = np.arange(len(predicted)) % (2 if is_quick else GROUPS)
        for own in (groups == group for group in np.unique(groups)):
            rule = self.fit(known.take(~own), predicted[~own], QUICK_STEPS if is_quick else STEPS)
            outcome.chosen[own] = rule.chosen(predicted[own], self.scorer.goal.kind)
        return outcome

    def notes(self, rule: Rule, validated: tuple[Known, Array] | None) -> list[Decision]:
        if not self.why:
            return []
        if rule.threshold is None:
            what = "Answers with the class that is likeliest for its share of the rows"
            return [Decision(what=what, why=self.why, setting="objective.balance")]
        why = self.why
        if self.scorer.costs and validated:
            now, half = (
                self.scorer.cost(self._outcome(*validated, one)) for one in (rule, Rule(0.5))
            )
            why += f". In validation a row costs {now:.4g}, against {half:.4g} at 0.5"
        return [
            Decision(
                what=f"Set the threshold to {rule.threshold:.4g}",
                why=why,
                setting=SETTING,
                is_warning=self.is_doubtful,
            )
        ]

    def _outcome(self, known: Known, predicted: Array, rule: Rule) -> Outcome:
        return self.scorer.outcome(known, predicted, rule.chosen(predicted, self.scorer.goal.kind))


def _tunable(name: str, scorer: Scorer) -> Metric:
    known = {key: one for key, one in METRICS.items() if scorer.goal.kind in one.kinds}
    known[scorer.name] = scorer.main
    known = {
        key: one for key, one in known.items() if one.reads == "labels" and key not in ONE_SIDED
    }
    if (found := known.get(name) or known.get(name.lower())) is None:
        raise SettingError(
            f"A threshold cannot be tuned for {name!r}. Choose from {listed(known)}."
        )
    return found
