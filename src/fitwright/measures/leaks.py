"""How well single columns predict a target, and which columns give it away."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitwright.errors import listed
from fitwright.measures.arrays import Array
from fitwright.measures.coding import Coded
from fitwright.model.decisions import Decision

LEAST_ROWS = 30
ALONE_SHARE = 0.97
TOGETHER_SHARE = 0.9995
MOST_TERMS = 4
MOST_SEARCHED = 200
MOST_CLASSES = 20


@dataclass(frozen=True, kw_only=True)
class Relation:
    """`share` of the target's variance is predicted by the column alone, for rows left out."""

    column: str
    share: float
    is_significant: bool


def relations_to(target: Coded, columns: Sequence[Coded]) -> list[Relation]:
    y = _outputs(target)
    return [_relation(column, y) for column in columns]


def _relation(column: Coded, y: Array) -> Relation:
    """Each row is predicted by the mean of the other rows in its range of values or level."""
    total = (y**2).sum()
    best, is_significant = 0.0, False
    for most in (4, 16, 64) if column.is_ordered else (len(y),):
        groups = column.groups(most)
        counts = np.bincount(groups)[:, None]
        sums = np.stack([np.bincount(groups, part) for part in y.T], axis=1)
        # Taking out a row's own part of the overall mean too leaves chance at zero.
        others = (sums[groups] - y + y * (counts[groups] - 1) / max(1, len(y) - 1)) / (
            counts[groups] - 0.9
        )
        best = max(best, 1 - ((y - others) ** 2).sum() / total) if total else 0.0
        is_significant |= _is_significant(sums, counts, y)
    return Relation(column=column.name, share=round(float(best), 4), is_significant=is_significant)


def leaks(columns: Sequence[Coded], target: Coded, relations: Sequence[Relation]) -> list[Decision]:
    if len(target.values) < LEAST_ROWS:
        return []
    advice = "If that is not known before the target is, leave it out"
    alone = [found for found in relations if found.share >= ALONE_SHARE]
    notes = [
        Decision(
            column=found.column,
            what=f"Likely leak: it gives away {target.name!r}",
            why=f"Alone, it predicts {found.share:.1%} of the target's variance. {advice}",
            setting="columns.drop",
            is_warning=True,
        )
        for found in alone
    ]
    shares = {found.column: found.share for found in relations}
    numbers = [c for c in columns if c.is_ordered and shares.get(c.name, 1) < 0.999]
    numbers = sorted(numbers, key=lambda column: -shares[column.name])[:MOST_SEARCHED]
    for transform, kind in (
        ((np.asarray, "sum"), (_logarithm, "product")) if target.is_ordered else ()
    ):
        if terms := _formula(
            {c.name: transform(c.values) for c in numbers}, transform(target.values)
        ):
            terms = [column.name for column in columns if column.name in terms]
            if not set(terms) <= {found.column for found in alone}:
                verb = "gives" if len(terms) == 1 else "give"
                what = f"Likely leak: {listed(terms)} {verb} away {target.name!r}"
                why = f"The target is almost exactly their weighted {kind}. {advice}"
                notes.append(Decision(what=what, why=why, setting="columns.drop", is_warning=True))
            break
    return notes


def _outputs(target: Coded) -> Array:
    """Ranks, so that a few extreme values do not decide, or one column a class. Centred."""
    if target.is_ordered:
        y = target.ranks[:, None]
    else:
        groups = target.groups(MOST_CLASSES)
        y = (groups[:, None] == np.unique(groups)).astype(float)
    return y - y.mean(axis=0)


def _is_significant(sums: Array, counts: Array, y: Array) -> bool:
    """Whether the groups' means differ, at about the 1% level."""
    freedom = (np.count_nonzero(counts) - 1) * max(1, y.shape[1] - 1)
    if not freedom or not y.any():
        return False
    statistic = (
        (sums**2 / np.maximum(counts, 1)).sum() / (y**2).sum() * len(y) * max(1, y.shape[1] - 1)
    )
    # The Wilson-Hilferty bound for chi-square, which saves importing SciPy.
    return bool(
        statistic > freedom * (1 - 2 / (9 * freedom) + 2.5 * (2 / (9 * freedom)) ** 0.5) ** 3
    )


def _logarithm(values: Array) -> Array:
    return np.log(np.where(values > 0, values, np.nan))


def _formula(columns: dict[str, Array], y: Array) -> list[str]:
    """A few columns that fit the target almost exactly, found by adding and then removing."""
    names = [name for name, values in columns.items() if np.isnan(values).mean() < 0.2]
    if not names:
        return []
    data = np.array([*(columns[name] for name in names), y]).T
    is_complete = ~np.isnan(data).any(axis=1)
    if is_complete.sum() < max(LEAST_ROWS, len(y) / 10):
        return []
    data = data[is_complete] / np.maximum(np.abs(data[is_complete]).max(axis=0), 1e-300)
    data -= data.mean(axis=0)
    data /= np.maximum(np.linalg.norm(data, axis=0), 1e-12)
    gram = data.T @ data

    def share(terms: list[int]) -> float:
        own = gram[np.ix_(terms, terms)] + 1e-10 * np.eye(len(terms))
        return float(gram[-1, terms] @ np.linalg.solve(own, gram[terms, -1])) if terms else 0.0

    terms: list[int] = []
    left = gram.copy()
    while share(terms) < TOGETHER_SHARE:
        if len(terms) >= min(len(names), 3 * MOST_TERMS, len(data) // 5):
            return []
        best = int((left[-1, :-1] ** 2 / (np.diag(left)[:-1] + 1e-9)).argmax())
        terms.append(best)
        left -= np.outer(left[best], left[best]) / (left[best, best] + 1e-12)
    for term in list(terms):
        if share([other for other in terms if other != term]) >= TOGETHER_SHARE:
            terms.remove(term)
    return [names[term] for term in terms] if len(terms) <= MOST_TERMS else []
