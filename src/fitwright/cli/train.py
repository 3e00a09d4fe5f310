"""`fitwright train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fitwright.cli import flags, options
from fitwright.cli.showing import run_clock, show_run
from fitwright.errors import SettingError

TEST_SHARE = 0.2


@options.with_cleaning
@options.with_columns
@options.with_reading
@flags.with_settings(
    flags.GOAL | flags.BUDGET | flags.VALIDATION | flags.TRAINING | flags.SELECTION
)
def train(
    settings: dict[str, Any],
    reading: dict[str, Any],
    columns: dict[str, Any],
    cleaning: dict[str, Any],
    data: Annotated[
        str | None,
        typer.Argument(help=options.SOURCE_HELP, metavar="DATA", show_default=False),
    ] = None,
    out: options.RunOut = None,
    recipe: Annotated[
        Path | None,
        typer.Option(help="Settings to start from. Flags replace them.", metavar="FILE"),
    ] = None,
    trust: flags.Trust = False,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api.requests import Request

    if recipe is None and (data is None or "target" not in settings):
        raise SettingError("Give a table and its target: fitwright train DATA --target COLUMN.")
    changes = settings | flags.by_path(
        data={**reading, "source": data}, columns=columns, cleaning=cleaning
    )
    request = Request.of(changes, recipe, trust, {"validation.test_share": TEST_SHARE})
    if request.recipe.data.source is None:
        raise SettingError(f"The recipe {recipe} names no table. Give one: fitwright train DATA.")

    from fitwright.api.run_folder import RunFolder
    from fitwright.api.runs import start

    folder = RunFolder(out, overwrite)
    show_run(start(request, run_clock(), folder, is_detailed=True), as_json)
