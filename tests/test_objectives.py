"""Weights, losses, constraints, thresholds, balance and intervals."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from tables import QUICK, customers, said, saved_and_loaded

import fitwright as fw

pytestmark = pytest.mark.filterwarnings("ignore:.*unbalanced")
FOUR = {"search": {"trials": 4}, "validation": {"folds": 2}}


def rare(rows, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 2))
    return pl.DataFrame(x).with_columns(
        y=random.random(rows) < 1 / (1 + np.exp(3.5 - 1.5 * x[:, 0]))
    )


def claims(rows, seed):
    random = np.random.default_rng(seed)
    x, years = random.random(rows), random.uniform(0.1, 3, rows)
    return pl.DataFrame(
        {"x": x, "years": years, "claims": random.poisson(years * np.exp(2 * x - 1))}
    )


def test_weights_shape_the_model_and_its_scores():
    random = np.random.default_rng(0)
    x, is_heavy = random.random(1200), random.random(1200) < 0.5
    table = pl.DataFrame({"x": x, "w": 1 + 8 * is_heavy, "y": x + 10 * is_heavy})
    model = fw.train(table, "y", objective={"weights": "w"}, **FOUR)
    assert list(model.columns) == ["x"]
    assert model.predict({"x": 0.5})[0] == pytest.approx(9.5, abs=0.3)
    found = model.out_of_fold
    expected = metrics.root_mean_squared_error(
        found["actual"], found["prediction"], sample_weight=table["w"]
    )
    assert model.validation_scores["rmse"] == pytest.approx(expected)
    with pytest.warns(fw.FitwrightWarning, match="unweighted"):
        assert model.evaluate(table.drop("w")).score > 2 * model.evaluate(table).score


@pytest.mark.parametrize("loss", ["poisson", "tweedie"])
def test_counts_are_predicted_in_proportion_to_their_exposure(loss, tmp_path):
    rows = claims(3000, 1)
    model = fw.train(
        claims(3000, 0), "claims", objective={"loss": loss, "exposure": "years"}, **FOUR
    )
    model = saved_and_loaded(model, tmp_path, rows)
    assert model.metric == f"{loss}_deviance"
    predicted = model.predict({"x": [0.5, 0.5, 0.9, 0.5], "years": [1, 2, 1, 0]})
    assert predicted == pytest.approx([1, 2, np.exp(0.8), 0], rel=0.12)
    assert predicted[1] == pytest.approx(2 * predicted[0])
    assert model.refit(rows).predict(rows).sum() == pytest.approx(rows["claims"].sum(), rel=0.03)
    with pytest.warns(fw.FitwrightWarning, match=r"years.*no number"):
        assert model.predict_table({"x": [0.5, 0.5], "years": [None, 1]}).null_count().row(0) == (
            1,
            1,
            1,
        )


@pytest.mark.parametrize("share", [0.1, 0.9])
def test_a_quantile_has_that_share_of_rows_below_it(share):
    model = fw.train(customers(2000), "spend", objective={"quantile": share}, **FOUR)
    rows = customers(4000, seed=1)
    assert model.metric == "pinball_loss"
    assert (rows["spend"].to_numpy() < model.predict(rows)).mean() == pytest.approx(share, abs=0.03)


def test_a_log_target_may_reach_zero_and_comes_back_in_its_unit():
    x = np.random.default_rng(0).uniform(0, 8, 500)
    table = {"x": [0, *x], "y": [0, *np.expm1(x)]}
    search = {"learners": ["linear"], "trials": 1}
    logged, plain = (
        fw.train(table, "y", objective={"log_target": on}, search=search) for on in (True, False)
    )
    assert logged.predict({"x": [2.0, 6.0]}) == pytest.approx(np.expm1([2, 6]), rel=0.05)
    assert logged.validation_scores["rmse"] < 0.05 * plain.validation_scores["rmse"]


@pytest.mark.parametrize("target", ["spend", "churn"])
def test_the_whole_model_is_monotonic_where_it_is_told_to_be(target, table):
    directions = {"age": "Decreasing", "visits": "increasing"}
    model = fw.train(
        table,
        target,
        objective={"monotonic": directions},
        features={"always": ["arithmetic", "pca", "frequencies", "group_aggregates"]},
        search={"trials": 6},
        validation={"folds": 2},
    )
    assert not [entry for entry in model.leaderboard if entry.reason]
    for column, slope, values in (("age", -1, range(10, 90)), ("visits", 1, range(12))):
        swept = (
            table[:30]
            .drop(column)
            .join(pl.DataFrame({column: values}), how="cross", maintain_order="left_right")
        )
        outputs = model.outputs(swept).reshape(30, len(values), -1)[:, :, -1]
        assert (slope * np.diff(outputs)).min() >= -1e-9


def test_a_setting_that_is_added_to_a_finished_recipe_starts_a_new_search(regressor, table):
    recipe, rows = regressor.recipe.model_dump(exclude_defaults=True), table.drop("churn")
    assert not fw.train(rows, **recipe, prediction={"interval": 0.8}).validation_scores
    model = fw.train(rows, **recipe, objective={"monotonic": {"age": "decreasing"}})
    assert model.validation_scores["r2"] < 0.5 < regressor.validation_scores["r2"]


def test_the_positive_class_is_the_one_that_is_scored(table, new_rows, tmp_path):
    model = fw.train(table, "churn", prediction={"positive_class": "NO", "threshold": 0.8}, **QUICK)
    model = saved_and_loaded(model, tmp_path, new_rows)
    assert model.classes_.tolist() == model.refit(new_rows).classes_.tolist() == ["yes", "no"]
    predicted = model.predict(new_rows)
    assert ((predicted == "no") == (model.predict_proba(new_rows)[:, 1] >= 0.8)).all()
    recall = metrics.recall_score(new_rows["churn"], predicted, pos_label="no")
    assert model.evaluate(new_rows).scores["recall"] == pytest.approx(recall)


def test_a_threshold_is_tuned_for_the_metric_and_survives_a_refit():
    table, rows = rare(4000, 0), rare(20_000, 1)
    usual, tuned = (fw.train(table, "y", metric=name, **QUICK) for name in (None, "f1"))
    assert tuned.evaluate(rows).score > usual.evaluate(rows).scores["f1"] + 0.1
    assert tuned.validation_scores["f1"] == pytest.approx(tuned.evaluate(rows).score, abs=0.05)
    assert tuned.refit(table).threshold == tuned.threshold < 0.35


def test_costs_set_the_cheapest_threshold():
    model, rows = (
        fw.train(rare(3000, 0), "y", prediction={"false_negative_cost": 9}, **QUICK),
        rare(40_000, 1),
    )
    shares, truth = model.predict_proba(rows)[:, 1], rows["y"].to_numpy()

    def cost(threshold):
        return ((shares >= threshold) & ~truth).mean() + 9 * ((shares < threshold) & truth).mean()

    assert cost(model.threshold) < 1.03 * min(map(cost, np.linspace(0.01, 0.9, 60)))
    assert "against" in said(model, "prediction.threshold")


@pytest.mark.parametrize("balance", ["weights", "smote"])
def test_balance_finds_the_rare_class_and_keeps_probabilities_true(balance):
    model, rows = (
        fw.train(rare(3000, 0), "y", objective={"balance": balance}, **FOUR),
        rare(20_000, 1),
    )
    assert model.evaluate(rows).scores["recall"] > 0.65
    assert model.predict_proba(rows)[:, 1].mean() == pytest.approx(rows["y"].mean(), abs=0.015)


def test_intervals_cover_at_their_level_where_errors_are_small_and_large(tmp_path):
    def rows(count, seed):
        random = np.random.default_rng(seed)
        x = random.uniform(1, 10, count)
        return pl.DataFrame({"x": x, "y": x * np.exp(0.3 * random.normal(size=count))})

    new = rows(20_000, 1).sort("x")
    model = saved_and_loaded(fw.train(rows(3000, 0), "y", **QUICK), tmp_path, new)
    assert model.predict_table(new).columns == ["prediction", "lower", "upper"]
    assert model.validation_scores["coverage"] == pytest.approx(0.9, abs=0.015)
    for level in (None, 0.5, 0.83, 0.99):
        lower, upper = model.predict_interval(new, level).T
        is_held = (lower <= new["y"].to_numpy()) & (new["y"].to_numpy() <= upper)
        assert is_held.reshape(2, -1).mean(axis=1) == pytest.approx(level or 0.9, abs=0.035)
    assert model.predict_interval({"x": -50})[0, 0] >= 0
    with pytest.raises(fw.SettingError, match="level"):
        model.predict_interval(new, 90)


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        ("churn", {"objective": {"weights": "colour"}}, "must hold numbers"),
        ("churn", {"objective": {"weights": "signed"}}, "is negative in"),
        ("signed", {"objective": {"loss": "poisson"}}, "0 or more"),
        ("signed", {"objective": {"log_target": True}}, "0 or more"),
        ("spend", {"objective": {"loss": "squared", "exposure": "age"}}, "needs the poisson"),
        ("spend", {"objective": {"balance": "smote"}}, "one target of classes"),
        ("spend", {"objective": {"monotonic": {"colour": "increasing"}}}, "cannot be monotonic"),
        ("spend", {"objective": {"monotonic": {"age": "up"}}}, "'increasing'"),
        (
            "spend",
            {"objective": {"monotonic": {"age": "increasing"}}, "search": {"learners": "knn"}},
            "held monotonic",
        ),
        ("spend", {"prediction": {"threshold": 0.3}}, "two classes"),
        ("churn", {"prediction": {"threshold": 30}}, "between 0 and 1"),
        ("churn", {"prediction": {"threshold": "recall"}}, "cannot be tuned"),
        ("churn", {"prediction": {"threshold": 0.2, "false_negative_cost": 3}}, "not both"),
        ("churn", {"prediction": {"positive_class": "maybe"}}, "one of 'no', 'yes'"),
    ],
)
def test_settings_that_do_not_fit_name_the_cause(table, target, settings, message):
    with pytest.raises(fw.FitwrightError, match=message):
        fw.train(table.with_columns(signed=pl.col("age") - 40), target, **settings)


def test_a_target_that_is_never_negative_gets_no_negative_prediction():
    table, line = (
        {"x": np.arange(50.0), "y": np.arange(50.0) + 1},
        {"learners": "linear", "trials": 1},
    )
    usual, signed = (
        fw.train(
            table, "y", prediction={"negative": on}, search=line, columns={"kinds": {"x": "number"}}
        )
        for on in (None, True)
    )
    assert usual.predict_table({"x": -20}).row(0) == (0, 0, pytest.approx(0, abs=0.5))
    assert signed.predict({"x": -20})[0] == pytest.approx(-19, abs=0.5)


def test_a_threshold_is_changed_with_no_training(model, table, new_rows, tmp_path):
    strict = saved_and_loaded(model.with_threshold(0.9), tmp_path, new_rows)
    assert (
        (strict.predict(new_rows) == "yes") == (model.predict_proba(new_rows)[:, 1] >= 0.9)
    ).all()
    assert (model.threshold, strict.refit(table).threshold) == (0.5, 0.9)


def test_intervals_that_miss_on_later_rows_say_so():
    at = np.arange(1000)
    table = {"t": at, "y": np.random.default_rng(0).normal(size=1000) * np.where(at < 800, 1, 5)}
    with pytest.warns(fw.FitwrightWarning, match="intervals hold only"):
        fw.train(table, "y", validation={"time": "t"}, test=0.2, search={"trials": 1})
