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
    from fitwright.api.runs import resume_folder

    done = resume_folder(run, run_clock(), time_budget, trials, data, trust, is_detailed=True)
    show_run(done, as_json)
