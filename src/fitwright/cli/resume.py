"""`fitwright resume`."""

from typing import Annotated

import typer

from fitwright.cli import flags, options
from fitwright.cli.showing import run_clock, show_run


def resume(
    run: options.Run,
    time_budget: Annotated[
        float | None, typer.Option(help="Further seconds.", metavar="SECONDS")
    ] = None,
    trials: Annotated[int | None, typer.Option(help="Further candidates.", metavar="N")] = None,
    data: options.Moved = None,
    trust: flags.Trust = False,
    as_json: options.Json = False,
) -> None:
    from fitwright.api.continuing import read_origin, resume_search
    from fitwright.api.run_folder import RunFolder

    clock, folder = run_clock(), RunFolder.of_run(run)
    origin = read_origin(folder.path, data, trust)
    show_run(resume_search(origin, clock, time_budget, trials, folder, is_detailed=True), as_json)
