"""Decide each column's kind from all its values, and record why."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from fitwright.data.cells import BOOLEAN_WORDS, GAP_WORDS_AMONG_VALUES, Spelling, category_key
from fitwright.data.headers import is_value
from fitwright.data.measurements import CLOCK, shared_unit, without_unit
from fitwright.data.names import find_column
from fitwright.data.retype import Retyped, as_dates, as_numbers, retype, sample_values
from fitwright.data.table import Table
from fitwright.errors import ColumnError, counted, listed
from fitwright.model.decisions import Decision
from fitwright.recipe.cleaning import Rule
from fitwright.recipe.settings import Columns, Kind

SETTING = "columns.kinds"
DEFAULT_RULE = Rule()
# Fewer distinct values than this are no evidence of an identifier or of free text.
LEAST_DISTINCT = 20
_ID_WORDS = {"id", "uid", "uuid", "guid", "key", "no", "nr", "index", "idx", "row", "unnamed"}
_CODE_WORDS = {"code", "zip", "zipcode", "postcode", "plz", "phone", "sku", "ean", "isbn"}
_ENTITY_WORDS = {
    *("id", "uid", "uuid", "guid", "userid", "customerid", "user", "customer", "client"),
    *("patient", "subject", "participant", "person", "household", "device", "speaker"),
}
_TIME_WORDS = {"t", "x", "time", "step", "day", "days", "week", "month", "year", "period", "age"}


@dataclass(frozen=True)
class Column:
    """`values` are typed for their kind. A column with no kind has nothing to learn from."""

    values: pl.Series
    kind: Kind | None
    spelling: Spelling = field(default_factory=Spelling)
    has_odd_values: bool = False
    decisions: tuple[Decision, ...] = ()
    is_retyped: bool = False
    unit: str | None = None
    is_dropped: bool = False
    rule: Rule = DEFAULT_RULE
    is_pretrained: bool = False
    date_parts: tuple[str, ...] = ()
    # Where the paths of images start from.
    folder: Path | None = Path()

    @property
    def name(self) -> str:
        return self.values.name

    @property
    def is_used(self) -> bool:
        return self.kind not in (None, "identifier")

    def noting(self, what: str, why: str, rows: int | None = None, warn: bool = False) -> "Column":
        decision = Decision(
            column=self.name, what=what, why=why, rows=rows, setting=SETTING, is_warning=warn
        )
        return replace(self, decisions=(*self.decisions, decision))


def decide_kinds(table: Table, settings: Columns, target: str | None) -> list[Column]:
    names = table.frame.columns
    dropped = {find_column(name, names) for name in settings.drop} - {target}
    kinds = {find_column(name, names): kind for name, kind in settings.kinds.items()}
    columns = []
    for values in table.frame:
        if values.name in dropped:
            what, why = "Left out", "The settings say so"
            note = Decision(column=values.name, what=what, why=why, setting="columns.drop")
            columns.append(Column(values, None, decisions=(note,), is_dropped=True))
            continue
        column = decide_kind(values, table.full_spelling, kinds.get(values.name))
        is_mistaken = values.name == target and column.kind == "identifier"
        columns.append(_from_typed(column.values) if is_mistaken else column)
    return columns


def decide_kind(values: pl.Series, spelling: Spelling, given: Kind | None = None) -> Column:
    if not holds_single_values(values):
        return _left_out(values, None, f"Its cells hold {values.dtype}, not single values")
    values = simple_values(values)
    if given is not None:
        return _as_given(values, spelling, given)
    column = _from_text(values, spelling) if values.dtype == pl.String else _from_typed(values)
    if not column.is_used:
        return column
    if why := _why_constant(column):
        return _left_out(values, None, why)
    if column.kind == "number" and (why := _why_identifier(column.values)):
        return _left_out(values, "identifier", why)
    return column


def holds_single_values(values: pl.Series) -> bool:
    return not values.dtype.is_nested() and values.dtype not in (pl.Binary, pl.Object)


def finite_values(values: pl.Series) -> pl.Series:
    """With nulls in the place of NaN and infinities."""
    if not values.dtype.is_float() or (is_finite := values.is_finite()).all():
        return values
    return values.set(~is_finite.fill_null(True), None)


def simple_values(values: pl.Series) -> pl.Series:
    """Reduce Polars' types to numbers, booleans, text and moments with no zone."""
    dtype = values.dtype
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return values.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype in (pl.Categorical, pl.Enum, pl.Null):
        return values.cast(pl.String)
    if dtype == pl.Duration:
        return values.dt.total_microseconds() / 1e6
    if dtype == pl.Time:
        return values.cast(pl.Int64) / 1e9
    return values.cast(pl.Float64) if dtype.is_decimal() or dtype == pl.Int128 else values


def _left_out(values: pl.Series, kind: Kind | None, why: str) -> Column:
    what = "Left out as an identifier" if kind == "identifier" else "Left out"
    return Column(values, kind).noting(what, why, len(values))


def _as_given(values: pl.Series, spelling: Spelling, kind: Kind) -> Column:
    if kind in ("identifier", "image"):  # only training looks into images
        return _left_out(values, "identifier", "The settings say so")
    if kind not in ("number", "date") or _from_typed(values).kind == kind:
        return Column(values, kind)
    if values.dtype == pl.Boolean and kind == "number":
        return Column(values.cast(pl.Int8), kind)
    if kind == "number" and values.dtype == pl.String:
        unit = shared_unit(sample_values(values))
        if unit and (column := _from_measurements(values, unit, spelling)):
            return column
    found = (as_numbers if kind == "number" else as_dates)(values.cast(pl.String), spelling)
    if found.odd_rows > found.values.count():
        raise ColumnError(
            values.name,
            f"is set to hold {kind}s, but has values such as {listed(found.odd, 3)}. "
            f"Change its entry in {SETTING}.",
        )
    return _from_retyped(found, values)


