"""What the learners minimise, and how their scores become answers."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from fitwright.recipe.group import Group, Lower

LEAST_LEVEL, MOST_LEVEL = 0.5, 0.99


class Objective(Group):
    loss: Annotated[
        Literal["squared", "absolute", "poisson", "tweedie", "quantile"] | None, Lower
    ] = Field(
        default=None,
        description="For values: squared, absolute, poisson, tweedie or quantile. "
        "Default: the metric's own.",
    )
    quantile: float | None = Field(
        default=None, gt=0, lt=1, description="Predict this quantile, such as 0.9."
    )
    tweedie_power: float = Field(
        default=1.5, gt=1, lt=2, description="From near 1 (counts) to near 2 (amounts)."
    )
    exposure: str | None = Field(
        default=None,
        description="The column of time or size that the target is proportional to.",
    )
    log_target: bool | None = Field(
        default=None,
        description="Fit the target's logarithm. Default: tried where the target has a long tail.",
    )
    weights: str | None = Field(
        default=None, description="The column that says how much each row counts."
    )
    monotonic: dict[str, Annotated[Literal["increasing", "decreasing"], Lower]] = Field(
        default={},
        description="Columns with which the prediction may only be increasing or decreasing.",
    )
    balance: Annotated[Literal["none", "weights", "smote"], Lower] = Field(
        default="none",
        description="Even out the classes of training folds: weights, smote or none.",
    )
    self_training: bool = Field(
        default=False, description="Also learn from rows with no target, if validation gains."
    )


def _plain(label: Any) -> Any:
    return label.item() if hasattr(label, "item") else label


class Prediction(Group):
    positive_class: Annotated[Any, BeforeValidator(_plain)] = Field(
        default=None, description="Which of two classes is sought. Default: the last in order."
    )
    threshold: Annotated[float | str | None, Field(union_mode="left_to_right")] = Field(
        default=None,
        description="The least probability of a positive answer, or a metric to tune it for.",
    )
    false_positive_cost: float | None = Field(
        default=None, gt=0, description="The cost of a false alarm. It sets the threshold."
    )
    false_negative_cost: float | None = Field(
        default=None, gt=0, description="The cost of a missed positive. It sets the threshold."
    )
    negative: bool | None = Field(
        default=None,
        description="Whether a predicted value may be negative. Default: if a training value is.",
    )
    interval: float = Field(
        default=0.9,
        ge=LEAST_LEVEL,
        le=MOST_LEVEL,
        description="The share of actual values that a prediction interval should hold.",
    )

    @property
    def costs(self) -> tuple[float, float] | None:
        """Of a false positive and a false negative. One that is not given is 1."""
        if self.false_positive_cost is None and self.false_negative_cost is None:
            return None
        return self.false_positive_cost or 1.0, self.false_negative_cost or 1.0

    @model_validator(mode="after")
    def _has_one_threshold(self) -> Self:
        if isinstance(self.threshold, float) and not 0 < self.threshold < 1:
            raise ValueError("a threshold is a probability between 0 and 1, or a metric's name")
        if self.threshold is not None and self.costs:
            raise ValueError("give a threshold or the costs of errors, and not both")
        return self
