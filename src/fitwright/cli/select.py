"""`fitwright select`."""

from typing import Annotated, Any

import typer

from fitwright.cli import flags, options
from fitwright.cli.showing import Outputs

METHOD = {"method": flags.TRAINING["select"]}


@options.with_columns
@options.with_reading
@flags.with_settings(flags.GOAL | METHOD | flags.SELECTION | flags.VALIDATION)
def select(
    data: options.Source,
    settings: dict[str, Any],
    reading: dict[str, Any],
    columns: dict[str, Any],
    out: Annotated[
        str | None, typer.Option(help="Write the table with the kept columns.", metavar="FILE")
    ] = None,
    out_table: options.OutTable = None,
    report: options.Report = None,
    trust: flags.Trust = False,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api.requests import Request

    changes = settings | flags.by_path(data={**reading, "source": data}, columns=columns)
    request = Request.of(changes, trust=trust)
    outputs = Outputs(out, out_table, report, overwrite, as_json)

    from fitwright.api.selecting import run_selection

    result = run_selection(request)
    outputs.deliver(result, result.table)
