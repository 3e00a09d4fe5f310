"""`fitwright train`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from fitwright.cli import options
from fitwright.cli.main import STARTED
from fitwright.cli.options import setting
from fitwright.compute.clock import Clock
from fitwright.errors import SettingError

TEST_SHARE = 0.2
# For loading the learners here, writing the files, and ending the workers.
CLOSING_SECONDS = 0.9
SHOWN_ENTRIES = 10


@options.with_reading
@options.with_columns
@options.with_cleaning
def train(
    reading: dict[str, Any],
    columns: dict[str, Any],
    cleaning: dict[str, Any],
    data: Annotated[
        str | None,
        typer.Argument(help=options.SOURCE_HELP, metavar="DATA", show_default=False),
    ] = None,
    target: Annotated[str | None, setting("target", metavar="COLUMN")] = None,
    time_budget: Annotated[float | None, setting("search.time_budget", metavar="SECONDS")] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder to write. Default: a new one in runs/.", metavar="DIR"),
    ] = None,
    task: Annotated[str | None, setting("task", metavar="NAME")] = None,
    metric: Annotated[str | None, setting("metric", metavar="NAME")] = None,
    test_share: Annotated[float | None, setting("validation.test_share", metavar="SHARE")] = None,
    test: Annotated[
        str | None, typer.Option(help="A file of test rows, in place of a share.", metavar="FILE")
    ] = None,
    learner: Annotated[list[str] | None, setting("search.learners", metavar="NAME")] = None,
    folds: Annotated[int | None, setting("validation.folds", metavar="N")] = None,
    trials: Annotated[int | None, setting("search.trials", metavar="N")] = None,
    max_rows: Annotated[int | None, setting("search.max_rows", metavar="N")] = None,
    seed: Annotated[int | None, setting("seed", metavar="N")] = None,
    cores: Annotated[int | None, setting("compute.cores", metavar="N")] = None,
    memory_gb: Annotated[float | None, setting("compute.memory_gb", metavar="GB")] = None,
    recipe: Annotated[
        Path | None,
        typer.Option(help="Settings to start from. Flags replace them.", metavar="FILE"),
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api.settings import starting_recipe

    if recipe is None and (data is None or target is None):
        raise SettingError("Give a table and its target: fitwright train DATA --target COLUMN.")
    changes: dict[str, Any] = {
        "target": target,
        "task": task,
        "metric": metric,
        "seed": seed,
        "data.source": data,
        **{f"data.{name}": value for name, value in reading.items()},
        **{f"columns.{name}": value for name, value in columns.items()},
        **{f"cleaning.{name}": value for name, value in cleaning.items()},
        "validation.folds": folds,
        "validation.test_share": test_share if test is None else 0.0,
        "search.time_budget": time_budget,
        "search.trials": trials,
        "search.learners": learner and [name.strip() for name in ",".join(learner).split(",")],
        "search.max_rows": max_rows,
        "compute.cores": cores,
        "compute.memory_gb": memory_gb,
    }
    settings = starting_recipe(recipe, changes, {"validation.test_share": TEST_SHARE})
    if (source := settings.data.source) is None:
        raise SettingError(f"The recipe {recipe} names no table. Give one: fitwright train DATA.")

    from fitwright.api.run_folder import check_folder, write_run
    from fitwright.api.runs import run_training
    from fitwright.compute.startup import import_lightgbm_alone

    check_folder(out, overwrite)
    import_lightgbm_alone()
    clock = Clock(started=STARTED, reserved=CLOSING_SECONDS)
    run = run_training(source, settings, clock, test, is_detailed=True)
    paths = write_run(run, out, source, overwrite)
    if as_json:
        files = {name: str(path) for name, path in paths.items()}
        print(json.dumps({**run.model.to_dict(), "files": files}, indent=2))
    else:
        _show(run.model, paths)


def _show(model: Any, paths: dict[str, Path]) -> None:
    from fitwright.report.terminal import show
    from fitwright.report.training import leaderboard_section

    left_out = [
        str(decision)
        for decision in model.decisions
        if decision.column and decision.what.startswith("Left out") and not decision.is_warning
    ]
    names = ("model", "recipe", "predictions", "report")
    files = [f"{name.capitalize() + ':':13}{paths[name]}" for name in names]
    board = leaderboard_section(model.leaderboard, model.metric, SHOWN_ENTRIES)
    show([board, model.summary()], [*left_out, *files])
