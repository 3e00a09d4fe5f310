"""The cleaning settings: one rule for all columns, and changes to it for single ones."""

from typing import Literal

from pydantic import Field, field_serializer

from fitwright.recipe.group import Group


class Rule(Group):
    blanks: bool = Field(
        default=True, description="Read blank text, NA, NULL and the like as missing."
    )
    trim: bool = Field(default=True, description="Trim spaces at the ends, and double ones inside.")
    merge_case: bool = Field(
        default=True, description="Merge spellings that differ only in letter case."
    )
    most_missing: float = Field(
        default=1.0,
        ge=0,
        le=1,
        description="Drop a column with over this share of gaps. Default in clean: 0.5.",
    )
    fill_numbers: Literal["median", "mean", "mode", "zero", "none"] = Field(
        default="none",
        description="median (the default in clean), mean, mode, zero (with a flag) or none.",
    )
    fill_categories: Literal["missing", "mode", "none"] = Field(
        default="none",
        description="missing (a level of its own, the default in clean), mode or none.",
    )
    cap_outliers: bool = Field(
        default=False, description="Cap numbers at 1.5 IQR beyond the quartiles."
    )
    encode_labels: bool = Field(
        default=False, description="Number a category's levels from 0, in order."
    )
    scale: Literal["minmax", "standard", "none"] = Field(
        default="none", description="Scale numbers: minmax, standard or none."
    )


class Cleaning(Rule):
    drop_duplicates: bool = Field(
        default=False, description="Keep only the first of rows that are equal."
    )
    columns: dict[str, Rule] = Field(
        default={}, description="Settings for single columns, by name."
    )

    @field_serializer("columns")
    def _only_what_was_set(self, columns: dict[str, Rule]) -> dict[str, dict[str, object]]:
        """A column's setting that equals the default still overrules the shared one."""
        return {name: rule.model_dump(exclude_unset=True) for name, rule in columns.items()}

    def rule_for(self, own: Rule | None) -> Rule:
        shared = {name: getattr(self, name) for name in Rule.model_fields}
        return Rule(**{**shared, **(own.model_dump(exclude_unset=True) if own else {})})
