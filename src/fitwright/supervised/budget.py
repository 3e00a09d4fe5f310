"""How much time a table gets, and how many of its rows that time and the memory allow."""

import math

from fitwright.errors import SettingError, counted
from fitwright.model.decisions import Decision
from fitwright.recipe.search import WIDE_TUNING, Search
from fitwright.recipe.settings import Recipe

# Seconds for tables of up to so many cells.
BUDGETS = {10_000: 10, 1_000_000: 30, 10_000_000: 60, 100_000_000: 120, math.inf: 300}
# Preparing this many cells takes a small part of a second, and fitting them most of it.
CELLS_A_SECOND = 2_500_000
LEAST_ROWS = 2000
LEAST_MEMORY = 50_000_000
MOST_TRIALS = 500
PATIENCE = {"nearby": 16, "optuna": 40, "random": 40}


def choose_budget(recipe: Recipe, rows: int, columns: int) -> tuple[float, list[Decision]]:
    search = recipe.search
    if recipe.found is not None or (search.time_budget is None and search.trials is not None):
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
    if search.trials is None and search.tuning in WIDE_TUNING:
        return MOST_TRIALS
    return search.trials or max(4, int(max(2, slots) * budget))


def patience(search: Search) -> float:
    """Trials that were counted out, and a grid, are all run."""
    return search.patience or (math.inf if search.trials else PATIENCE.get(search.tuning, math.inf))


def choose_rows(
    recipe: Recipe, rows: int, features: int, budget: float, memory: int, earlier: int | None
) -> tuple[int, list[Decision]]:
    """`earlier` is the number that a run took which is now continued."""
    if memory < LEAST_MEMORY:
        raise SettingError(
            f"Only {memory / 1e6:.0f} MB of memory are left once the table is loaded, too little "
            "to train. Free some, raise compute.memory_gb, or give a smaller table."
        )
    by_memory = max(LEAST_ROWS, memory // 4 // (4 * features + 40))
    limits = {f"No more fit in the {memory / 1e9:.2f} GB of memory that are free": float(by_memory)}
    asked = earlier or (recipe.found and recipe.found.rows) or recipe.search.max_rows
    if earlier:
        limits = {"The run that is continued did so": earlier}
    elif asked:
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
