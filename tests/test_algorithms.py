"""Learners by name, tuning, the ends of a search, ensembles and limits."""

import itertools

import numpy as np
import polars as pl
import pytest
from tables import QUICK, customers, said, saved_and_loaded

import fitwright as fw
from fitwright.learners.registry import LEARNERS

TWO_FOLDS = {"validation": {"folds": 2}}


def tuned(table, learner, trials=None, **search):
    settings = {"learners": [learner], "trials": trials, **search}
    return fw.train(table, "churn", search=settings, **TWO_FOLDS)


@pytest.mark.parametrize("name", LEARNERS)
def test_each_learner_trains_by_name_and_is_saved(name, table, new_rows, tmp_path):
    model = saved_and_loaded(tuned(table, name, 1), tmp_path, new_rows)
    assert {entry.learner for entry in model.leaderboard} == {name}
    assert model.evaluate(new_rows).score > 0.78


def test_learners_go_by_their_usual_names_and_each_gets_a_turn(table):
    names = ["LightGBM", "Random Forest", "logistic-regression", "SVM"]
    model = fw.train(table, "churn", search={"learners": names, "trials": 4}, **TWO_FOLDS)
    assert {e.learner for e in model.leaderboard} == {
        "lightgbm",
        "random_forest",
        "linear",
        "kernel",
    }


def test_a_grid_tries_each_point_once_and_ends(table):
    ranges = {"decision_tree": {"depth": [2, 3, 5], "leaf_rows": "4,25"}}
    model = tuned(table, "decision_tree", 50, tuning="grid", ranges=ranges)
    points = [(e.settings["depth"], e.settings["leaf_rows"]) for e in model.leaderboard]
    assert set(points) == set(itertools.product([2, 3, 5], [4, 25]))
    assert len(points) == 6
    assert "nothing more to try" in said(model, "search.tuning")


@pytest.mark.parametrize("method", ["nearby", "optuna", "random"])
def test_tuning_keeps_to_the_users_ranges_and_repeats_on_any_cores(method, table):
    ranges = {"knn": {"neighbours": "20..60", "closeness": 0.5}}
    search = {"learners": ["knn"], "trials": 11, "tuning": method, "ranges": ranges}
    one, two = (
        fw.train(table, "churn", search=search, compute={"cores": n}, **TWO_FOLDS) for n in (1, 2)
    )
    counts = [entry.settings["neighbours"] for entry in one.leaderboard]
    assert len(counts) == 11
    assert len(set(counts)) >= 8
    assert 20 <= min(counts) < max(counts) <= 60
    assert {entry.settings["closeness"] for entry in one.leaderboard} == {0.5}
    np.testing.assert_array_equal(one.predict_proba(table), two.predict_proba(table))


def test_optuna_moves_towards_the_better_settings():
    x = np.random.default_rng(0).random(600)
    table = {"x": x, "y": np.sin(40 * x)}
    ranges = {"kernel": {"sharpness": "0.001..100000", "centres": 60}}

    def late_scores(method):
        search = {"learners": ["kernel"], "trials": 26, "tuning": method, "ranges": ranges}
        board = fw.train(table, "y", search=search, **TWO_FOLDS).leaderboard
        return [e.score for e in board if "tuned" in e.name and int(e.name.split()[-1]) > 10]

    assert np.median(late_scores("optuna")) < np.median(late_scores("random"))


def test_a_pinned_rate_is_not_raised_to_meet_the_time():
    search = {"learners": ["lightgbm"], "ranges": {"lightgbm": {"rate": 0.001}}}
    model = fw.train(customers(20_000), "churn", time_budget=3, search=search)
    assert {entry.settings["rate"] for entry in model.leaderboard} == {0.001}


def test_with_no_tuning_only_the_portfolio_is_tried(table):
    assert len(tuned(table, "knn", 20, tuning="none").leaderboard) == 2


def test_a_search_ends_on_a_score(table):
    model = fw.train(table, "churn", search={"trials": 40, "stop_at_score": 0.8}, **TWO_FOLDS)
    assert model.validation_scores["roc_auc"] >= 0.8
    assert len(model.leaderboard) == 3
    assert "good enough" in said(model, "search.stop_at_score")
    assert len(tuned(table, "knn", 7, stop_at_score=0.99).leaderboard) == 7


def test_a_search_ends_on_no_progress(table):
    model = tuned(table, "naive_bayes", 50, patience=3)
    assert len(model.leaderboard) == 4
    assert "stopped gaining" in said(model, "search.patience")


def test_bagging_keeps_every_folds_fit_and_single_keeps_one_member(table, new_rows, tmp_path):
    bagged = saved_and_loaded(tuned(table, "lightgbm", 3, ensemble="bagging"), tmp_path, new_rows)
    for model in (bagged, bagged.refit(new_rows)):
        assert {tuple(fit.fold for fit in one.fits) for one in model.recipe.found.members} == {
            (0, 1)
        }
    single = fw.train(
        table, "churn", search={"trials": 4, "ensemble": "single"}, metric="log_loss", **TWO_FOLDS
    )
    assert [(e.name, e.weight) for e in single.leaderboard if e.weight] == [
        (single.leaderboard[0].name, 1)
    ]


