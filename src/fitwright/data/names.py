"""Find columns by name, forgiving letter case and stray spaces."""

from collections import Counter
from collections.abc import Sequence

from fitwright.errors import ColumnError, DataError, listed, suggestion
from fitwright.model.decisions import Decision


def find_column(name: str, columns: Sequence[str]) -> str:
    if not isinstance(name, str | int):
        raise DataError(f"A column is given by its name, and not as a {type(name).__name__}.")
    name = str(name)
    return columns[find_positions([name], columns)[0]]


def find_positions(names: Sequence[str], columns: Sequence[str]) -> list[int]:
    exact = {column: position for position, column in enumerate(columns)}
    if len(exact) < len(columns):
        refuse_repeats([column for column in columns if column in names])
    if all(name in exact for name in names):
        return [exact[name] for name in names]
    wanted = set(names)
    spare = [column for column in columns if column not in wanted]
    counts = Counter(map(loosely, spare))
    loose = {loosely(column): exact[column] for column in spare if counts[loosely(column)] == 1}
    positions = [exact[name] if name in exact else loose.pop(loosely(name), -1) for name in names]
    missing = [name for name, position in zip(names, positions, strict=True) if position < 0]
    if len(missing) > 1:
        raise DataError(
            f"The columns {listed(missing, 15)} are not in the table, which has "
            f"{listed(columns, 15)}. Add them, with empty cells where values are unknown."
        )
    if missing:
        fix = "Add it, with empty cells where values are unknown."
        if len(names) == 1 and spare:
            fix = suggestion(missing[0], spare)
        elif (near := suggestion(missing[0], spare)).endswith("?"):
            fix = near
        if "," in missing[0] and {loosely(one) for one in missing[0].split(",")} <= set(counts):
            fix = "For several columns, repeat the flag, or give a list."
        raise ColumnError(missing[0], f"is not in the table. {fix}")
    return positions


def refuse_repeats(columns: Sequence[str]) -> None:
    for name, count in Counter(columns).items():
        if count > 1:
            raise ColumnError(name, f"appears {count} times. Give each column a name of its own.")


def unused_name(name: str, taken: Sequence[str] | set[str]) -> str:
    number, candidate = 1, name
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def safe_name(name: str) -> str:
    """Polars takes `*` and `^...$` for patterns. With a space after them, they are names."""
    return f"{name} " if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def loosely(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def column_names(header: list[str] | None, width: int, decisions: list[Decision]) -> list[str]:
    if header is None:
        return [f"column_{number}" for number in range(1, width + 1)]
    names: dict[str, None] = {}
    given = set(header)
    for position, cell in enumerate(header):
        name = safe_name(cell)
        if not cell or name in names:
            name = unused_name(cell or f"Unnamed: {position}", given)
            given.add(name)
            if cell:
                what, why = f"Renamed to {name!r}", "An earlier column has the same name"
                decisions.append(Decision(column=cell, what=what, why=why, is_warning=True))
        names[name] = None
    return list(names)
