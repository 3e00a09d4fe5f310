"""Rare classes, missing targets and labels as people type them."""

import numpy as np
import polars as pl
import pytest
from tables import QUICK, blobs, decisions_on

import fitwright as fw

EVERY_LEARNER = {"search": {"trials": 12}}


def test_a_class_of_two_rows_trains_on_five_folds_with_a_warning():
    with pytest.warns(fw.FitwrightWarning, match="small class 'c2'"):
        model = fw.train(blobs([200, 150, 2]), "label", validation={"folds": 5}, **EVERY_LEARNER)
    assert model.classes_.tolist() == ["c0", "c1", "c2"]
    assert {entry.folds for entry in model.leaderboard} == {5}


def test_no_small_class_is_dropped():
    table = blobs([60, 50, 40, 30, 7, 1])
    with pytest.warns(fw.FitwrightWarning, match="'c4', 'c5'"):
        model = fw.train(table, "label", test=0.2, **EVERY_LEARNER)
    predicted = model.predict_table(table)
    assert predicted.columns[1:] == [f"probability_c{code}" for code in range(6)]
    np.testing.assert_allclose(predicted.drop("prediction").sum_horizontal(), 1)
    assert not [entry for entry in model.leaderboard if entry.reason]


def test_one_positive_row_trains():
    with pytest.warns(fw.FitwrightWarning, match="small class"):
        model = fw.train(blobs([80, 1]), "label", **EVERY_LEARNER)
    assert not [entry for entry in model.leaderboard if entry.reason]


def test_rows_with_no_target_are_left_out_and_counted():
    x = np.linspace(0, 1, 100)
    y = [None, None, float("nan"), float("inf"), *(3 * x[4:])]
    with pytest.warns(fw.FitwrightWarning, match="Left out 4 rows"):
        model = fw.train(pl.DataFrame({"x": x, "y": y}), "y", **QUICK)
    clean = fw.train(pl.DataFrame({"x": x[4:], "y": y[4:]}), "y", **QUICK)
    np.testing.assert_array_equal(model.predict({"x": x}), clean.predict({"x": x}))


def test_spellings_of_one_label_are_merged_but_short_codes_are_not():
    x = np.linspace(0, 1, 90)
    typed = ["No"] * 45 + ["Yes"] * 40 + ["yes", "YES", "Yes ", " yes", "yes"]
    with pytest.warns(fw.FitwrightWarning, match="letter case"):
        model = fw.train({"x": x, "y": typed}, "y", **QUICK)
    assert model.classes_.tolist() == ["No", "Yes"]
    assert "as 'Yes'" in decisions_on(model, "y")
    genes = fw.train({"x": x, "y": np.repeat(["AA", "Aa", "aa"], 30)}, "y", **QUICK)
    assert genes.classes_.tolist() == ["AA", "Aa", "aa"]


def test_evaluating_on_an_unknown_label_names_it(model, new_rows):
    with pytest.raises(fw.ColumnError, match="'maybe'"):
        model.evaluate(new_rows.with_columns(churn=pl.lit("maybe")))


def test_an_undefined_score_is_none(model, new_rows):
    scores = model.evaluate(new_rows.filter(churn="no")).scores
    assert scores["roc_auc"] is None
    assert 0.5 < scores["accuracy"] <= 1


def test_unbalanced_classes_get_a_warning():
    with pytest.warns(fw.FitwrightWarning, match="unbalanced: 'c1' has 5.0%"):
        fw.train(blobs([380, 20]), "label", **QUICK)


@pytest.mark.parametrize("labels", [("no", "Yes"), ("n", "Y"), ("false", "TRUE")])
def test_yes_is_the_positive_class_in_any_letter_case(labels):
    model = fw.train({"x": np.linspace(0, 1, 60), "y": np.repeat(labels, 30)}, "y", **QUICK)
    assert tuple(model.classes_) == labels
