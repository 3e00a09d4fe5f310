"""Free text as a few measures of its shape and the presence of its commonest words."""

import re
from collections import Counter
from typing import Any

import numpy as np

from fitwright.data.cells import category_key
from fitwright.data.kinds import Column
from fitwright.features.columns.contract import Reading
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

MOST_WORDS = 400
LEAST_ROWS_A_WORD = 5
SHAPE = ("length", "words", "digits", "marks")
_WORD = re.compile(r"\w+|[!?$£€%@]")


def fit(column: Column) -> State:
    texts = column.values.gather_every(max(1, len(column.values) // 10_000))
    counts = Counter(word for text in texts for word in set(_WORD.findall(category_key(text))))
    common = [word for word, count in counts.items() if count >= LEAST_ROWS_A_WORD]
    words = sorted(common, key=lambda word: (-counts[word], word))[:MOST_WORDS]
    features = [f"{column.name} ({part})" for part in (*SHAPE, *(f"has {w!r}" for w in words))]
    return {"features": features, "words": words}


def apply(state: State, cells: list[Any], reading: Reading) -> Array:
    if "_places" not in state:
        state["_places"] = {word: place for place, word in enumerate(state["words"], len(SHAPE))}
    places = state["_places"]
    encoded = np.zeros((len(cells), len(state["features"])), np.float32)
    for row, cell in zip(encoded, cells, strict=True):
        text = category_key(cell)
        words = _WORD.findall(text)
        marks = len(text) - text.count(" ") - sum(map(len, words))
        row[: len(SHAPE)] = len(text), len(words), sum(map(str.isdigit, text)), marks
        row[[places[word] for word in words if word in places]] = 1
    return encoded
