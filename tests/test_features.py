"""Made features, and the selection of columns."""

import json
from typing import get_args

import numpy as np
import polars as pl
import pytest
from sklearn import feature_selection
from tables import QUICK, decisions_on, said, saved_and_loaded

import fitwright as fw
from fitwright.features.rows import Rows
from fitwright.features.selection.scores import SCORES
from fitwright.measures.objectives import Softmax, Squared
from fitwright.recipe.features import Family

LINE = {"search": {"learners": ["linear"], "trials": 1}}


@pytest.fixture(scope="module")
def flats():
    random = np.random.default_rng(0)
    price, area = np.exp(random.normal(size=(2, 1500)))
    town = random.choice(list("abcdef"), 1500, p=[0.4, 0.2, 0.1, 0.1, 0.1, 0.1])
    debt = random.normal(size=1500) * (random.random(1500) < 0.5)
    y = np.tanh(np.log(price / area) * 3) + 0.05 * random.normal(size=1500)
    return pl.DataFrame({"price": price, "area": area, "town": town, "debt": debt, "y": y})


@pytest.fixture(scope="module")
def wide():
    random = np.random.default_rng(0)
    x = random.normal(size=(1500, 10))
    level = random.choice(list("abcd"), 1500)
    return pl.DataFrame(x, schema=[f"noise {at}" for at in range(10)]).with_columns(
        strong=(strong := random.normal(size=1500)),
        twin=100 * strong + 20 * random.normal(size=1500),
        weak=(weak := random.normal(size=1500) / 1000),
        level=level,
        still=np.arange(1500) == 7,
        same=1,
        y=3 * strong + 1500 * weak + 3 * (level == "b") + random.logistic(size=1500) > 0,
    )


def test_features_are_kept_only_where_they_gain(flats, tmp_path):
    search = {"learners": ["decision_tree"], "trials": 4, "tuning": "none"}
    model = fw.train(
        flats, "y", features={"candidates": ["arithmetic", "frequencies"]}, search=search
    )
    seen = saved_and_loaded(model, tmp_path, flats).features(flats)
    np.testing.assert_allclose(seen["price / area"], flats["price"] / flats["area"], rtol=1e-5)
    assert seen["town"].equals(flats["town"])
    assert "Offered the features 'arithmetic'" in said(model, "features.candidates")
    assert not [name for name in seen.columns if "frequency" in name]


def test_every_kind_of_feature_is_what_its_name_says(flats, tmp_path):
    model = fw.train(flats, "y", features={"always": get_args(Family)}, **LINE)
    seen = saved_and_loaded(model, tmp_path, flats).features(flats)
    assert {"principal component 1", "distance to cluster 1"} <= set(seen.columns)
    assert model.features(flats, "Linear").columns[0] == "price (scaled)"

    def made(kind):
        return fw.train(flats, "y", features={"always": kind}, **LINE).features(flats)

    logs = flats["price"].log()
    curved = fw.train(flats.with_columns(y=logs), "y", features={"always": "transforms"}, **LINE)
    np.testing.assert_allclose(curved.features(flats)["ln(price)"], logs, atol=1e-5)
    assert (made("flags")["debt is 0"] == (flats["debt"] == 0)).all()
    assert made("bins")["bin of area"].value_counts()["count"].to_list() == pytest.approx(
        [187.5] * 8, abs=1
    )
    shares = flats.select(pl.len().over("town") / 1500).to_series()
    np.testing.assert_allclose(made("frequencies")["frequency of town"], shares, rtol=1e-6)
    aggregates = made("group_aggregates")
    name = next(name for name in aggregates.columns if name.startswith(("price - ", "area - ")))
    column, _, statistic, *_ = name.split()
    expected = flats.select(pl.col(column) - getattr(pl.col(column), statistic)().over("town"))
    np.testing.assert_allclose(aggregates[name], expected.to_series(), atol=1e-5)


