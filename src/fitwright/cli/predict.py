"""`fitwright predict`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from fitwright.cli import options
from fitwright.errors import OutputError, counted, printable
from fitwright.recipe.settings import Data, checked


def predict(
    model: Annotated[
        Path, typer.Argument(help="A model.fw file, or a run's folder.", metavar="MODEL")
    ],
    data: Annotated[str, typer.Argument(help="A CSV or Parquet file of rows.", metavar="DATA")],
    out: Annotated[
        Path, typer.Option(help="The .csv, .tsv or .parquet file to write.", metavar="FILE")
    ],
    keep: Annotated[
        list[str] | None,
        typer.Option(
            help="A column to copy to the output. Identifiers always are.", metavar="COLUMN"
        ),
    ] = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    day_first: options.DayFirst = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api.functions import load
    from fitwright.api.scoring import score_file
    from fitwright.compute.startup import import_lightgbm_alone
    from fitwright.data.writing import check_table_path, write_table

    check_table_path(out)
    if out.exists() and not overwrite:
        raise OutputError(f"{out} already exists. Choose another --out, or add --overwrite.")
    reading = checked(Data, options.reading(encoding, separator, decimal, day_first))
    import_lightgbm_alone()
    scored = score_file(load(model), data, reading, keep or [])
    write_table(scored, out)
    if as_json:
        print(json.dumps({"rows": scored.height, "columns": scored.columns, "file": str(out)}))
    else:
        print(printable(f"Wrote {counted(scored.height, 'prediction')} to {out}"))
