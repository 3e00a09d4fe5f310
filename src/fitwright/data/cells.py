"""Words for "missing", "yes" and "no", and how far the reading of a column is settled."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")

GAP_WORDS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat", "\\n"})
# Among numbers and dates these mean a gap too. Among categories they can be real levels.
GAP_WORDS_AMONG_VALUES = GAP_WORDS | {
    *("none", "nil", "missing", "unknown", "n.a.", "n.a", "nd", "n/d"),
    *("?", "-", "--", "---", ".", "..", "...", "*", "**", "***", "\u2013", "\u2014"),
    *("#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!"),
}
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
BOOLEAN_WORDS = {
    **dict.fromkeys(("true", "yes", "t", "y"), True),
    **dict.fromkeys(("false", "no", "f", "n"), False),
}


@dataclass(frozen=True)
class Spelling:
    """How to read values that can be read in two ways. None leaves it open."""

    decimal: str | None = None
    day_first: bool | None = None

    def otherwise(self, other: "Spelling") -> "Spelling":
        day_first = other.day_first if self.day_first is None else self.day_first
        return Spelling(self.decimal or other.decimal, day_first)


@dataclass(frozen=True)
class Parsed(Generic[T]):
    """Values read from texts, with None for gaps and for the `odd` texts that fit no form."""

    values: list[T | None]
    odd: list[str]
    spelling: Spelling


def normal_form(text: str) -> str:
    """With composed accents, and ordinary letters and digits for full-width ones."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_NARROW)


def category_key(value: Any) -> str:
    """One key for all spellings of a level. A gap is the empty key."""
    if value is None:
        return ""
    key = " ".join(normal_form(str(value)).casefold().split())
    if key in GAP_WORDS:
        return ""
    # pandas turns whole numbers into floats when one of them is missing.
    return key[:-2] if key.endswith(".0") and key[:-2].lstrip("-").isdigit() else key


def votes(readings: Sequence[tuple[T | None, T | None]]) -> tuple[int, int]:
    """How many texts can be read only in the first way, and how many only in the second."""
    return (
        sum(first is not None and second is None for first, second in readings),
        sum(first is None and second is not None for first, second in readings),
    )


def first_ambiguous(texts: Sequence[str], readings: Sequence[tuple[Any, Any]]) -> str | None:
    for text, (first, second) in zip(texts, readings, strict=True):
        if first is not None and second is not None and first != second:
            return text
    return None


def settled(
    texts: Sequence[str],
    readings: Sequence[tuple[T | None, T | None]],
    way: int,
    spelling: Spelling,
) -> Parsed[T]:
    """Read each text in the chosen way, or in the other where only that one fits."""
    values = [pair[1 - way] if pair[way] is None else pair[way] for pair in readings]
    odd = [
        text
        for text, value in zip(texts, values, strict=True)
        if value is None and text.strip().casefold() not in GAP_WORDS_AMONG_VALUES
    ]
    return Parsed(values, odd, spelling)
