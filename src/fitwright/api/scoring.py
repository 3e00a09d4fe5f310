"""Predictions beside the columns that say whose they are."""

from collections.abc import Sequence

import polars as pl

from fitwright.data.images import INLINE
from fitwright.data.names import find_column, loosely, unused_name
from fitwright.recipe.settings import Data
from fitwright.supervised.model import SupervisedModel


def score_file(
    model: SupervisedModel, source: str, options: Data, keep: Sequence[str], level: float | None
) -> pl.DataFrame:
    table = model.open(source, options, tuple(keep))
    return with_identifiers(model, table.frame, model.predict_table(table, level), keep)


def with_identifiers(
    model: SupervisedModel,
    rows: pl.DataFrame,
    answers: pl.DataFrame,
    keep: Sequence[str] = (),
    places: pl.Series | None = None,
) -> pl.DataFrame:
    """A column of the user's that has the name of one of ours gets a number.

    `places` are the rows that the answers are for, if not all.
    """
    identifiers = set(map(loosely, model.identifiers))
    wanted = [name for name in rows.columns if loosely(name) in identifiers]
    # A path says which image a row is.
    images = [rows.get_column(find_column(name, rows.columns)) for name in model.images]
    wanted += [
        one.name
        for one in images
        if one.dtype == pl.String and not one.str.starts_with(INLINE).any()
    ]
    wanted += [find_column(name, rows.columns) for name in keep]
    taken = {*answers.columns, *wanted}
    carried = [
        rows.get_column(name).alias(unused_name(name, taken) if name in answers.columns else name)
        for name in dict.fromkeys(wanted)
    ]
    carried = carried if places is None else [column.gather(places) for column in carried]
    return pl.DataFrame([*carried, *answers])
