"""Hold a model to the limits on its size and its prediction time."""

import math
from collections.abc import Callable
from dataclasses import asdict, replace

import numpy as np

from fitwright.data.frames import select_cells
from fitwright.data.table import Table
from fitwright.errors import TrainingError, counted
from fitwright.features.encoding import Encoding
from fitwright.measures.arrays import Array
from fitwright.model.decisions import Decision
from fitwright.model.file import saved_bytes
from fitwright.search import planner
from fitwright.search.ensemble import Ensemble
from fitwright.search.limits import Limits, seconds_of
from fitwright.search.search import Search
from fitwright.supervised.assembling import Trained
from fitwright.supervised.model import SupervisedModel
from fitwright.supervised.prepared import Prepared

# For the leaderboard, the recipe and the search's own decisions.
RECORD_BYTES = 5000
# For the test scores and the seconds, which are added to a model last.
LAST_BYTES = 400
TIGHTENINGS = 3


def limits_of(run: Prepared) -> Limits | None:
    if not run.recipe.search.has_limits:
        return None
    batch, selected = _batch(run), run.problem.selected
    needed = run.encoding if selected is None else run.encoding.only(selected[None])

    def encode(encoding: Encoding) -> Array:
        cells = select_cells(batch.frame, encoding.names)
        return encoding.apply(cells, batch.full_spelling, is_quiet=True, folder=batch.folder)

    record = {"encoding": needed.to_state(), "decisions": [asdict(one) for one in run.decisions]}
    fixed = [saved_bytes(record) + RECORD_BYTES, 1.5 * seconds_of(lambda: encode(needed))]
    return Limits(_most(run), np.array(fixed), encode(run.encoding))


def within_limits(
    search: Search, run: Prepared, trained: Trained, assembled: Callable[[Ensemble], Trained]
) -> Trained:
    """If the finished model shows that the estimates were too low, blend again with less room."""
    limits, most = search.judge.limits, _most(run)
    assert limits is not None
    for _ in range(TIGHTENINGS):
        found, note = measured(run, trained)
        if not note.is_warning:
            return trained.noting(note)
        limits.most = limits.most * np.where(found > most, 0.7 * most / found, 1)
        search.blend(list(search.standing.weights), search.standing.depth)
        trained = assembled(planner.finish(search))
    raise TrainingError(
        f"No blend kept within the limits. {note.why}. Raise them, or leave out columns."
    )


def measured(run: Prepared, trained: Trained) -> tuple[Array, Decision]:
    """A model's bytes and seconds, and whether they are within the limits."""
    batch, most, model = _batch(run), _most(run), SupervisedModel(trained.state)
    seconds = seconds_of(lambda: model.outputs(batch, is_quiet=True))
    found = np.array([saved_bytes(trained.state) + LAST_BYTES, seconds])
    is_over, rows = bool((found > most).any()), counted(batch.frame.height, "row")
    return found, Decision(
        what="The model is past its limits" if is_over else "Kept the model within its limits",
        why=f"It takes {found[0] / 1e6:.3g} MB, and {1e3 * seconds:.3g} ms for {rows}",
        setting="search.max_size_mb" if np.isfinite(most[0]) else "search.max_predict_ms",
        is_warning=is_over,
    )


def _most(run: Prepared) -> Array:
    megabytes, milliseconds = run.recipe.search.max_size_mb, run.recipe.search.max_predict_ms
    return np.array([1e6 * (megabytes or math.inf), (milliseconds or math.inf) / 1e3])


def _batch(run: Prepared) -> Table:
    """The rows whose prediction is timed."""
    table, rows = run.dataset.inputs.table, run.dataset.rows
    return replace(table, frame=table.frame[np.resize(rows, run.recipe.search.predict_rows)])
