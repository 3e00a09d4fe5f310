"""Turn blanks into gaps, trim spaces, merge letter cases and fill gaps, in a column of text."""

from collections import Counter, defaultdict
from typing import Any

import polars as pl

from fitwright.data.cells import category_key
from fitwright.data.retype import has_na_code
from fitwright.errors import counted, listed
from fitwright.features.cleaning.rules import Change
from fitwright.model.protocol import State
from fitwright.recipe.cleaning import Rule

MISSING = "Missing"


def fit(values: pl.Series, rule: Rule) -> State:
    """`levels` maps each key to its commonest spelling, commonest key first. A gap's key is ''."""
    state: State = {
        "blanks": rule.blanks,
        "trim": rule.trim,
        "merge_case": rule.merge_case and not _case_is_meaning(values),
        # Beside other short codes, NA is Namibia or North America.
        "keeps_na": values.dtype == pl.String and has_na_code(values),
        "fill": "",
    }
    spellings = _spellings(state, values)
    totals = {key: counts.total() for key, counts in spellings.items()}
    ordered = sorted(totals, key=lambda level: (-totals[level], level))
    if rule.fill_categories == "mode":
        state["fill"] = next((level for level in ordered if level), "")
    commonest = {
        level: min(counts, key=lambda text: (-counts[text], text))
        for level, counts in spellings.items()
    }
    return {**state, "levels": {level: commonest[level] for level in ordered}}


def key(state: State, cell: Any) -> str:
    """One key for all spellings of a level."""
    return _own_key(state, cell) or state["fill"]


def changes(state: State, values: pl.Series) -> list[Change]:
    """What the keys do to these values, to how many, and by which setting."""
    blank = trimmed = 0
    merged: Counter[tuple[str, str]] = Counter()
    for text, count in values.drop_nulls().cast(pl.String).alias("text").value_counts().iter_rows():
        if not (level := _own_key(state, text)):
            blank += count
            continue
        trimmed += count * (_shown(state, text) != text)
        if _shown(state, text) != (kept := state["levels"].get(level, _shown(state, text))):
            merged[_shown(state, text), kept] += count
    found = spacing_changes(blank, trimmed)
    if merged:
        pairs = sorted(merged, key=lambda pair: (-merged[pair], pair))
        old, new = (listed(dict.fromkeys(side), 3) for side in zip(*pairs, strict=True))
        what = f"Merged {old} into {new}"
        found.append((what, merged.total(), "merge_case"))
    return found


def spacing_changes(blank: int, trimmed: int) -> list[Change]:
    return [
        (f"Read {counted(blank, 'blank')} as missing", blank, "blanks"),
        (f"Trimmed the spaces of {counted(trimmed, 'value')}", trimmed, "trim"),
    ]


def _own_key(state: State, cell: Any) -> str:
    usual = category_key(cell)
    if not isinstance(cell, str):
        return usual
    if not usual and state["blanks"] and not (state["keeps_na"] and cell.strip() == "NA"):
        return ""
    if usual and state["trim"] and state["merge_case"]:
        return usual
    text = _shown(state, cell)
    return text.casefold() if state["merge_case"] else text


def _case_is_meaning(values: pl.Series) -> bool:
    """As in the genotypes AA, Aa and aa, or in an alphabet."""
    if values.dtype != pl.String or (values.head(1000).str.len_chars() > 4).any():
        return False
    texts = set(values.drop_nulls().unique())
    letters = sum(len(text) == 1 and text.islower() and text.upper() in texts for text in texts)
    return letters >= 10 or any(
        text[:1].isupper() and text[1:] == text[:1].lower() for text in texts
    )


def _shown(state: State, text: str) -> str:
    return " ".join(text.split()) if state["trim"] else text


def _spellings(state: State, values: pl.Series) -> dict[str, Counter[str]]:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in values.alias("value").value_counts().iter_rows():
        spellings[_own_key(state, cell)][_shown(state, str(cell))] += count
    return spellings