def test_the_parts_of_a_date_can_be_chosen(table):
    model = fw.train(table, "churn", features={"date_parts": ["quarter", "weekend"]}, **LINE)
    seen, joined = model.features(table), table["joined"].dt
    assert [name for name in seen.columns if "joined" in name][1:] == [
        "joined (quarter)",
        "joined (weekend)",
    ]
    assert (seen["joined (quarter)"] == joined.quarter()).all()
    assert (seen["joined (weekend)"] == (joined.weekday() > 5)).all()


@pytest.mark.parametrize("method", SCORES)
def test_each_method_finds_the_columns_that_matter(wide, method):
    found = fw.select_features(wide, "y", method=method)
    assert set(found.kept[:3]) == {"strong", "weak", "level"}
    assert len(found.kept) <= 5
    why = {verdict.column: verdict.why for verdict in found.verdicts}
    assert why.keys() == set(wide.columns) - {"y"}
    assert "correlation with 'strong' is 0.9" in why["twin"]
    assert "hardly varies" in why["still"]
    assert "constant" in why["same"]
    scores = {point.columns: point.score for point in found.curve}
    assert scores[1] + 0.05 < scores[len(found.kept)] > 0.9
    assert set(found.table.columns) == {*found.kept, "y"}


@pytest.mark.parametrize("objective", [Squared(), Softmax(3)], ids=str)
def test_f_scores_agree_with_scikit_learn(objective):
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 5)).astype(np.float32)
    y = x @ [1, 0.5, 0.2, 0, 0] + random.normal(size=300)
    theirs = feature_selection.f_regression
    if objective.is_classification:
        y, theirs = np.digitize(y, [-1, 1]), feature_selection.f_classif
    rows = Rows(x, np.zeros(5, int), y, np.zeros(0), objective, seed=0)
    np.testing.assert_allclose(SCORES["f_test"](rows, np.arange(5)), theirs(x, y)[0], rtol=1e-3)


def test_a_model_with_selection_needs_only_the_selected_columns(wide, tmp_path):
    model = fw.train(wide, "y", selection={"keep": 3}, search={"trials": 3})
    narrow = wide.select("strong", "weak", "level", "y")
    assert saved_and_loaded(model, tmp_path, narrow).refit(narrow).evaluate(narrow).score > 0.93
    assert "first 3 were asked for" in decisions_on(model, "noise 0")
    again = fw.train(wide, **model.recipe.model_dump(exclude_defaults=True))
    np.testing.assert_allclose(again.predict_proba(narrow), model.predict_proba(narrow), atol=1e-6)
    unranked = fw.train(wide, "y", selection={"method": "unranked"}, **QUICK)
    assert set(wide.columns) - set(unranked.columns) == {"twin", "still", "same", "y"}


def test_select_and_features_on_the_command_line(cli, wide, tmp_path):
    wide.write_csv(tmp_path / "t.csv")
    select = "select t.csv --target y --method f_test --keep 2 --out kept.csv --report r.html"
    result = json.loads(cli(*select.split(), "--json").stdout)
    assert (
        pl.read_csv(tmp_path / "kept.csv").columns
        == ["strong", "weak", "y"]
        == [*result["kept"], "y"]
    )
    assert "Score by number of columns" in (tmp_path / "r.html").read_text(encoding="utf-8")
    train = "train t.csv --target y --trials 1 --select f-test --keep 2 --always-features pca"
    cli(*train.split(), "--out", "run")
    cli("features", "run", "kept.csv", "--out", "seen.csv")
    assert pl.read_csv(tmp_path / "seen.csv").columns[1:3] == ["weak", "principal component 1"]


def test_selection_keeps_a_text_whose_signal_is_in_rare_words(tmp_path):
    random = np.random.default_rng(0)
    drawn, (a, b) = random.integers(800, size=(2000, 6)), random.normal(size=(2, 2000))
    texts = [" ".join(f"w{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in row) for row in drawn]
    table = pl.DataFrame(
        {"a": a, "text": texts, "b": b, "y": random.normal(size=800)[drawn].sum(axis=1) + a / 2}
    )
    assert fw.select_features(table, "y").kept[0] == "text"
    small = {"trials": 1, "max_size_mb": 0.012}
    model = fw.train(table.with_columns(y=a), "y", selection={"keep": 1}, search=small)
    assert list(model.columns) == ["a"]
