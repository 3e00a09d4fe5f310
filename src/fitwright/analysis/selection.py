"""Which columns are worth keeping, why, and how the score changes with their number."""

from dataclasses import dataclass

import polars as pl

from fitwright.compute.clock import Clock
from fitwright.compute.threads import one_blas_thread
from fitwright.search.selection import select
from fitwright.supervised.dataset import Inputs
from fitwright.supervised.prepared import prepared
from fitwright.supervised.selecting import Verdict, verdicts


@dataclass(frozen=True, kw_only=True)
class Point:
    columns: int
    score: float | None


@dataclass(frozen=True, kw_only=True)
class Selection:
    """`curve` is cross-validated with small boosted trees, on columns that each fold ranked itself.

    `table` has the kept columns, the identifiers, and the columns that the settings name.
    """

    metric: str
    kept: list[str]
    verdicts: list[Verdict]
    curve: list[Point]
    table: pl.DataFrame


def select_columns(inputs: Inputs) -> Selection:
    recipe = inputs.recipe
    with prepared(inputs, Clock()) as run, one_blas_thread():
        selected = select(run.problem, run.encoding.owners, recipe.selection, run.executor, True)
    most, curve = len(selected.ranking.order), dict[int, float | None]()
    for count, raw in zip(selected.counts, selected.scores, strict=True):
        curve.setdefault(min(count, most), run.score(selected.positions, raw))
    found = verdicts(selected, run.encoding.names, recipe.selection)
    kept = [verdict.column for verdict in found if verdict.is_kept]
    unused = [column for column in run.dataset.columns if not column.is_used]
    for column in unused:
        note = column.decisions[-1]
        found.append(Verdict(column=column.name, is_kept=False, why=note.why, setting=note.setting))
    goal = run.goal
    carried = {*kept, *goal.names, *(one.name for one in (goal.weights, goal.exposure) if one)}
    carried |= {column.name for column in unused if column.kind == "identifier"}
    carried |= {inputs.table.column(name).name for name in (recipe.validation.time,) if name}
    return Selection(
        metric=run.scorer.name,
        kept=kept,
        verdicts=found,
        curve=[Point(columns=count, score=score) for count, score in curve.items()],
        table=pl.DataFrame([column for column in inputs.table.typed if column.name in carried]),
    )
