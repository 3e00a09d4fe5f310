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


def train(
    data: Annotated[
        str | None,
        typer.Argument(
            help="A CSV or Parquet file, or example:NAME.", metavar="DATA", show_default=False
        ),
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
    drop: Annotated[list[str] | None, setting("columns.drop", metavar="COLUMN")] = None,
    kind: Annotated[list[str] | None, setting("columns.kinds", metavar="COLUMN=KIND")] = None,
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
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    day_first: options.DayFirst = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api.settings import starting_recipe

    if recipe is None and (data is None or target is None):
        raise SettingError("Give a table and its target: fitwright train DATA --target COLUMN.")
    reading = options.reading(encoding, separator, decimal, day_first)
    changes: dict[str, Any] = {
        "target": target,
        "task": task,
        "metric": metric,
        "seed": seed,
        "data.source": data,
        **{f"data.{name}": value for name, value in reading.items()},
        "columns.drop": drop,
        "columns.kinds": kind and _kinds(kind),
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


def _kinds(pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise SettingError(f"--kind takes COLUMN=KIND, such as zip=category, and not {pair!r}.")
    return {pair.rpartition("=")[0]: pair.rpartition("=")[2] for pair in pairs}


def _show(model: Any, paths: dict[str, Path]) -> None:
    from rich.console import Console

    from fitwright.report import training
    from fitwright.report.terminal import as_text, drawn

    console = Console()
    board = training.leaderboard_section(model.leaderboard, model.metric, SHOWN_ENTRIES)
    console.print(drawn([board, model.summary()]), "")
    for decision in model.decisions:
        if decision.column and decision.what.startswith("Left out") and not decision.is_warning:
            console.print(as_text(str(decision)), soft_wrap=True)
    for name in ("model", "recipe", "predictions", "report"):
        console.print(as_text(f"{name.capitalize() + ':':13}{paths[name]}"), soft_wrap=True)
