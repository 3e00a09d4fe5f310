"""Free text: measures of its shape, flags for its commonest words, and its terms by number.

The terms are words and pairs of words in one bag, and pieces of words in another. Their TF-IDF
is too wide for a dense matrix, so a step that is fitted in each fold builds it from the numbers.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np

from fitwright.data.cells import category_key
from fitwright.data.kinds import Column
from fitwright.features import pretrained
from fitwright.features.columns.contract import Reading
from fitwright.measures.arrays import Array
from fitwright.model.protocol import State

SHAPE = ("length", "words", "digits", "marks")
MOST_FLAGS = 60
LEAST_ROWS_A_FLAG = 5
LEAST_ROWS_A_TERM = 2
MOST_TERMS = 40_000
MOST_TERMS_A_ROW = 400
SAMPLE_WORDS = 500_000
# Pieces of words help short texts with loose spelling, and only while there are few of them.
MOST_WORDS_FOR_PIECES = 50
MOST_ROWS_FOR_PIECES = 30_000
_WORD = re.compile(r"\w+|[!?$£€%@]")


def fit(column: Column) -> State:
    length = float(column.values.cast(str).str.len_chars().to_frame().mean().item() or 0)
    step = 1 + int(len(column.values) * length / 6 // SAMPLE_WORDS)
    texts = [_WORD.findall(category_key(text)) for text in column.values.gather_every(step)]
    flags = _commonest((set(words) for words in texts), LEAST_ROWS_A_FLAG, MOST_FLAGS)
    bags = [_bag([set(_phrases(words)) for words in texts]), _bag([])]
    if length / 6 <= MOST_WORDS_FOR_PIECES and len(column.values) <= MOST_ROWS_FOR_PIECES:
        bags[1] = _bag([set(chain(*map(_pieces, words))) for words in texts])
    model = pretrained.TEXT_MODEL if column.is_pretrained else None
    parts = [*SHAPE, *(f"has {word!r}" for word in flags), *pretrained.parts(model)]
    levels = [0] * len(parts)
    for at, bag in enumerate(bags):
        parts += ["term"] * bag["slots"]
        # Neighbouring bags differ in this, which tells them apart.
        levels += [-(2 * (len(bag["terms"]) // 2 + 1) + at)] * bag["slots"]
    features = [f"{column.name} ({part})" for part in parts]
    return {"features": features, "sizes": levels, "flags": flags, "bags": bags, "model": model}


def apply(state: State, cells: list[Any], reading: Reading) -> Array:
    if "_numbering" not in state:
        state["_numbering"] = _numbering(state)
    flags, phrases, pieces = state["_numbering"]
    encoded = np.zeros((len(cells), len(state["features"])), np.float32)
    slots = [bag["slots"] for bag in state["bags"]]
    first = len(state["features"]) - sum(slots)
    encoded[:, first:] = np.nan
    for row, cell in zip(encoded, cells, strict=True):
        text = category_key(cell)
        words = _WORD.findall(text)
        marks = len(text) - text.count(" ") - sum(map(len, words))
        row[: len(SHAPE)] = len(text), len(words), sum(map(str.isdigit, text)), marks
        row[[flags[word] for word in words if word in flags]] = 1
        _fill(row[first : first + slots[0]], map(phrases.get, _phrases(words)))
        if slots[1]:
            _fill(row[first + slots[0] :], chain.from_iterable(map(pieces, words)))
    if state["model"]:
        texts = [str(cell) if category_key(cell) else "" for cell in cells]
        encoded[:, len(SHAPE) + len(flags) : first] = pretrained.of_texts(state["model"], texts)
    return encoded


def _phrases(words: list[str]) -> list[str]:
    return words + [f"{first} {second}" for first, second in pairwise(words)]


@lru_cache(maxsize=50_000)
def _pieces(word: str) -> list[str]:
    """All digits are alike here, so that a piece says what kind of number it is."""
    padded = f" {re.sub(r'[0-9]', '0', word[:40])} "
    return [padded[at : at + size] for size in (3, 4) for at in range(len(padded) - size + 1)]


def _commonest(sets: Iterable[set[str]], least: int, most: int) -> list[str]:
    counts = Counter(chain.from_iterable(sets))
    common = [term for term, count in counts.items() if count >= least]
    return sorted(common, key=lambda term: (-counts[term], term))[:most]


def _bag(sets: list[set[str]]) -> State:
    terms = _commonest(sets, LEAST_ROWS_A_TERM, MOST_TERMS)
    known = set(terms)
    sizes = [size for one in sets if (size := len(one & known))] or [0]
    return {"terms": terms, "slots": int(min(MOST_TERMS_A_ROW, 1.2 * np.quantile(sizes, 0.99)))}


def _numbering(state: State) -> tuple[dict[str, int], dict[str, int], Callable[[str], list[Any]]]:
    phrases, pieces = ({term: at for at, term in enumerate(bag["terms"])} for bag in state["bags"])
    flags = {word: place for place, word in enumerate(state["flags"], len(SHAPE))}
    return flags, phrases, lru_cache(50_000)(lambda word: list(map(pieces.get, _pieces(word))))


def _fill(slots: Array, numbers: Iterable[int | None]) -> None:
    """Of too many terms, the rarest are kept."""
    distinct: set[Any] = set(numbers) - {None}
    kept = sorted(distinct, reverse=True)[: len(slots)]
    slots[: len(kept)] = kept
