"""Which rows a run learns from, in what order, which it holds out, and where its folds are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from fitwright.data.duplicates import is_repeat
from fitwright.data.kinds import Column
from fitwright.data.table import Table
from fitwright.errors import ColumnError, DataError, counted
from fitwright.features.cleaning.rules import as_decisions, duplicates_change
from fitwright.measures.arrays import Array
from fitwright.measures.objectives import Objective
from fitwright.model.decisions import Decision
from fitwright.recipe.settings import Recipe
from fitwright.search.folds import Folds, even_order
from fitwright.supervised import straddling
from fitwright.supervised.copies import originals
from fitwright.supervised.goal import Goal, Known
from fitwright.supervised.ordering import group_numbers, moments

# Time folds cover at most this share of the rows, so that the earliest has enough to learn from.
LATEST_SHARE = 0.5


@dataclass(frozen=True)
class Split:
    """`units` has a number for each known row. Neighbours that share one are never parted.

    By time, that number is the row's time.
    """

    known: Known
    test_rows: Array
    method: Literal["random", "group", "time"] = "random"
    units: Array | None = None
    gap: float = 0.0

    def take(self, places: Array | slice) -> "Split":
        units = None if self.units is None else self.units[places]
        return replace(self, known=self.known.take(places), units=units)

    def sampled(self, count: int) -> "Split":
        return self.take(slice(-count, None) if self.method == "time" else slice(count))

    def folds(self, y: Array, objective: Objective, wanted: int | None) -> Folds:
        even = Folds.plan(y, objective.width, objective.is_classification, wanted)
        if self.units is None:
            return even
        if self.method == "time":
            covered = min(even.rows_in(even.count), max(1, int(LATEST_SHARE * even.rows)))
            even = Folds.even(even.rows, even.count, covered)
        edges = self.cuts(even.edges[1:], least=int(self.method == "time"))
        if self.method != "time":
            if len(edges) < 2:
                raise DataError(
                    "The training rows are all of one group, and folds need two or more."
                )
            return Folds((even.rows, *edges), self.method)
        ends = [end for edge in edges if (end := self.end_before(edge)) > 1]
        if not ends:
            raise DataError(
                "No time fold has earlier rows to learn from. The rows have too few distinct "
                "times, or validation.gap is too long."
            )
        return Folds((even.rows, *edges[: len(ends)]), "time", tuple(ends))

    def cuts(self, wanted: Sequence[int], least: int) -> list[int]:
        """Distinct starts of units near these falling places, after the first `least` units."""
        assert self.units is not None
        starts = np.append(0, np.flatnonzero(np.diff(self.units)) + 1)[least:]
        count, last, cuts = min(len(wanted), len(starts)), len(starts), []
        for done, place in enumerate(wanted[:count]):
            last = int(np.clip(np.abs(starts - place).argmin(), count - done - 1, last - 1))
            cuts.append(int(starts[last]))
        return cuts

    def end_before(self, place: int) -> int:
        """How many rows may be learned from, to predict those from `place` on."""
        if self.method != "time" or self.units is None:
            return place
        return int(self.units.searchsorted(self.units[place] - self.gap))


def split(
    table: Table, columns: Sequence[Column], goal: Goal, known: Known, recipe: Recipe
) -> tuple[Split, list[Decision]]:
    settings, decisions = recipe.validation, []
    if recipe.cleaning.drop_duplicates:
        cells = [column.values.gather(known.rows) for column in columns if not column.is_dropped]
        truth = known.truth.reshape(len(known.rows), -1).T
        targets = [pl.Series(name, own) for name, own in zip(goal.names, truth, strict=True)]
        is_kept = ~is_repeat(pl.DataFrame([*cells, *targets])).to_numpy()
        decisions += as_decisions(None, [duplicates_change(int((~is_kept).sum()))])
        known = known.take(is_kept)
    if settings.time:
        times, gap, notes = moments(table.column(settings.time), table, settings.gap, known.rows)
        order = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
        whole = Split(known, np.zeros(0, int), "time", times, gap).take(order)
    else:
        whole, notes = _shuffled(table, columns, goal, known, recipe)
    learned, held_notes = _with_test_rows(whole, goal, settings.test_share)
    truth = learned.known.truth
    for name, own in zip(goal.names, truth.T if goal.is_several else [truth], strict=True):
        if not len(own) or own.min() == own.max():
            raise ColumnError(
                name,
                f"has no two distinct values in the {counted(len(own), 'row')} left to learn from, "
                "without the test rows and those that have no weight, exposure or time.",
            )
    return learned, decisions + notes + held_notes


def _shuffled(
    table: Table, columns: Sequence[Column], goal: Goal, known: Known, recipe: Recipe
) -> tuple[Split, list[Decision]]:
    settings, (strata, is_classes) = recipe.validation, _strata(goal, known)
    copies = originals([column for column in columns if column.is_used], strata, known.rows)
    units = copies if settings.group_copies else None
    if settings.group:
        units = group_numbers(table.column(settings.group), known.rows)
        strata, is_classes = _of_groups(strata, is_classes, units)
    notes = straddling.notes(columns, known.rows, copies, units, settings)
    firsts = np.arange(len(strata)) if units is None else np.unique(units)
    if settings.stratify:
        order = firsts[even_order(strata[firsts], is_classes, recipe.seed)]
    else:
        order = np.random.default_rng(recipe.seed).permutation(firsts)
    if units is not None:
        # A group that is far larger than the test share would take the test rows' place.
        is_large = np.bincount(units)[order] > 1.5 * (settings.test_share or 1) * len(units)
        order = order[np.argsort(~is_large, kind="stable")]
        place = np.zeros(len(strata), int)
        place[order] = np.arange(len(order))
        order = np.argsort(place[units], kind="stable")
    return Split(known, np.zeros(0, int), "group" if settings.group else "random", units).take(
        order
    ), notes


def _strata(goal: Goal, known: Known) -> tuple[Array, bool]:
    """With several labels, a row goes by the rarest that it has."""
    if goal.kind != "labels":
        return known.truth[:, 0] if goal.is_several else known.truth, goal.kind == "classes"
    by_rarity = known.truth[:, np.argsort(known.truth.sum(axis=0), kind="stable")]
    return np.where(by_rarity.any(axis=1), by_rarity.argmax(axis=1) + 1, 0), True


def _of_groups(strata: Array, is_classes: bool, units: Array) -> tuple[Array, bool]:
    """For each row, its group's mean, or the rarest class in its group."""
    if not is_classes:
        return (np.bincount(units, strata) / np.maximum(np.bincount(units), 1))[units], False
    rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable"))
    rarest = np.full(len(units), rarity.max())
    np.minimum.at(rarest, units, rarity[strata])
    return rarest[units], True


