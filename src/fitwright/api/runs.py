"""A training run as every door starts it: read, train, test."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from fitwright.analysis.evaluate import evaluate
from fitwright.api.model import Model
from fitwright.api.results import Evaluation
from fitwright.api.scoring import with_identifiers
from fitwright.compute.clock import Clock
from fitwright.data.sources import open_table
from fitwright.recipe.settings import Recipe
from fitwright.report.progress import watching
from fitwright.supervised.training import train


@dataclass(frozen=True)
class Run:
    """`predictions` has the test rows: their number in their table, identifiers and answers."""

    model: Model
    predictions: pl.DataFrame


def run_training(
    source: Any, recipe: Recipe, clock: Clock, test: Any = None, is_detailed: bool = False
) -> Run:
    table = open_table(source, recipe.data, recipe.columns.texts)
    tested_on = None
    if test is not None:
        texts = [column.name for column in table.frame if column.dtype == pl.String]
        # These say where the training rows are.
        elsewhere = recipe.changed(
            dict.fromkeys(("data.table", "data.query", "data.sheet", "data.format"))
        )
        tested_on = open_table(test, elsewhere.data, texts)
    # A model travels, so it keeps no path of this machine.
    recipe = recipe.changed({"data.source": None})
    with watching(is_detailed) as watch:
        state, held_out = train(table, recipe, clock, watch, tested_on)
    model = Model(state)
    numbers = held_out
    if tested_on is not None:
        numbers = np.arange(tested_on.frame.height)
    elif len(held_out):
        tested_on = replace(table, frame=table.frame[held_out])
    else:
        return Run(model, pl.DataFrame(schema=["row", "actual", "prediction"]))
    tested = evaluate(model, tested_on, is_quiet=test is None)
    state["test_scores"] = tested.evaluation.scores
    model.test_result = Evaluation(**vars(tested.evaluation))
    answers = tested.predictions.insert_column(0, pl.Series("row", numbers[tested.rows] + 1))
    return Run(model, with_identifiers(model, tested_on.frame[tested.rows], answers))
