"""Each column's relation to the target, and the warnings of leaks. No model depends on these."""

from collections.abc import Sequence

import numpy as np

from fitwright.data.kinds import Column
from fitwright.measures.arrays import Array
from fitwright.measures.coding import Coded, sample_rows
from fitwright.measures.leaks import Relation, leaks, relations_to
from fitwright.model.decisions import Decision
from fitwright.supervised.target import Target

MOST_ROWS = 10_000
MOST_CELLS = 300_000
LEAST_ROWS = 500
THOROUGH_ROWS = 1_000_000


def relations_and_leaks(
    columns: Sequence[Column], target: Target, values: Array, rows: Array
) -> tuple[list[Relation], list[Decision]]:
    """From a sample of `rows`, which are positions of rows that have a target."""
    most = min(MOST_ROWS, max(LEAST_ROWS, MOST_CELLS // max(1, len(columns))))
    y, coded = _sampled(columns, target, values, rows[sample_rows(len(rows), most)])
    relations = relations_to(y, coded)
    return relations, leaks(coded, y, relations)


def related_columns(columns: Sequence[Column], target: Target, values: Array) -> set[str]:
    """The columns that go with the target beyond chance. Sparse ones need many rows to show it."""
    rows = np.flatnonzero(~np.isnan(values))
    y, coded = _sampled(columns, target, values, rows[sample_rows(len(rows), THOROUGH_ROWS)])
    return {found.column for found in relations_to(y, coded) if found.is_significant}


def _sampled(
    columns: Sequence[Column], target: Target, values: Array, rows: Array
) -> tuple[Coded, list[Coded]]:
    return _coded_target(target, values[rows]), [Coded.of(column, rows) for column in columns]


def _coded_target(target: Target, values: Array) -> Coded:
    if not target.is_classification:
        return Coded(target.name, values, is_ordered=True)
    by_size = np.argsort(-np.bincount(values.astype(int)), kind="stable")
    return Coded(
        target.name, np.argsort(by_size)[values.astype(int)].astype(float), is_ordered=False
    )
