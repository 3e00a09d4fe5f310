"""Check a command's outputs before its work, and write and show them after it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fitwright.cli.main import STARTED
from fitwright.compute.clock import Clock
from fitwright.errors import OutputError, counted
from fitwright.recipe.settings import Destination

# For loading the learners here, writing the files, and ending the workers.
CLOSING_SECONDS = 0.9
SHOWN_ENTRIES = 10
SHOWN_COLUMNS = 20


@dataclass(frozen=True)
class Outputs:
    table: str | None
    table_name: str | None
    report: Path | None
    overwrite: bool
    as_json: bool

    def __post_init__(self) -> None:
        from fitwright.data.writing import check_destination

        if self.table is not None:
            check_destination(self.table, self._destination)
        if self.report is not None and self.report.suffix.lower() not in (".html", ".htm"):
            raise OutputError(f"The page {self.report} must end in .html.")
        if self.report is not None and self.report.exists() and not self.overwrite:
            raise OutputError(f"{self.report} already exists. Choose another, or add --overwrite.")

    def deliver(self, result: Any = None, frame: Any = None) -> None:
        from fitwright.data.addresses import without_secrets
        from fitwright.data.writing import write_table

        facts, lines = {} if result is None else result.to_dict(), []
        if self.table is not None:
            write_table(frame, self.table, self._destination)
            facts |= {
                "rows": frame.height,
                "columns": frame.columns,
                "file": without_secrets(self.table),
            }
            lines.append(f"Wrote {counted(frame.height, 'row')} to {facts['file']}")
        if self.report is not None:
            result.to_html(self.report)
            facts["report"] = str(self.report)
            lines.append(f"Wrote {self.report}")
        if self.as_json:
            print(json.dumps(facts, indent=2))
            return
        from fitwright.report.terminal import show

        show([] if result is None else result.sections(), lines)

    @property
    def _destination(self) -> Destination:
        return Destination(table=self.table_name, overwrite=self.overwrite)


def run_clock() -> Clock:
    """A budget that covers the whole process."""
    from fitwright.compute.startup import import_lightgbm_alone

    import_lightgbm_alone()
    return Clock(started=STARTED, reserved=CLOSING_SECONDS)


def show_run(run: Any, as_json: bool) -> None:
    model, files = run.model, {name: str(path) for name, path in run.files.items()}
    if as_json:
        print(json.dumps({**model.to_dict(), "files": files}, indent=2))
        return
    from fitwright.report.terminal import show
    from fitwright.report.training import leaderboard_section

    unused = {note.column: note for note in model.decisions if note.column and not note.is_warning}
    left_out = [
        str(note)
        for name, note in unused.items()
        if name not in (*model.columns, *model.goal.names)
    ]
    left_out = [line for line in left_out if "The settings say so" not in line]
    classes = model.goal.targets[0].classes
    if len(classes) > 2 and not isinstance(classes[0], str):
        left_out += [str(note) for note in model.decisions if note.setting == "task"]
    if len(left_out) > SHOWN_COLUMNS:
        left_out = [f"Left out {len(left_out):,} columns. The report says why."]
    names = [name for name in files if name != "report"] + ["report"]
    lines = [f"{name.replace('_', ' ').capitalize() + ':':13}{files[name]}" for name in names]
    board = leaderboard_section(model.leaderboard, model.metric, SHOWN_ENTRIES)
    show([board, model.summary()], [*left_out, *lines])
