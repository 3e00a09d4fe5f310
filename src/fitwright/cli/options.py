"""Options that several commands share. A setting's help text comes from the recipe."""

from typing import Annotated, Any

import typer

from fitwright.recipe.settings import help_text


def setting(path: str, *flags: str, metavar: str | None = None) -> Any:
    return typer.Option(*flags, help=help_text(path), metavar=metavar, show_default=False)


Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that already exist.")]
Encoding = Annotated[str | None, setting("data.encoding", metavar="NAME")]
Separator = Annotated[str | None, setting("data.separator", metavar="CHARACTER")]
Decimal = Annotated[str | None, setting("data.decimal", metavar="MARK")]
DayFirst = Annotated[bool | None, setting("data.day_first", "--day-first/--month-first")]


def reading(
    encoding: str | None, separator: str | None, decimal: str | None, day_first: bool | None
) -> dict[str, Any]:
    """The `data` group's settings."""
    separator = "\t" if separator in ("\\t", "tab") else separator
    return {
        "encoding": encoding,
        "separator": separator,
        "decimal": decimal,
        "day_first": day_first,
    }
