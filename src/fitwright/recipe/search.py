"""What the search may try, when it ends, and what it found."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from fitwright.recipe.group import Choices, Group, Lower

Value = bool | int | float | str | None
# These search whole ranges, and get most of a run's time.
WIDE_TUNING = ("optuna", "random", "grid")


class Span(Group):
    """Where tuning may take one setting: from `low` to `high`, or to one of `values`."""

    low: int | float | None = None
    high: int | float | None = None
    values: list[Value] = []

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        is_range = self.low is not None and self.high is not None and self.low < self.high
        if is_range == bool(self.values):
            raise ValueError("give a list of values, or a range such as 8..64 with the lower first")
        return self


def _as_span(given: Any) -> Any:
    """From '8..64', '1,2,4', a list or one value."""
    import yaml

    if isinstance(given, str) and ".." in given:
        return dict(zip(("low", "high"), given.split("..", 1), strict=True))
    if isinstance(given, str):
        try:
            given = yaml.safe_load(f"[{given}]")
        except yaml.YAMLError:
            raise ValueError("give values with commas between them") from None
    if isinstance(given, dict | Span):
        return given
    return {"values": list(given) if isinstance(given, list | tuple | range) else [given]}


class Search(Group):
    time_budget: float | None = Field(
        default=None, gt=0, description="Seconds for the whole run. Default: from the table's size."
    )
    trials: int | None = Field(
        default=None, ge=1, description="Candidates to try. With no time budget, no clock is read."
    )
    stop_at_score: float | None = Field(
        default=None, description="End once the validation score is this good."
    )
    patience: int | None = Field(
        default=None,
        ge=1,
        description="End after this many tuned candidates in a row have gained nothing.",
    )
    learners: Annotated[list[str] | None, Choices] = Field(
        default=None,
        min_length=1,
        description="Use only these: linear, naive_bayes, knn, kernel, decision_tree, "
        "random_forest, extra_trees, lightgbm, catboost, xgboost, network, or MODULE:CLASS.",
    )
    tuning: Annotated[Literal["nearby", "optuna", "random", "grid", "none"], Lower] = Field(
        default="nearby",
        description="nearby (steps from the best settings), optuna, random, grid or none.",
    )
    ranges: dict[str, dict[str, Annotated[Span, BeforeValidator(_as_span)]]] = Field(
        default={},
        description="A learner's setting, as a range (8..64), a list (4,16,64) or one value.",
    )
    ensemble: Annotated[Literal["voting", "bagging", "stacking", "single"], Lower] = Field(
        default="voting", description="voting (a weighted blend), bagging, stacking or single."
    )
    max_size_mb: float | None = Field(
        default=None, gt=0, description="The largest that the saved model may be, in megabytes."
    )
    max_predict_ms: float | None = Field(
        default=None, gt=0, description="The longest that a prediction may take, in milliseconds."
    )
    predict_rows: int = Field(
        default=1, ge=1, le=100_000, description="The rows in the prediction that is timed."
    )
    max_rows: int | None = Field(
        default=None, ge=10, description="Learn from a sample. Default: what time and memory allow."
    )

    @property
    def has_limits(self) -> bool:
        return bool(self.max_size_mb or self.max_predict_ms)


class MemberFit(Group):
    fold: int | None = Field(default=None, ge=0, description="The fold left out. Default: none.")
    rounds: int = Field(ge=1)


class Member(Group):
    """One part of a finished blend, with all that is needed to fit it again."""

    name: str
    weight: float = Field(ge=0)
    learner: str
    settings: dict[str, Value] = {}
    steps: list[str] = []
    log_target: bool = False
    start: Literal["prior", "linear", "blend"] = "prior"
    is_student: bool = False
    max_rows: int | None = Field(default=None, ge=1)
    fits: list[MemberFit] = Field(min_length=1)


class Spread(Group):
    """Errors divided by `scales`, their size at `predictions`, have these `quantiles`."""

    predictions: list[float]
    scales: list[float]
    quantiles: list[float]
    # The errors are first divided by the prediction to this power.
    power: float = 0.0


class Found(Group):
    """What a search chose. A recipe that has it fits just that, with no search and no clock."""

    # Of the settings that the search ran under. With others, it is run again.
    checksum: int | None = None
    members: list[Member]
    intercept: float = 0.0
    rows: int | None = Field(default=None, ge=10)
    teachers: list[Member] = []
    stacker: Member | None = None
    threshold: float | None = None
    spreads: list[Spread] = []
