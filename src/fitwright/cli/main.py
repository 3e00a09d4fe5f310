"""The `fitwright` command. A subcommand's module is imported only when it is needed."""

import io
import sys
import time
import warnings
from importlib import import_module
from typing import Annotated, Any

import typer

from fitwright.errors import FitwrightError, FitwrightWarning, printable

STARTED = time.monotonic()
COMMANDS = {
    "profile": "Say what is in a table.",
    "clean": "Write a cleaned table, and list the changes.",
    "sample": "Draw samples, and test them against the whole table.",
    "select": "Say which columns are worth keeping, and why.",
    "train": "Train a model, test it, and write its report.",
    "resume": "Continue a run with more time or trials.",
    "take": "Make a model of one entry of a run's leaderboard.",
    "features": "Write the table that a model sees.",
    "predict": "Predict the rows of a file with a saved model.",
}
BAD_INPUT = 2


def main() -> None:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_fitwright)
    chosen = next((word for word in sys.argv[1:] if not word.startswith("-")), None)
    for name, summary in COMMANDS.items():
        command = (
            getattr(import_module(f"fitwright.cli.{name}"), name) if name == chosen else _unused
        )
        app.command(name, help=summary)(command)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console's encoding may lack users' letters
    warnings.showwarning = _show_warning
    warnings.simplefilter("ignore")
    warnings.simplefilter("default", FitwrightWarning)
    try:
        app(prog_name="fitwright")
    except FitwrightError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(BAD_INPUT)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"fitwright {import_module('fitwright').__version__}")
        raise typer.Exit


def _fitwright(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Automated machine learning for tables."""


def _unused() -> None:
    """Stands in the list of commands for one that was not chosen."""


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"Warning: {printable(str(message))}", file=sys.stderr)
