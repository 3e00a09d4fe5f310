"""One contract for every learner, step, objective and metric."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sklearn import linear_model, metrics, naive_bayes, neighbors, tree

from fitwright.features.rows import Rows
from fitwright.features.steps.registry import STEPS
from fitwright.learners.contract import Referee
from fitwright.learners.registry import LEARNERS
from fitwright.measures.metrics import METRICS, Outcome
from fitwright.measures.objectives import (
    Absolute,
    Logistic,
    Poisson,
    Quantile,
    Softmax,
    Squared,
    Tweedie,
)
from fitwright.model.file import load_model, save_model
from fitwright.search.candidate import Candidate
from fitwright.search.pipeline import at_round, fit_pipeline, pipeline_predictor

OBJECTIVES = [
    Squared(),
    Absolute(),
    Quantile(share=0.8),
    Poisson(),
    Tweedie(),
    Logistic(),
    Softmax(3),
    Squared(2),
    Logistic(2),
]
each_objective = pytest.mark.parametrize(
    "objective", OBJECTIVES, ids=lambda one: f"{one.name}{one.width}"
)


def candidate_of(name):
    steps = ("squash",) if "monotonic" in LEARNERS[name].TRAITS.cannot else ()
    settings = {"network": {"steps": 150}, "kernel": {"centres": 150}}.get(name, {})
    return Candidate(name, name, settings, steps)


def can(name, objective):
    cannot = LEARNERS[name].TRAITS.cannot
    return objective.name not in cannot and (objective.is_classification or "values" not in cannot)


def sample(objective, count, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, 5)).astype(np.float32)
    x[:, 1] = x[:, 0] + 0.3 * x[:, 1]
    x[:, 3] = random.integers(6, size=count)
    x[:, 4] = random.integers(20, size=count)
    signal = x[:, 0] + (x[:, 3] == 2) + 0.3 * random.normal(size=count)
    if objective.width == 2:
        signal = np.column_stack([signal, 0.5 - signal])
    y = (np.exp(signal / 2) if objective.link == "log" else signal).astype(np.float32)
    if objective.is_classification:
        y = np.digitize(signal, [0] if objective.link == "logit" else [-0.5, 0.5])
    x[::11, 2] = np.nan
    x.flags.writeable = False
    return Rows(x, np.array([0, 0, 0, 6, 0]), y, np.zeros(0), objective, seed=0)


class Stored:
    kind = "stored"
    from_state = dict

    def __init__(self, state):
        self.to_state = lambda: state


@pytest.mark.parametrize(
    ("name", "objective"),
    [(name, one) for name in LEARNERS for one in OBJECTIVES if can(name, one)],
    ids=str,
)
def test_learner(name, objective, tmp_path):
    rows, valid = sample(objective, 500, 0), sample(objective, 200, 1)
    candidate, referee = candidate_of(name), Referee(valid)
    pipeline, _ = fit_pipeline(candidate, rows, referee, zero=0)
    rounds = referee.best_round
    save_model(Stored(at_round(pipeline, rounds)), tmp_path / "m.fw")
    predict = pipeline_predictor(load_model(tmp_path / "m.fw", {"stored": Stored}))
    raw = predict(valid.x)

    guessing = objective.losses(valid.y, np.zeros_like(raw) + objective.prior(rows.y)).mean()
    assert objective.losses(valid.y, raw).mean() < 0.6 * guessing
    assert_allclose(raw, referee.scores[rounds], atol=1e-4, err_msg="reported scores")
    assert_allclose(predict(valid.x[3:4]), raw[3:4], atol=1e-9, err_msg="a row alone")
    assert np.isfinite(
        predict(np.array([[np.nan] * 5, [1e30, -1e30, 0, np.nan, 1e30]], np.float32))
    ).all()

    again, _ = fit_pipeline(candidate.with_settings(rounds=rounds), rows, Referee(), zero=0)
    repeated = pipeline_predictor(at_round(again, rounds))(valid.x)
    assert_allclose(repeated, raw, atol=1e-6, err_msg="the same rounds with no validation")
    assert LEARNERS[name].RANGES.keys() <= LEARNERS[name].DEFAULTS.keys()
    assert LEARNERS[name].microseconds(pipeline["state"], rounds) > 0


@pytest.mark.parametrize("name", LEARNERS)
def test_learner_past_its_deadline_stops_with_a_model(name):
    rows, referee = sample(Logistic(), 300, 0), Referee(sample(Logistic(), 50, 1), deadline=0)
    pipeline, _ = fit_pipeline(Candidate(name, name, steps=("squash",)), rows, referee, zero=0)
    assert referee.was_cut_short or LEARNERS[name].DEFAULTS["rounds"] == 1
    assert referee.rounds_done == 1
    assert np.isfinite(pipeline_predictor(at_round(pipeline, 1))(rows.x)).all()


def fitted(name, rows, rounds=60):
    candidate = candidate_of(name)
    rounds = min(rounds, LEARNERS[name].DEFAULTS["rounds"])
    pipeline, _ = fit_pipeline(candidate.with_settings(rounds=rounds), rows, Referee(), zero=0)
    return pipeline_predictor(at_round(pipeline, rounds))


@pytest.mark.parametrize("name", LEARNERS)
def test_learner_follows_the_weights(name):
    """Half of the rows have their labels turned round, and next to no weight."""
    rows, other = sample(Logistic(), 800, 0), sample(Logistic(), 300, 1)
    is_true = np.arange(800) % 2 == 0
    weights = np.where(is_true, 2, 1e-3).astype(np.float32)
    rows = replace(rows, y=np.where(is_true, rows.y, 1 - rows.y), weights=weights)
    assert metrics.roc_auc_score(other.y, fitted(name, rows, 8)(other.x)) > 0.85


@pytest.mark.parametrize("objective", [Squared(), Absolute(), Poisson(), Logistic()], ids=str)
@pytest.mark.parametrize(
    "name", [n for n, one in LEARNERS.items() if "monotonic" not in one.TRAITS.cannot]
)
def test_learner_keeps_to_its_slopes(name, objective):
    rows = replace(sample(objective, 400, 0), slopes=np.array([1, -1, 0, 0, 0]))
    predict, x = fitted(name, rows), np.array(rows.x[:40])
    for column, slope in ((0, 1), (1, -1)):
        swept = np.repeat(x, 30, axis=0)
        swept[:, column] = np.tile(np.linspace(-3, 3, 30), 40)
        steps = slope * np.diff(predict(swept).reshape(40, 30))
        assert steps.min() >= -1e-9
        assert steps.max() > 0 or column == 1


@pytest.mark.parametrize(
    ("name", "settings", "theirs"),
    [
        ("naive_bayes", {"smoothing": 0.0}, naive_bayes.GaussianNB(var_smoothing=0)),
        ("knn", {"neighbours": 15}, neighbors.KNeighborsClassifier(15, weights="distance")),
        (
            "decision_tree",
            {"depth": 2},
            tree.DecisionTreeClassifier(max_depth=2, min_samples_leaf=10),
        ),
    ],
)
def test_simple_learners_agree_with_scikit_learn(name, settings, theirs):
    rows, x = sample(Logistic(), 600, 0), np.nan_to_num(sample(Logistic(), 100, 1).x)
    rows = Rows(np.nan_to_num(rows.x), np.zeros(5, int), rows.y, np.zeros(0), Logistic(), seed=0)
    pipeline, _ = fit_pipeline(Candidate(name, name, settings), rows, Referee(), zero=0)
    ours = Logistic().output(pipeline_predictor(at_round(pipeline, 1))(x))[:, 0]
    assert_allclose(ours, theirs.fit(rows.x, rows.y).predict_proba(x)[:, 1], atol=0.012)


def test_linear_learner_agrees_with_scikit_learn():
    rows = sample(Logistic(), 400, 0)
    x = np.nan_to_num(rows.x)
    plain = Rows(x, np.zeros(5, int), rows.y, np.zeros(0), Logistic(), seed=0)
    candidate = Candidate("linear", "linear", {"rounds": 1, "first_penalty": 2.0})
    pipeline, _ = fit_pipeline(candidate, plain, Referee(), zero=0)
    theirs = linear_model.LogisticRegression(C=0.5, tol=1e-8, max_iter=1000).fit(x, rows.y)
    assert_allclose(pipeline_predictor(pipeline)(x)[:, 0], theirs.decision_function(x), atol=0.03)


@pytest.mark.parametrize(
    ("name", "objective"),
    [
        (name, one)
        for name in STEPS
        for one in (Softmax(3), Logistic(), Squared(), Logistic(2))[
            : 2 if name in ("smote", "class_weights") else 4
        ]
    ],
    ids=str,
)
def test_step(name, objective):
    rows, other = sample(objective, 300, 0), sample(objective, 40, 1)
    if name == "text_scores":
        rows = replace(rows, levels=np.array([0, 0, 0, -6, -20]))
    step = STEPS[name]
    state, made = step.fit(rows)
    applied = step.apply(state, other.x)
    assert made.x.dtype == applied.dtype == np.float32
    assert made.x.shape[1] == applied.shape[1] == len(made.levels)
    assert len(set(step.names(state, list("abcde")))) == applied.shape[1]
    assert_allclose(step.apply(state, other.x[7:8]), applied[7:8], rtol=1e-6)
    assert not np.isinf(step.apply(state, np.full((1, 5), np.nan, np.float32))).any()


@pytest.mark.parametrize("name", sorted(STEPS.keys() - {"text_scores"}))
def test_step_takes_a_table_with_nothing_to_work_on(name):
    x = np.array([[1, np.nan]] * 4, np.float32)
    rows = Rows(x, np.array([2, 0]), np.arange(4) % 2, np.zeros(0), Logistic(), seed=0)
    state, made = STEPS[name].fit(rows)
    assert STEPS[name].apply(state, x).shape == made.x.shape


@pytest.mark.parametrize(
    "objective", [one for one in OBJECTIVES if not one.is_classification], ids=str
)
def test_rounding_never_takes_a_perfect_fits_loss_below_zero(objective):
    y = sample(objective, 2000, 0).y
    raw = objective.expected(np.log(y) if objective.link == "log" else y)
    assert 0 <= objective.losses(y, raw).min() <= objective.losses(y, raw).max() < 0.01


@each_objective
def test_an_objectives_gradient_is_its_slope(objective):
    y = sample(objective, 8, 0).y
    raw = np.random.default_rng(0).normal(size=(8, objective.width))
    slopes = approx_fprime(
        raw.ravel(), lambda flat: objective.losses(y, flat.reshape(raw.shape)).sum()
    )
    assert_allclose(objective.gradient(y, raw).ravel(), slopes, atol=1e-4)


def assert_metrics(kind, outcome, references):
    assert references.keys() == {name for name, one in METRICS.items() if kind in one.kinds}
    for name, (function, predicted, options) in references.items():
        theirs = function(outcome.truth, predicted, sample_weight=outcome.weights, **options)
        assert METRICS[name].score(outcome) == pytest.approx(theirs), name


def weights_or_none(random):
    return random.random(40) + 0.1 if random.random() < 0.5 else None


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_metrics_of_classes_agree_with_scikit_learn(seed, classes):
    random = np.random.default_rng(seed)
    counts = random.integers(1, 5, size=(40, classes))  # few values, so there are ties
    shares = counts / counts.sum(axis=1, keepdims=True)
    wanted, chosen = shares[:, 1] if classes == 2 else shares, shares.argmax(axis=1)
    mean = {"average": "binary" if classes == 2 else "macro", "zero_division": 0}
    references = {
        "roc_auc": (metrics.roc_auc_score, wanted, {"multi_class": "ovr"}),
        "average_precision": (metrics.average_precision_score, wanted, {}),
        "log_loss": (metrics.log_loss, shares, {}),
        "accuracy": (metrics.accuracy_score, chosen, {}),
        "balanced_accuracy": (metrics.balanced_accuracy_score, chosen, {}),
        "f1": (metrics.f1_score, chosen, mean),
        "precision": (metrics.precision_score, chosen, mean),
        "recall": (metrics.recall_score, chosen, mean),
    }
    truth = random.permutation(40) % classes
    assert_metrics("classes", Outcome(truth, shares, chosen, weights_or_none(random)), references)


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_metrics_of_several_labels_agree_with_scikit_learn(seed, labels):
    random = np.random.default_rng(seed)
    truth = np.column_stack([random.permutation(40) % 3 == 0 for _ in range(labels)]).astype(int)
    shares = random.integers(1, 9, size=truth.shape) / 9
    chosen, mean = (shares > 0.5).astype(int), {"average": "macro", "zero_division": 0}

    def log_loss(truth, shares, **weights):
        return np.mean(
            [metrics.log_loss(*pair, **weights) for pair in zip(truth.T, shares.T, strict=True)]
        )

    references = {
        "roc_auc": (metrics.roc_auc_score, shares, {}),
        "average_precision": (metrics.average_precision_score, shares, {}),
        "log_loss": (log_loss, shares, {}),
        "accuracy": (metrics.accuracy_score, chosen, {}),
        "precision": (metrics.precision_score, chosen, mean),
        "recall": (metrics.recall_score, chosen, mean),
        "micro_f1": (metrics.f1_score, chosen, {"average": "micro"}),
        "macro_f1": (metrics.f1_score, chosen, mean),
        "hamming_loss": (metrics.hamming_loss, chosen, {}),
    }
    assert_metrics("labels", Outcome(truth, shares, chosen, weights_or_none(random)), references)


@given(st.integers(0, 10**6))
def test_metrics_of_values_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, guesses = random.poisson(2, 40).astype(float), random.random(40) + 0.5
    references = {
        "rmse": (metrics.root_mean_squared_error, guesses, {}),
        "mae": (metrics.mean_absolute_error, guesses, {}),
        "r2": (metrics.r2_score, guesses, {}),
        "pinball_loss": (metrics.mean_pinball_loss, guesses, {"alpha": 0.8}),
        "poisson_deviance": (metrics.mean_poisson_deviance, guesses, {}),
        "tweedie_deviance": (metrics.mean_tweedie_deviance, guesses, {"power": 1.3}),
    }
    outcome = Outcome(truth, guesses, guesses, weights_or_none(random), quantile=0.8, power=1.3)
    assert_metrics("values", outcome, references)
