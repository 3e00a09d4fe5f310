"""Draw samples in several ways, test each against the whole, and suggest the most alike."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from fitwright.analysis.sampling import methods
from fitwright.analysis.sampling.likeness import ColumnTest, Whole
from fitwright.analysis.sampling.methods import Draw, Space
from fitwright.data.kinds import Column, decide_kinds
from fitwright.data.names import find_column, unused_name
from fitwright.data.table import Table
from fitwright.errors import ColumnError, DataError, SettingError
from fitwright.measures.arrays import Array
from fitwright.measures.coding import Coded
from fitwright.model.decisions import Decision
from fitwright.recipe.sampling import Sampling
from fitwright.recipe.settings import Columns, Task
from fitwright.supervised.target import decide_target

LEVEL = 0.05
STRATA_OF_NUMBERS = 20


@dataclass(frozen=True, kw_only=True)
class Sample:
    """It is accepted when over half its columns have a p-value of at least 0.05."""

    method: str
    note: str
    table: pl.DataFrame
    rows: int
    synthetic_rows: int
    margin_of_error: float
    mean_p_value: float
    is_accepted: bool
    tests: list[ColumnTest]


@dataclass(frozen=True, kw_only=True)
class Samples:
    """`table` is that of the `suggested` sample, which has the highest mean p-value."""

    population: int
    samples: list[Sample]
    decisions: list[Decision]

    @property
    def suggested(self) -> Sample:
        return max(self.samples, key=lambda one: one.mean_p_value)

    @property
    def table(self) -> pl.DataFrame:
        return self.suggested.table

    def __getitem__(self, method: str) -> Sample:
        return {one.method: one for one in self.samples}[method]


def slovin(population: int, error: float) -> int:
    return math.ceil(round(population / (1 + population * error**2), 9))


def sample(table: Table, columns: Columns, settings: Sampling) -> Samples:
    count = table.frame.height
    if not count:
        raise DataError("The table has no rows to sample.")
    if (settings.size or 0) > count and settings.method != "balanced":
        raise SettingError(
            f"A sample of {settings.size:,} rows was asked for, and the table has {count:,}."
        )
    names = table.frame.columns
    named = {
        key: find_column(name, names)
        for key in ("target", "by")
        if (name := getattr(settings, key))
    }
    settings = settings.model_copy(update=named)
    decided = [c for c in decide_kinds(table, columns, settings.target) if not c.is_dropped]
    coded = {c.name: Coded.of(c) for c in decided if c.is_used and c.kind != "text"}
    size, decisions = settings.size or slovin(count, settings.error), list(table.decisions)
    if settings.size is None:
        why = f"Slovin's formula gives that for {count:,} rows and an error of {settings.error:g}"
        decisions.append(
            Decision(what=f"Chose a size of {size:,} rows", why=why, rows=size, setting="size")
        )
    wholes = [Whole(column) for column in coded.values()]
    samples = []
    for method, draw in _draws(
        table, decided, list(coded.values()), size, settings, decisions
    ).items():
        frame = _frame(table, decided, draw, is_marked=method == "balanced")
        tests = [whole.test(_values(coded[whole.name], draw)) for whole in wholes]
        p_values = np.array([test.p_value for test in tests] or [1.0])
        samples.append(
            Sample(
                method=method,
                note=draw.note,
                table=frame,
                rows=frame.height,
                synthetic_rows=len(draw.start),
                margin_of_error=1 / math.sqrt(frame.height),
                mean_p_value=float(p_values.mean()),
                is_accepted=bool((p_values >= LEVEL).mean() > 0.5),
                tests=tests,
            )
        )
    return Samples(population=count, samples=samples, decisions=decisions)


def _draws(
    table: Table,
    columns: list[Column],
    coded: list[Coded],
    size: int,
    settings: Sampling,
    decisions: list[Decision],
) -> dict[str, Draw]:
    count, space, draws = table.frame.height, Space(coded), {}

    def random(method: str) -> np.random.Generator | None:
        """Each method has its own stream, so it draws the same rows when it is run alone."""
        return (
            np.random.default_rng([settings.seed, *method.encode()])
            if settings.method in (None, method)
            else None
        )

    if stream := random("random"):
        draws["random"] = methods.at_random(count, size, stream)
    if stream := random("systematic"):
        draws["systematic"] = methods.systematic(count, size, stream)
    if stream := random("stratified"):
        if by := settings.by or settings.target:
            names = [column.name for column in columns]
            column = Coded.of(columns[names.index(find_column(by, names))])
            strata = column.groups(STRATA_OF_NUMBERS if column.is_ordered else count)
            note = f"By {column.name!r}"
        else:
            strata, note = methods.clusters(space, count, settings.seed)
        draws["stratified"] = methods.stratified(strata, size, stream, note)
    if stream := random("balanced"):
        try:
            draws["balanced"] = methods.balanced(_classes(table, settings), space, size, stream)
        except (SettingError, ColumnError) as error:
            if settings.method:
                raise
            decisions.append(
                Decision(
                    what="Drew no balanced sample", why=str(error).rstrip("."), setting="target"
                )
            )
    return draws


def _classes(table: Table, settings: Sampling) -> Array:
    if (name := settings.target or settings.by) is None:
        raise SettingError("It needs a column of classes. Name one as the target.")
    cells = table.column(name)
    task: Task | None = "classification" if settings.method == "balanced" else None
    target, values, _ = decide_target(cells, task, table.full_spelling, table.is_text)
    if not target.is_classification:
        raise ColumnError(cells.name, "holds amounts, not classes.")
    return values


def _frame(table: Table, columns: list[Column], draw: Draw, is_marked: bool) -> pl.DataFrame:
    """The rows in the table's order, and then the made-up ones."""
    real, parts = np.sort(draw.rows), []
    for column in columns:
        values = table.typed.get_column(column.name)
        parts.append(pl.concat([values.gather(real), _between(column, values, draw)]))
    if is_marked:
        name = unused_name("is_synthetic", table.frame.columns)
        parts.append(pl.Series(name, np.arange(len(real) + len(draw.start)) >= len(real)))
    return pl.DataFrame(parts)


def _between(column: Column, values: pl.Series, draw: Draw) -> pl.Series:
    """Amounts are mixed, other cells come from the nearer row, and an identifier is left empty."""
    nearer = values.gather(np.where(draw.step < 0.5, draw.start, draw.end))
    if column.kind == "identifier":
        return nearer.clear(len(nearer))
    is_amount = (
        values.dtype.is_integer()
        or values.dtype.is_float()
        or values.dtype in (pl.Date, pl.Datetime)
    )
    if column.kind not in ("number", "date") or not is_amount:
        return nearer
    ticks = values.to_physical()
    start, end = (ticks.gather(rows).cast(pl.Float64) for rows in (draw.start, draw.end))
    mixed = start + (end - start) * pl.Series(draw.step)
    mixed = (mixed if values.dtype.is_float() else mixed.round()).fill_nan(None)
    return mixed.cast(ticks.dtype).cast(values.dtype).fill_null(nearer)


def _values(column: Coded, draw: Draw) -> Array:
    start, end = column.values[draw.start], column.values[draw.end]
    nearer = np.where(draw.step < 0.5, start, end)
    mixed = start + (end - start) * draw.step if column.is_ordered else nearer
    return np.concatenate([column.values[draw.rows], np.where(np.isnan(mixed), nearer, mixed)])
