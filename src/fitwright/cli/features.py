"""`fitwright features`."""

from typing import Annotated, Any

import typer

from fitwright.cli import flags, options
from fitwright.cli.showing import Outputs
from fitwright.recipe.group import checked
from fitwright.recipe.settings import Data


@options.with_reading
def features(
    model: options.Model,
    data: options.Source,
    out: options.Out,
    reading: dict[str, Any],
    member: Annotated[
        str | None, typer.Option(help="Write this member's exact input.", metavar="NAME")
    ] = None,
    out_table: options.OutTable = None,
    trust: flags.Trust = False,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api.functions import load

    outputs = Outputs(out, out_table, None, overwrite, as_json)
    loaded = load(model, trust=trust)
    outputs.deliver(frame=loaded.features(loaded.open(data, checked(Data, reading)), member))
