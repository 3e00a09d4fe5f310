"""Categories as codes. A gap is a level of its own, and an unseen level has no code."""

import math
from collections import Counter
from typing import Any

from fitwright.data.cells import BOOLEAN_WORDS, GAP_WORDS_AMONG_VALUES
from fitwright.data.kinds import Column
from fitwright.data.numbers import both_readings
from fitwright.features.cleaning import levels
from fitwright.features.columns.contract import Reading
from fitwright.model.protocol import State

MOST_LEVELS = 100_000


def fit(column: Column) -> State:
    cleaning = levels.fit(column.values, column.rule)
    keys = sorted(list(cleaning.pop("levels"))[:MOST_LEVELS])
    return {
        "features": [column.name],
        "levels": keys,
        "cleaning": cleaning,
        "sizes": [0 if column.rule.encode_labels else len(keys)],
    }


def apply(state: State, cells: list[Any], reading: Reading) -> list[Any]:
    if "_codes" not in state:
        state["_codes"] = {level: code for code, level in enumerate(state["levels"])}
    codes, cleaning = state["_codes"], state["cleaning"]
    return [
        codes[key]
        if (key := levels.key(cleaning, cell)) in codes
        else _respelt(state, cell, key, reading)
        for cell in cells
    ]


def _respelt(state: State, cell: Any, key: str, reading: Reading) -> float:
    """Another reader may have made 7 of '007', or True of 'yes'."""
    if key in GAP_WORDS_AMONG_VALUES:
        return state["_codes"].get(state["cleaning"]["fill"], math.nan)
    if "_by_value" not in state:
        values = [_value(level) for level in state["levels"]]
        counts = Counter(values)
        state["_by_value"] = {v: code for code, v in enumerate(values) if counts[v] == 1}
    if (value := _value(key)) not in state["_by_value"]:
        reading.unknown.append(cell)
    return state["_by_value"].get(value, math.nan)


def _value(key: str) -> object:
    if key in BOOLEAN_WORDS and len(key) > 1:
        return str(BOOLEAN_WORDS[key])
    readings = [number for number in both_readings(key) if number is not None]
    return readings[0] if readings and abs(readings[0]) < 2**53 else key
