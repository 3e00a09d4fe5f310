"""How rows are held out."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from fitwright.recipe.group import Group


class Validation(Group):
    folds: int | None = Field(
        default=None,
        ge=2,
        le=100,
        description="Cross-validation folds. Default: from the table's size.",
    )
    stratify: bool = Field(
        default=True, description="Spread the target evenly over the folds and the test rows."
    )
    group: str | None = Field(
        default=None, description="Keep rows with one value of this column in one fold."
    )
    time: str | None = Field(
        default=None, description="Validate and test on later rows, by this column."
    )
    gap: Annotated[float | str | None, Field(union_mode="left_to_right")] = Field(
        default=None,
        description="Time left out before each time fold: 7d, 12h, or a number for numbers.",
    )
    table: str | None = Field(
        default=None, description="A table of validation rows, in place of folds."
    )
    test_share: float = Field(
        default=0.0,
        ge=0,
        le=0.9,
        description="The share of rows held out to test the model. Default: 0.2 here, 0 in Python.",
    )
    test_table: str | None = Field(
        default=None, description="A table of test rows, in place of a share."
    )
    group_copies: bool = Field(
        default=True, description="Keep copies of a row in one fold, and on one side of the test."
    )

    @model_validator(mode="after")
    def _has_one_method(self) -> Self:
        if self.group and self.time:
            raise ValueError("folds go by a group or by time, and not by both")
        if self.gap is not None and not self.time:
            raise ValueError("a gap needs validation.time, the column that it is measured in")
        return self
