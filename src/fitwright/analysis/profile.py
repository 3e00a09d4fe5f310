"""What is in a table, before anything is trained."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from fitwright.data.duplicates import is_repeat
from fitwright.data.kinds import Column, decide_kinds
from fitwright.data.names import find_column
from fitwright.data.table import Table
from fitwright.errors import counted
from fitwright.measures.associations import Association, associations
from fitwright.measures.coding import Coded, sample_rows
from fitwright.measures.leaks import Relation
from fitwright.measures.summaries import Bar, Summary, summarise
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Columns, Task
from fitwright.supervised.screening import relations_and_leaks
from fitwright.supervised.target import decide_target

ASSOCIATION_ROWS = 20_000
MOST_ASSOCIATED = 60
NEAR_COPY = 0.98
FIRST_ROWS = 10


@dataclass(frozen=True, kw_only=True)
class TargetProfile:
    name: str
    task: str
    classes: list[Bar]
    relations: list[Relation]


@dataclass(frozen=True, kw_only=True)
class Profile:
    """`associations` has the pairs of the `associated` columns, from `associated_rows` rows."""

    rows: int
    duplicate_rows: int
    columns: list[Summary]
    associations: list[Association]
    associated: list[str]
    associated_rows: int
    target: TargetProfile | None
    decisions: list[Decision]
    first_rows: list[list[str]] = field(default_factory=list)

    @property
    def warnings(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.is_warning]

    def __getitem__(self, name: str) -> Summary:
        names = [column.name for column in self.columns]
        return self.columns[names.index(find_column(name, names))]


def profile(table: Table, settings: Columns, target: str | None, task: Task | None) -> Profile:
    target = None if target is None else find_column(target, table.frame.columns)
    columns = [c for c in decide_kinds(table, settings, target) if not c.is_dropped]
    summaries = [summarise(column) for column in columns]
    rows = sample_rows(table.frame.height, ASSOCIATION_ROWS)
    relevance = {summary.name: summary.relevance for summary in summaries}
    usable = [column for column in columns if column.is_used and column.kind != "text"]
    best = sorted(usable, key=lambda c: (c.name != target, -relevance[c.name]))[:MOST_ASSOCIATED]
    chosen = {column.name for column in best}
    coded = [Coded.of(column, rows) for column in usable if column.name in chosen]
    pairs = associations(coded)
    duplicates = int(is_repeat(table.frame).sum())
    of_target, target_notes = _of_target(table, columns, target, task) if target else (None, [])
    decisions = [
        *table.decisions,
        *target_notes,
        *(decision for column in columns for decision in column.decisions),
        *_concerns(summaries, [p for p in pairs if target not in (p.first, p.second)], duplicates),
    ]
    head = [table.frame.get_column(column.name).head(FIRST_ROWS).to_list() for column in columns]
    return Profile(
        rows=table.frame.height,
        duplicate_rows=duplicates,
        columns=summaries,
        associations=pairs,
        associated=[column.name for column in coded],
        associated_rows=len(rows),
        target=of_target,
        decisions=decisions,
        first_rows=[
            ["" if c is None else str(c)[:200] for c in row] for row in zip(*head, strict=True)
        ],
    )


def _of_target(
    table: Table, columns: list[Column], name: str, task: Task | None
) -> tuple[TargetProfile, list[Decision]]:
    cells: pl.Series = table.frame.get_column(name)
    target, values, notes = decide_target(cells, task, table.full_spelling, table.is_text)
    known = np.flatnonzero(~np.isnan(values))
    others = [column for column in columns if column.is_used and column.name != name]
    relations, leaks = relations_and_leaks(others, target, values, known)
    counts = np.bincount(values[known].astype(int)) if target.classes else np.zeros(0)
    classes = [
        Bar(label=str(label), rows=int(n)) for label, n in zip(target.classes, counts, strict=True)
    ]
    relations = sorted(relations, key=lambda relation: -relation.share)
    return TargetProfile(name=name, task=target.task, classes=classes, relations=relations), [
        *leaks,
        *notes,
    ]


def _concerns(
    summaries: list[Summary], pairs: list[Association], duplicates: int
) -> list[Decision]:
    notes = []
    if duplicates:
        what = f"{counted(duplicates, 'row')} repeat an earlier row"
        why = "If they are copies, scores will be too good"
        notes.append(
            Decision(
                what=what,
                why=why,
                rows=duplicates,
                setting="cleaning.drop_duplicates",
                is_warning=True,
            )
        )
    for column in summaries:
        if column.kind != "empty" and 2 * column.missing > column.rows:
            what = f"{column.missing / column.rows:.0%} of its values are missing"
            why = "Little is left to learn from"
            notes.append(
                Decision(
                    column=column.name,
                    what=what,
                    why=why,
                    rows=column.missing,
                    setting="cleaning.most_missing",
                    is_warning=True,
                )
            )
        if column.infinite:
            what = f"It has {counted(column.infinite, 'infinite value')}"
            why = "The statistics are of the finite ones"
            notes.append(
                Decision(
                    column=column.name, what=what, why=why, rows=column.infinite, is_warning=True
                )
            )
    copies = {
        pair.second: pair
        for pair in reversed(pairs)
        if pair.strength >= NEAR_COPY and pair.measure != "correlation ratio"
    }
    for pair in reversed(copies.values()):
        what = f"It says almost the same as {pair.first!r}"
        why = f"Their association is {pair.value:.3f}"
        notes.append(Decision(column=pair.second, what=what, why=why, setting="columns.drop"))
    return notes
