"""A date as the time passed and its calendar parts."""

from datetime import date, datetime, timedelta
from typing import Any, get_args

import numpy as np

from fitwright.data.dates import parse_dates, without_zone
from fitwright.data.frames import is_gap, plain
from fitwright.data.kinds import Column
from fitwright.features.columns.contract import Reading
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State
from fitwright.recipe.features import DatePart

PARTS = ("days_passed", *get_args(DatePart))
_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)
_NO_TIME = np.iinfo(np.int64).min
_DAY = 86_400_000_000


def fit(column: Column) -> State:
    moments = column.values.drop_nulls().unique().to_numpy().astype("datetime64[us]")
    origin = int(moments.min().astype(np.int64)) if len(moments) else 0
    varies = np.ptp(_parts(moments, origin), axis=0) > 0 if len(moments) else []
    parts = [0] + [at for at in np.flatnonzero(varies).tolist() if PARTS[at] in column.date_parts]
    features = [f"{column.name} ({PARTS[index].replace('_', ' ')})" for index in parts]
    return {"features": features, "origin": origin, "parts": parts}


def apply(state: State, cells: list[Any] | Array, reading: Reading) -> Array:
    if isinstance(cells, list):
        cells = _moments([plain(cell) for cell in cells], state["name"], reading)
    return _parts(cells.astype("datetime64[us]"), state["origin"])[:, state["parts"]]


def _moments(cells: list[Any], name: str, reading: Reading) -> Array:
    others = [cell for cell in cells if not is_gap(cell) and not isinstance(cell, date)]
    parsed = parse_dates([str(cell) for cell in others], name, reading.spelling)
    odd = set(parsed.odd)
    reading.unknown += [cell for cell in others if str(cell) in odd]
    read = iter(parsed.values)
    moments = [None if is_gap(c) else c if isinstance(c, date) else next(read) for c in cells]
    return np.array([_microseconds(moment) for moment in moments], np.int64).view("datetime64[us]")


def _microseconds(moment: date | None) -> int:
    if moment is None:
        return _NO_TIME
    if isinstance(moment, datetime):
        return (without_zone(moment) - _EPOCH) // _MICROSECOND
    return (moment - _EPOCH.date()).days * _DAY


def _parts(moments: Array, origin: int) -> Array:
    ticks = moments.view(np.int64)
    days, months, years = (moments.astype(f"datetime64[{unit}]") for unit in "DMY")
    parts = np.empty((len(moments), len(PARTS)))
    parts[:, 0] = (ticks - origin) / _DAY
    parts[:, 1] = years.view(np.int64) + 1970
    parts[:, 2] = months.view(np.int64) % 12 + 1
    parts[:, 3] = (days - months).view(np.int64) + 1
    parts[:, 4] = (days.view(np.int64) + 3) % 7
    parts[:, 5] = (days - years).view(np.int64) + 1
    parts[:, 6] = ticks % _DAY * (24 / _DAY)
    parts[:, 7] = (parts[:, 2] + 2) // 3
    parts[:, 8] = parts[:, 4] >= 5
    parts[:, 9] = ticks // 60_000_000 % 60
    parts[ticks == _NO_TIME] = np.nan
    return parts
