"""`fitwright clean`."""

from typing import Annotated, Any

import typer

from fitwright.cli import options
from fitwright.cli.showing import Outputs


@options.with_reading
@options.with_columns
@options.with_cleaning
def clean(
    data: options.Source,
    out: options.Out,
    reading: dict[str, Any],
    columns: dict[str, Any],
    cleaning: dict[str, Any],
    target: Annotated[
        str | None,
        typer.Option(help="The column to predict. It is never filled or scaled.", metavar="COLUMN"),
    ] = None,
    out_table: options.OutTable = None,
    report: options.Report = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api import tables

    outputs = Outputs(out, out_table, report, overwrite, as_json)
    result = tables.clean(data, target, cleaning=cleaning, data=reading, columns=columns)
    outputs.deliver(result, result.table)
