"""Results about tables, with their views."""

from dataclasses import asdict, fields
from typing import Any

import polars as pl

from fitwright.analysis import clean, profile, selection
from fitwright.analysis.sampling import sample
from fitwright.api.results import Viewable
from fitwright.report.preparing import cleaning_sections, sampling_sections
from fitwright.report.profile import profile_sections
from fitwright.report.section import Section
from fitwright.report.selection import selection_sections


class Profile(Viewable, profile.Profile):
    def title(self) -> str:
        return "Profile of a table"

    def sections(self) -> list[Section]:
        return profile_sections(self)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Cleaned(Viewable, clean.Cleaned):
    def title(self) -> str:
        return "A cleaned table"

    def sections(self) -> list[Section]:
        return cleaning_sections(self)

    def to_polars(self) -> pl.DataFrame:
        return self.table

    def to_dict(self) -> dict[str, Any]:
        return {
            "rows": self.table.height,
            "columns": self.table.columns,
            "changes": [asdict(change) for change in self.changes],
            "suggestions": [asdict(suggestion) for suggestion in self.suggestions],
        }


class Samples(Viewable, sample.Samples):
    def title(self) -> str:
        return "Samples of a table"

    def sections(self) -> list[Section]:
        return sampling_sections(self)

    def to_polars(self) -> pl.DataFrame:
        return self.table

    def to_dict(self) -> dict[str, Any]:
        names = [
            field.name for field in fields(sample.Sample) if field.name not in ("table", "tests")
        ]
        return {
            "population": self.population,
            "suggested": self.suggested.method,
            "samples": [
                {
                    **{name: getattr(one, name) for name in names},
                    "tests": [asdict(t) for t in one.tests],
                }
                for one in self.samples
            ],
            "decisions": [asdict(decision) for decision in self.decisions],
        }


class Selection(Viewable, selection.Selection):
    def title(self) -> str:
        return "A selection of columns"

    def sections(self) -> list[Section]:
        return selection_sections(self)

    def to_polars(self) -> pl.DataFrame:
        return self.table

    def to_dict(self) -> dict[str, Any]:
        return {
            "metric": self.metric,
            "kept": self.kept,
            "verdicts": [asdict(verdict) for verdict in self.verdicts],
            "curve": [asdict(point) for point in self.curve],
        }
