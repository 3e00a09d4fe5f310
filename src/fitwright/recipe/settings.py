"""The recipe. Python keywords, flags and `recipe.yaml` all fill these groups."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from fitwright.errors import SettingError, suggestion

Kind = Literal["number", "category", "boolean", "date", "text", "identifier"]
Task = Literal["classification", "regression"]
Names = Annotated[
    list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)
]


class Group(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Data(Group):
    source: str | None = Field(None, description="The CSV or Parquet file to learn from.")
    encoding: str | None = Field(None, description="A text file's encoding. Default: detected.")
    separator: str | None = Field(
        None, min_length=1, max_length=1, description="The field separator. Default: detected."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, where values such as 1,234 leave it open."
    )
    day_first: bool | None = Field(
        None, description="Whether 01/02/2024 is 1 February, where the dates leave it open."
    )


class Columns(Group):
    drop: Names = Field([], description="Columns to leave out.")
    kinds: dict[str, Kind] = Field(
        {}, description="A column's kind: number, category, boolean, date, text or identifier."
    )


class Validation(Group):
    folds: int | None = Field(
        None, ge=2, le=100, description="Cross-validation folds. Default: from the table's size."
    )
    test_share: float = Field(
        0.0,
        ge=0,
        le=0.9,
        description="The share of rows held out to test the model. Default: 0.2 here, 0 in Python.",
    )


class MemberFit(Group):
    fold: int | None = Field(None, ge=0, description="The fold left out. Default: none.")
    rounds: int = Field(ge=1)


class Member(Group):
    """One part of a finished blend, with all that is needed to fit it again."""

    name: str
    weight: float = Field(ge=0)
    learner: str
    settings: dict[str, bool | int | float] = {}
    steps: list[str] = []
    log_target: bool = False
    after_linear: bool = False
    max_rows: int | None = Field(None, ge=1)
    fits: list[MemberFit] = Field(min_length=1)


class Search(Group):
    time_budget: float | None = Field(
        None, gt=0, description="Seconds for the whole run. Default: from the table's size."
    )
    trials: int | None = Field(
        None, ge=1, description="Candidates to try. With no time budget, no clock is read."
    )
    learners: Names | None = Field(
        None,
        min_length=1,
        description="Use only these: lightgbm, catboost, network, linear, forest.",
    )
    max_rows: int | None = Field(
        None, ge=10, description="Learn from a sample. Default: what time and memory allow."
    )
    members: list[Member] | None = Field(
        None, description="Fit exactly this blend, with no search. A finished run fills it in."
    )
    intercept: float = Field(
        0.0, description="Added to the members' blend, in standard deviations of the target."
    )


class Compute(Group):
    cores: int | None = Field(
        None, ge=1, description="Cores to use. Default: all that are allowed."
    )
    memory_gb: float | None = Field(
        None, gt=0, description="Memory for the run, workers included. Default: what is free."
    )


class Recipe(Group):
    target: str = Field(description="The column to predict.")
    task: Task | None = Field(
        None, description="classification or regression. Default: from the target."
    )
    metric: str | None = Field(
        None, description="The score to report. Default: roc_auc, log_loss or rmse, by task."
    )
    seed: int = Field(0, ge=0, lt=2**31, description="The seed of every random choice.")
    data: Data = Data()
    columns: Columns = Columns()
    validation: Validation = Validation()
    search: Search = Search()
    compute: Compute = Compute()

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with some settings replaced, each named by its dotted path."""
        return checked(type(self), with_changes(self.model_dump(), changes))


def with_changes(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(values)
    for path, value in changes.items():
        group, _, name = path.rpartition(".")
        if not group:
            merged[name] = value
        elif isinstance(current := merged.get(group) or {}, Mapping | Group):
            merged[group] = {**dict(current), name: value}
    return merged


def checked(group: type[Any], values: Mapping[str, Any]) -> Any:
    """Build a group, or raise one error that names every bad setting."""
    try:
        return group.model_validate(values)
    except ValidationError as error:
        raise SettingError(" ".join(_explain(group, fault) for fault in error.errors())) from None


def help_text(path: str) -> str:
    *groups, name = path.split(".")
    return _group_at(Recipe, groups).model_fields[name].description or ""


def _explain(root: type[Group], fault: Any) -> str:
    place = [str(part) for part in fault["loc"]]
    path = ".".join(place)
    if fault["type"] == "missing":
        return f"The setting {path!r} is required."
    if fault["type"] == "extra_forbidden":
        known = (
            setting_paths(root)
            if len(place) <= 2
            else [*Member.model_fields, *MemberFit.model_fields]
        )
        moved = [other for other in known if other.endswith(f".{place[-1]}")]
        return f"There is no setting {path!r}. {suggestion(path, moved or known)}"
    return f"The setting {path!r} cannot be {fault['input']!r}. {fault['msg']}."


def _group_at(root: Any, names: list[str]) -> type[Group]:
    return _group_at(root.model_fields[names[0]].annotation, names[1:]) if names else root


def setting_paths(group: type[Group]) -> list[str]:
    paths = list(group.model_fields)
    for name, field in group.model_fields.items():
        if isinstance(field.default, Group):
            paths += [f"{name}.{inner}" for inner in type(field.default).model_fields]
    return paths
