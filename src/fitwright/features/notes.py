"""What encoding does to a column's gaps, infinities and spellings, as decisions."""

from collections import defaultdict

import polars as pl

from fitwright.data.cells import category_key
from fitwright.data.kinds import Column
from fitwright.errors import counted, listed
from fitwright.model.decisions import Decision

MOST_CHECKED_LEVELS = 20_000
_GAPS = {
    "category": "A gap is a level of its own",
    "text": "A gap is an empty text",
}
_GAPS_IN_VALUES = "Trees learn where gaps go; other learners get the median and a flag"


def column_notes(column: Column) -> list[Decision]:
    values, notes = column.values, []
    gaps = values.null_count()
    if values.dtype.is_float() and not values.is_finite().all():
        gaps += int(values.is_nan().sum())
        if infinite := int(values.is_infinite().sum()):
            what = f"Treated {counted(infinite, 'infinite value')} as missing"
            notes.append((what, "Learners need finite numbers", infinite))
    if values.dtype == pl.String and column.kind != "text":
        spellings = _spellings(values)
        gaps += sum(count for _, count in spellings.pop("", []))
        if merged := [
            sorted(group, key=lambda s: -s[1]) for group in spellings.values() if len(group) > 1
        ]:
            what = f"Merged spellings such as {listed([text for text, _ in merged[0]], 3)}"
            rows = sum(count for group in merged for _, count in group[1:])
            notes.append((what, "They differ only in spaces or letter case", rows))
    if gaps:
        why = _GAPS.get(str(column.kind), _GAPS_IN_VALUES)
        notes.append((f"Kept {counted(gaps, 'gap')}", why, gaps))
    return [
        Decision(column=column.name, what=what, why=why, rows=rows) for what, why, rows in notes
    ]


def _spellings(values: pl.Series) -> dict[str, list[tuple[str, int]]]:
    counts = values.drop_nulls().alias("text").value_counts().sort("count", "text", descending=True)
    spellings = defaultdict(list)
    for text, count in counts.head(MOST_CHECKED_LEVELS).iter_rows():
        spellings[category_key(text)].append((text, count))
    return spellings