def _from_typed(values: pl.Series) -> Column:
    if values.dtype == pl.Boolean:
        return Column(values, "boolean")
    if values.dtype.is_temporal():
        return Column(values, "date")
    return Column(values, "number" if values.dtype.is_numeric() else "category")


def _from_retyped(found: Retyped, texts: pl.Series) -> Column:
    kind = _from_typed(found.values).kind
    why = "They are stored as text"
    if found.spelling.decimal == ",":
        why += ", with a decimal comma"
    if found.spelling.day_first is not None:
        why += f", with the {'day' if found.spelling.day_first else 'month'} first"
    column = Column(found.values, kind, found.spelling, bool(found.odd), is_retyped=True)
    column = column.noting(f"Read as {kind}s", why, found.values.count())
    lost = texts.filter(found.values.is_null()).drop_nulls().cast(pl.String)
    words = lost.filter(~lost.is_in(found.odd) & (lost.str.strip_chars() != ""))
    if len(words):
        why = f"They stand for a missing value: {listed(words.unique(maintain_order=True))}"
        column = column.noting(f"Read {counted(len(words), 'value')} as missing", why, len(words))
    if not found.odd:
        return column
    what = f"Treated {counted(found.odd_rows, 'value')} as missing"
    return column.noting(what, f"Not {kind}s: {listed(found.odd)}", found.odd_rows, warn=True)


def _from_text(values: pl.Series, spelling: Spelling) -> Column:
    if found := retype(values, spelling):
        return _from_retyped(found, values)
    distinct, present = values.drop_nulls().n_unique(), values.count()
    if distinct < LEAST_DISTINCT:
        keys = {category_key(text) for text in values.unique()} - {""}
        if keys - GAP_WORDS_AMONG_VALUES == keys and keys <= BOOLEAN_WORDS.keys():
            # Y and T, or N and F, would be two codes that only look like booleans.
            meanings = [BOOLEAN_WORDS[key] for key in {key[0] for key in keys}]
            if sorted(meanings) == [False, True]:
                return Column(values, "boolean")
        return Column(values, "category")
    sample = sample_values(values)
    if (unit := shared_unit(sample)) and (column := _from_measurements(values, unit, spelling)):
        return column
    words = sum(len(text.split()) for text in sample) / max(1, len(sample))
    if words >= 3 and distinct > 0.3 * present:
        why = f"Its {distinct:,} distinct values have {words:.0f} words on average"
        return Column(values, "text").noting("Treated as free text", why, present)
    if distinct > 0.95 * present and 2 * present > len(values):
        why = f"{distinct:,} of its {present:,} values are distinct"
        return _left_out(values, "identifier", why)
    if 2 * sum(map(is_value, sample)) > len(sample):
        why = "Many of its values look like numbers or dates, but others are codes or words"
        return Column(values, "category").noting("Treated as a category", why, present)
    return Column(values, "category")


def _from_measurements(values: pl.Series, unit: str, spelling: Spelling) -> Column | None:
    distinct = values.drop_nulls().unique()
    bare = values.replace_strict(
        distinct, [without_unit(text, unit) for text in distinct], default=None
    )
    if not (found := retype(bare, spelling)) or not found.values.dtype.is_numeric():
        return None
    why = "They are times, counted in seconds" if unit == CLOCK else f"They all end in {unit!r}"
    return replace(_from_retyped(found, bare), unit=unit).noting("Took the amounts", why)


def is_named_like_a_code(name: str) -> bool:
    words = _words(name)
    return bool(words) and (words[-1] in _ID_WORDS | _CODE_WORDS or words[0] == "id")


def is_named_like_an_entity(name: str) -> bool:
    words = _words(name)
    return bool(words) and (words[-1] in _ENTITY_WORDS or words[0] == "id")


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _why_constant(column: Column) -> str | None:
    values = column.values
    if column.kind in ("category", "boolean", "text"):
        if values.n_unique() > LEAST_DISTINCT:
            return None
        keys = {category_key(value) for value in values.unique()}
        is_empty = keys <= {""}
        # Spellings that are each common, such as AA and aa, may be what the column says.
        is_constant = len(keys) == 1 and values.unique_counts().to_numpy().max() > 0.9 * len(values)
    else:
        values = finite_values(values)
        is_empty = not values.count()
        is_constant = not values.has_nulls() and values.min() == values.max()
    if is_empty:
        return "It is empty"
    return "It is constant: every row has the same value" if is_constant else None


def _why_identifier(values: pl.Series) -> str | None:
    if len(values) < LEAST_DISTINCT or values.has_nulls():
        return None
    for part in (values.head(1000), values):
        is_whole = part.dtype.is_integer() or (part == part.round()).all()
        if not is_whole or part.n_unique() < 0.99 * len(part):
            return None
    words = _words(values.name)
    if not words or words[-1] in _ID_WORDS or words[0] in ("id", "row"):
        return "It is named like one, and its whole numbers are all distinct" if words else None
    low, high = values.cast(pl.Float64).to_numpy().min(), values.cast(pl.Float64).to_numpy().max()
    # Holding out test rows leaves holes in a counter.
    if 0 <= low <= 10 and high < 1.5 * len(values) and not _TIME_WORDS.intersection(words):
        return "It counts the rows"
    return None
