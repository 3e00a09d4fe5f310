"""Which of a file's first rows is the header, if any is."""

import itertools
from collections import Counter
from dataclasses import dataclass

from fitwright.data import dates, numbers
from fitwright.data.cells import GAP_WORDS_AMONG_VALUES
from fitwright.errors import counted, listed
from fitwright.model.decisions import Decision

HEAD_ROWS = 300
MOST_PREAMBLE = 15
# So many rows and columns are enough to tell a header from data.
COMPARED = 100


@dataclass(frozen=True)
class Head:
    """Places among the rows that are not blank. With `names`, the data follows row `last`."""

    first: int
    last: int
    names: list[str] | None
    decisions: list[Decision]


def find_head(
    rows: list[list[str]], after_blank: set[int], given: bool | None, starts_here: bool
) -> Head:
    first = 0
    if not starts_here:
        first = _past_preamble(rows, after_blank, first_full_row(rows))
        first += _is_caption(*rows[first : first + 3])
    if not (_is_header(rows[first], rows[first + 1 :]) if given is None else given):
        what = "Named the columns column_1, column_2 and so on"
        why = "The first row looks like data"
        note = Decision(what=what, why=why, setting="data.header", is_warning=True)
        return Head(first, first, None, [note] if given is None else [])
    names = _joined(rows[first - 1] if first else [], [cell.strip() for cell in rows[first]])
    if is_units_row(rows[first + 1 :]):
        return Head(first, first + 1, names, [_units_note(rows[first + 1])])
    return Head(first, first, names, [])


def _past_preamble(rows: list[list[str]], after_blank: set[int], first: int) -> int:
    """Lines such as `Station,Oslo` can be as wide as the table, but a header follows them."""
    for at in range(first + 1, min(first + MOST_PREAMBLE, len(rows) - 2)):
        row, above = rows[at][:COMPARED], rows[at - 1]
        is_set_off = (at in after_blank and at + 1 not in after_blank) or above[0].startswith("#")
        is_set_off |= (
            at == first + 1 and any(map(is_value, above[:COMPARED])) and not _is_series(above)
        )
        is_names = len(row) > 1 and not any(is_value(cell) or is_gap_word(cell) for cell in row)
        if (
            is_set_off
            and is_names
            and rows[at] not in rows[:at]
            and _heads_values(row, rows[at + 1 : at + 20])
        ):
            return at
    return first


def _heads_values(row: list[str], below: list[list[str]]) -> bool:
    cells = list(zip(*(other[: len(row)] for other in below), strict=False))
    return any(all(map(is_value, column)) for column in cells)


def _joined(above: list[str], names: list[str]) -> list[str]:
    """Where names are absent or repeated, a row of group names above completes them."""
    if len(above) != len(names) or filled(above) < 2 or len(set(names) - {""}) == len(names):
        return names
    groups = [cell.strip() for cell in above]
    for at in range(1, len(groups)):
        groups[at] = groups[at] or groups[at - 1]
    return [f"{group} {name}".strip() for group, name in zip(groups, names, strict=True)]


def is_units_row(rows: list[list[str]]) -> bool:
    """Whether the first of the rows under a header gives units, such as kg, over the numbers."""
    if len(rows) < 4 or any(map(is_value, rows[0][:COMPARED])):
        return False
    over_values, over_texts = list[str](), list[str]()
    for position, cell in enumerate(rows[0][:COMPARED]):
        below = [row[position] for row in rows[1:20] if len(row) > position]
        below = [text for text in below if not is_gap_word(text)]
        (over_values if below and all(map(is_value, below)) else over_texts).append(cell.strip())
    units = [cell for cell in over_values if not is_gap_word(cell)]
    is_bare = not any(cell.strip("-") for cell in over_texts) and (units or "-" in over_values)
    return bool(is_bare and over_texts) or len(units) >= max(2, len(over_values) / 2)


def _units_note(row: list[str]) -> Decision:
    why = f"It looks like units: {listed(cell for cell in row if cell.strip())}"
    return Decision(what="Skipped the row under the header", why=why, rows=1, is_warning=True)


def first_full_row(rows: list[list[str]]) -> int:
    width = usual_width(rows)
    fullness = sorted(map(filled, rows))[len(rows) // 2]
    for position, row in enumerate(rows):
        is_comment = row[0].startswith("#") and len(row) != width
        # An index column's name is often left empty.
        is_full = filled(row) > fullness * 0.6 or (not row[0].strip() and all(row[1:]))
        is_title = width > 1 and filled(row) == 1 and bool(row[0].strip())
        if is_full and len(row) >= width - 1 and not is_comment and not is_title:
            return position
    return 0


def skipped_note(lines: int) -> list[Decision]:
    what, why = f"Skipped {counted(lines, 'line')} above the table", "Titles are not data"
    return [Decision(what=what, why=why, rows=lines, setting="data.skip_rows")] if lines else []


def usual_width(rows: list[list[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width] * min(width, 3), width))


def filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def is_value(text: str) -> bool:
    return numbers.both_readings(text) != (None, None) or dates.both_readings(text) != (None, None)


def is_gap_word(text: str) -> bool:
    return text.strip().casefold() in GAP_WORDS_AMONG_VALUES


def _is_caption(row: list[str], *below: list[str]) -> bool:
    """Whether a row with holes only groups the names in the row under it."""
    if len(below) < 2 or filled(row) >= filled(below[0]) or any(map(is_value, below[0][:COMPARED])):
        return False
    pairs = list(zip(below[0], below[1], strict=False))[:COMPARED]
    return 2 * sum(is_value(cell) and not is_gap_word(name) for name, cell in pairs) >= len(pairs)


def _is_header(first: list[str], others: list[list[str]]) -> bool:
    body = [row for row in others if row != first][:COMPARED]
    as_data = as_header = values = 0
    for position, cell in enumerate(first[:COMPARED]):
        below = [row[position].strip() for row in body if len(row) > position]
        below = [text for text in below if not is_gap_word(text)]
        if not below or is_gap_word(cell):
            continue
        if sum(map(is_value, below[:20])) >= 0.8 * len(below[:20]):
            if not is_value(cell):
                return True
            values += 1
        elif cell.strip() in below:
            as_data += 1
        elif len(set(below)) <= len(below) / 4:
            as_header += 1
    if _is_series(first) and not any(map(_is_series, body[:3])):
        return True
    return as_header > as_data or not (values or 2 * as_data > len(first[:COMPARED]))


def _is_series(row: list[str]) -> bool:
    """Years, dates, wavelengths or positions, as wide tables have for names."""
    cells = [cell.strip() for cell in row[:COMPARED] if is_value(cell)]
    for way in (0, 1):
        days = [day for cell in cells if (day := dates.both_readings(cell)[way])]
        if len(days) == len(cells) >= 3 and days == sorted(set(days)):
            return True
    found = [value for cell in cells if (value := numbers.both_readings(cell)[0]) is not None]
    steps = [b - a for a, b in itertools.pairwise(found)]
    if found and all(len(cell) == 4 and "1800" <= cell <= "2100" for cell in cells):
        return bool(steps) and (min(steps) > 0 or max(steps) < 0)
    is_counter = found == list(range(len(found))) and len(found) >= 2
    return is_counter or (len(steps) >= 5 and min(steps) > 0)
