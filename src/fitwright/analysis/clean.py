"""A cleaned table, and the list of changes."""

from dataclasses import dataclass, replace

import polars as pl

from fitwright.analysis.typos import likely_typos
from fitwright.data.duplicates import is_repeat
from fitwright.data.kinds import Column, decide_kinds, finite_values, is_named_like_a_code
from fitwright.data.names import find_column, unused_name
from fitwright.data.retype import MOST_ODD_SHARE, narrowest, with_gaps_as_nulls
from fitwright.data.table import Table
from fitwright.errors import counted
from fitwright.features.cleaning import levels, numbers
from fitwright.features.cleaning.rules import as_decisions, duplicates_change, gap_count, with_rules
from fitwright.model.decisions import Decision, warn_of
from fitwright.recipe.cleaning import Cleaning
from fitwright.recipe.settings import Columns
from fitwright.supervised.screening import related_columns
from fitwright.supervised.target import decide_target

# A table that is handed on should have no gaps. A model does better to keep them.
DEFAULTS = {"most_missing": 0.5, "fill_numbers": "median", "fill_categories": "missing"}


@dataclass(frozen=True, kw_only=True)
class Cleaned:
    """`changes` were made. `suggestions` were not."""

    table: pl.DataFrame
    rows_before: int
    columns_before: int
    changes: list[Decision]
    suggestions: list[Decision]


def clean(table: Table, settings: Columns, cleaning: Cleaning, target: str | None) -> Cleaned:
    target = None if target is None else find_column(target, table.frame.columns)
    decided = [
        _as_stored(column, table, target) for column in decide_kinds(table, settings, target)
    ]
    columns = with_rules(decided, cleaning)
    changes = [*table.decisions]
    changes += [note for c in columns if c.is_retyped or c.is_dropped for note in c.decisions]
    columns = [_tidied(column, changes) for column in columns if not column.is_dropped]
    if cleaning.drop_duplicates:
        is_kept = ~is_repeat(pl.DataFrame([column.values for column in columns]))
        columns = [replace(column, values=column.values.filter(is_kept)) for column in columns]
        changes += as_decisions(None, [duplicates_change(len(is_kept) - int(is_kept.sum()))])
    columns = _without_sparse(columns, table, target, changes)
    suggestions = [
        note
        for column in columns
        if column.kind in ("category", "boolean") and column.values.dtype == pl.String
        for note in likely_typos(column.values)
    ]
    taken, made = {column.name for column in columns}, []
    for column in columns:
        values, *flags = (
            [column.values] if column.name == target else _finished(column, taken, changes)
        )
        was_levels = table.frame.get_column(column.name).dtype in (pl.Categorical, pl.Enum)
        made += [
            values.cast(pl.Categorical) if was_levels and values.dtype == pl.String else values,
            *flags,
        ]
    warn_of(changes[len(table.decisions) :])
    return Cleaned(
        table=pl.DataFrame(made),
        rows_before=table.frame.height,
        columns_before=table.frame.width,
        changes=changes,
        suggestions=suggestions,
    )


def _as_stored(column: Column, table: Table, target: str | None) -> Column:
    """Undo what only a model needs: the loss of zones, decimals and telling odd values."""
    stored = table.frame.get_column(column.name)
    if column.unit:
        return Column(stored, "text")
    if column.kind == "number" and is_named_like_a_code(column.name):
        # The median of customer numbers is somebody else.
        if column.has_odd_values:
            return Column(stored, "identifier")
        if (column.values.cast(pl.Float64).fill_nan(None) % 1 == 0).all():
            return replace(column, kind="identifier")
    if column.has_odd_values:
        lost = gap_count(column.values) - gap_count(stored)
        if column.name == target or lost > max(1, MOST_ODD_SHARE * column.values.count()):
            return Column(stored, "category")
    return (
        replace(column, values=stored)
        if stored.dtype.is_temporal() or stored.dtype.is_decimal()
        else column
    )


def _tidied(column: Column, changes: list[Decision]) -> Column:
    """The steps that only respell values."""
    values, rule = column.values, column.rule
    if values.dtype.is_float():
        if count := int(values.is_infinite().sum()):
            what = f"Read {counted(count, 'infinite value')} as missing"
            why = "Models need finite numbers"
            changes.append(Decision(column=column.name, what=what, why=why, rows=count))
        values = finite_values(values)
    if column.is_retyped:
        values = narrowest(values)
    if values.dtype != pl.String:
        return replace(column, values=values)
    if column.kind in ("identifier", "text"):
        # Here the letter case may be the meaning, and there are too many values to list.
        tidy = with_gaps_as_nulls(values) if rule.blanks else values.str.strip_chars()
        tidy = tidy if rule.trim else values.set(tidy.is_null(), None)
        blanks, trimmed = tidy.null_count() - values.null_count(), int((tidy != values).sum())
        changes += as_decisions(column.name, levels.spacing_changes(blanks, trimmed))
        return replace(column, values=tidy)
    state = levels.fit(values, rule.model_copy(update={"fill_categories": "none"}))
    changes += as_decisions(column.name, levels.changes(state, values))
    distinct = values.drop_nulls().unique()
    keys = [levels.key(state, text) for text in distinct]
    spelt = pl.Series([state["levels"][key] if key else None for key in keys], dtype=pl.String)
    return replace(
        column, values=values.replace_strict(distinct, spelt, default=None, return_dtype=pl.String)
    )


