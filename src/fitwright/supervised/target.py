"""The column to predict: its task, its classes, and the rows that have a usable value."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from fitwright.data.cells import BOOLEAN_WORDS, Spelling, category_key
from fitwright.data.headers import is_gap_word
from fitwright.data.kinds import finite_values, holds_single_values, simple_values
from fitwright.data.numbers import both_readings
from fitwright.data.retype import MOST_ODD_SHARE, as_numbers, narrowest, retype, with_gaps_as_nulls
from fitwright.data.table import Table
from fitwright.errors import ColumnError, counted, listed
from fitwright.measures.arrays import Array
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Task

MOST_CLASSES = 1000
# Whole numbers with up to this many distinct values are taken for classes.
MOST_NUMBERED_CLASSES = 10
RARE_CLASS_ROWS = 10
# Of the largest class.
RARE_SHARE = 0.1


@dataclass(frozen=True)
class Target:
    """Learners see a class's position in `classes`, or `(value - centre) / spread`."""

    name: str
    task: Task
    classes: list[Any]
    decimal: str | None = None
    centre: float = 0.0
    spread: float = 1.0
    is_signed: bool = True

    @property
    def is_classification(self) -> bool:
        return self.task == "classification"

    @cached_property
    def labels(self) -> Array:
        return np.array(self.classes, dtype=object if isinstance(self.classes[0], str) else None)

    def read(self, cells: pl.Series, spelling: Spelling) -> Array:
        """Values, or positions in `classes`. NaN marks a row with no usable value."""
        cells = simple_values(cells).alias(self.name)
        if not self.is_classification:
            if cells.dtype == pl.String:
                cells = as_numbers(cells, spelling.otherwise(Spelling(self.decimal))).values
            return finite_values(cells).cast(pl.Float64).to_numpy()
        cells = _without_gaps(cells)
        distinct = cells.drop_nulls().unique(maintain_order=True)
        positions = [self.position(label) for label in distinct]
        strange = (label for label, at in zip(distinct, positions, strict=True) if at is None)
        if unknown := [label for label in strange if not is_gap_word(str(label))]:
            raise ColumnError(
                self.name,
                f"has labels that the model was not trained on: {listed(unknown)}. It knows "
                f"{listed(self.classes, 15)}. Correct them, or leave those rows out.",
            )
        new = pl.Series(positions, dtype=pl.Float64)
        return cells.replace_strict(distinct, new, default=None, return_dtype=pl.Float64).to_numpy()

    def of(self, table: Table) -> Array:
        """This column of a table, as `read` gives it."""
        cells = table.column(self.name)
        spelling = table.spelling.otherwise(Spelling(self.decimal))
        return self.read(cells, spelling.otherwise(table.full_spelling))

    def position(self, label: Any) -> int | None:
        """The class of a label, as it was spelt in training or as another reader would have it."""
        for respell, positions in self._spellings:
            if (position := positions.get(respell(label))) is not None:
                return position
        return None

    @cached_property
    def _spellings(self) -> list[tuple[Any, dict[Any, int]]]:
        tables = []
        for respell in (lambda label: str(label).strip(), category_key, _as_value):
            keys = [respell(label) for label in self.classes]
            counts = Counter(keys)
            tables.append((respell, {k: at for at, k in enumerate(keys) if counts[k] == 1}))
        return tables


def decide_target(
    cells: pl.Series,
    task: Task | None,
    spelling: Spelling,
    is_text_file: bool,
    has_use_for_gaps: bool = False,
) -> tuple[Target, Array, list[Decision]]:
    """The target, its values as `Target.read` gives them, and the choices made."""
    name = cells.name
    if not holds_single_values(cells):
        raise ColumnError(name, f"holds {cells.dtype}. A target holds labels or numbers.")
    cells = simple_values(cells)
    found = retype(cells, spelling) if cells.dtype == pl.String else None
    typed = _without_gaps(cells if found is None else found.values)
    if typed.dtype.is_temporal():
        raise ColumnError(
            name, "holds dates. A target holds labels or numbers, such as days to go."
        )
    if not typed.count():
        raise ColumnError(name, "is empty, so there is nothing to learn. Choose another target.")
    decisions = []
    if task is None:
        task, why = _infer_task(typed)
        decisions.append(Decision(column=name, what=f"Chose {task}", why=why, setting="task"))
    decimal = found.spelling.decimal if found else None
    if task == "regression":
        if typed.dtype == pl.String:
            odd = as_numbers(cells, spelling)
            if odd.odd_rows > MOST_ODD_SHARE * odd.values.count():
                problem = f"has values such as {listed(odd.odd, 3)}, and regression needs numbers."
                raise ColumnError(name, f"{problem} Correct them, or set task to classification.")
        target = Target(name, task, [], decimal)
    else:
        if found:  # among numbers, marks such as ? are gaps
            cells = cells.set(
                found.values.is_null() & ~cells.is_in(found.odd).fill_null(False), None
            )
        if is_text_file and found and not found.odd:
            cells = narrowest(found.values)
        target = Target(name, task, _classes(cells, decisions), decimal)
    values = target.read(cells, spelling)
    if (lost := int(np.isnan(values).sum())) and (not has_use_for_gaps or (found and found.odd)):
        why = "The target is missing or infinite there"
        if found and found.odd and task == "regression":
            why = f"The target is missing there, or is not a number: {listed(found.odd)}"
        what = f"Left out {counted(lost, 'row')}"
        decisions.append(Decision(column=name, what=what, why=why, rows=lost, is_warning=True))
    if np.nanmin(values) == np.nanmax(values):
        problem = (
            f"has only one {'class' if target.classes else 'value'}, {typed.drop_nulls()[0]!r}"
        )
        fix = "If a blank means no, fill the blanks, such as with 0" if lost else "Add other rows"
        raise ColumnError(name, f"{problem}, so there is nothing to learn. {fix}.")
    return target, values, decisions + _rare_classes(target, values)


