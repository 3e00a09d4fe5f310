"""A selection of columns, as every door starts it."""

from dataclasses import replace

from fitwright.analysis.selection import select_columns
from fitwright.api.inputs import open_inputs
from fitwright.api.requests import Request
from fitwright.api.table_results import Selection


def run_selection(request: Request) -> Selection:
    # With a count of trials, no time budget samples the rows.
    recipe = request.recipe.changed({"search.trials": 1, "search.time_budget": None})
    return Selection(**vars(select_columns(open_inputs(replace(request, recipe=recipe)))))
