"""Words for "missing", "yes" and "no", and how far the reading of a column is settled."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from fitwright.recipe.settings import Data

T = TypeVar("T")

GAP_WORDS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat", "\\n"})
# Sodium, and two first names.
NAMES_LIKE_GAPS = frozenset({"Na", "Nan", "Nat"})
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
    # Which of the two the user has set. Values cannot overrule those.
    firm: frozenset[str] = frozenset()

    @classmethod
    def given(cls, options: Data) -> "Spelling":
        firm = [name for name in ("decimal", "day_first") if getattr(options, name) is not None]
        return cls(options.decimal, options.day_first, frozenset(firm))

    def otherwise(self, other: "Spelling") -> "Spelling":
        day_first = other.day_first if self.day_first is None else self.day_first
        return Spelling(self.decimal or other.decimal, day_first, self.firm)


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
    if key in GAP_WORDS and str(value).strip() not in NAMES_LIKE_GAPS:
        return ""
    # pandas turns whole numbers into floats when one of them is missing.
    return key[:-2] if key.endswith(".0") and key[:-2].lstrip("-").isdigit() else key


def votes(readings: Sequence[tuple[T | None, T | None]]) -> tuple[int, int]:
    """How many texts can be read only in the first way, and how many only in the second."""
    return (
        sum(first is not None and second is None for first, second in readings),
        sum(first is None and second is not None for first, second in readings),
    )


def is_ambiguous(pair: tuple[Any, Any]) -> bool:
    return None not in pair and pair[0] != pair[1]


def first_ambiguous(texts: Sequence[str], readings: Sequence[tuple[Any, Any]]) -> str | None:
    pairs = zip(texts, readings, strict=True)
    return next((text for text, pair in pairs if is_ambiguous(pair)), None)


def chosen_way(
    readings: Sequence[tuple[T | None, T | None]], preferred: int | None, is_firm: bool
) -> tuple[int | None, bool]:
    """The way to read a column, and whether texts that fit only the other way are slips."""
    counts = votes(readings)
    if preferred is None:
        return None if counts[0] == counts[1] else int(counts[1] > counts[0]), False
    ambiguous = sum(map(is_ambiguous, readings))
    against = counts[1 - preferred]
    if not is_firm and against > counts[preferred] and 2 * against >= ambiguous:
        return 1 - preferred, False
    return preferred, is_firm or 2 * against < ambiguous


def settled(
    texts: Sequence[str],
    readings: Sequence[tuple[T | None, T | None]],
    way: int,
    is_strict: bool,
    spelling: Spelling,
) -> Parsed[T]:
    """Read each text in the chosen way or, unless `is_strict`, in the other where only it fits."""
    values = [
        pair[1 - way] if pair[way] is None and not is_strict else pair[way] for pair in readings
    ]
    odd = [
        text
        for text, value in zip(texts, values, strict=True)
        if value is None and text.strip().casefold() not in GAP_WORDS_AMONG_VALUES
    ]
    return Parsed(values, odd, spelling)