def _with_test_rows(whole: Split, goal: Goal, share: float) -> tuple[Split, list[Decision]]:
    count = len(whole.known.rows)
    kept = max(count - round(share * count), 2)
    if share and goal.kind == "classes" and whole.method == "random":
        # Enough to hold every class.
        kept = max(kept, int(np.unique(whole.known.truth, return_index=True)[1].max()) + 1)
    if kept < count and whole.units is not None:
        kept = next(iter(whole.cuts([kept], least=2)), count)
    is_off = whole.units is not None and not share / 2 <= 1 - kept / count <= 2 * share
    if kept >= count and not (share and is_off):
        return whole, []
    what = f"Held out {counted(count - kept, 'row')} to test the finished model"
    how = {"random": "at random", "group": "in whole groups", "time": "the latest rows"}
    why, setting = f"The test share is {share:.0%}: {how[whole.method]}", "validation.test_share"
    why += ". The groups or times are too few or too uneven to come nearer" * is_off
    notes = [Decision(what=what, why=why, rows=count - kept, setting=setting, is_warning=is_off)]
    if kept >= count:
        return whole, notes
    if (end := whole.end_before(kept)) < 2:
        raise DataError(
            "No rows to learn from are left before the test rows. Shorten validation.gap."
        )
    if end < kept:
        what = f"Left out {counted(kept - end, 'row')}"
        why = "They are in the gap before the test rows"
        notes.append(Decision(what=what, why=why, rows=kept - end, setting="validation.gap"))
    return replace(whole.take(slice(end)), test_rows=np.sort(whole.known.rows[kept:])), notes
