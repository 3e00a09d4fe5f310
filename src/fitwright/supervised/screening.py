"""Each column's relation to the target, and the warnings of leaks. No model depends on these."""

from collections.abc import Sequence

import numpy as np

from fitwright.data.kinds import Column
from fitwright.measures.arrays import Array
from fitwright.measures.coding import Coded, sample_rows
from fitwright.measures.leaks import Relation, leaks, relation
from fitwright.model.decisions import Decision
from fitwright.supervised.target import Target

MOST_ROWS = 10_000
MOST_CELLS = 300_000
LEAST_ROWS = 500
THOROUGH_ROWS = 1_000_000


def relations_and_leaks(
    columns: Sequence[Column], target: Target, values: Array, rows: Array, is_thorough: bool = False
) -> tuple[list[Relation], list[Decision]]:
    """From a sample of `rows`, which are positions of rows that have a target."""
    most = min(MOST_ROWS, max(LEAST_ROWS, MOST_CELLS // max(1, len(columns))))
    rows = rows[sample_rows(len(rows), THOROUGH_ROWS if is_thorough else most)]
    coded = [Coded.of(column, rows) for column in columns]
    y = coded_target(target, values[rows])
    relations = [relation(column, y) for column in coded]
    return relations, leaks(coded, y, relations)


def coded_target(target: Target, values: Array) -> Coded:
    if not target.is_classification:
        return Coded(target.name, values, is_ordered=True)
    by_size = np.argsort(-np.bincount(values.astype(int)), kind="stable")
    return Coded(
        target.name, np.argsort(by_size)[values.astype(int)].astype(float), is_ordered=False
    )
