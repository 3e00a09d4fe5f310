"""`fitwright predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fitwright.cli import options
from fitwright.cli.showing import Outputs
from fitwright.recipe.group import checked
from fitwright.recipe.settings import Data


@options.with_reading
def predict(
    model: Annotated[
        Path, typer.Argument(help="A model.fw file, or a run's folder.", metavar="MODEL")
    ],
    data: options.Source,
    out: options.Out,
    reading: dict[str, Any],
    out_table: options.OutTable = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            help="A column to copy to the output. Identifiers always are.", metavar="COLUMN"
        ),
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api.functions import load
    from fitwright.api.scoring import score_file
    from fitwright.compute.startup import import_lightgbm_alone

    outputs = Outputs(out, out_table, None, overwrite, as_json)
    import_lightgbm_alone()
    outputs.deliver(frame=score_file(load(model), data, checked(Data, reading), keep or []))
