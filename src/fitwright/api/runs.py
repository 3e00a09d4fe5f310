"""A run as every door starts it: read, train, test, write."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from fitwright.analysis.evaluate import evaluate
from fitwright.api.inputs import open_inputs
from fitwright.api.model import Model
from fitwright.api.requests import Request
from fitwright.api.results import Evaluation
from fitwright.api.run_folder import SEARCH, RunFolder, addresses
from fitwright.api.scoring import with_identifiers
from fitwright.compute.clock import Clock
from fitwright.errors import SettingError, TrainingError
from fitwright.learners.own import why_unsaveable
from fitwright.measures.arrays import Array
from fitwright.model.decisions import Decision, warn_of
from fitwright.report.progress import watching
from fitwright.search.journal import Journal
from fitwright.supervised.dataset import Inputs
from fitwright.supervised.training import train


@dataclass(frozen=True)
class Origin:
    """What a model was trained from, and the fits of its search."""

    inputs: Inputs
    journal: Journal


@dataclass(frozen=True)
class Run:
    model: Model
    files: dict[str, Path]


def start(
    request: Request, clock: Clock, folder: RunFolder | None, is_detailed: bool = False
) -> Run:
    inputs, journal = open_inputs(request), Journal()
    if folder is not None:
        _refuse_unsaveable(request)
        journal.place = lambda: folder.claim(inputs.recipe) / SEARCH
        journal.describe = lambda: _record(request, folder.claim(inputs.recipe))
    try:
        return run(Origin(inputs, journal), clock, folder, is_detailed)
    except TrainingError:  # continuing would fail in the same way
        if folder is not None:
            folder.forget_search()
        raise


def run(
    origin: Origin,
    clock: Clock,
    folder: RunFolder | None = None,
    is_detailed: bool = False,
    take: str | None = None,
) -> Run:
    inputs = origin.inputs
    with watching(is_detailed) as watch:
        trained = train(inputs, clock, watch, origin.journal, take)
    model = Model(trained.state, inputs.own)
    if trained.out_of_fold is not None:
        rows = (inputs.validation or inputs.table).frame
        model.out_of_fold = _with_identifiers(model, rows, trained.out_of_fold)
        model.origin = origin if take is None else None
    predictions = _tested(model, inputs, trained.test_rows)
    return Run(model, {} if folder is None else folder.write(model, predictions, inputs.recipe))


def _refuse_unsaveable(request: Request) -> None:
    for path in request.recipe.search.learners or ():
        if path in request.own and (why := why_unsaveable(request.own[path])):
            raise SettingError(f"The model could not be saved: {why}.")


def _record(request: Request, folder: Path) -> dict[str, Any]:
    """What `read_origin` needs to open the run's tables again."""
    tables = addresses(request.recipe, folder)
    recipe = request.recipe.changed(dict.fromkeys(tables))
    return {
        "recipe": recipe.model_dump_json(exclude_defaults=True),
        "tables": tables,
        "frames": list(request.frames),
    }


def _tested(model: Model, inputs: Inputs, held_out: Array) -> pl.DataFrame:
    """For the test rows: their number in their table, their identifiers and the answers."""
    table = inputs.test or replace(inputs.table, frame=inputs.table.frame[held_out])
    if not table.frame.height:
        return pl.DataFrame(schema=["row", "actual", "prediction"])
    tested = evaluate(model, table, is_quiet=inputs.test is None)
    model.to_state()["test_scores"] = tested.evaluation.scores
    model.test_result = Evaluation(**vars(tested.evaluation))
    for note in _coverage_notes(model, tested.evaluation.scores.get("coverage"), len(tested.rows)):
        model.to_state()["decisions"].append(asdict(note))
        warn_of([note])
    numbers = tested.rows if inputs.test else held_out[tested.rows]
    answers = tested.predictions.insert_column(0, pl.Series("row", numbers + 1))
    return _with_identifiers(model, (inputs.test or inputs.table).frame, answers)


def _coverage_notes(model: Model, coverage: float | None, rows: int) -> list[Decision]:
    level = model.recipe.prediction.interval
    if coverage is None or coverage > level - 0.02 - 3 * (level * (1 - level) / rows) ** 0.5:
        return []
    what = f"The {level:.0%} intervals hold only {coverage:.0%} of the test rows"
    return [
        Decision(what=what, why="Those are unlike the validation rows", rows=rows, is_warning=True)
    ]


def _with_identifiers(model: Model, frame: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    return with_identifiers(model, frame, answers, places=answers["row"] - 1)
