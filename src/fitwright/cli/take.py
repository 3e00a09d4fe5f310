"""`fitwright take`."""

from typing import Annotated

import typer

from fitwright.cli import flags, options
from fitwright.cli.showing import show_run


def take(
    run: options.Run,
    name: Annotated[
        str,
        typer.Argument(
            help="An entry of the leaderboard, or a learner for its best.", metavar="NAME"
        ),
    ],
    out: options.RunOut = None,
    data: options.Moved = None,
    trust: flags.Trust = False,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api.continuing import read_origin, take_entry
    from fitwright.api.run_folder import RunFolder, run_path

    folder = RunFolder(out, overwrite)
    show_run(take_entry(read_origin(run_path(run), data, trust), name, folder), as_json)
