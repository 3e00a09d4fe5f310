"""Options that several commands share. A setting's help text comes from its group."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from fitwright.errors import SettingError
from fitwright.recipe.group import given, help_text
from fitwright.recipe.settings import Destination, Recipe

Command = Callable[..., None]


def setting(path: str, *flags: str, metavar: str | None = None, group: Any = Recipe) -> Any:
    return typer.Option(*flags, help=help_text(group, path), metavar=metavar, show_default=False)


SOURCE_HELP = "A file, folder, pattern, URL or database, or example:NAME."
Source = Annotated[str, typer.Argument(help=SOURCE_HELP, metavar="DATA")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what already exists.")]
Out = Annotated[
    str, typer.Option(help="The file, URL or database to write the table to.", metavar="FILE")
]
OutTable = Annotated[str | None, setting("table", metavar="NAME", group=Destination)]
Model = Annotated[Path, typer.Argument(help="A model.fw file, or a run's folder.", metavar="MODEL")]
Run = Annotated[Path, typer.Argument(help="The folder of a run.", metavar="RUN")]
RunOut = Annotated[
    Path | None,
    typer.Option(help="The folder to write. Default: a new one in runs/.", metavar="DIR"),
]
Moved = Annotated[
    str | None, typer.Option("--data", help="The run's table, if it has moved.", metavar="DATA")
]
Report = Annotated[
    Path | None, typer.Option(help="Also write the result as a page.", metavar="FILE.html")
]


def shared(
    name: str, options: dict[str, Any], finish: Callable[..., dict[str, Any]]
) -> Callable[[Command], Command]:
    """A decorator that gives a command these options, and hands them to it as one dict."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**values: Any) -> None:
            own = {option: values.pop(option) for option in options}
            command(**values, **{name: given(finish(**own))})

        kind = inspect.Parameter.KEYWORD_ONLY
        parameters = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        parameters += [
            inspect.Parameter(o, kind, default=None, annotation=a) for o, a in options.items()
        ]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_options

    return decorate


def _columns(drop: list[str] | None, kind: list[str] | None) -> dict[str, Any]:
    for pair in kind or ():
        if "=" not in pair:
            raise SettingError(f"--kind takes COLUMN=KIND, such as zip=category, and not {pair!r}.")
    kinds = {pair.rpartition("=")[0]: pair.rpartition("=")[2] for pair in kind or ()}
    return {"drop": drop or None, "kinds": kinds or None}


def _cleaning(column: list[str] | None, **others: Any) -> dict[str, Any]:
    own: dict[str, dict[str, str]] = {}
    for text in column or ():
        place, has_value, value = text.rpartition("=")
        name, has_setting, key = place.rpartition(":")
        if not (has_value and has_setting):
            raise SettingError(
                f"--column takes COLUMN:SETTING=VALUE (age:scale=minmax), and not {text!r}."
            )
        own.setdefault(name, {})[key.replace("-", "_")] = value
    return {"columns": own or None, **others}


def _switch(path: str) -> Any:
    flag = path.rpartition(".")[2].replace("_", "-")
    return Annotated[bool | None, setting(path, f"--{flag}/--no-{flag}")]


with_reading = shared(
    "reading",
    {
        "sheet": Annotated[str | None, setting("data.sheet", metavar="NAME")],
        "table": Annotated[str | None, setting("data.table", metavar="NAME")],
        "query": Annotated[str | None, setting("data.query", metavar="SQL")],
        "format": Annotated[str | None, setting("data.format", metavar="NAME")],
        "skip_rows": Annotated[int | None, setting("data.skip_rows", metavar="N")],
        "header": _switch("data.header"),
        "encoding": Annotated[str | None, setting("data.encoding", metavar="NAME")],
        "separator": Annotated[str | None, setting("data.separator", metavar="CHARACTER")],
        "decimal": Annotated[str | None, setting("data.decimal", metavar="MARK")],
        "day_first": Annotated[bool | None, setting("data.day_first", "--day-first/--month-first")],
    },
    dict,
)
with_columns = shared(
    "columns",
    {
        "drop": Annotated[list[str] | None, setting("columns.drop", metavar="COLUMN")],
        "kind": Annotated[list[str] | None, setting("columns.kinds", metavar="COLUMN=KIND")],
    },
    _columns,
)
with_cleaning = shared(
    "cleaning",
    {
        **{name: _switch(f"cleaning.{name}") for name in ("blanks", "trim", "merge_case")},
        "most_missing": Annotated[float | None, setting("cleaning.most_missing", metavar="SHARE")],
        **{
            name: Annotated[str | None, setting(f"cleaning.{name}", metavar="HOW")]
            for name in ("fill_numbers", "fill_categories", "scale")
        },
        **{
            name: _switch(f"cleaning.{name}")
            for name in ("cap_outliers", "encode_labels", "drop_duplicates")
        },
        "column": Annotated[
            list[str] | None, setting("cleaning.columns", metavar="COLUMN:SETTING=VALUE")
        ],
    },
    _cleaning,
)
