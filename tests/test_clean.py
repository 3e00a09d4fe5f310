"""`fw.clean`, and the same steps in `fw.train`."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from sklearn import preprocessing
from tables import QUICK

import fitwright as fw

MESSY = pl.DataFrame(
    {
        "town": ["Paris", " Paris", "paris", "Paris", "Rome", " ", "N/A", "Rome "],
        "amount": ["1", "2", "2", "3", "4", "$1,000", "", None],
        "sparse": [1, 2, *[None] * 6],
    }
)


def cleaned(column, **cleaning):
    return fw.clean(MESSY, cleaning=cleaning).table[column].to_list()


def test_defaults_and_their_list_of_changes():
    result = fw.clean(MESSY)
    assert result.table.to_dict(as_series=False) == {
        "town": ["Paris"] * 4 + ["Rome", "Missing", "Missing", "Rome"],
        "amount": [1, 2, 2, 3, 4, 1000, 2.5, 2.5],
    }
    assert {(change.column, change.setting, change.rows) for change in result.changes} == {
        ("town", "cleaning.blanks", 2),
        ("town", "cleaning.trim", 2),
        ("town", "cleaning.merge_case", 1),
        ("town", "cleaning.fill_categories", 2),
        ("amount", "columns.kinds", 6),
        ("amount", "cleaning.fill_numbers", 2),
        ("sparse", "cleaning.most_missing", None),
    }


def test_each_step_can_be_set():
    assert cleaned("town", merge_case=False)[2] == "paris"
    assert cleaned("town", trim=False)[1] == " Paris"
    assert cleaned("town", blanks=False)[6] == "N/A"
    assert cleaned("town", fill_categories="mode")[5] == "Paris"
    assert cleaned("town", fill_categories="none", encode_labels=True) == [
        0,
        0,
        0,
        0,
        1,
        None,
        None,
        1,
    ]
    assert [cleaned("amount", fill_numbers=how)[7] for how in ("mean", "mode", "zero", "none")] == [
        1012 / 6,
        2,
        0,
        None,
    ]
    assert cleaned("amount_was_missing", fill_numbers="zero") == [False] * 6 + [True] * 2
    assert cleaned("amount", cap_outliers=True)[5] == 3.75 + 1.5 * 1.75
    assert cleaned("sparse", columns={"sparse": {"most_missing": 1}})[2] == 1.5
    assert (
        cleaned("amount", fill_numbers="zero", columns={"Amount": {"fill_numbers": "none"}})[7]
        is None
    )


@pytest.mark.parametrize(
    ("how", "scaler"), [("minmax", preprocessing.minmax_scale), ("standard", preprocessing.scale)]
)
def test_scaling_agrees_with_scikit_learn(how, scaler):
    np.testing.assert_allclose(cleaned("amount", scale=how), scaler(cleaned("amount")))


def test_duplicates_go_only_on_request_and_after_tidying():
    table = {"town": ["Paris", "paris ", "Rome"], "n": [1, 1, 1]}
    assert fw.clean(table).table.height == 3
    assert fw.clean(table, cleaning={"drop_duplicates": True}).table["town"].to_list() == [
        "Paris",
        "Rome",
    ]


def test_a_sparse_column_stays_if_it_helps_and_the_target_is_never_filled():
    random = np.random.default_rng(0)
    y, noise, is_gap = random.normal(size=1000), random.normal(size=1000), random.random(1000) < 0.7
    table = {
        "helps": np.where(is_gap, np.nan, y + noise),
        "idle": np.where(is_gap, np.nan, noise),
        "y": [None, *y[1:]],
    }
    result = fw.clean(table, "y", cleaning={"scale": "standard"}).table
    assert result.columns == ["helps", "y"]
    assert result["y"].to_list() == [None, *y[1:]]


def test_typos_are_suggested_and_not_applied():
    result = fw.clean({"town": ["London"] * 30 + ["Grade A"] * 30 + ["Lodnon", "Grade B", "Leeds"]})
    assert [note.what for note in result.suggestions] == ["'Lodnon' may be a typo for 'London'"]
    assert "Lodnon" in result.table["town"]


def test_a_clean_table_is_left_exactly_as_it_is(table):
    exact = table.drop("visits").with_columns(
        big=pl.int_range(600) + 2**60,
        price=pl.Series([Decimal("1.10"), Decimal("2.25")] * 300),
        at=pl.Series([datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 6, 1, tzinfo=UTC)] * 300),
        level=pl.col("colour").cast(pl.Categorical),
    )
    result = fw.clean(exact)
    assert result.changes == []
    assert_frame_equal(result.table, exact)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a b", "A  b", " c", "", None]), st.none() | st.floats(-1e6, 1e6)
        ),
        min_size=1,
        max_size=20,
    )
)
def test_cleaning_twice_changes_nothing_more(rows):
    table = pl.DataFrame(rows, schema={"word": pl.String, "n": pl.Float64}, orient="row")
    once = fw.clean(table, cleaning={"most_missing": 1})
    assert once.table.height == len(rows)
    assert_frame_equal(fw.clean(once, cleaning={"most_missing": 1}).table, once.table)


def test_a_model_applies_the_same_steps_to_raw_rows(table, tmp_path):
    raw = table.with_columns(pl.when(pl.col("age") % 7 > 0).then("colour"))
    cleaning = {
        "fill_numbers": "zero",
        "fill_categories": "mode",
        "cap_outliers": True,
        "columns": {"age": {"scale": "minmax"}},
    }
    fw.train(raw, "churn", cleaning=cleaning, **QUICK).save(tmp_path / "m.fw")
    inside = fw.load(tmp_path / "m.fw")
    before = fw.clean(raw, "churn", cleaning=cleaning)
    outside = fw.train(before, "churn", **QUICK)
    np.testing.assert_allclose(inside.predict_proba(raw), outside.predict_proba(before), atol=1e-6)
    np.testing.assert_allclose(inside.predict_proba(raw[0]), inside.predict_proba(raw)[:1])
    assert len(inside.refit(raw).predict(raw)) == raw.height


def test_the_command(cli, tmp_path):
    MESSY.write_csv(tmp_path / "t.csv")
    arguments = (
        "clean",
        "t.csv",
        "--column",
        "amount:fill-numbers=mode",
        "--no-merge-case",
        "--out",
    )
    assert json.loads(cli(*arguments, "c.parquet", "--json", "--report", "c.html").stdout)[
        "changes"
    ]
    assert fw.read(tmp_path / "c.parquet").row(-1) == ("Rome", 2)
    assert "already exists" in cli(*arguments, "t.csv", status=2).stderr


def test_letter_case_stays_where_it_is_the_meaning():
    assert fw.clean({"gene": ["AA", "Aa", "aa"]}).table["gene"].to_list() == ["AA", "Aa", "aa"]
    assert fw.clean({"sex": ["M", "M", "m", "F"]}).table["sex"].to_list() == ["M", "M", "M", "F"]


def test_codes_are_never_filled_or_erased():
    invoices = [f"{'C' * (n % 25 == 0)}{536000 + n // 2}" for n in range(600)]
    table = pl.DataFrame({"invoice": invoices, "CustomerID": [None, 12, 15] * 200})
    assert_frame_equal(fw.clean(table).table, table)
