"""Open the tables that a request names."""

import polars as pl

from fitwright.api.requests import Request
from fitwright.data.sources import open_table
from fitwright.data.table import Table
from fitwright.errors import SettingError
from fitwright.supervised.dataset import Inputs

# These say where the training rows are, and not how the other tables are spelt.
PLACES = ("table", "query", "sheet", "format")


def open_inputs(request: Request) -> Inputs:
    recipe = request.recipe
    if (source := request.source("data.source")) is None:
        raise SettingError("No table was given. Give a file's path or a data frame.")
    table = open_table(source, recipe.data, recipe.columns.texts)
    texts = [column.name for column in table.frame if column.dtype == pl.String]
    options = recipe.data.model_copy(update=dict.fromkeys(PLACES))

    def other(setting: str) -> Table | None:
        source = request.source(setting)
        return None if source is None else open_table(source, options, texts)

    validation, test = other("validation.table"), other("validation.test_table")
    return Inputs(table, recipe, validation, test, request.own)
