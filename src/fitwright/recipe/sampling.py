"""The settings of a sample."""

from typing import Literal

from pydantic import Field

from fitwright.recipe.group import Group


class Sampling(Group):
    method: Literal["random", "systematic", "stratified", "balanced"] | None = Field(
        default=None,
        description="random, systematic, stratified or balanced. Default: all are tried.",
    )
    size: int | None = Field(
        default=None, ge=1, description="Rows to draw. Default: Slovin's formula."
    )
    error: float = Field(
        default=0.05, gt=0, lt=1, description="The e in Slovin's formula. Default: 0.05."
    )
    by: str | None = Field(
        default=None,
        description="The column to stratify by. Default: the target, or k-means clusters.",
    )
    target: str | None = Field(default=None, description="The column of classes to balance.")
    seed: int = Field(default=0, ge=0, lt=2**31, description="The seed of every random choice.")
