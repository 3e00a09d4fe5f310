"""Tables in memory (pandas, Polars, Arrow, NumPy, dicts) as Polars frames or as plain cells."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from fitwright.data.names import find_positions, refuse_repeats, safe_name
from fitwright.errors import DataError

# Up to this many rows, Python lists are quicker than a conversion to Polars.
FEW_ROWS = 256

Cells = list[Any] | pl.Series


def to_polars(table: Any) -> pl.DataFrame:
    if hasattr(table, "sections") and hasattr(table, "to_polars"):  # one of our results
        table = table.to_polars()
    if isinstance(table, pl.LazyFrame):
        table = table.collect()
    if _is_pandas(table):
        table = _with_named_index(table)
        refuse_repeats([str(name) for name in table.columns])
        table = pl.DataFrame([_from_pandas(str(name), column) for name, column in table.items()])
    elif isinstance(table, np.ndarray) and table.ndim == 2:
        table = pl.DataFrame([from_values(f"x{i}", column) for i, column in enumerate(table.T)])
    elif (columns := _as_mapping(table)) is not None:
        table = pl.DataFrame([from_values(name, cells) for name, cells in columns.items()])
    elif not isinstance(table, pl.DataFrame):
        if not hasattr(table, "__arrow_c_stream__") or not hasattr(table, "schema"):
            raise DataError(
                f"A {type(table).__name__} is not a table. Give a file's path, a pandas, Polars "
                "or Arrow table, a dict of columns or a list of dicts."
            )
        refuse_repeats(table.schema.names)
        table = pl.DataFrame(table)
    if any(safe_name(name) != name for name in table.columns):
        return pl.DataFrame([column.alias(safe_name(column.name)) for column in table])
    return table


def select_cells(table: Any, names: Sequence[str]) -> list[Cells]:
    """The named columns, in that order."""
    if type(table).__name__ == "Series" and hasattr(table, "iloc"):  # one row of a pandas frame
        table = table.to_dict()
    if _is_pandas(table):
        table = _with_named_index(table)
        positions = find_positions(names, [str(name) for name in table.columns.tolist()])
        if len(table) <= FEW_ROWS:
            cells = table.to_numpy(dtype=object).T.tolist()
            return [cells[position] for position in positions]
        return [_from_pandas("", table.iloc[:, position]) for position in positions]
    if (columns := _as_mapping(table)) is not None:
        every = list(columns.values())
        chosen = [every[position] for position in find_positions(names, list(columns))]
        return [
            list(cells) if len(cells) <= FEW_ROWS else from_values("", cells) for cells in chosen
        ]
    frame = to_polars(table)
    series = frame.get_columns()
    chosen = [series[position] for position in find_positions(names, frame.columns)]
    return [column.to_list() if len(frame) <= FEW_ROWS else column for column in chosen]


def from_values(name: str, values: Any) -> pl.Series:
    """A series from an array or list. Values of mixed types become text."""
    name = safe_name(name)
    if isinstance(values, pl.Series):
        return values.alias(name)
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return pl.Series(name, values)
    cells = [None if is_gap(value) else plain(value) for value in values]
    types = {type(cell) for cell in cells if cell is not None}
    try:
        if types == {int, float}:
            return pl.Series(name, cells, dtype=pl.Float64, strict=False)
        if len(types) == 1 and (series := pl.Series(name, cells)).dtype != pl.Object:
            return series
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        pass
    return pl.Series(name, [None if cell is None else _as_text(cell) for cell in cells], pl.String)


def is_gap(value: Any) -> bool:
    if isinstance(value, float | np.floating | np.datetime64 | np.timedelta64):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def plain(value: Any) -> Any:
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    if isinstance(value, np.timedelta64):
        return value.astype("timedelta64[us]").item()
    return value.item() if isinstance(value, np.generic) else value


def _as_text(cell: Any) -> str:
    """1.125 gets another zero, so that it cannot be taken for 1,125."""
    text = str(cell)
    return (
        f"{text}0" if isinstance(cell, float) and text[-4:-3] == "." and "e" not in text else text
    )


def _is_pandas(table: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(table, pandas.DataFrame)


def _with_named_index(table: Any) -> Any:
    names = [name for name in table.index.names if name is not None and name not in table.columns]
    return table.reset_index(names) if names else table


def _from_pandas(name: str, column: Any) -> pl.Series:
    """Polars' own conversion needs pyarrow, and refuses a column of mixed types."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(name, column.to_numpy())
    if column.dtype.kind in "mM" and hasattr(column.dt, "as_unit"):
        if getattr(column.dt, "tz", None) is not None:
            column = column.dt.tz_convert(None)
        return pl.Series(name, column.dt.as_unit("us").to_numpy())
    try:
        codes, distinct = column.factorize()
    except TypeError:  # lists or dicts in cells
        return from_values(name, column.tolist())
    return from_values(name, [None, *distinct.tolist()]).gather(codes + 1)


def _as_mapping(table: Any) -> dict[str, Any] | None:
    """Columns from a dict of columns, one row as a dict, or a list of such rows."""
    if isinstance(table, Mapping):
        sizes = {
            len(cells) if hasattr(cells, "__len__") and not isinstance(cells, str | bytes) else None
            for cells in table.values()
        }
        if len(sizes) > 1:
            raise DataError("The dict's columns differ in length. Give each a value for every row.")
        return {str(name): [cells] if None in sizes else cells for name, cells in table.items()}
    if isinstance(table, list | tuple) and table and all(isinstance(r, Mapping) for r in table):
        names = dict.fromkeys(name for row in table for name in row)
        return {str(name): [row.get(name) for row in table] for name in names}
    return None
