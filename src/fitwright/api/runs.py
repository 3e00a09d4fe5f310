"""A run as every door starts it or continues it: read, train, test, write."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fitwright.analysis.evaluate import evaluate
from fitwright.analysis.selection import select_columns
from fitwright.api.model import Model
from fitwright.api.requests import Request
from fitwright.api.results import Evaluation
from fitwright.api.run_folder import SEARCH, RunFolder, addresses, with_addresses
from fitwright.api.scoring import with_identifiers
from fitwright.api.settings import start_workers
from fitwright.api.table_results import Selection
from fitwright.compute.clock import Clock
from fitwright.data.sources import open_table
from fitwright.data.table import Table
from fitwright.errors import SettingError, TrainingError
from fitwright.learners.own import why_unsaveable
from fitwright.model.decisions import Decision, warn_of
from fitwright.recipe.group import checked
from fitwright.recipe.settings import Recipe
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
    for path in request.recipe.search.learners or () if folder else ():
        if path in request.own and (why := why_unsaveable(request.own[path])):
            raise SettingError(f"The model could not be saved: {why}.")
    inputs, journal = open_inputs(request), Journal()
    if folder is not None:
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


def extended(
    origin: Origin, time_budget: float | None, trials: int | None, place: Path | None = None
) -> Origin:
    """For a search that goes on. With neither limit it gets those of its start again."""
    recipe = origin.inputs.recipe.changed({"search.stop_at_score": None})
    if time_budget is not None or trials is not None:
        recipe = recipe.changed({"search.time_budget": time_budget, "search.trials": trials})
    start_workers(recipe)
    journal = origin.journal.copy(None if place is None else lambda: place / SEARCH)
    return Origin(replace(origin.inputs, recipe=recipe), journal)


def resume_folder(
    path: Path,
    clock: Clock,
    time_budget: float | None,
    trials: int | None,
    table: Any,
    trust: bool,
    is_detailed: bool = False,
) -> Run:
    folder = RunFolder.of_run(path)
    origin = extended(read_origin(folder.path, table, trust), time_budget, trials, folder.path)
    return run(origin, clock, folder, is_detailed)


def take_entry(origin: Origin, name: str, folder: RunFolder | None = None) -> Run:
    return run(extended(origin, None, 1), Clock(), folder, take=name)


def read_origin(folder: Path, table: Any, trust: bool) -> Origin:
    header = Journal.read_header(folder / SEARCH)
    recipe = with_addresses(checked(Recipe, json.loads(header["recipe"])), header["tables"], folder)
    start_workers(recipe)
    lost = [path for path in header["frames"] if table is None or path != "data.source"]
    if lost:
        fix = (
            "Give the same one as the table"
            if lost == ["data.source"]
            else "Use the model that train returned"
        )
        raise SettingError(
            f"The run's {' and '.join(lost)} was a frame in memory, which its folder does "
            f"not hold. {fix}."
        )
    request = Request(recipe, {} if table is None else {"data.source": table}).with_code(trust)
    return Origin(open_inputs(request), Journal.read(folder / SEARCH, request.own, trust))


def run_selection(request: Request) -> Selection:
    # With a count of trials, no time budget samples the rows.
    request = replace(
        request, recipe=request.recipe.changed({"search.trials": 1, "search.time_budget": None})
    )
    return Selection(**vars(select_columns(open_inputs(request))))


def open_inputs(request: Request) -> Inputs:
    recipe = request.recipe
    if (source := request.source("data.source")) is None:
        raise SettingError("No table was given. Give a file's path or a data frame.")
    table = open_table(source, recipe.data, recipe.columns.texts)
    texts = [column.name for column in table.frame if column.dtype == pl.String]
    # These say where the training rows are.
    elsewhere = recipe.changed(
        dict.fromkeys(("data.table", "data.query", "data.sheet", "data.format"))
    )

    def other(path: str) -> Table | None:
        return (
            None
            if (source := request.source(path)) is None
            else open_table(source, elsewhere.data, texts)
        )

    return Inputs(
        table, recipe, other("validation.table"), other("validation.test_table"), request.own
    )


def _record(request: Request, folder: Path) -> dict[str, Any]:
    tables = addresses(request.recipe, folder)
    recipe = request.recipe.changed(dict.fromkeys(tables))
    return {
        "recipe": recipe.model_dump_json(exclude_defaults=True),
        "tables": tables,
        "frames": list(request.frames),
    }


def _tested(model: Model, inputs: Inputs, held_out: Any) -> pl.DataFrame:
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
    answers = tested.predictions.insert_column(0, pl.Series("row", np.asarray(numbers) + 1))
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
