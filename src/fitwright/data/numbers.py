"""Numbers as people write them: 1,234.5, 1.234,5, $12, (12), 12 %."""

import re
from collections.abc import Sequence

from fitwright.data.cells import (
    Parsed,
    Spelling,
    chosen_way,
    first_ambiguous,
    is_ambiguous,
    normal_form,
    settled,
    votes,
)
from fitwright.errors import ColumnError

# A leading zero, more digits than a float holds, or a country prefix marks a code.
CODE_PATTERN = r"^([+-]?(0\d+|\d{16,})|\+\d{10,})$"

MARKS = ".,"
_PLAIN = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|(?i:inf|infinity))")
_DOTTED_THOUSAND = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_CURRENCY = re.compile(r"(?:US|R|C|A)?[$€£¥₹₩₽₺]|\b(?:USD|EUR|GBP|CHF|JPY|INR|CAD|AUD)\b")


def _grouped(marks: str, decimal: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}(?!,)|\d*"
    return re.compile(rf"({whole})(?:[{decimal}](\d+))?([eE][+-]?\d+)?")


_FORMS = tuple(_grouped(f"{mark} '\u2019\u00a0\u202f", decimal) for mark, decimal in (",.", ".,"))


def parse_numbers(texts: Sequence[str], column: str, preferred: Spelling) -> Parsed[float]:
    """Read a column's texts. They settle the decimal mark if they can, else `preferred` does."""
    readings = [both_readings(text) for text in texts]
    wish = None if preferred.decimal is None else MARKS.index(preferred.decimal)
    way, is_strict = chosen_way(readings, wish, "decimal" in preferred.firm)
    decimal = None if way is None else MARKS[way]
    if decimal is None and (example := first_ambiguous(texts, readings)):
        raise ColumnError(
            column,
            f"has numbers such as {example!r}, whose mark could be a decimal or a thousands mark. "
            "Set data.decimal (--decimal) to '.' or ','.",
        )
    return settled(texts, readings, way or 0, is_strict, Spelling(decimal=decimal))


def decimal_shown_by(columns: Sequence[Sequence[str]]) -> str | None:
    """The decimal mark of a table, from those of its columns that hold mostly numbers."""
    readings = [[both_readings(text) for text in texts] for texts in columns]
    return _decimal_shown(
        [
            pair
            for pairs in readings
            if pairs.count((None, None)) * 4 <= len(pairs)
            for pair in pairs
        ]
    )


def are_not_amounts(texts: Sequence[str]) -> bool:
    """Network addresses, or sums in several currencies, which must not be taken as alike."""
    if all(
        re.fullmatch(r"(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:\.|$)){4}", text.strip()) for text in texts
    ):
        return bool(texts)
    return len({sign for text in texts for sign in re.findall("[$€£¥₹₩₽₺]", text)}) > 1


def both_readings(text: str) -> tuple[float | None, float | None]:
    """The value with a decimal point, and with a decimal comma."""
    text = normal_form(text.strip())
    if _PLAIN.fullmatch(text) and not _DOTTED_THOUSAND.fullmatch(text):
        value = float(text)
        return value, None if "." in text else value
    body, currencies = _CURRENCY.subn("", text.replace("\u2212", "-"))
    body = body.strip()
    if currencies and body == "-":  # how accounting formats show zero
        return 0.0, 0.0
    sign, shift = 1, 0
    if body.startswith("(") and body.endswith(")"):
        sign, body = -1, body[1:-1].strip()
    if body.endswith("%"):
        shift, body = -2, body[:-1].strip()
    if body.startswith(("-", "+")):
        sign, body = -1 if body[0] == "-" else sign, body[1:].strip()
    elif body.endswith("-"):
        sign, body = -1, body[:-1].strip()
    return _value(_FORMS[0], body, sign, shift), _value(_FORMS[1], body, sign, shift)


def _value(form: re.Pattern[str], body: str, sign: int, shift: int) -> float | None:
    match = form.fullmatch(body)
    if not match or not (match[1] or match[2]):
        return None
    whole = "".join(filter(str.isdigit, match[1]))
    exponent = int(match[3][1:6]) if match[3] else 0
    return sign * float(f"{whole or 0}.{match[2] or 0}e{exponent + shift}")


def _decimal_shown(readings: Sequence[tuple[float | None, float | None]]) -> str | None:
    point, comma = votes(readings)
    ambiguous = sum(map(is_ambiguous, readings))
    # One slip among many values such as 1,234 shows nothing.
    if point == comma or (max(point, comma) == 1 and ambiguous > 10):
        return None
    return MARKS[comma > point]