def test_stacking_is_kept_where_it_wins_and_only_there(tmp_path):
    random = np.random.default_rng(0)
    a, b, noise = random.normal(size=(3, 3000))
    search = {"learners": ["linear"], "trials": 1, "ensemble": "stacking"}
    table = pl.DataFrame({"a": a, "b": b, "y": a + 3 * (a * b > 0) + 0.3 * noise})
    model = fw.train(table[:2000], "y", search=search, test=table[2000:])
    assert model.test_scores["r2"] > 0.85
    assert model.validation_scores["r2"] == pytest.approx(model.test_scores["r2"], abs=0.05)
    assert (
        saved_and_loaded(model, tmp_path, table).refit(table[:1000]).evaluate(table).scores["r2"]
        > 0.8
    )
    again = fw.train(table[:2000], **model.recipe.model_dump(exclude_defaults=True))
    np.testing.assert_allclose(again.predict(table), model.predict(table), atol=1e-6)
    plain = fw.train(table.with_columns(y=a + noise), "y", search=search)
    assert "Did not stack" in said(plain, "search.ensemble")


def test_a_limit_on_size_is_kept(tmp_path):
    x = np.random.default_rng(0).normal(size=(3000, 4))
    table = pl.DataFrame(x).with_columns(y=np.sin(3 * x[:, 0]) * x[:, 1] + (x[:, 2] > 0))
    sizes = []
    for limit in (None, 0.04):
        model = fw.train(table, "y", search={"trials": 7, "max_size_mb": limit}, **TWO_FOLDS)
        model.save(tmp_path / "model.fw")
        sizes.append((tmp_path / "model.fw").stat().st_size)
    assert sizes[1] <= 40_000 < sizes[0]
    assert model.validation_scores["r2"] > 0.6


def test_a_limit_on_prediction_time_leaves_out_the_slow_member(table, own_code):
    search = {"learners": ["naive_bayes", own_code.Slow], "trials": 2}
    free, limited = (
        fw.train(table, "churn", search=search | limit, **TWO_FOLDS)
        for limit in ({}, {"max_predict_ms": 150})
    )
    assert "Own Slow" in [member.name for member in free.recipe.found.members]
    assert [member.name for member in limited.recipe.found.members] == ["Naive Bayes"]


@pytest.mark.parametrize(
    ("search", "message"),
    [
        ({"max_size_mb": 0.001}, "smallest takes"),
        ({"max_predict_ms": 0.0001}, "quickest takes"),
        ({"ranges": {"lightgbm": {"leafs": 3}}}, "Did you mean 'leaves'"),
        ({"ranges": {"lightgbm": {"leaves": "64..8"}}}, "lower first"),
        ({"ranges": {"lightgbm": {"leaves": 2.5}}}, "whole number"),
        ({"ranges": {"lightgbm": {"row_share": "0.5..2"}}}, "a share"),
        ({"ranges": {"knn": {"neighbours": 3}}}, "Add it to search.learners"),
        ({"ranges": {"lightgbm": {"learning_rate": 0.1}}}, "Did you mean 'rate'"),
        ({"tuning": "bayes"}, "optuna"),
        ({"learners": ["naive_bayes"]}, "predicts only classes"),
        ({"ensemble": "stacking", "max_size_mb": 1}, "Stacking cannot"),
    ],
)
def test_settings_that_cannot_be_met_name_the_cause(table, search, message):
    with pytest.raises(fw.FitwrightError, match=message):
        fw.train(table, "spend", **{**QUICK, "search": {"trials": 2, **search}})


def test_an_absent_extra_gives_the_command_that_installs_it(script):
    done = script(
        """
        import sys
        import fitwright as fw
        sys.modules["xgboost"] = None
        fw.train("example:wine", "cultivar", search={"learners": ["xgboost"]})
    """,
        status=1,
    )
    assert "pip install 'fitwright[xgboost]'" in done.stderr


def test_a_few_trials_go_to_what_was_asked_for_or_say_what_they_missed(table):
    board = tuned(table, "lightgbm", 4, tuning="random").leaderboard
    assert sum("tuned" in entry.name for entry in board) == 3
    with pytest.warns(fw.FitwrightWarning, match="Did not try 'lightgbm'"):
        fw.train(table, "churn", search={"learners": ["knn", "lightgbm"], "trials": 1})


def test_a_refit_that_outgrows_its_limit_says_so(table):
    model = tuned(table, "knn", 1, max_size_mb=0.04)
    with pytest.warns(fw.FitwrightWarning, match="past its limits"):
        model.refit(customers(5000))
