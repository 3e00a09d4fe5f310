"""What `fw.train` gives back."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn import datasets, metrics
from sklearn.ensemble import HistGradientBoostingRegressor
from tables import QUICK, blobs, customers, decisions_on

import fitwright as fw
from fitwright.recipe.files import recipe_yaml


def test_classifier_finds_the_signal_and_reports_a_score_that_holds(model):
    rows = customers(5000, seed=2)
    auc = metrics.roc_auc_score(rows["churn"], model.predict_proba(rows)[:, 1])
    assert auc > 0.86
    assert model.validation_scores["roc_auc"] == pytest.approx(auc, abs=0.04)


def test_probabilities_are_calibrated(model):
    rows = customers(20_000, seed=3)
    predicted, happened = model.predict_proba(rows)[:, 1], (rows["churn"] == "yes").to_numpy()
    for part in np.array_split(np.argsort(predicted), 5):
        assert predicted[part].mean() == pytest.approx(happened[part].mean(), abs=0.07)


def test_regressor_beats_a_default_booster():
    x, y = datasets.make_friedman1(2500, noise=0.5, random_state=0)
    table = pl.DataFrame(x).with_columns(y=y)
    model = fw.train(table[:1000], "y", search={"trials": 4}, validation={"folds": 3})
    theirs = HistGradientBoostingRegressor().fit(x[:1000], y[:1000]).predict(x[1000:])
    assert model.evaluate(table[1000:]).score < 0.8 * metrics.root_mean_squared_error(
        y[1000:], theirs
    )


def test_columns_get_their_kinds_and_useless_ones_are_left_out(model):
    assert model.columns == {
        "colour": "category",
        "age": "number",
        "member": "boolean",
        "joined": "date",
        "spend": "number",
        "visits": "number",
    }
    assert "identifier" in decisions_on(model, "customer_id")
    assert "constant" in decisions_on(model, "country")
    assert "67 gaps" in decisions_on(model, "visits")


def test_settings_overrule_the_kinds(table):
    columns = {"drop": ["spend"], "kinds": {"age": "category", "colour": "identifier"}}
    model = fw.train(table, "churn", columns=columns, **QUICK)
    assert model.columns["age"] == "category"
    assert not {"spend", "colour"} & model.columns.keys()


@pytest.mark.parametrize(
    ("values", "task", "metric"),
    [
        ([0, 1], "classification", "roc_auc"),
        ([1, 2, 3], "classification", "log_loss"),
        (["a", "b", "c"], "classification", "log_loss"),
        ([0.5, 1.5, 2.25], "regression", "rmse"),
        (list(range(30)), "regression", "rmse"),
        (["$1,200.50", "$13.00", "$7.25"], "regression", "rmse"),
    ],
)
def test_task_and_metric_are_inferred(values, task, metric):
    table = pl.DataFrame({"x": np.linspace(0, 1, 120), "y": np.repeat(values, 120 // len(values))})
    model = fw.train(table, "y", **QUICK)
    assert (model.task, model.metric) == (task, metric)


@pytest.mark.parametrize(
    "labels", [(False, True), (3, 7), (0.0, 1.0), (" >50K", "<=50K"), ("01", "02")]
)
def test_labels_come_back_as_they_went_in(labels):
    table = pl.DataFrame({"x": np.linspace(0, 1, 80), "y": [labels[0]] * 40 + [labels[1]] * 40})
    model = fw.train(table, "y", **QUICK)
    predicted = model.predict(table[[0, 79]]).tolist()
    assert [(type(label), label) for label in predicted] == [
        (type(label), label) for label in labels
    ]
    assert model.predict_table(table)["prediction"].dtype == table["y"].dtype


def test_every_kind_of_table_gives_the_same_model(table, tmp_path):
    table.write_csv(tmp_path / "t.csv")
    table.write_parquet(tmp_path / "t.parquet")
    expected = fw.train(table, "churn", **QUICK).predict_proba(table)
    frame = table.to_pandas()
    untouched = frame.copy()
    for source in (
        frame,
        table.to_arrow(),
        table.lazy(),
        tmp_path / "t.csv",
        tmp_path / "t.parquet",
    ):
        model = fw.train(source, "churn", **QUICK)
        np.testing.assert_allclose(model.predict_proba(source), expected, atol=1e-6)
    assert frame.equals(untouched)


def test_awkward_names_and_values_train():
    random = np.random.default_rng(0)
    names = ["rate:day", "size [cm]", "a,b", "größe", "a:b", "a_b", "^x.*$", "*"]
    columns = {name: random.normal(size=200) for name in names}
    y = columns["a:b"] - columns["*"]
    columns["a,b"][:2] = np.inf, -np.inf
    columns["größe"] *= 1e200
    table = pl.DataFrame({**columns, "empty": [None] * 200, "y": y})
    model = fw.train(table, "y", search={"trials": 12}, validation={"folds": 2})
    assert [name.strip() for name in model.columns] == names
    assert not [entry for entry in model.leaderboard if entry.reason]
    assert model.evaluate(table).scores["r2"] > 0.99
    assert "2 infinite values" in decisions_on(model, "a,b")


def test_category_with_many_levels_needs_no_setting():
    random = np.random.default_rng(0)
    level, effect = random.integers(1000, size=9000), random.normal(size=1000)
    y = effect[level] + 0.3 * random.normal(size=9000)
    table = pl.DataFrame({"shop": [f"s{code}" for code in level], "y": y})
    model = fw.train(table[:8000], "y", **QUICK)
    assert model.evaluate(table[8000:]).scores["r2"] > 0.85


def test_free_text_is_learned_from():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice([f"w{n}" for n in range(30)], 8)) for _ in range(400)]
    table = pl.DataFrame({"note": texts, "y": ["w7" in text.split() for text in texts]})
    model = fw.train(table, "y", **QUICK)
    assert model.columns == {"note": "text"}
    assert model.predict([{"note": "W7 w1 w2"}, {"note": "w3 w1 w2"}]).tolist() == [True, False]


def test_mae_gives_medians():
    random = np.random.default_rng(0)
    x = random.random(1500)
    table = pl.DataFrame({"x": x, "y": 5 * x + 20 * (random.random(1500) < 0.2)})
    model = fw.train(table, "y", metric="mae", **QUICK)
    assert model.predict({"x": 0.5})[0] == pytest.approx(2.5, abs=0.4)


def test_a_seed_and_a_count_of_trials_repeat_on_any_number_of_cores(table):
    settings = {"search": {"trials": 14}, "validation": {"folds": 2}, "seed": 5}
    one, two = (fw.train(table[:200], "churn", compute={"cores": n}, **settings) for n in (1, 2))
    assert len(one.leaderboard) == 14
    assert any("tuned" in entry.name for entry in one.leaderboard)
    np.testing.assert_array_equal(one.predict_proba(table), two.predict_proba(table))


@pytest.mark.parametrize("target", ["churn", "spend"])
def test_a_timed_runs_recipe_repeats_its_model(table, target, tmp_path):
    model = fw.train(table, target, time_budget=4, test=0.2)
    (tmp_path / "recipe.yaml").write_text(recipe_yaml(model.recipe))
    again = fw.train(table, recipe=tmp_path / "recipe.yaml")
    np.testing.assert_allclose(again.outputs(table), model.outputs(table), rtol=1e-6)


def test_test_rows_shape_nothing(table, new_rows):
    tested = fw.train(table, "churn", test=new_rows, **QUICK)
    untested = fw.train(table, "churn", **QUICK)
    np.testing.assert_array_equal(tested.predict_proba(new_rows), untested.predict_proba(new_rows))
    assert tested.test_scores == tested.evaluate(new_rows).scores


def test_a_faulty_test_table_is_refused(table):
    with pytest.raises(fw.DataError, match=r"test table.*'age'"):
        fw.train(table, "churn", test=table.drop("age"))


def test_refit_learns_from_the_new_rows_and_leaves_the_model_alone(regressor, new_rows):
    before = regressor.predict(new_rows)
    refitted = regressor.refit(new_rows.with_columns(pl.col("spend") * 10, extra=pl.col("age")))
    assert refitted.columns == regressor.columns
    assert np.median(refitted.predict(new_rows) / before) == pytest.approx(10, rel=0.1)
    np.testing.assert_array_equal(regressor.predict(new_rows), before)


def test_with_no_budget_one_is_chosen_and_recorded():
    model = fw.train(blobs([20, 20]), "label")
    assert any("budget to 10 seconds" in decision.what for decision in model.decisions)


def test_results_have_their_views(model, new_rows, tmp_path):
    for result in (model, model.leaderboard, model.decisions, model.evaluate(new_rows)):
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))
        assert "<table>" in result._repr_html_()
        result.to_html(tmp_path / "page.html")
        assert result.title() in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert model.leaderboard.to_polars().height == 6
    assert "LightGBM" in repr(model.leaderboard)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "chrun"}, "Did you mean 'churn'"),
        ({"time_budget": -1}, "time_budget"),
        ({"metric": "auc"}, "roc_auc"),
        ({"metric": "rmse"}, "regression needs numbers"),
        ({"metric": "rmse", "task": "classification"}, "not for classification"),
        ({"search": {"trails": 3}}, "search.trials"),
        ({"folds": 3}, "validation.folds"),
        ({"search": {"learners": ["lightgmb"]}}, "Did you mean 'lightgbm'"),
        ({"columns": {"drop": "agee"}}, "Did you mean 'age'"),
        ({"target": "customer_id"}, "too many for classes"),
        ({"target": "country"}, "only one class"),
        ({"target": "joined"}, "holds dates"),
    ],
)
def test_bad_settings_name_the_cause(table, settings, message):
    with pytest.raises(fw.FitwrightError, match=message):
        fw.train(table, **{"target": "churn", **settings})


def test_a_script_needs_no_main_guard_and_writes_and_prints_nothing(script, tmp_path):
    done = script("""
        import fitwright as fw
        open("runs.log", "a").write("run ")
        model = fw.train("example:wine", "cultivar", search={"trials": 4}, validation={"folds": 2})
        assert not [entry for entry in model.leaderboard if entry.reason]
    """)
    assert (done.stdout, done.stderr) == ("", "")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["runs.log", "script.py"]
    assert (tmp_path / "runs.log").read_text() == "run "


def test_training_works_where_no_worker_may_be_started(script):
    done = script("""
        import multiprocessing
        import fitwright as fw

        def count(_):
            return len(fw.train("example:wine", "cultivar", search={"trials": 2}).leaderboard)

        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.map(count, [0]))
    """)
    assert done.stdout == "[2]\n"


def test_units_and_times_of_day_are_amounts():
    n = np.random.default_rng(0).permutation(300)
    table = {
        "weight": [f"{k}.5 kg" for k in n],
        "at": [f"{k % 24}:{k % 60:02}" for k in n],
        "y": n + 20.0 * (n % 24),
    }
    model = fw.train(table, "y", **QUICK)
    assert model.columns == {"weight": "number", "at": "number"}
    assert model.predict({"weight": "100.5 kg", "at": "4:40 pm"})[0] == pytest.approx(420, abs=15)
    with pytest.raises(fw.SettingError, match="column's name"):
        fw.train(table, n)
