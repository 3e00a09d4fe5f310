"""Check a command's outputs before its work, and write and show them after it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fitwright.errors import OutputError, counted
from fitwright.recipe.settings import Destination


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
