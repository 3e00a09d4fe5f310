"""Find the numbers, dates and booleans in columns of text, from all their values."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from fitwright.data import dates, numbers
from fitwright.data.cells import GAP_WORDS, GAP_WORDS_AMONG_VALUES, NAMES_LIKE_GAPS, Spelling
from fitwright.data.headers import is_value

# Up to this share of a column's values may be odd ones such as '12-B' among numbers.
MOST_ODD_SHARE = 0.05
MOST_MARKS = 5
SAMPLE_SIZE = 200
REPEAT_SAMPLE = 5000
_LETTERED = r"^([A-Za-z]{1,2}-?[0-9]+|[0-9]+-?[A-Za-z]{1,2})$"
_ISO_FORMS = {
    r"\d{4}-\d\d-\d\d": "%Y-%m-%d",
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d": "%Y-%m-%d %H:%M:%S",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d": "%Y-%m-%dT%H:%M:%S",
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?": "%Y-%m-%d %H:%M:%S%.f",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?": "%Y-%m-%dT%H:%M:%S%.f",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z": "%Y-%m-%dT%H:%M:%S%.fZ",
}
# Polars would take 01-02-24 for the year 1.
_EARLIEST = datetime(1000, 1, 1)


@dataclass(frozen=True)
class Retyped:
    """`values` has nulls in the place of the `odd` texts."""

    values: pl.Series
    spelling: Spelling = field(default_factory=Spelling)
    odd: list[str] = field(default_factory=list)
    odd_rows: int = 0


def retype(texts: pl.Series, spelling: Spelling) -> Retyped | None:
    """The column as numbers or dates, or None where it is neither."""
    sample = sample_values(texts)
    if _mostly(numbers.both_readings, sample) and not _are_codes(texts, sample):
        found = as_numbers(texts, spelling)
    elif _mostly(dates.both_readings, [text for text in sample if not text.isdigit()], len(sample)):
        found = as_dates(texts, spelling)
    else:
        return None
    known = found.values.count()
    is_lone_slip = found.odd_rows == 1 and known >= 3
    # Such as <10 in a column of measurements.
    are_marks = len(found.odd) <= MOST_MARKS and found.values.n_unique() > 4 * MOST_MARKS
    return found if is_lone_slip or are_marks or found.odd_rows <= MOST_ODD_SHARE * known else None


def as_numbers(texts: pl.Series, spelling: Spelling) -> Retyped:
    if spelling.decimal != ",":
        plain = texts.cast(pl.Float64, strict=False)
        # With no decimal mark known, 1.234 is left for the full reader to settle.
        if _is_complete(plain, texts) and (spelling.decimal or not texts.str.contains(r"\.").any()):
            return Retyped(plain.fill_nan(None), Spelling(spelling.decimal))
    return _convert(texts, numbers.parse_numbers, pl.Float64(), spelling)


def as_dates(texts: pl.Series, spelling: Spelling) -> Retyped:
    if (moments := _iso_moments(texts)) is not None:
        return Retyped(moments)
    return _convert(texts, dates.parse_dates, pl.Datetime("us"), spelling)


def _code_count(texts: pl.Series) -> int:
    return int(texts.str.strip_chars().str.contains(numbers.CODE_PATTERN).sum())


def _are_codes(texts: pl.Series, sample: list[str]) -> bool:
    """A stray 05 among amounts makes no column of codes."""
    if numbers.are_not_amounts(sample):
        return True
    if 2 * sum(text.strip(" +").isdigit() for text in sample) < len(sample):
        return False
    # Such as C536379 among invoice numbers: too many, and too alike, to be slips.
    if texts.filter(texts.str.contains(_LETTERED)).n_unique() > 2 * MOST_MARKS:
        return True
    count = _code_count(texts)
    return count > 0 and (100 * count >= texts.count() or len(set(map(len, sample))) == 1)


def sample_values(texts: pl.Series) -> list[str]:
    """Evenly spaced texts that are not gaps."""
    present = texts.drop_nulls()
    spaced = present.gather_every(max(1, len(present) // SAMPLE_SIZE))
    kept = _without_gaps(spaced)
    return (kept if len(kept) else _without_gaps(present).head(SAMPLE_SIZE)).to_list()


def typed_frame(
    frame: pl.DataFrame, spelling: Spelling, keep: Collection[str] = ()
) -> pl.DataFrame:
    """Convert each text column that converts without losing a value."""
    texts = [column for column in frame if column.dtype == pl.String and column.name not in keep]
    repeating = [column.name for column in texts if _repeats(column)]
    queries = [frame.lazy().select(pl.col(name).unique().drop_nulls()) for name in repeating]
    distinct = {
        one.columns[0]: one.to_series().sort()
        for one in pl.collect_all(queries, engine="in-memory")
    }
    return frame.with_columns(
        _typed_by_distinct(column, distinct[column.name], spelling)
        if column.name in distinct
        else typed_column(column, spelling)
        for column in texts
    )


def typed_column(texts: pl.Series, spelling: Spelling) -> pl.Series:
    sample = sample_values(texts)
    is_plain_text = not all(map(is_value, sample))
    found = None if is_plain_text else retype(texts, spelling)
    if found is not None and not found.odd:
        values = narrowest(found.values)
        is_whole = values.dtype.is_numeric() and (values == values.round()).all()
        if not (is_whole and _code_count(texts)):
            return values
    texts = with_gaps_as_nulls(texts)
    if sample and all(text.strip().lower() in ("true", "false") for text in sample):
        distinct = texts.drop_nulls().unique()
        if all(text.lower() in ("true", "false") for text in distinct):
            return texts.is_in([text for text in distinct if text.lower() == "true"])
    return texts


def with_gaps_as_nulls(texts: pl.Series) -> pl.Series:
    """Trimmed, with nulls for blanks and for words such as NULL."""
    texts = texts.str.strip_chars()
    short = (texts.str.len_bytes() <= max(map(len, GAP_WORDS))).arg_true()
    words = texts.gather(short)
    is_gap = words.str.to_lowercase().is_in(list(GAP_WORDS)) & ~words.is_in(list(NAMES_LIKE_GAPS))
    if is_gap.any() and has_na_code(texts):
        is_gap &= words != "NA"
    return texts.scatter(short.filter(is_gap), None) if is_gap.any() else texts


def has_na_code(texts: pl.Series) -> bool:
    """Beside other short codes, NA is Namibia or North America."""
    if not (texts == "NA").any():
        return False
    others = texts.drop_nulls().unique().str.strip_chars()
    others = others.filter(~others.str.to_lowercase().is_in(list(GAP_WORDS)))
    is_code = others.str.contains(r"^[A-Z]{2,5}$") & ~others.is_in(["YES", "TRUE", "FALSE"])
    return bool(len(others) and is_code.all())


def _repeats(texts: pl.Series) -> bool:
    """Whether there are so few distinct texts that looking at just those saves time."""
    if len(texts) < 4 * REPEAT_SAMPLE:
        return False
    rows = np.random.default_rng(0).choice(len(texts), REPEAT_SAMPLE, replace=False)
    return texts.gather(rows).n_unique() < 0.95 * REPEAT_SAMPLE


def _typed_by_distinct(texts: pl.Series, distinct: pl.Series, spelling: Spelling) -> pl.Series:
    typed = typed_column(distinct, spelling)
    if typed.dtype == pl.String and typed.equals(distinct):
        return texts
    if typed.dtype == pl.String and typed.equals(distinct.str.strip_chars()):
        return texts.str.strip_chars()
    if typed.dtype.is_temporal() and (moments := _iso_moments(texts)) is not None:
        return moments.cast(typed.dtype)
    return texts.replace_strict(distinct, typed, default=None, return_dtype=typed.dtype)


def _iso_moments(texts: pl.Series) -> pl.Series | None:
    first = texts.first(ignore_nulls=True)
    for pattern, form in _ISO_FORMS.items():
        if re.fullmatch(pattern, str(first)):
            plain = texts.str.to_datetime(form, time_unit="us", strict=False)
            if _is_complete(plain, texts) and plain.min() >= _EARLIEST:  # type: ignore[operator]
                return plain
    return None


def narrowest(values: pl.Series) -> pl.Series:
    """Whole floats as integers, and midnights as dates."""
    if values.dtype == pl.Datetime:
        parts = (values.head(1000), values)
        return (
            values.dt.date()
            if all((part.dt.truncate("1d") == part).all() for part in parts)
            else values
        )
    is_whole = ((values == values.round()) & (values.abs() < 2**53)).all()
    return values.cast(pl.Int64) if is_whole else values


def _is_complete(values: pl.Series, texts: pl.Series) -> bool:
    """Whether Polars' own conversion, which is far quicker than ours, lost only gaps."""
    if values.null_count() == texts.null_count():
        return True
    return not len(_without_gaps(texts.filter(values.is_null()).drop_nulls().unique()))


def _without_gaps(texts: pl.Series) -> pl.Series:
    folded = texts.str.strip_chars().str.to_lowercase()
    return texts.filter(~folded.is_in(list(GAP_WORDS_AMONG_VALUES)))


def _mostly(read: Callable[[str], tuple[Any, Any]], texts: list[str], total: int = 0) -> bool:
    readable = sum(read(text) != (None, None) for text in texts)
    return readable > 0.7 * (total or len(texts))


def _convert(
    texts: pl.Series, parse: Callable[..., Any], dtype: pl.DataType, spelling: Spelling
) -> Retyped:
    distinct = texts.drop_nulls().unique(maintain_order=True)
    parsed = parse(distinct.to_list(), texts.name, spelling)
    new = pl.Series(parsed.values, dtype=dtype)
    values = texts.replace_strict(distinct, new, default=None, return_dtype=dtype)
    odd_rows = int(texts.is_in(parsed.odd).sum()) if parsed.odd else 0
    return Retyped(values, parsed.spelling, parsed.odd, odd_rows)
