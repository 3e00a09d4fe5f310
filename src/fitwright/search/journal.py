"""A search's fits, kept so that it can be continued: in memory, and in a folder if there is one.

Each fit is written as it ends, so a run that is killed loses only those that were running.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from fitwright.errors import ModelFileError, OutputError, warn
from fitwright.learners.own import why_unsaveable
from fitwright.model.atomic import replacing
from fitwright.model.file import read_state, write_state
from fitwright.model.own_code import OwnCode
from fitwright.model.protocol import State
from fitwright.search.candidate import Candidate
from fitwright.search.ensemble import Part
from fitwright.search.fitting import Fit
from fitwright.search.folds import Folds
from fitwright.search.standing import Standing
from fitwright.search.trial import Trial

SUFFIX = ".fit"
HEADER = f"run{SUFFIX}"
STANDING = f"standing{SUFFIX}"


@dataclass
class Journal:
    """`header` says which run this is, and `describe` adds what a folder needs to start it again.

    `place` makes the folder, once there is something for it.
    """

    place: Callable[[], Path] | None = None
    header: State = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    standing: State | None = None
    teachers: State | None = None
    decisions: dict[str, State] = field(default_factory=dict)
    describe: Callable[[], State] = dict

    @classmethod
    def read_header(cls, folder: Path) -> State:
        if not (folder / HEADER).is_file():
            raise ModelFileError(
                f"{folder.parent} holds no record of a search. Give the folder of a run, with its "
                f"folder {folder.name}."
            )
        return _read(folder / HEADER, trust=False)

    @classmethod
    def read(cls, folder: Path, own: Mapping[str, OwnCode], trust: bool) -> "Journal":
        header, trials = cls.read_header(folder), dict[int, Trial]()
        folds = Folds(**_with_tuples(header["folds"]))
        for file in folder.glob(f"*-*{SUFFIX}"):
            one = _read(file, trust)
            values = _with_tuples(one["candidate"])
            candidate = Candidate(**values, code=own.get(values["learner"]))
            trial = trials.setdefault(
                one["number"], Trial(candidate, folds, one["allowance"] or math.inf)
            )
            trial.fits[one["fold"]] = Fit(**one["fit"])
        places = _read(folder / STANDING, trust) if (folder / STANDING).exists() else {}
        header["numbers"] = {trial.name: number for number, trial in trials.items()}
        return cls(None, header, [trials[number] for number in sorted(trials)], **places)

    def copy(self, place: Callable[[], Path] | None = None) -> "Journal":
        header = {**self.header, "numbers": dict(self.header["numbers"])}
        return replace(
            self,
            place=place,
            describe=dict,
            decisions=dict(self.decisions),
            header=header,
            trials=[t.copy() for t in self.trials],
        )

    def begin(self, header: State, folds: Folds) -> None:
        self.header = {
            "numbers": {},
            **self.describe(),
            **self.header,
            **header,
            "folds": vars(folds),
        }
        self._write(HEADER, self.header)

    def enrol(self, trial: Trial) -> None:
        """Trials are read back in this order, whichever fits end first."""
        numbers = self.header["numbers"]
        numbers[trial.name] = max(numbers.values(), default=0) + 1

    def add_fit(self, trial: Trial, fold: int | None) -> None:
        number = self.header["numbers"][trial.name]
        record = {
            "number": number,
            "fold": fold,
            "candidate": _plain(trial.candidate, without="code"),
            "allowance": trial.allowance if trial.allowance < math.inf else None,
            "fit": _plain(trial.fits[fold]),
        }
        if not _is_unsaveable(trial):
            self._write(f"{number}-{'all' if fold is None else fold}{SUFFIX}", record)

    def set_standing(self, standing: Standing, teachers: Sequence[Part]) -> None:
        self.standing = {"depth": standing.depth, "names": [t.name for t in standing.weights]}
        if teachers:
            weights = {part.trial.name: part.weight for part in teachers}
            self.teachers = {"depth": len(teachers[0].rounds), "weights": weights}
        self._write(
            STANDING,
            {"standing": self.standing, "teachers": self.teachers, "decisions": self.decisions},
        )

    def _write(self, name: str, record: State) -> None:
        if self.place is None:
            return
        try:
            with replacing(self.place() / name) as draft:
                write_state(draft, "journal", record, is_packed=False)
        except OutputError as error:
            self.place = None
            warn(f"{error} The run goes on, but cannot be continued from its later fits.")


def _plain(record: Any, without: str = "") -> State:
    return {one.name: getattr(record, one.name) for one in fields(record) if one.name != without}


def _with_tuples(record: State) -> State:
    return {name: tuple(one) if isinstance(one, list) else one for name, one in record.items()}


def _is_unsaveable(trial: Trial) -> bool:
    return trial.candidate.code is not None and why_unsaveable(trial.candidate.code) is not None


def _read(file: Path, trust: bool) -> State:
    return read_state(file, {"journal": dict}, trust)
