"""Dates as people write them. A time with a zone or an offset is converted to UTC."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from fitwright.data.cells import (
    Parsed,
    Spelling,
    chosen_way,
    first_ambiguous,
    normal_form,
    settled,
    votes,
)
from fitwright.errors import ColumnError

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTHS = {
    name[:length]: str(number)
    for number, name in enumerate(_MONTH_NAMES, 1)
    for length in (3, 4, len(name))
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_TIME = (
    r"(?:[ t,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))? ?"
    r"(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?"
)
_YEAR, _NAME = r"(?P<year>\d{4}|\d\d)", r"(?P<month>[a-z]{3,9})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_FORMS = [
    re.compile(_WEEKDAY + form + _TIME)
    for form in (
        rf"(?P<either>\d\d?)(?P<mark>[/-])(?P<other>\d\d?)(?P=mark){_YEAR}",
        # Without these widths, a version such as 1.2.10 would be a date.
        r"(?P<either>\d\d?)\. ?(?P<other>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<either>\d\d)\.(?P<other>\d\d)\.(?P<year>\d\d)",
        r"(?P<year>\d{4})(?P<mark>[/.-])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)[/-](?P<month>\d\d)",
        rf"{_DAY}[ /-]?{_NAME},?[ /-]?{_YEAR}",
        rf"{_NAME}[ /-]{_DAY}(?:, ?|[ /-]){_YEAR}",
        rf"{_NAME},?[ /-](?P<year>\d{{4}})",
    )
]
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ]\d)|(?:19|20)\d{6}(?:$|T\d)")


def parse_dates(texts: Sequence[str], column: str, preferred: Spelling) -> Parsed[datetime]:
    """Read a column's texts. They settle the day's place if they can, else `preferred` does."""
    readings = [both_readings(text) for text in texts]
    wish = None if preferred.day_first is None else int(preferred.day_first)
    way, is_strict = chosen_way(readings, wish, "day_first" in preferred.firm)
    day_first = None if way is None or (wish is None and all(votes(readings))) else bool(way)
    if day_first is None and (example := first_ambiguous(texts, readings)):
        day_first = _day_first_if_monthly(readings)
        if day_first is None:
            raise ColumnError(
                column,
                f"has dates such as {example!r}, which could have the day or the month first. "
                "Set data.day_first (--day-first or --month-first).",
            )
    return settled(texts, readings, int(bool(day_first)), is_strict, Spelling(day_first=day_first))


def both_readings(text: str) -> tuple[datetime | None, datetime | None]:
    """The moment with the month first, and with the day first."""
    text = normal_form(text.strip())
    if _ISO.match(text) and (moment := _from_iso(text)):
        return moment, moment
    text = text.casefold()
    for form in _FORMS:
        if match := form.fullmatch(text):
            parts = match.groupdict()
            if either := parts.get("either"):
                other = parts["other"]
                return _moment(parts, either, other), _moment(parts, other, either)
            month = _MONTHS.get(parts["month"], parts["month"])
            moment = _moment(parts, month, parts.get("day", "1"))
            return moment, moment
    return None, None


def day_first_shown_by(columns: Sequence[Sequence[str]]) -> bool | None:
    """The day's place in a table's dates, if some show it and none shows the other."""
    texts = [
        text
        for cells in columns
        for text in cells
        if _FORMS[0].match(text) or _FORMS[1].match(text)
    ]
    only_month_first, only_day_first = votes([both_readings(text) for text in texts])
    return bool(only_day_first) if bool(only_month_first) != bool(only_day_first) else None


def without_zone(moment: datetime) -> datetime:
    return moment if moment.tzinfo is None else moment.astimezone(UTC).replace(tzinfo=None)


def _from_iso(text: str) -> datetime | None:
    try:
        return without_zone(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        return None


def _moment(parts: dict[str, str], month: str, day: str) -> datetime | None:
    year = parts["year"]
    if len(year) == 2:  # tables hold more births than distant plans
        year = ("19" if year >= "40" else "20") + year
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    zone = parts["zone"] if parts["zone"] and parts["zone"][0] in "+-" else ""
    clock = f"{hour:02}:{parts['minute'] or '00'}:{parts['second'] or '00'}{zone}"
    return _from_iso(f"{year}-{month:0>2}-{day:0>2}T{clock}")


def _day_first_if_monthly(readings: list[tuple[datetime | None, datetime | None]]) -> bool | None:
    """Firsts of months over several years are far likelier than 1 to 12 January of each."""
    for way in (0, 1):
        moments = {moment for pair in readings if (moment := pair[way]) is not None}
        years = {moment.year for moment in moments}
        if len(moments) > len(years) > 1 and all(moment.day == 1 for moment in moments):
            return bool(way)
    return None
