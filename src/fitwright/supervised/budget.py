"""How much time a table gets, and how many of its rows that time and the memory allow."""

import math

from fitwright.errors import SettingError, counted
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Search

# Seconds for tables of up to so many cells.
BUDGETS = {10_000: 10, 1_000_000: 30, 10_000_000: 60, 100_000_000: 120, math.inf: 300}
# Preparing this many cells takes a small part of a second, and fitting them most of it.
CELLS_A_SECOND = 2_500_000
LEAST_ROWS = 2000
LEAST_MEMORY = 50_000_000


def choose_budget(search: Search, rows: int, columns: int) -> tuple[float, list[Decision]]:
    if search.members is not None or (search.time_budget is None and search.trials is not None):
        return math.inf, []
    if search.time_budget is not None:
        return search.time_budget, []
    seconds = next(seconds for cells, seconds in BUDGETS.items() if rows * columns <= cells)
    what = f"Set the time budget to {seconds} seconds"
    why = (
        f"None was given, and the table has {counted(rows, 'row')} of {counted(columns, 'column')}"
    )
    return seconds, [Decision(what=what, why=why, setting="search.time_budget")]


def most_trials(search: Search, budget: float, slots: int) -> int:
    """A cap that only tiny tables reach. It ends their runs at a point that no clock decides."""
    return search.trials or max(4, int(max(2, slots) * budget))


def choose_rows(
    search: Search, rows: int, features: int, budget: float, memory: int
) -> tuple[int, list[Decision]]:
    if memory < LEAST_MEMORY:
        raise SettingError(
            f"Only {memory / 1e6:.0f} MB of memory are left once the table is loaded, too little "
            "to train. Free some, raise compute.memory_gb, or give a smaller table."
        )
    by_memory = max(LEAST_ROWS, memory // 4 // (4 * features + 40))
    limits = {f"No more fit in the {memory / 1e9:.2f} GB of memory that are free": float(by_memory)}
    asked = (search.members and search.members_rows) or search.max_rows
    if asked:
        limits["The settings say so"] = asked
    else:
        by_time = max(LEAST_ROWS, CELLS_A_SECOND * budget / max(10, features))
        limits[f"More would not fit in {budget:g} seconds"] = by_time
    why = min(limits, key=limits.__getitem__)
    if limits[why] >= rows:
        return rows, []
    kept = int(limits[why])
    what, is_asked = f"Learned from a sample of {kept:,} of {rows:,} rows", kept == asked
    setting = "search.max_rows"
    return kept, [
        Decision(what=what, why=why, rows=rows - kept, setting=setting, is_warning=not is_asked)
    ]
