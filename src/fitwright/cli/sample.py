"""`fitwright sample`."""

from functools import partial
from typing import Annotated, Any

import typer

from fitwright.cli import options
from fitwright.cli.showing import Outputs
from fitwright.recipe.sampling import Sampling

setting = partial(options.setting, group=Sampling)


@options.with_reading
@options.with_columns
def sample(
    data: options.Source,
    reading: dict[str, Any],
    columns: dict[str, Any],
    out: Annotated[
        str | None, typer.Option(help="Write the suggested sample.", metavar="FILE")
    ] = None,
    method: Annotated[str | None, setting("method", metavar="NAME")] = None,
    size: Annotated[int | None, setting("size", metavar="N")] = None,
    error: Annotated[float | None, setting("error", metavar="E")] = None,
    by: Annotated[str | None, setting("by", metavar="COLUMN")] = None,
    target: Annotated[str | None, setting("target", metavar="COLUMN")] = None,
    seed: Annotated[int | None, setting("seed", metavar="N")] = None,
    out_table: options.OutTable = None,
    report: options.Report = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api import tables

    outputs = Outputs(out, out_table, report, overwrite, as_json)
    result = tables.sample(
        data,
        target,
        method=method,
        size=size,
        error=error,
        by=by,
        seed=seed,
        data=reading,
        columns=columns,
    )
    outputs.deliver(result, result.table)
