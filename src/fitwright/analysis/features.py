"""The table that a model's learners see."""

from typing import Any

import numpy as np
import polars as pl

from fitwright.data.names import safe_name, unused_name
from fitwright.errors import SettingError, suggestion
from fitwright.search.pipeline import seen_by
from fitwright.supervised.model import SupervisedModel


def feature_table(model: SupervisedModel, rows: Any, member: str | None) -> pl.DataFrame:
    """One member's exact matrix, or every member's columns before scaling, with levels by name."""
    members = {one["name"]: one["pipelines"][0] for one in model.to_state()["ensemble"]["members"]}
    if member is not None:
        if member not in members:
            raise SettingError(f"The blend has no member {member!r}. {suggestion(member, members)}")
        members = {member: members[member]}
    x = np.concatenate([block for block, _ in model.encoded(rows)])
    columns: dict[str, pl.Series] = {}
    for pipeline in members.values():
        matrix, names = seen_by(pipeline, x, model.encoding.features, member is not None)
        own = set[str]()
        for name, values in zip(names, matrix.T, strict=True):
            own.add(name := unused_name(safe_name(name), own))
            columns.setdefault(name, pl.Series(name, values, nan_to_null=True))
    for state in model.encoding.states if member is None else ():
        if state["kind"] == "category" and (name := state["name"]) in columns:
            levels = pl.Series(name, state["levels"], pl.String)
            columns[name] = levels.gather(columns[name].cast(pl.UInt32))
    return pl.DataFrame(list(columns.values()))
