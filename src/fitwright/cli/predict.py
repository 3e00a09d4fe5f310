"""`fitwright predict`."""

from typing import Annotated, Any

import typer

from fitwright.cli import flags, options
from fitwright.cli.showing import Outputs
from fitwright.recipe.group import checked
from fitwright.recipe.settings import Data


@options.with_reading
def predict(
    model: options.Model,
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
    interval: Annotated[
        float | None, options.setting("prediction.interval", metavar="SHARE")
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(help="The least probability of a positive answer.", metavar="VALUE"),
    ] = None,
    trust: flags.Trust = False,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api.functions import load
    from fitwright.api.scoring import score_file
    from fitwright.compute.startup import import_lightgbm_alone

    outputs = Outputs(out, out_table, None, overwrite, as_json)
    import_lightgbm_alone()
    loaded = load(model, trust=trust)
    loaded = loaded if threshold is None else loaded.with_threshold(threshold)
    outputs.deliver(frame=score_file(loaded, data, checked(Data, reading), keep or [], interval))
