"""Why each column stayed or went, and a model that needs only those that stayed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitwright.features.encoding import Encoding
from fitwright.model.decisions import Decision
from fitwright.model.protocol import State
from fitwright.recipe.features import Selection
from fitwright.search.ensemble import pipelines
from fitwright.search.selection import Selected


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """`rank` and `score` are by the ranking method, for columns that came as far as that."""

    column: str
    is_kept: bool
    why: str
    rank: int | None = None
    score: float | None = None
    setting: str | None = None


def verdicts(selected: Selected, names: list[str], settings: Selection) -> list[Verdict]:
    ranking, kept = selected.ranking, len(selected.kept[None])
    method = (settings.method or "tree_importance").replace("_", " ")
    enough = "were asked for" if settings.keep else "validate as well as more"
    found = []
    for place, column in enumerate(ranking.order, 1):
        why = f"It ranks {place} of {len(ranking.order)} by {method}"
        why += f", and the first {kept} {enough}" * (place > kept)
        if settings.method == "unranked" and settings.keep is None:
            why = "It varies, and repeats no other column"
        score = float(ranking.scores[column])
        found.append(
            Verdict(
                column=names[column],
                is_kept=place <= kept,
                why=why,
                rank=place,
                score=score,
                setting="selection.keep",
            )
        )
    for column, (twin, correlation) in ranking.twins.items():
        why = (
            f"Its correlation with {names[twin]!r} is {correlation:.3f}, and that says more "
            "of the target"
        )
        found.append(
            Verdict(
                column=names[column], is_kept=False, why=why, setting="selection.most_correlation"
            )
        )
    for column, variance in ranking.flat.items():
        why = f"It hardly varies: as a flag, its variance is {variance:.2g}"
        found.append(
            Verdict(
                column=names[column], is_kept=False, why=why, setting="selection.least_variance"
            )
        )
    return found


def notes(found: Sequence[Verdict], needed: list[str]) -> list[Decision]:
    kept = sum(verdict.is_kept for verdict in found)
    what = f"Selected {kept:,} of {len(found):,} columns"
    why = "Each fold selected from its own training rows"
    if len(needed) != kept:
        why += f". The model keeps fits of folds, which need {len(needed):,} columns"
    used = set(needed)
    left_out = [one for one in found if not one.is_kept and one.column not in used]
    return [
        Decision(what=what, why=why, setting="selection.method"),
        *(
            Decision(column=one.column, what="Left out", why=one.why, setting=one.setting)
            for one in left_out
        ),
    ]


def without_unused(encoding: Encoding, ensemble: State) -> Encoding:
    """Renumbers the columns of the ensemble's pipelines to match."""
    used = [pipeline["columns"] for pipeline in pipelines(ensemble)]
    some = np.concatenate(used or [[0]])
    features = np.flatnonzero(np.isin(encoding.owners, encoding.owners[some]))
    for pipeline in pipelines(ensemble):
        pipeline["columns"] = features.searchsorted(pipeline["columns"])
    return encoding.only(features)
