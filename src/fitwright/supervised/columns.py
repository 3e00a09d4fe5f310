"""The columns that a run may learn from."""

from dataclasses import replace

import numpy as np

from fitwright.data.images import has_files, holds_images
from fitwright.data.kinds import Column, decide_kinds
from fitwright.data.names import find_column
from fitwright.data.table import Table
from fitwright.errors import ColumnError, DataError
from fitwright.features.cleaning.rules import gap_count, with_rules
from fitwright.features.encoding import Encoding
from fitwright.measures.arrays import Array
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Kind, Recipe


def decide_columns(table: Table, targets: list[str], recipe: Recipe) -> list[Column]:
    names, features = table.frame.columns, recipe.features
    given = {find_column(name, names): kind for name, kind in recipe.columns.kinds.items()}
    roles = {
        "objective.weights": (recipe.objective.weights, "It weighs the rows"),
        "objective.exposure": (recipe.objective.exposure, "Predictions are in proportion to it"),
        "validation.group": (recipe.validation.group, "The model is meant for new groups"),
    }
    set_aside = {find_column(name, names): (key, why) for key, (name, why) in roles.items() if name}
    for name in set_aside.keys() & targets:
        raise ColumnError(name, f"is a target, so it cannot also be {set_aside[name][0]}.")
    rest = replace(table, frame=table.frame.drop(targets[1:]))
    settings = recipe.columns.model_copy(
        update={
            "drop": [
                name for name in recipe.columns.drop if find_column(name, names) not in targets[1:]
            ],
            "kinds": {name: kind for name, kind in given.items() if name not in targets[1:]},
        }
    )
    columns = []
    for column in with_rules(decide_kinds(rest, settings, targets[0]), recipe.cleaning):
        if column.name in set_aside:
            setting, why = set_aside[column.name]
            note = Decision(column=column.name, what="Left out", why=why, setting=setting)
            columns.append(
                Column(
                    column.values,
                    "identifier" if setting == "validation.group" else None,
                    decisions=(note,),
                )
            )
        elif column.name != targets[0]:
            column = _unless_sparse(_as_images(column, table, given.get(column.name)))
            columns.append(
                replace(
                    column, is_pretrained=features.pretrained, date_parts=tuple(features.date_parts)
                )
            )
    if not any(column.is_used for column in columns):
        causes = "".join(f"\n  {note}" for column in columns for note in column.decisions)
        raise DataError(
            f"Beside the target {targets[0]!r}, no column is left to learn from.{causes}"
        )
    return columns


def slopes(
    encoding: Encoding, names: list[str], recipe: Recipe
) -> tuple[Array | None, list[Decision]]:
    """As `Rows.slopes` has them. `names` are all the table's columns."""
    found, notes = np.zeros(len(encoding.features), int), []
    for name, direction in recipe.objective.monotonic.items():
        name = find_column(name, names)
        state = next((state for state in encoding.states if state["name"] == name), None)
        if state is None or state["kind"] not in ("number", "boolean"):
            raise ColumnError(
                name, "is not used as a number or a boolean, so it cannot be monotonic."
            )
        found[encoding.owners.searchsorted(encoding.names.index(name))] = (
            1 if direction == "increasing" else -1
        )
        what, why = f"Kept predictions {direction} in it", "The settings say so"
        notes.append(Decision(column=name, what=what, why=why, setting="objective.monotonic"))
    return found if found.any() else None, notes


def _as_images(column: Column, table: Table, given: Kind | None) -> Column:
    cells = table.frame.get_column(column.name)
    if column.is_dropped or (given != "image" and (given or not holds_images(cells))):
        return column
    if given or table.folder is None or has_files(cells, table.folder):
        return Column(cells, "image", folder=table.folder)
    why = f"No such files are in {table.folder.absolute().name or '.'!r} or the working folder"
    return column.noting("Did not open the images that it names", why, warn=True)


def _unless_sparse(column: Column) -> Column:
    """The target has no say here. By default every column stays, and the folds judge it."""
    if column.rule.most_missing == 1 or not column.is_used:
        return column
    if (share := gap_count(column.values) / len(column.values)) <= column.rule.most_missing:
        return column
    why = f"{share:.0%} of its values are missing"
    note = Decision(column=column.name, what="Left out", why=why, setting="cleaning.most_missing")
    return Column(column.values, None, decisions=(note,))
