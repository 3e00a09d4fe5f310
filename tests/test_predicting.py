"""Rows to predict that are unlike the training rows."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from tables import QUICK

import fitwright as fw


def test_rows_of_one_level_score_as_in_a_mixed_batch(model, new_rows):
    is_red = (new_rows["colour"] == "red").to_numpy()
    expected = model.predict_proba(new_rows)[is_red]
    red = new_rows.filter(colour="red")
    assert_allclose(model.predict_proba(red), expected, rtol=1e-9)
    assert_allclose(
        model.predict_proba(red.to_pandas().astype({"colour": "category"})), expected, rtol=1e-9
    )


def test_a_row_scores_the_same_alone_in_every_form(model, new_rows):
    expected, frame = model.predict_proba(new_rows), new_rows.to_pandas()
    for at in range(12):
        row = new_rows.row(at, named=True)
        as_text = {name: None if cell is None else str(cell) for name, cell in row.items()}
        cells = frame.drop(columns="churn").iloc[[at]].to_numpy()
        for alone in (new_rows[at], frame.iloc[[at]], row, [row], as_text, cells):
            assert_allclose(model.predict_proba(alone), expected[[at]], rtol=1e-9)


def test_an_unseen_level_gets_a_prediction_and_a_warning(model, new_rows):
    with pytest.warns(fw.FitwrightWarning, match=r"'colour'.*'violet'"):
        predicted = model.predict_proba(new_rows.with_columns(colour=pl.lit("violet")))
    assert np.isfinite(predicted).all()


def test_reordered_and_extra_columns_change_nothing(model, new_rows):
    changed = new_rows.select(reversed(new_rows.columns)).with_columns(extra=1).drop("customer_id")
    np.testing.assert_array_equal(model.predict_proba(changed), model.predict_proba(new_rows))


def test_a_missing_column_is_named(model, new_rows):
    with pytest.raises(fw.ColumnError, match="'age' is not in the table"):
        model.predict(new_rows.drop("age"))


def test_a_column_of_the_wrong_kind_is_refused(model, new_rows):
    with pytest.raises(fw.ColumnError, match=r"'age'.*cannot be read as a number"):
        model.predict(new_rows.with_columns(age=pl.col("colour")))


def test_a_row_of_gaps_and_no_rows_at_all(model, regressor, new_rows):
    assert np.isfinite(model.predict_proba(dict.fromkeys(model.columns))).all()
    assert model.predict_proba(new_rows[:0]).shape == (0, 2)
    assert model.predict_table(new_rows[:0].to_pandas()).shape == (0, 3)
    assert regressor.predict(new_rows[:0]).shape == (0,)


def test_a_file_in_another_spelling_gives_the_same_predictions(model, new_rows, tmp_path):
    respelt = new_rows.with_columns(
        pl.col("colour").str.to_uppercase(),
        pl.col("member").replace_strict({True: "Yes", False: "No"}),
        pl.col("joined").dt.strftime("%d.%m.%Y"),
    ).rename(str.upper)
    text = "Export\r\n\r\n" + respelt.write_csv(separator=";", decimal_comma=True, null_value="n/a")
    (tmp_path / "rows.csv").write_bytes(text.encode("utf-16"))
    assert_allclose(model.predict_proba(tmp_path / "rows.csv"), model.predict_proba(new_rows))


def test_codes_that_another_reader_made_numbers_are_still_known():
    table = pl.DataFrame({"zip": ["0042", "0907", "1500"] * 30, "y": [1.5, 10.0, 20.0] * 30})
    model = fw.train(table, "y", **QUICK)
    assert_allclose(model.predict({"zip": [42, 907, 1500]}), [1.5, 10, 20], atol=0.1)


def test_evaluate_agrees_with_scikit_learn(model, new_rows):
    from sklearn import metrics

    result, truth = model.evaluate(new_rows), new_rows["churn"]
    assert result.scores["log_loss"] == pytest.approx(
        metrics.log_loss(truth, model.predict_proba(new_rows))
    )
    assert result.confusion == metrics.confusion_matrix(truth, model.predict(new_rows)).tolist()
    curve = result.roc_curves[0]
    area = metrics.auc(curve.false_positive_rate, curve.true_positive_rate)
    assert area == pytest.approx(result.scores["roc_auc"], abs=0.005)


def test_what_a_file_leaves_open_is_read_as_in_training(tmp_path):
    rows = [f"{n}.{n:03}\t0{n % 9 + 1}/02/2024\t{n * 1001},5\n" for n in range(1, 200)]
    (tmp_path / "t.tsv").write_text("x\tday\ty\n" + "".join(rows))
    (tmp_path / "one.tsv").write_text("x\tday\n50.000\t01/02/2024\n")
    model = fw.train(tmp_path / "t.tsv", "y", data={"day_first": True}, **QUICK)
    for one in (model, model.refit(tmp_path / "t.tsv")):
        assert one.predict(tmp_path / "one.tsv")[0] == pytest.approx(50_000, rel=0.02)


@pytest.mark.parametrize("learner", ["lightgbm", "catboost", "network", "linear", "extra_trees"])
def test_a_batch_spread_over_threads_scores_as_its_rows_do_alone(learner):
    x = np.random.default_rng(0).normal(size=(20_000, 3))
    table = pl.DataFrame(x).with_columns(y=np.sin(3 * x[:, 0]) * x[:, 1] + x[:, 2])
    settings = {"search": {"trials": 1, "learners": learner}, "validation": {"folds": 2}}
    model = fw.train(table[:1500], "y", **settings)
    few_at_a_time = [model.predict(table[at : at + 50]) for at in range(0, len(x), 1000)]
    assert_allclose(model.predict(table).reshape(-1, 1000)[:, :50], few_at_a_time, atol=1e-9)
