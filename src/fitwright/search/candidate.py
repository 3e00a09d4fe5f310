"""A candidate: steps, a learner and its settings."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from fitwright.features.steps.registry import STEPS
from fitwright.learners.contract import Learner, Settings
from fitwright.learners.registry import learner_named
from fitwright.measures.arrays import Array
from fitwright.model.own_code import OwnCode

Origin = Literal["portfolio", "grown", "features", "tuned", "self-trained"]


@dataclass(frozen=True)
class Candidate:
    """The learner corrects what `start` names. `max_rows` gives it a sample.

    A student also learns from unlabelled rows. `pinned` names the settings that the user has set.
    `parent` is the portfolio's candidate that this one descends from.
    """

    name: str
    learner: str
    settings: Settings = field(default_factory=dict)
    steps: tuple[str, ...] = ()
    log_target: bool = False
    start: Literal["prior", "linear", "blend"] = "prior"
    is_student: bool = False
    max_rows: int | None = None
    pinned: tuple[str, ...] = ()
    origin: Origin = "portfolio"
    parent: str | None = None
    code: OwnCode | None = None

    @property
    def module(self) -> Learner:
        return learner_named(self.learner, self.code)

    @property
    def family(self) -> str:
        return self.parent or self.name

    def child(self, origin: Origin, label: str, **changes: Any) -> "Candidate":
        name = f"{self.family}, {label}"
        return replace(self, name=name, origin=origin, parent=self.family, **changes)

    def full_settings(self) -> Settings:
        return {**self.module.DEFAULTS, **self.settings}

    def with_settings(self, **settings: Any) -> "Candidate":
        return replace(self, settings={**self.settings, **settings})

    def with_steps(self, *steps: str) -> "Candidate":
        """With these features made first, so that later steps see them."""
        return replace(self, steps=(*(one for one in steps if one not in self.steps), *self.steps))

    def most_rows_in(self, memory: int, levels: Array, width: int) -> int:
        """From an estimate of a fit's working memory, and the learner's own limit."""
        terms, levels, traits = int((levels < 0).sum()), levels[levels >= 0], self.module.TRAITS
        steps = (*LINEAR_START.steps, *self.steps) if self.start == "linear" else self.steps
        made = [STEPS[name].columns(levels) for name in steps]
        own = traits.bytes_a_cell * max([len(levels), *made]) + traits.bytes_a_row
        rows = max(1000, memory // int(4 * sum(made) + own + 80 * width + 24 * terms))
        return min(rows, traits.most_rows or rows)


# It scores the rows that it was fitted to, so target means would hand each row its own label.
LINEAR_START = Candidate("linear start", "linear", {"rounds": 1, "first_penalty": 3.0}, ("squash",))
