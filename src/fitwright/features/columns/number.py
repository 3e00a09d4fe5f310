"""Numbers, moved into the range that 32-bit floats hold well."""

import math
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np

from fitwright.data.cells import BOOLEAN_WORDS
from fitwright.data.frames import is_gap
from fitwright.data.kinds import Column
from fitwright.data.measurements import without_unit
from fitwright.data.numbers import parse_numbers
from fitwright.features.cleaning import numbers
from fitwright.features.columns.contract import Reading
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

LARGEST = 1e30
# A column of ones and zeros may come back as true and false.
_TRUTHS = {word: float(value) for word, value in BOOLEAN_WORDS.items() if len(word) > 1}


def fit(column: Column) -> State:
    values = column.values.to_numpy()
    if cleaning := numbers.fit(values, column.rule):
        values = numbers.apply(cleaning, values)
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    origin = low if high - low < 1e-2 * abs(low) else 0.0
    size = max(abs(low - origin), abs(high - origin))
    unit = 1.0 if size == 0 or 1e-12 < size < 1e15 else size
    features = [column.name, *[f"{column.name} (was missing)"] * cleaning.get("flag", False)]
    return {
        "features": features,
        "cleaning": cleaning,
        "suffix": column.unit,
        "origin": origin,
        "unit": unit,
    }


def apply(state: State, cells: list[Any] | Array, reading: Reading) -> Array | list[Any]:
    origin, unit, cleaning = state["origin"], state["unit"], state["cleaning"]
    if isinstance(cells, list):
        if origin == 0 and unit == 1 and not cleaning and all(_is_ordinary(cell) for cell in cells):
            return cells
        if suffix := state["suffix"]:
            cells = [
                without_unit(cell, suffix) if isinstance(cell, str) else cell for cell in cells
            ]
        cells = np.array(_floats(cells, state["name"], reading), dtype=np.float64)
    values = numbers.apply(cleaning, cells) if cleaning else cells.astype(np.float64, copy=False)
    with np.errstate(over="ignore"):
        moved = np.clip((values - origin) / unit, -LARGEST, LARGEST)
    moved[np.isinf(values)] = np.nan
    return np.stack([moved, ~np.isfinite(cells)], axis=1) if cleaning.get("flag") else moved


def _is_ordinary(cell: Any) -> bool:
    return type(cell) in (int, float) and -LARGEST < cell < LARGEST


def _floats(cells: list[Any], name: str, reading: Reading) -> list[float | None]:
    texts = [cell for cell in cells if isinstance(cell, str)]
    parsed = parse_numbers(texts, name, reading.spelling)
    read = dict(zip(texts, parsed.values, strict=True))
    odd = set(parsed.odd)
    return [_float(cell, read, odd, reading) for cell in cells]


def _float(cell: Any, read: dict[str, Any], odd: set[str], reading: Reading) -> float | None:
    if is_gap(cell):
        return math.nan
    try:
        if isinstance(cell, str):
            return _TRUTHS[cell.strip().casefold()] if cell in odd else read[cell]
        if isinstance(cell, time):
            cell = datetime.combine(datetime.min, cell, None) - datetime.min
        return cell.total_seconds() if isinstance(cell, timedelta) else float(cell)
    except (KeyError, TypeError, ValueError, OverflowError):
        reading.unknown.append(cell)
        return math.nan
