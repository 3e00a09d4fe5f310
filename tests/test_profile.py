"""`fw.profile`."""

import json
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from tables import QUICK, customers

import fitwright as fw


def warnings_of(result):
    return "\n".join(map(str, result.warnings))


def test_statistics_agree_with_pandas(table):
    result, frame = fw.profile(table), table.to_pandas()
    for name in ("age", "spend", "visits"):
        theirs = frame[name].describe().rename({"50%": "median"}).drop("count").to_dict()
        assert {key: result[name].statistics[key] for key in theirs} == pytest.approx(theirs)
        assert result[name].statistics["skew"] == pytest.approx(stats.skew(frame[name].dropna()))
        assert (result[name].missing, result[name].distinct) == (
            frame[name].isna().sum(),
            frame[name].nunique(),
        )
    assert {bar.label: bar.rows for bar in result["colour"].bars} == frame[
        "colour"
    ].value_counts().to_dict()
    assert result["joined"].statistics["min"] == str(table["joined"].min())


@given(
    st.one_of(
        st.lists(st.floats(), min_size=1, max_size=60),
        st.lists(st.integers(-(2**62), 2**62), min_size=1, max_size=60),
    )
)
def test_every_value_is_counted_once(values):
    result = fw.profile({"x": values})
    column = result["x"]
    assert sum(bar.rows for bar in column.bars) + column.missing + column.infinite == len(values)
    assert 0 <= column.relevance <= 100
    assert json.dumps(result.to_dict(), allow_nan=False)
    assert result._repr_html_()


def test_awkward_columns():
    result = fw.profile(
        {
            "empty": [None] * 4,
            "same": [7] * 4,
            "wild": [1.5, float("inf"), float("-inf"), 2.0],
            "mixed": [4, 9, "none", 6],
            "odd": ["4", "9", "12-B", "6"],
            "exact": [Decimal("1.10"), Decimal("2.25"), Decimal("3"), None],
            "float": [1.1, 2.25, 3.0, None],
            "lists": [[1], [2], [], None],
        }
    )
    assert (result["empty"].kind, result["same"].kind) == ("empty", "constant")
    assert (result["wild"].infinite, result["wild"].statistics["mean"]) == (2, 1.75)
    assert result["mixed"].statistics["max"] == 9
    assert "'none'" in " ".join(str(note) for note in result.decisions if note.column == "mixed")
    assert "'12-B'" in warnings_of(result)
    assert result["exact"].statistics == result["float"].statistics


def test_a_table_with_no_rows_has_a_profile(table):
    assert {column.kind for column in fw.profile(table[:0]).columns} == {"empty"}


def test_relevance_falls_with_gaps_sameness_and_spread():
    rows = np.arange(200)
    columns = {
        "good": rows % 5,
        "gappy": [None if row % 2 else row % 5 for row in rows],
        "same": rows == 3,
        "spread": [f"v{row % 170}" for row in rows],
    }
    scores = {column.name: column.relevance for column in fw.profile(columns).columns}
    assert (scores["good"], scores["gappy"]) == (100, 50)
    assert max(scores["same"], scores["spread"]) < 20


def test_duplicates_are_counted(table):
    assert fw.profile(pl.concat([table, table[:7], table[:2]])).duplicate_rows == 9


def test_associations_agree_with_scipy():
    table = customers(5000)
    found = {(pair.first, pair.second): pair.value for pair in fw.profile(table).associations}
    assert found["age", "spend"] == pytest.approx(
        stats.spearmanr(table["age"], table["spend"])[0], abs=1e-3
    )
    crossed = stats.contingency.crosstab(table["colour"], table["churn"]).count
    assert found["colour", "churn"] == pytest.approx(
        stats.contingency.association(crossed), abs=0.005
    )
    ratio = stats.pointbiserialr(table["member"], stats.rankdata(table["spend"]))[0]
    assert found["member", "spend"] == pytest.approx(ratio, abs=0.005)
    assert found["colour", "age"] < 0.05


def test_with_a_target_relations_and_balance_are_shown_and_no_false_leak(table):
    result = fw.profile(table, "churn")
    assert result.target.relations[0].column == "age"
    assert {bar.label: bar.rows for bar in result.target.classes} == dict(
        table["churn"].value_counts().rows()
    )
    assert result.warnings == []
    assert "unbalanced" in warnings_of(
        fw.profile(table.with_columns(churn=pl.col("age") > 76), "churn")
    )


@pytest.mark.parametrize(
    ("made", "target", "message"),
    [
        (pl.col("age") + pl.col("spend"), "made", r"'age', 'spend' give away 'made'.*sum"),
        (pl.col("age") * pl.col("spend"), "made", r"'age', 'spend' give away 'made'.*product"),
        (pl.when(churn="yes").then("joined"), "churn", r"'made': Likely leak"),
        (pl.col("spend").log(), "spend", r"'made': Likely leak"),
    ],
)
def test_leaks_are_named_by_the_profile_and_by_train(table, made, target, message):
    table = table.with_columns(made=made)
    with pytest.warns(fw.FitwrightWarning, match=message):
        model = fw.train(table, target, **QUICK)
    leaks = [note.what for note in model.decisions if "leak" in note.what]
    assert leaks == [
        note.what for note in fw.profile(table, target).warnings if "leak" in note.what
    ]


def test_the_command(cli, table, tmp_path):
    table.write_csv(tmp_path / "t.csv")
    assert "customer_id" in cli("profile", "t.csv", "--out", "p.html").stdout
    assert (tmp_path / "p.html").exists()
    result = json.loads(cli("profile", "t.csv", "--target", "churn", "--json").stdout)
    assert result["target"] == fw.profile(table, "churn").to_dict()["target"]
