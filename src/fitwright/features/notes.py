"""What encoding does to a column's values, as decisions."""

import polars as pl

from fitwright.data.kinds import Column
from fitwright.errors import counted
from fitwright.features.cleaning import levels, numbers
from fitwright.features.cleaning.rules import as_decisions, gap_count
from fitwright.model.decisions import Decision
from fitwright.model.protocol import State

_GAPS = {
    "category": ("A gap is a level of its own", "cleaning.fill_categories"),
    "text": ("A gap is an empty text", None),
    "number": (
        "Trees learn where gaps go; other learners get the median and a flag",
        "cleaning.fill_numbers",
    ),
}


def column_notes(column: Column, state: State) -> list[Decision]:
    values, name, cleaning = column.values, column.name, state.get("cleaning", {})
    notes, gaps = [], gap_count(values)
    if values.dtype.is_float() and (infinite := int(values.is_infinite().sum())):
        what = f"Treated {counted(infinite, 'infinite value')} as missing"
        why = "Learners need finite numbers"
        notes.append(Decision(column=name, what=what, why=why, rows=infinite))
    if column.kind in ("text", "image"):
        notes.append(_described(column, state))
    if column.kind == "number" and cleaning:
        notes += as_decisions(name, numbers.changes(cleaning, values.to_numpy(), column.rule))
    if column.kind == "category" and values.dtype == pl.String:
        spelt = {**cleaning, "levels": levels.fit(values, column.rule)["levels"]}
        notes += as_decisions(name, levels.changes(spelt, values))
    if column.kind == "category" and cleaning["fill"]:
        what = f"Filled {counted(gaps, 'gap')} with {cleaning['fill']!r}"
        notes += as_decisions(name, [(what, gaps, "fill_categories")])
    elif gaps and not (column.kind == "number" and "fill" in cleaning):
        why, setting = _GAPS.get(str(column.kind), (_GAPS["number"][0], None))
        notes.append(
            Decision(
                column=name,
                what=f"Kept {counted(gaps, 'gap')}",
                why=why,
                rows=gaps,
                setting=setting,
            )
        )
    return notes


def _described(column: Column, state: State) -> Decision:
    ways = []
    if column.kind == "text":
        terms = sum(len(bag["terms"]) for bag in state["bags"])
        ways.append(f"the TF-IDF of {counted(terms, 'term')}")
    elif not state["model"]:
        width, height = state["size"]
        ways.append(f"{width} by {height} {'grey' if state['is_grey'] else 'colour'} pixels")
    if state["model"]:
        ways.append(f"the embeddings of {state['model']['name']}")
    why = "The settings say so" if state["model"] else "That needs no pretrained model"
    what = f"Described by {' and '.join(ways)}"
    return Decision(column=column.name, what=what, why=why, setting="features.pretrained")