def amount_column(cells: pl.Series, spelling: Spelling) -> Target:
    """A column of weights or exposures."""
    found = retype(cells, spelling) if cells.dtype == pl.String else None
    dtype = (simple_values(cells) if found is None else found.values).dtype
    if not (dtype.is_numeric() or dtype == pl.Boolean):
        raise ColumnError(cells.name, "must hold numbers, to be weights or an exposure.")
    return Target(cells.name, "regression", [], found.spelling.decimal if found else None)


def _infer_task(values: pl.Series) -> tuple[Task, str]:
    distinct = values.drop_nulls().n_unique()
    if not values.dtype.is_numeric():
        return "classification", f"It holds {counted(distinct, 'label')}"
    is_whole = values.dtype.is_integer() or (values == values.round()).all()
    if distinct == 2 or (is_whole and distinct <= min(MOST_NUMBERED_CLASSES, values.count() / 3)):
        return "classification", f"It holds only {distinct} distinct numbers"
    return "regression", f"It holds {distinct:,} distinct numbers"


def _classes(cells: pl.Series, decisions: list[Decision]) -> list[Any]:
    """Sorted labels. Of spellings that differ in spaces or letter case, the commonest stands."""
    present = cells.filter(_without_gaps(cells).is_not_null()).alias("label")
    distinct = present.n_unique()
    if distinct > MOST_CLASSES or distinct > max(20, len(present) / 2):
        raise ColumnError(
            cells.name,
            f"has {distinct:,} distinct values in {len(present):,} rows, too many for classes (the "
            f"limit is {MOST_CLASSES:,}, with two rows each on average). Choose another target, "
            "group its values, or set task to regression if they are amounts.",
        )
    counts = dict(present.value_counts().iter_rows())
    if present.dtype != pl.String:
        return sorted(counts)
    are_booleans = {category_key(label) for label in counts} <= BOOLEAN_WORDS.keys()
    spellings: dict[str, list[str]] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        # In short codes such as AA, Aa and aa, the case is the meaning.
        is_word = are_booleans or len(label.strip()) > 3 or category_key(label) in ("yes", "no")
        spellings.setdefault(category_key(label) if is_word else label.strip(), []).append(label)
    for kept, *others in spellings.values():
        if others:
            what, rows = f"Read {listed(others)} as {kept!r}", sum(counts[one] for one in others)
            why = "They differ only in spaces or letter case"
            decisions.append(
                Decision(column=cells.name, what=what, why=why, rows=rows, is_warning=True)
            )
    classes = sorted(labels[0] for labels in spellings.values())
    # Yes is the positive class, however it is spelt.
    return (
        sorted(classes, key=lambda label: BOOLEAN_WORDS[category_key(label)])
        if are_booleans
        else classes
    )


def _rare_classes(target: Target, values: Array) -> list[Decision]:
    if not target.is_classification:
        return []
    counts = np.bincount(values[~np.isnan(values)].astype(int), minlength=len(target.classes))
    rare = np.flatnonzero(counts < RARE_CLASS_ROWS)
    if not len(rare):
        return _imbalance(target, counts)
    names = listed([target.classes[at] for at in rare])
    what = f"Kept the small {'class' if len(rare) == 1 else 'classes'} {names}"
    why = f"With under {RARE_CLASS_ROWS} rows, a class is hard to learn and to score"
    rows = int(counts[rare].sum())
    return [Decision(column=target.name, what=what, why=why, rows=rows, is_warning=True)]


def _imbalance(target: Target, counts: Array) -> list[Decision]:
    if counts.min() >= RARE_SHARE * counts.max():
        return []
    label, rows = target.classes[counts.argmin()], int(counts.min())
    what = f"The classes are unbalanced: {label!r} has {rows / counts.sum():.1%} of the rows"
    why = "Accuracy will flatter a model, so judge it by roc_auc or average_precision"
    return [Decision(column=target.name, what=what, why=why, rows=rows, is_warning=True)]


def _without_gaps(cells: pl.Series) -> pl.Series:
    return with_gaps_as_nulls(cells) if cells.dtype == pl.String else finite_values(cells)


def _as_value(label: Any) -> object:
    key = category_key(label)
    if key in BOOLEAN_WORDS:
        return float(BOOLEAN_WORDS[key])
    return next((n for n in both_readings(key) if n is not None and not math.isnan(n)), key)
