"""Rare levels that look like slips for common ones."""

import difflib
import re

import polars as pl

from fitwright.errors import counted
from fitwright.model.decisions import Decision

MOST_COMMON = 200
MOST_RARE = 300
LIKENESS = 0.8
# The likely spelling must be this many times commoner.
RATIO = 5


def likely_typos(values: pl.Series) -> list[Decision]:
    counts = (
        values.drop_nulls()
        .alias("level")
        .value_counts()
        .sort("count", "level", descending=[True, False])
    )
    common = dict(counts.head(MOST_COMMON).iter_rows())
    notes = []
    for level, count in counts.tail(MOST_RARE).iter_rows():
        rivals = {
            other.casefold(): other
            for other, n in common.items()
            if n >= RATIO * count and _could_be(level, other)
        }
        for match in difflib.get_close_matches(level.casefold(), rivals, n=1, cutoff=LIKENESS):
            what = f"{level!r} may be a typo for {rivals[match]!r}"
            why = f"It is in {counted(count, 'row')} against {common[rivals[match]]:,}"
            notes.append(Decision(column=values.name, what=what, why=why, rows=count))
    return notes


def _could_be(level: str, other: str) -> bool:
    """Codes, grades and opposites differ in a digit, a last letter or a prefix on purpose."""
    if min(len(level), len(other)) < 4 or abs(len(level) - len(other)) > 1 or len(level) > 40:
        return False
    marks = r"[\d<>+=]+|\b\w\b"
    return re.findall(marks, level) == re.findall(marks, other)
