"""Folds by group, by time and from a table, and the out-of-fold predictions."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from tables import QUICK, customers, said

import fitwright as fw
from fitwright.data.cells import Spelling
from fitwright.data.table import Table
from fitwright.measures.objectives import Squared
from fitwright.recipe.group import checked
from fitwright.recipe.settings import Recipe
from fitwright.supervised.dataset import Dataset, Inputs
from fitwright.supervised.goal import Known
from fitwright.supervised.split import Split

TWO = {"search": {"trials": 2}}


def patients(count=80, visits=8):
    """A patient's measurements are their own, and their label is chance."""
    random = np.random.default_rng(0)
    own = np.repeat(random.normal(size=(count, 4)), visits, axis=0)
    return pl.DataFrame(own + 0.01 * random.normal(size=own.shape)).with_columns(
        patient=np.repeat([f"P{n}" for n in range(count)], visits),
        y=np.repeat(np.arange(count) % 2, visits),
    )


def days(count=400):
    random = np.random.default_rng(0)
    x = random.normal(size=2 * count)
    day = [date(2022, 1, 1) + timedelta(at // 2) for at in range(2 * count)]
    return pl.DataFrame({"day": day, "x": x, "y": x + random.normal(size=2 * count).cumsum()})


@given(
    st.lists(st.integers(1, 30), min_size=4, max_size=25),
    st.integers(2, 8),
    st.integers(0, 3),
    st.booleans(),
)
def test_folds_never_part_a_unit_and_never_learn_from_later_rows(sizes, count, gap, is_time):
    units = np.repeat(np.arange(len(sizes)), sizes)
    rows = np.arange(len(units))
    split = Split(Known(rows, rows), rows[:0], "time" if is_time else "group", units, gap)
    try:
        folds = split.folds(rows, Squared(), count)
    except fw.DataError:
        assert is_time
        return
    assert is_time or (
        folds.count == min(count, len(sizes)) and folds.rows_in(folds.count) == len(rows)
    )
    for fold in range(folds.count):
        valid, learned = units[folds.validation(fold)], folds.training(units, fold)
        assert len(valid) and len(learned) == folds.training_rows(fold) > 0
        assert not set(valid) & set(learned)
        assert not is_time or learned.max() < valid.min() - gap


def test_out_of_fold_predictions_give_the_validation_score(table):
    model = fw.train(table, "churn", validation={"folds": 4}, **TWO)
    found = model.out_of_fold
    assert found["row"].to_list() == list(range(1, 601))
    assert found["customer_id"].equals(table["customer_id"])
    assert found["actual"].to_list() == table["churn"].to_list()
    by_fold = (
        found.group_by("fold").agg(pl.len(), yes=(pl.col("actual") == "yes").sum()).sort("fold")
    )
    assert by_fold.select("fold", "len").rows() == [(1, 150), (2, 150), (3, 150), (4, 150)]
    assert by_fold["yes"].max() - by_fold["yes"].min() <= 2
    auc = roc_auc_score(found["actual"], found["probability_yes"])
    assert model.validation_scores["roc_auc"] == pytest.approx(auc)


def test_plain_k_fold_ignores_the_target(table):
    folds = [
        fw.train(table, target, validation={"folds": 4, "stratify": False}, **TWO).out_of_fold[
            "fold"
        ]
        for target in ("churn", "spend")
    ]
    assert folds[0].equals(folds[1])


def test_repeated_entities_get_a_warning_and_group_folds_an_honest_score():
    table = patients()
    with pytest.warns(fw.FitwrightWarning, match=r"'patient'.*straddle.*validation.group"):
        assert fw.train(table, "y", **QUICK).validation_scores["roc_auc"] > 0.95
    model = fw.train(table, "y", validation={"group": "Patient", "folds": 4}, test=0.25, **TWO)
    assert model.validation_scores["roc_auc"] < 0.7
    assert "patient" not in model.columns
    sizes = model.out_of_fold.group_by("patient").agg(pl.len(), pl.n_unique("fold"))
    assert sizes.drop("patient").unique().rows() == [(8, 1)]
    assert sizes.height == 60


def test_copies_stay_in_one_fold_or_get_a_warning():
    table = pl.concat([customers(101)] * 3)
    kept = fw.train(
        table,
        "churn",
        validation={"folds": 4, "group": None},
        columns={"drop": "customer_id"},
        **TWO,
    )
    assert (
        kept.out_of_fold.group_by((pl.col("row") - 1) % 101).agg(pl.n_unique("fold"))["fold"].max()
        == 1
    )
    with pytest.warns(fw.FitwrightWarning, match="202 copied rows may be in another fold"):
        fw.train(table.drop("customer_id"), "churn", validation={"group_copies": False}, **TWO)


def test_time_folds_and_test_rows_come_after_what_is_learned_from():
    table = days().sample(fraction=1, shuffle=True, seed=0)
    model = fw.train(
        table, "y", validation={"time": "day", "gap": "10d", "folds": 3}, test=0.25, **TWO
    )
    assert model.to_dict()["rows"] == 580
    validated = model.out_of_fold.with_columns(
        day=table["day"].gather(model.out_of_fold["row"] - 1)
    )
    spans = validated.group_by("fold").agg(first=pl.min("day"), last=pl.max("day")).sort("fold")
    assert spans["last"][0] == date(2022, 1, 1) + timedelta(289)
    assert (spans["first"][:-1] > spans["last"][1:]).all()
    assert (
        model.validation_scores["rmse"]
        > 2 * fw.train(table, "y", **QUICK).validation_scores["rmse"]
    )


def test_later_rows_never_change_an_earlier_folds_fit():
    table, settings = (
        days(),
        {"validation": {"time": "day", "gap": "1w", "folds": 2}, "search": {"trials": 1}},
    )
    changed = table.with_columns(x=pl.when(pl.int_range(800) >= 386).then(0.0).otherwise("x"))
    fits = [
        fw.train(one, "y", **settings).origin.journal.trials[0].fits[1] for one in (table, changed)
    ]
    np.testing.assert_array_equal(*(fit.pipeline["state"]["path"][0] for fit in fits))


def test_a_validation_table_is_scored_and_never_learned_from(table, new_rows):
    model = fw.train(
        table, "churn", validation={"table": new_rows}, search={"trials": 2, "ensemble": "single"}
    )
    assert model.out_of_fold["customer_id"].equals(new_rows["customer_id"])
    assert model.validation_scores["roc_auc"] == pytest.approx(
        model.evaluate(new_rows).score, abs=0.015
    )
    assert model.to_dict()["rows"] == 600
    again = fw.train(table, **model.recipe.model_dump(exclude_defaults=True))
    np.testing.assert_allclose(
        again.predict_proba(new_rows), model.predict_proba(new_rows), atol=1e-6
    )
    assert "did not learn from it" in said(model, "validation.table")
    with pytest.warns(
        fw.FitwrightWarning, match="100 of the 100 validation rows are training rows"
    ):
        fw.train(table, "churn", validation={"table": table[:100]}, **TWO)


@pytest.mark.parametrize(
    ("validation", "message"),
    [
        ({"group": "country"}, "all of one group"),
        ({"group": "churn"}, "is a target"),
        ({"group": "colour", "time": "joined"}, "not by both"),
        ({"gap": "3d"}, "needs validation.time"),
        ({"time": "colour"}, "neither dates nor numbers"),
        ({"time": "joined", "gap": 7}, "with its unit"),
        ({"time": "age", "gap": "7d"}, "is a number"),
        ({"time": "joined", "gap": "9000 days"}, "too long"),
        ({"table": "example:wine"}, "validation table cannot be used"),
        ({"table": "example:wine", "folds": 3}, "takes the place of folds"),
    ],
)
def test_folds_that_cannot_be_made_name_the_cause(table, validation, message):
    with pytest.raises(fw.FitwrightError, match=message):
        fw.train(table, "churn", validation=validation)


def test_rows_with_no_group_stay_together_and_a_huge_group_is_never_the_test(table):
    sites = table.with_columns(site=pl.when(pl.int_range(600) >= 450).then(pl.int_range(600) % 7))
    for seed in range(4):
        with pytest.warns(fw.FitwrightWarning, match="450 rows with no group"):
            model = fw.train(
                sites,
                "churn",
                validation={"group": "site"},
                test=0.2,
                seed=seed,
                search={"trials": 1},
            )
        assert model.out_of_fold.filter(pl.col("row") <= 450)["fold"].unique_counts().to_list() == [
            450
        ]
    with pytest.warns(fw.FitwrightWarning, match="Held out 0 rows"):
        fw.train(table, "churn", validation={"group": "member"}, test=0.2, **TWO)


def test_a_class_that_only_the_test_rows_have_is_refused():
    table = days().with_columns(y=pl.int_range(800) > 700)
    with pytest.raises(fw.ColumnError, match="no two distinct values"):
        fw.train(table, "y", validation={"time": "day"}, test=0.3)


@pytest.mark.parametrize("method", ["group", "time"])
def test_self_training_gets_no_row_of_a_held_out_group_or_a_later_time(method, tmp_path):
    at = pl.int_range(800)
    table = days().with_columns(pl.when(at % 4 == 0).then("y"), unit=at // 8)
    recipe = checked(
        Recipe,
        {
            "target": "y",
            "objective": {"self_training": True},
            "validation": {method: "unit", "test_share": 0.3},
        },
    )
    dataset = Dataset.prepare(Inputs(Table(table, Spelling()), recipe))
    problem, known = dataset.share(dataset.fit_encoding(), dataset.goal, tmp_path)
    for fold, is_taught in problem.teachable.items():
        held = [
            *dataset.split.test_rows,
            *([] if fold is None else known.rows[problem.folds.validation(fold)]),
        ]
        taught = dataset.unlabelled[is_taught] // 8
        assert len(taught) > 100
        assert not set(taught) & set(np.array(held) // 8)
        assert method == "group" or taught.max() < min(held) // 8
