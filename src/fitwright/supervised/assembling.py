"""A model's state, from a fitted ensemble: its threshold, intervals, scores and record."""

from dataclasses import asdict, dataclass, field, replace

import numpy as np
import polars as pl

from fitwright.measures.arrays import Array
from fitwright.model.decisions import Decision
from fitwright.model.protocol import State
from fitwright.recipe.files import TABLE_SETTINGS
from fitwright.recipe.search import Found, Spread
from fitwright.search.ensemble import Ensemble
from fitwright.search.leaderboard import Entry
from fitwright.supervised import answers, intervals, selecting
from fitwright.supervised.prepared import Prepared
from fitwright.supervised.rule import Rule
from fitwright.supervised.scoring import Scores


@dataclass(frozen=True)
class Fitted:
    """`validated` has the positions of the validated rows, and the blend's honest raw scores."""

    ensemble: Ensemble
    entries: list[Entry]
    decisions: list[Decision]
    validated: tuple[Array, Array] | None = None
    # All that a continued search was allowed, for its recipe.
    trials: int | None = None


@dataclass(frozen=True)
class Trained:
    """`test_rows` are positions in the table. `out_of_fold` has its rows' numbers, from 1."""

    state: State
    test_rows: Array
    out_of_fold: pl.DataFrame | None
    decisions: list[Decision]

    def noting(self, decision: Decision) -> "Trained":
        state = {**self.state, "decisions": [*self.state["decisions"], asdict(decision)]}
        return replace(self, state=state, decisions=[*self.decisions, decision])


@dataclass(frozen=True)
class _Calibration:
    rule: Rule
    spreads: list[Spread]
    decisions: list[Decision]
    scores: Scores = field(default_factory=dict)
    out_of_fold: pl.DataFrame | None = None


def assemble(run: Prepared, fitted: Fitted) -> Trained:
    """`Trained.decisions` are those that the user has not yet been warned of."""
    goal = run.goal
    table = run.dataset.inputs.table
    ensemble = fitted.ensemble.state()
    encoding = run.encoding
    own = _carried_over(run) if fitted.validated is None else _measured(run, *fitted.validated)
    decisions = [*fitted.decisions, *own.decisions]
    if run.verdicts:
        encoding = selecting.without_unused(encoding, ensemble)
        decisions += selecting.notes(run.verdicts, encoding.names)
    repeat = {
        "target": goal.names,
        "task": goal.targets[0].task,
        "search.trials": fitted.trials or run.recipe.search.trials,
        # A model travels, so it does not say where its tables are.
        **dict.fromkeys((*TABLE_SETTINGS, "data.query")),
    }
    if run.recipe.prediction.positive_class is not None:
        repeat["prediction.positive_class"] = goal.targets[0].classes[1]
    recipe = run.recipe.changed(repeat)
    recipe = recipe.changed({"found": _found(run, fitted.ensemble, own, recipe.checksum())})
    state = {
        "goal": goal.to_state(),
        "columns": [{"name": column.name, "kind": column.kind} for column in run.dataset.columns],
        "usual_decimal": table.usual_decimal,
        "encoding": encoding.to_state(),
        "ensemble": ensemble,
        "rule": asdict(own.rule),
        "spreads": [spread.model_dump() for spread in own.spreads],
        "metric": run.scorer.setting,
        "higher_is_better": run.scorer.main.higher_is_better,
        "recipe": recipe.model_dump_json(exclude_defaults=True),
        "leaderboard": [asdict(entry) for entry in fitted.entries],
        "decisions": [asdict(one) for one in (*table.decisions, *run.decisions, *decisions)],
        "validation_scores": own.scores,
        "test_scores": {},
        "rows": run.problem.folds.rows,
        "seconds": 0.0,
    }
    return Trained(state, run.dataset.split.test_rows, own.out_of_fold, decisions)


def _measured(run: Prepared, positions: Array, raw: Array) -> _Calibration:
    goal, known, outcome = run.goal, run.known.take(positions), run.outcome(positions, raw)
    rule, scores = run.ruling.fit(known, outcome.predicted), run.scorer.scores(outcome)
    notes, spreads, bounds = run.ruling.notes(rule, (known, outcome.predicted)), [], None
    if goal.kind == "values":
        level = run.recipe.prediction.interval
        actual, predicted = (
            answers.standard(goal, one) for one in (known.truth, outcome.predicted)
        )
        # The spread of counts grows with their mean, also past the means that training had.
        power = getattr(goal.objective, "power", 0) / 2
        spreads = [
            intervals.fit_spread(*pair, power) for pair in zip(actual, predicted, strict=True)
        ]
        bounds = answers.in_units(
            goal, lambda at: intervals.honest_bounds(actual[at], predicted[at], power, level)
        )
        scores["coverage"] = answers.coverage(outcome, bounds)
        what = f"Set {level:.0%} intervals from the out-of-fold errors"
        why = f"They hold {scores['coverage']:.1%} of the validation rows that did not set them"
        is_short = len(positions) < 2 / (1 - level)
        why += ". The rows are too few for this level" * is_short
        notes.append(
            Decision(
                what=what,
                why=why,
                rows=len(positions),
                setting="prediction.interval",
                is_warning=is_short,
            )
        )
    folds = 1 + (positions[:, None] < np.array(run.problem.folds.edges[1:])).sum(axis=1)
    table = answers.tabulate(goal, outcome.predicted, outcome.chosen, bounds, known.truth)
    table = pl.DataFrame({"row": known.rows + 1, "fold": folds}).hstack(table).sort("row")
    return _Calibration(rule, spreads, notes, scores, table)


def _carried_over(run: Prepared) -> _Calibration:
    found, rule = run.recipe.found, run.ruling.rule
    assert found is not None
    if run.ruling.tuned_for is not None and found.threshold is not None:
        rule = Rule(found.threshold)
    notes = run.ruling.notes(rule, None)
    spreads = found.spreads if len(found.spreads) == len(run.goal.targets) else []
    if spreads:
        what = "Kept the search's intervals, scaled to this target"
        why = "With no validation, they cannot be measured again"
        notes.append(Decision(what=what, why=why, setting="found"))
    return _Calibration(rule, spreads, notes)


def _found(run: Prepared, ensemble: Ensemble, own: _Calibration, checksum: int) -> Found:
    return Found(
        checksum=checksum,
        members=[part.as_recipe() for part in ensemble.parts],
        intercept=ensemble.intercept,
        rows=run.problem.folds.rows if run.is_sampled else None,
        teachers=[part.as_recipe(is_teacher=True) for part in ensemble.teachers],
        stacker=None if ensemble.stacker is None else ensemble.stacker.as_recipe(),
        threshold=own.rule.threshold if run.ruling.tuned_for else None,
        spreads=own.spreads,
    )
