"""Results with their views. The layers below hold only the facts."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from typing import Any, ClassVar, TypeVar, overload

import polars as pl

from fitwright.analysis import evaluate
from fitwright.errors import counted
from fitwright.model.atomic import write_text
from fitwright.model.decisions import Decision
from fitwright.report import training
from fitwright.report.evaluation import evaluation_sections
from fitwright.report.section import Section
from fitwright.search.leaderboard import Entry

T = TypeVar("T", Entry, Decision)


class Viewable:
    def title(self) -> str:
        raise NotImplementedError

    def sections(self) -> list[Section]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Plain data that JSON can hold."""
        raise NotImplementedError

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write one page that opens with no network."""
        from fitwright.report.pages import page

        write_text(path, page(self.title(), self.sections()))

    def _repr_html_(self) -> str:
        from fitwright.report.pages import fragment

        return fragment(self.sections())

    def __repr__(self) -> str:
        from fitwright.report.terminal import plain_text

        return plain_text(self.sections())


class _Records(Viewable, Sequence[T]):
    key: ClassVar[str]
    record: ClassVar[type]

    def __init__(self, records: Sequence[dict[str, Any]]) -> None:
        self._records: list[T] = [self.record(**record) for record in records]

    @overload
    def __getitem__(self, place: int) -> T: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[T]: ...
    def __getitem__(self, place: int | slice) -> T | Sequence[T]:
        return self._records[place]

    def __iter__(self) -> Iterator[T]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Records) and self._records == other._records

    def title(self) -> str:
        return self.key.capitalize()

    def to_dict(self) -> dict[str, Any]:
        return {self.key: [asdict(record) for record in self._records]}

    def to_polars(self) -> pl.DataFrame:
        names = [field.name for field in fields(self.record)]
        columns = {name: [getattr(record, name) for record in self] for name in names}
        if "settings" in columns:  # learners differ in theirs
            columns["settings"] = [json.dumps(settings) for settings in columns["settings"]]
        return pl.DataFrame(columns)


class Leaderboard(_Records[Entry]):
    key, record = "leaderboard", Entry

    def __init__(self, records: Sequence[dict[str, Any]], metric: str) -> None:
        super().__init__(records)
        self.metric = metric

    def sections(self) -> list[Section]:
        return [training.leaderboard_section(self, self.metric)]

    def to_dict(self) -> dict[str, Any]:
        return {"metric": self.metric, **super().to_dict()}


class Decisions(_Records[Decision]):
    key, record = "decisions", Decision

    def sections(self) -> list[Section]:
        return [training.decisions_section(self)]


class Evaluation(Viewable, evaluate.Evaluation):
    def title(self) -> str:
        return f"Evaluation of {self.target}"

    def sections(self) -> list[Section]:
        scores = training.scores_section(
            f"On {counted(self.rows, 'row')}.", {"score": self.scores}, self.higher_is_better
        )
        return [scores, *evaluation_sections(self)]

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "score": self.score}
