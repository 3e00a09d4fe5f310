"""The public functions for models. Their heavy imports come late, for the budget to count them."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fitwright.compute.clock import Clock

if TYPE_CHECKING:
    from fitwright.api.model import Model
    from fitwright.api.table_results import Selection

Place = str | os.PathLike[str]


def train(
    table: Any,
    target: str | Sequence[str] | None = None,
    *,
    time_budget: float | None = None,
    task: str | None = None,
    metric: str | Callable[..., float] | None = None,
    test: Any = None,
    seed: int | None = None,
    recipe: Place | None = None,
    out: Place | None = None,
    overwrite: bool = False,
    trust: bool = False,
    **groups: Mapping[str, Any],
) -> Model:
    """Learn to predict the `target` column from the others, within `time_budget` seconds.

    `test` is a share of rows to hold out, or a table of test rows. `recipe` is the path of a
    `recipe.yaml`, whose settings the other arguments replace. `out` is a folder to write the run
    to. `trust` allows learners and metrics that are named by their import paths. The groups are
    `data`, `columns`, `cleaning`, `features`, `selection`, `objective`, `prediction`,
    `validation`, `search` and `compute`, each a dict of settings.
    """
    clock = Clock()
    from fitwright.api.requests import Request, flattened

    settings = {
        "target": target,
        "task": task,
        "metric": metric,
        "seed": seed,
        "data.source": table,
        "search.time_budget": time_budget,
        "validation.test_share" if isinstance(test, int | float) else "validation.test_table": test,
    }
    request = Request.of(flattened(settings, groups), recipe, trust)
    from fitwright.api.run_folder import RunFolder
    from fitwright.api.runs import start

    return start(request, clock, None if out is None else RunFolder(Path(out), overwrite)).model


def resume(
    run: Place,
    *,
    time_budget: float | None = None,
    trials: int | None = None,
    table: Any = None,
    trust: bool = False,
) -> Model:
    """Go on with the finished or interrupted run in a folder, and write the new model there.

    `table` is needed if the run's own was a frame, or has moved.
    """
    clock = Clock()
    from fitwright.api.continuing import read_origin, resume_search
    from fitwright.api.run_folder import RunFolder

    folder = RunFolder.of_run(Path(run))
    origin = read_origin(folder.path, table, trust)
    return resume_search(origin, clock, time_budget, trials, folder).model


def load(path: Place, *, trust: bool = False, open_paths: bool = True) -> Model:
    """Open a saved model, or a run's folder. No code is run, unless `trust` allows the user's own.

    With `open_paths=False`, images must be given as bytes, and no path in a row is opened.
    """
    from fitwright.api.model import Model
    from fitwright.api.requests import code_paths
    from fitwright.model.file import load_model
    from fitwright.model.own_code import OwnCode

    model = load_model(path, {Model.kind: Model}, trust)
    model.opens_paths, model.is_trusted = open_paths, trust
    codes = [OwnCode(path, None) for path in code_paths(model.recipe) if trust]
    model.own = {
        code.path: OwnCode.imported(code.path, trust) for code in codes if code.is_importable
    }
    place = Path(path).expanduser().absolute()
    model.origin = place if place.is_dir() else None
    return model


def select_features(
    table: Any,
    target: str | Sequence[str] | None = None,
    *,
    method: str | None = None,
    keep: int | None = None,
    task: str | None = None,
    metric: str | Callable[..., float] | None = None,
    seed: int | None = None,
    **groups: Mapping[str, Any],
) -> Selection:
    """The columns worth keeping, why each stayed or went, and the score by their number.

    `method` and `keep` are short for the settings of `selection`. The groups are those of `train`.
    """
    from fitwright.api.requests import Request, flattened

    settings = {"target": target, "task": task, "metric": metric, "seed": seed}
    settings |= {"data.source": table, "selection.method": method, "selection.keep": keep}
    request = Request.of(flattened(settings, groups))
    from fitwright.api.selecting import run_selection

    return run_selection(request)