def _without_sparse(
    columns: list[Column], table: Table, target: str | None, changes: list[Decision]
) -> list[Column]:
    shares = {c.name: gap_count(c.values) / max(1, len(c.values)) for c in columns}
    sparse = [c for c in columns if c.name != target and shares[c.name] > c.rule.most_missing]
    helpful: set[str] = set()
    if target is not None and sparse:
        cells = next(column.values for column in columns if column.name == target)
        decided, values, _ = decide_target(cells, None, table.full_spelling, table.is_text)
        usable = [column for column in sparse if column.is_used]
        helpful = related_columns(usable, decided, values)
    for column in sparse:
        why = f"{shares[column.name]:.0%} of its values are missing"
        if target is not None:
            why += (
                f", but it helps to predict {target!r}"
                if column.name in helpful
                else f", and it does not help to predict {target!r}"
            )
        what = "Kept" if column.name in helpful else "Dropped"
        changes.append(
            Decision(
                column=column.name,
                what=what,
                why=why,
                setting="cleaning.most_missing",
                is_warning=what == "Dropped",
            )
        )
    dropped = {column.name for column in sparse} - helpful
    return [column for column in columns if column.name not in dropped]


def _finished(column: Column, taken: set[str], changes: list[Decision]) -> list[pl.Series]:
    """The steps that learn from the column: fill, cap, scale and encode."""
    values = column.values
    if column.kind in ("identifier", "text") or not values.count():
        return [values]
    if values.dtype.is_temporal():
        return [_filled_dates(column, changes)]
    if values.dtype.is_numeric() and column.kind != "category":
        return _finished_numbers(column, taken, changes)
    if values.dtype in (pl.String, pl.Boolean) or column.kind == "category":
        return [_finished_levels(column, changes)]
    return [values]


def _finished_numbers(column: Column, taken: set[str], changes: list[Decision]) -> list[pl.Series]:
    values, given = column.values, column.values.cast(pl.Float64).to_numpy()
    state = numbers.fit(given, column.rule)
    if not (made := numbers.changes(state, given, column.rule)):
        return [values]
    changes += as_decisions(column.name, made)
    cleaned = pl.Series(column.name, numbers.apply(state, given), nan_to_null=True)
    if values.dtype.is_integer() and "scale" not in state and (cleaned == cleaned.round()).all():
        # Whole numbers that were not changed keep all their digits.
        is_same = (values.cast(pl.Float64) == cleaned).fill_null(False)
        cleaned = values.zip_with(is_same, cleaned.cast(pl.Int64, strict=False))
    if not state.get("flag"):
        return [cleaned]
    taken.add(flag := unused_name(f"{column.name}_was_missing", taken))
    return [cleaned, values.is_null().alias(flag)]


def _filled_dates(column: Column, changes: list[Decision]) -> pl.Series:
    values, rule = column.values, column.rule
    if not values.has_nulls() or rule.fill_numbers in ("none", "zero"):
        return values
    ticks = values.to_physical()
    state = numbers.fit(ticks.to_numpy(), Cleaning(fill_numbers=rule.fill_numbers))
    filled = ticks.fill_null(round(state["fill"])).cast(values.dtype)
    fill = filled.filter(values.is_null())[0]
    what = f"Filled {counted(values.null_count(), 'gap')} with the {rule.fill_numbers}, {fill}"
    changes += as_decisions(column.name, [(what, values.null_count(), "fill_numbers")])
    return filled


def _finished_levels(column: Column, changes: list[Decision]) -> pl.Series:
    values, rule, gaps = column.values, column.rule, column.values.null_count()
    if gaps and rule.fill_categories != "none":
        if rule.fill_categories == "mode" or values.dtype == pl.Boolean:
            state = levels.fit(values, rule.model_copy(update={"fill_categories": "mode"}))
            fill = next(
                cell
                for cell in values.unique().drop_nulls()
                if levels.key(state, cell) == state["fill"]
            )
        else:
            values = values.cast(pl.String)
            fill = next(
                (cell for cell in values.unique().drop_nulls() if cell.casefold() == "missing"),
                levels.MISSING,
            )
        values = values.fill_null(fill)
        changes += as_decisions(
            column.name, [(f"Filled {counted(gaps, 'gap')} with {fill!r}", gaps, "fill_categories")]
        )
    if not rule.encode_labels:
        return values
    known = values.drop_nulls().unique().sort()
    mapping = ", ".join(f"{code} for {level!r}" for code, level in enumerate(known))
    changes += as_decisions(
        column.name, [(f"Numbered the levels: {mapping}", values.count(), "encode_labels")]
    )
    return values.replace_strict(known, pl.int_range(len(known), eager=True), default=None)
