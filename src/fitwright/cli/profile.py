"""`fitwright profile`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fitwright.cli import options
from fitwright.cli.options import setting
from fitwright.cli.showing import Outputs


@options.with_reading
@options.with_columns
def profile(
    data: options.Source,
    reading: dict[str, Any],
    columns: dict[str, Any],
    target: Annotated[str | None, setting("target", metavar="COLUMN")] = None,
    task: Annotated[str | None, setting("task", metavar="NAME")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the interactive page.", metavar="FILE.html")
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api import tables

    outputs = Outputs(None, None, out, overwrite, as_json)
    outputs.deliver(tables.profile(data, target, task=task, data=reading, columns=columns))
