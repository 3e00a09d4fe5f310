"""Go on with a search, or take one of its entries out."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from fitwright.api.inputs import open_inputs
from fitwright.api.requests import Request
from fitwright.api.run_folder import SEARCH, RunFolder, with_addresses
from fitwright.api.runs import Origin, Run, run
from fitwright.api.settings import start_workers
from fitwright.compute.clock import Clock
from fitwright.errors import SettingError
from fitwright.recipe.group import checked
from fitwright.recipe.settings import Recipe
from fitwright.search.journal import Journal


def resume_search(
    origin: Origin,
    clock: Clock,
    time_budget: float | None,
    trials: int | None,
    folder: RunFolder | None = None,
    is_detailed: bool = False,
) -> Run:
    """With neither limit, the search gets those of its start again."""
    changes: dict[str, Any] = {"search.stop_at_score": None}
    if time_budget is not None or trials is not None:
        changes |= {"search.time_budget": time_budget, "search.trials": trials}
    return run(_copied(origin, changes, folder), clock, folder, is_detailed)


def take_entry(origin: Origin, name: str, folder: RunFolder | None = None) -> Run:
    untimed = {"search.time_budget": None, "search.trials": 1}
    return run(_copied(origin, untimed, None), Clock(), folder, take=name)


def read_origin(folder: Path, table: Any, trust: bool) -> Origin:
    """`table` takes the place of the one that the run names."""
    header = Journal.read_header(folder / SEARCH)
    recipe = with_addresses(checked(Recipe, json.loads(header["recipe"])), header["tables"], folder)
    start_workers(recipe)
    frames = {} if table is None else {"data.source": table}
    if lost := [setting for setting in header["frames"] if setting not in frames]:
        is_main = lost == ["data.source"]
        fix = "Give the same one as the table" if is_main else "Use the model that train returned"
        raise SettingError(
            f"The run's {' and '.join(lost)} was a frame in memory, which its folder does "
            f"not hold. {fix}."
        )
    request = Request(recipe, frames).with_code(trust)
    return Origin(open_inputs(request), Journal.read(folder / SEARCH, request.own, trust))


def _copied(origin: Origin, changes: dict[str, Any], folder: RunFolder | None) -> Origin:
    """The earlier model keeps its own journal."""
    recipe = origin.inputs.recipe.changed(changes)
    start_workers(recipe)
    journal = origin.journal.copy(None if folder is None else lambda: folder.path / SEARCH)
    return Origin(replace(origin.inputs, recipe=recipe), journal)
