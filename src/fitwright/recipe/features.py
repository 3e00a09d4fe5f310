"""Which features are made, and which columns are kept."""

from typing import Annotated, Literal

from pydantic import Field

from fitwright.recipe.group import Choice, Choices, Group

Family = Literal[
    "arithmetic",
    "group_aggregates",
    "frequencies",
    "transforms",
    "bins",
    "flags",
    "pca",
    "clusters",
]
DatePart = Literal[
    "year", "month", "day", "weekday", "day_of_year", "hour", "quarter", "weekend", "minute"
]
Ranking = Literal[
    "tree_importance",
    "permutation_importance",
    "mutual_information",
    "chi_square",
    "f_test",
    "random_subsets",
]


class Features(Group):
    candidates: Annotated[list[Literal[Family, "all"]], Choices] = Field(
        default=[],
        description="Features to try, kept where validation gains: all, or of arithmetic, "
        "group_aggregates, frequencies, transforms, bins, flags, pca, clusters.",
    )
    always: Annotated[list[Family], Choices] = Field(
        default=[], description="Features that every learner gets, whatever they gain."
    )
    date_parts: Annotated[list[DatePart], Choices] = Field(
        default=["year", "month", "day", "weekday", "day_of_year", "hour"],
        description="Of year, month, day, weekday, day_of_year, hour, quarter, weekend, minute.",
    )
    pretrained: bool = Field(
        default=False,
        description="Embed text and images with pretrained models, which are downloaded.",
    )


class Selection(Group):
    method: Annotated[Literal[Ranking, "unranked"] | None, Choice] = Field(
        default=None,
        description="Select columns by tree_importance, permutation_importance, "
        "mutual_information, chi_square, f_test or random_subsets. With unranked, only by "
        "variance and correlation.",
    )
    keep: int | None = Field(
        default=None,
        ge=1,
        description="How many columns to keep. Default: the fewest that score as well as any.",
    )
    least_variance: float = Field(
        default=0.001,
        ge=0,
        le=0.25,
        description="Drop a column that varies less than a flag of this variance.",
    )
    most_correlation: float = Field(
        default=0.9,
        gt=0,
        le=1,
        description="Of two columns that correlate more than this, drop the weaker.",
    )

    @property
    def is_asked(self) -> bool:
        return self != Selection()
