"""Yes and no, in any of their spellings."""

import math
from typing import Any

from fitwright.data.cells import BOOLEAN_WORDS, GAP_WORDS_AMONG_VALUES, category_key
from fitwright.data.kinds import Column
from fitwright.features.columns.contract import Reading
from fitwright.model.protocol import State

_VALUES = {**dict.fromkeys(GAP_WORDS_AMONG_VALUES, math.nan), **BOOLEAN_WORDS, "1": 1, "0": 0}


def fit(column: Column) -> State:
    return {"features": [column.name]}


def apply(state: State, cells: list[Any], reading: Reading) -> list[Any]:
    keys = [category_key(cell) for cell in cells]
    reading.unknown += [cell for cell, key in zip(cells, keys, strict=True) if key not in _VALUES]
    return [_VALUES.get(key, math.nan) for key in keys]
