"""A user's own learners and metrics."""

import json
from functools import partial

import numpy as np
import pytest
from sklearn import metrics
from sklearn.svm import SVC, SVR
from tables import QUICK, said, saved_and_loaded

import fitwright as fw


def test_any_scikit_learn_estimator_trains_and_says_what_saving_needs(table, tmp_path):
    search = {"learners": [SVR(C=3.0)], "trials": 3, "ranges": {"SVR": {"epsilon": "0.01..0.3"}}}
    with pytest.warns(fw.FitwrightWarning, match="cannot be saved.*to_state"):
        model = fw.train(table, "spend", search=search, test=0.3)
    assert model.test_scores["r2"] > 0.8
    assert {entry.settings["C"] for entry in model.leaderboard} == {3.0}
    assert len({entry.settings["epsilon"] for entry in model.leaderboard}) == 3
    with pytest.raises(fw.OutputError, match="to_state and from_state"):
        model.save(tmp_path / "model.fw")
    assert not list(tmp_path.iterdir())


def test_an_own_learner_is_saved_by_path_and_loaded_only_on_trust(
    table, new_rows, own_code, tmp_path
):
    model = fw.train(table, "churn", search={"learners": [own_code.Logit], "trials": 1})
    loaded = saved_and_loaded(model, tmp_path, new_rows, trust=True)
    assert loaded.refit(new_rows).evaluate(table).score > 0.85
    with pytest.raises(fw.ModelFileError, match=r"my_code:Logit.*trust=True"):
        fw.load(tmp_path / "model.fw")


def test_a_class_in_a_script_works_in_the_workers(script):
    done = script("""
        import fitwright as fw

        class Mean:
            def fit(self, x, y): self.mean = y.mean()
            def predict(self, x): return 0 * x[:, 0] + self.mean
            def to_state(self): return {"mean": self.mean}
            @classmethod
            def from_state(cls, state):
                new = cls()
                new.mean = state["mean"]
                return new

        search = {"learners": [Mean, "linear"], "trials": 2}
        model = fw.train("example:diabetes", "progression", search=search)
        model.take("Own Mean").save("mean.fw")
        print(fw.load("mean.fw", trust=True).predict("example:diabetes")[0].round())
    """)
    assert done.stdout == "152.0\n"


def test_the_command_line_imports_code_only_on_trust(cli, table, own_code, tmp_path):
    table.write_csv(tmp_path / "t.csv")
    train = "train t.csv --target churn --learner my_code:Logit --metric my_code:profit --trials 1"
    assert "--trust" in cli(*train.split(), status=2).stderr
    result = json.loads(cli(*train.split(), "--trust", "--out", "run", "--json").stdout)
    assert result["test_scores"]["profit"] > 2
    assert "--trust" in cli("predict", "run", "t.csv", "--out", "p.csv", status=2).stderr
    assert "--trust" in cli("train", "--recipe", "run/recipe.yaml", status=2).stderr
    assert "--trust" in cli("resume", "run", status=2).stderr
    cli("predict", "run", "t.csv", "--out", "p.csv", "--trust")


def test_a_metric_of_labels_tunes_the_threshold(table, new_rows, own_code, tmp_path):
    model = fw.train(table, "churn", metric=own_code.profit, **QUICK)
    assert 0.03 < model.threshold < 0.25
    expected = own_code.profit(new_rows["churn"].to_numpy(), model.predict(new_rows))
    assert (
        saved_and_loaded(model, tmp_path, new_rows, trust=True).evaluate(new_rows).score == expected
    )
    with pytest.warns(fw.FitwrightWarning, match="trust=True"):
        assert fw.load(tmp_path / "model.fw").evaluate(new_rows).score is None


@pytest.mark.parametrize(
    ("metric", "target", "words"),
    [
        (
            metrics.roc_auc_score,
            "churn",
            "probabilities by roc_auc_score. Right answers show that higher",
        ),
        (partial(metrics.fbeta_score, beta=2, pos_label="yes"), "churn", "labels by fbeta_score"),
        (lambda actual, predicted: np.abs(actual - predicted).max(), "spend", "lower is better"),
    ],
)
def test_what_a_metric_reads_and_its_direction_are_found(metric, target, words, table, tmp_path):
    model = saved_and_loaded(
        fw.train(table, target, metric=metric, **QUICK), tmp_path, table, trust=True
    )
    assert words in said(model, "metric")
    assert model.validation_scores[model.metric] > 0.7


def test_a_metric_of_values_chooses_the_blend():
    x = np.random.default_rng(0).normal(size=1500)
    table = {"x": x, "y": x + 30 * (x > 2)}
    search = {"learners": ["linear", "decision_tree"], "trials": 2}

    def near_the_line(actual, predicted):
        return np.abs(predicted - np.poly1d(np.polyfit(x, table["y"], 1))(actual))[
            actual < 2
        ].mean()

    near_the_line.higher_is_better = False
    usual, steered = (fw.train(table, "y", metric=m, search=search) for m in (None, near_the_line))
    assert usual.recipe.found.members[0].learner == "decision_tree"
    assert [member.learner for member in steered.recipe.found.members] == ["linear"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"metric": metrics.r2_score}, "r2_score failed with ValueError"),
        ({"metric": lambda actual, predicted: 1}, "unclear which way"),
        ({"metric": "nowhere:score", "trust": True}, "Cannot import"),
        ({"search": {"learners": [dict]}}, "needs the methods fit"),
        ({"search": {"learners": [SVR(), SVR(C=2)]}}, "Two learners"),
    ],
)
def test_code_that_cannot_be_used_names_the_cause(table, settings, message):
    with pytest.raises(fw.SettingError, match=message):
        fw.train(table, "churn", **settings)


@pytest.mark.parametrize(
    ("metric", "ours"),
    [(metrics.roc_auc_score, "roc_auc"), (metrics.log_loss, "log_loss"), (metrics.f1_score, "f1")],
)
def test_a_metric_is_of_the_positive_class(table, metric, ours):
    positive = {"positive_class": np.str_("no")}
    scores = fw.train(table, "churn", metric=metric, prediction=positive, **QUICK).validation_scores
    assert next(iter(scores.values())) == pytest.approx(scores[ours])


def test_an_instance_keeps_its_settings_through_a_save(table, own_code, tmp_path):
    model = fw.train(table, "churn", search={"learners": [own_code.Logit(1e-3)], "trials": 1})
    refitted = saved_and_loaded(model, tmp_path, table, trust=True).refit(table)
    np.testing.assert_allclose(refitted.predict_proba(table), model.predict_proba(table), atol=1e-6)
    with pytest.raises(fw.SettingError, match="Did you mean 'strength'"):
        fw.train(
            table,
            "churn",
            search={"learners": own_code.Logit, "ranges": {"Logit": {"strenght": 1}}},
        )


@pytest.mark.filterwarnings("ignore:.*cannot be saved")
def test_margins_serve_where_there_are_no_probabilities(table):
    assert (
        fw.train(table, "churn", search={"learners": SVC(), "trials": 1}).validation_scores[
            "roc_auc"
        ]
        > 0.8
    )


def test_a_state_that_no_file_can_hold_is_named_at_the_first_fit(table, own_code, tmp_path):
    with pytest.raises(fw.TrainingError, match=r"to_state gave \{1: 2\}"):
        fw.train(
            table, "churn", search={"learners": own_code.Odd, "trials": 1}, out=tmp_path / "run"
        )
    assert not list(tmp_path.glob("run/**/*.*"))
