"""Categories as codes. A gap is a level of its own, and an unseen level has no code."""

import math
from collections import Counter
from typing import Any

from fitwright.data.cells import BOOLEAN_WORDS, GAP_WORDS_AMONG_VALUES, category_key
from fitwright.data.kinds import Column
from fitwright.data.numbers import both_readings
from fitwright.features.columns.contract import Reading
from fitwright.model.protocol import State

MOST_LEVELS = 100_000


def fit(column: Column) -> State:
    counts: Counter[str] = Counter()
    for value, count in column.values.alias("value").value_counts().iter_rows():
        counts[category_key(value)] += count
    commonest = sorted(counts, key=lambda key: (-counts[key], key))[:MOST_LEVELS]
    return {"features": [column.name], "levels": sorted(commonest)}


def apply(state: State, cells: list[Any], reading: Reading) -> list[Any]:
    if "_codes" not in state:
        state["_codes"] = {level: code for code, level in enumerate(state["levels"])}
    codes = state["_codes"]
    return [
        codes[key] if (key := category_key(cell)) in codes else _respelt(state, cell, key, reading)
        for cell in cells
    ]


def _respelt(state: State, cell: Any, key: str, reading: Reading) -> float:
    """Another reader may have made 7 of '007', or True of 'yes'."""
    if key in GAP_WORDS_AMONG_VALUES:
        return state["_codes"].get("", math.nan)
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
