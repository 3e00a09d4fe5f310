"""`fw.sample`."""

import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from tables import blobs, customers

import fitwright as fw

TABLE = customers(10_000)


@pytest.fixture(scope="module")
def result():
    return fw.sample(TABLE, "churn")


def test_all_methods_are_tried_and_the_most_alike_is_suggested(result):
    assert [one.method for one in result.samples] == [
        "random",
        "systematic",
        "stratified",
        "balanced",
    ]
    for one in result.samples:
        assert one.table.height == one.table["customer_id"].n_unique() == 385
        assert one.margin_of_error == pytest.approx(385**-0.5)
        assert one.mean_p_value <= result.suggested.mean_p_value
    assert result.suggested.is_accepted
    assert_frame_equal(fw.sample(TABLE, method="random").table, result["random"].table)


def test_p_values_agree_with_scipy(result):
    one = result["random"]
    found = {test.column: test.p_value for test in one.tests}
    assert found["spend"] == pytest.approx(
        stats.ks_2samp(one.table["spend"], TABLE["spend"]).pvalue, abs=0.03
    )
    seen, whole = (
        frame["colour"].value_counts().sort("colour")["count"].to_numpy()
        for frame in (one.table, TABLE)
    )
    assert found["colour"] == pytest.approx(stats.chisquare(seen, whole * 385 / 10_000).pvalue)


def test_a_systematic_sample_is_evenly_spaced():
    rows = fw.sample({"n": range(1000)}, method="systematic", size=50).table["n"]
    assert set(np.diff(rows)) == {20}


def test_strata_get_their_share():
    table = blobs([700, 250, 50])
    drawn = fw.sample(table, method="stratified", by="label", size=100).table
    assert dict(drawn["label"].value_counts().rows()) == {"c0": 70, "c1": 25, "c2": 5}


def test_with_no_column_the_strata_are_clusters():
    table = blobs([300, 300, 300]).select(a=pl.col("a") + 20 * pl.col("label").rank("dense"))
    assert "3 k-means clusters" in fw.sample(table, method="stratified").suggested.note


def test_smote_fills_up_small_classes_and_marks_its_rows():
    table = pl.concat([TABLE.filter(churn="no")[:900], TABLE.filter(churn="yes")[:12]])
    drawn = fw.sample(table, "churn", method="balanced", size=200).table
    made, real = drawn.filter("is_synthetic"), table.filter(churn="yes")
    assert dict(drawn["churn"].value_counts().rows()) == {"no": 100, "yes": 100}
    assert drawn.drop("is_synthetic").schema == table.schema
    assert made.height == made["customer_id"].null_count() == 88
    assert made["spend"].is_between(real["spend"].min(), real["spend"].max()).all()
    assert made["spend"].n_unique() > 80


def test_a_sample_unlike_the_whole_is_not_accepted():
    assert not fw.sample(blobs([950, 50]).drop("b"), "label")["balanced"].is_accepted


@pytest.mark.parametrize("rows", [1, 2, 5])
def test_tiny_tables(rows):
    assert fw.sample(TABLE[:rows]).table.height == rows


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"size": 10_001}, "has 10,000"),
        ({"method": "balanced"}, "column of classes"),
        ({"by": "color"}, "'colour'"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(fw.FitwrightError, match=message):
        fw.sample(TABLE, **settings)


def test_the_command(cli, tmp_path):
    TABLE.write_csv(tmp_path / "t.csv")
    done = cli("sample", "t.csv", "--error", 0.1, "--out", "s.xlsx", "--report", "s.html", "--json")
    assert json.loads(done.stdout)["rows"] == fw.read(tmp_path / "s.xlsx").height == 100
