"""Find the numbers, dates and booleans in columns of text, from all their values."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from fitwright.data import dates, numbers
from fitwright.data.cells import BOOLEAN_WORDS, GAP_WORDS, GAP_WORDS_AMONG_VALUES, Spelling

# Up to this share of a column's values may be odd ones such as '12-B' among numbers.
MOST_ODD_SHARE = 0.05
SAMPLE_SIZE = 200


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
    if _mostly(numbers.both_readings, sample) and not holds_codes(texts):
        found = as_numbers(texts, spelling)
    elif _mostly(dates.both_readings, [text for text in sample if not text.isdigit()], len(sample)):
        found = as_dates(texts, spelling)
    else:
        return None
    known = found.values.count()
    is_lone_slip = found.odd_rows == 1 and known >= 3
    return found if is_lone_slip or found.odd_rows <= MOST_ODD_SHARE * known else None


def as_numbers(texts: pl.Series, spelling: Spelling) -> Retyped:
    return _convert(texts, numbers.parse_numbers, pl.Float64(), spelling)


def as_dates(texts: pl.Series, spelling: Spelling) -> Retyped:
    return _convert(texts, dates.parse_dates, pl.Datetime("us"), spelling)


def holds_codes(texts: pl.Series) -> bool:
    return bool(texts.str.strip_chars().str.contains(numbers.CODE_PATTERN).any())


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
    return frame.with_columns(
        typed_column(column, spelling)
        for column in frame
        if column.dtype == pl.String and column.name not in keep
    )


def typed_column(texts: pl.Series, spelling: Spelling) -> pl.Series:
    found = retype(texts, spelling)
    if found is not None and not found.odd:
        return narrowest(found.values)
    texts = with_gaps_as_nulls(texts)
    folded = texts.str.to_lowercase()
    if texts.count() and folded.drop_nulls().is_in(["true", "false"]).all():
        return folded.replace_strict(BOOLEAN_WORDS, return_dtype=pl.Boolean)
    return texts


def with_gaps_as_nulls(texts: pl.Series) -> pl.Series:
    texts = texts.str.strip_chars()
    is_gap = texts.str.to_lowercase().is_in(list(GAP_WORDS)).fill_null(True)
    others = texts.filter(~is_gap)
    # Beside other short codes, NA is Namibia or North America.
    is_code = others.str.contains(r"^[A-Z]{2,5}$") & ~others.is_in(["YES", "TRUE", "FALSE"])
    if len(others) and is_code.all():
        is_gap &= (texts != "NA").fill_null(True)
    return texts.set(is_gap, None)


def narrowest(values: pl.Series) -> pl.Series:
    """Whole floats as integers, and midnights as dates."""
    if values.dtype == pl.Datetime:
        return values.dt.date() if (values.dt.truncate("1d") == values).all() else values
    is_whole = ((values == values.round()) & (values.abs() < 2**53)).all()
    return values.cast(pl.Int64) if is_whole else values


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
