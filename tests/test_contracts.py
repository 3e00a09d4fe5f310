"""One contract for every learner, step, objective and metric."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sklearn import linear_model, metrics

from fitwright.features.rows import Rows
from fitwright.features.steps.registry import STEPS
from fitwright.learners.contract import Referee
from fitwright.learners.registry import LEARNERS
from fitwright.measures.metrics import METRICS, score
from fitwright.measures.objectives import Absolute, Logistic, Softmax, Squared
from fitwright.model.file import load_model, save_model
from fitwright.search.candidate import Candidate, at_round, fit_pipeline, pipeline_predictor

OBJECTIVES = [Squared(), Absolute(), Logistic(), Softmax(3)]
each_objective = pytest.mark.parametrize("objective", OBJECTIVES, ids=lambda one: one.name)


def sample(objective, count, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, 5)).astype(np.float32)
    x[:, 1] = x[:, 0] + 0.3 * x[:, 1]
    x[:, 3] = random.integers(6, size=count)
    x[:, 4] = random.integers(20, size=count)
    signal = x[:, 0] + (x[:, 3] == 2) + 0.3 * random.normal(size=count)
    y = signal.astype(np.float32)
    if objective.is_classification:
        y = np.digitize(signal, [0] if objective.width == 1 else [-0.5, 0.5])
    x[::11, 2] = np.nan
    x.flags.writeable = False
    return Rows(x, np.array([0, 0, 0, 6, 0]), y, np.zeros(0), objective, seed=0)


class Stored:
    kind = "stored"
    from_state = dict

    def __init__(self, state):
        self.to_state = lambda: state


@each_objective
@pytest.mark.parametrize("name", LEARNERS)
def test_learner(name, objective, tmp_path):
    rows, valid = sample(objective, 500, 0), sample(objective, 200, 1)
    steps = ("squash",) if name in ("linear", "network") else ()
    candidate = Candidate(name, name, {"steps": 150} if name == "network" else {}, steps)
    referee = Referee(valid)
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
    rows, referee = sample(Squared(), 300, 0), Referee(sample(Squared(), 50, 1), deadline=0)
    pipeline, _ = fit_pipeline(Candidate(name, name, steps=("squash",)), rows, referee, zero=0)
    assert referee.was_cut_short
    assert referee.rounds_done == 1
    assert np.isfinite(pipeline_predictor(at_round(pipeline, 1))(rows.x)).all()


def test_linear_learner_agrees_with_scikit_learn():
    rows = sample(Logistic(), 400, 0)
    x = np.nan_to_num(rows.x)
    plain = Rows(x, np.zeros(5, int), rows.y, np.zeros(0), Logistic(), seed=0)
    candidate = Candidate("linear", "linear", {"rounds": 1, "first_penalty": 2.0})
    pipeline, _ = fit_pipeline(candidate, plain, Referee(), zero=0)
    theirs = linear_model.LogisticRegression(C=0.5, tol=1e-8, max_iter=1000).fit(x, rows.y)
    assert_allclose(pipeline_predictor(pipeline)(x)[:, 0], theirs.decision_function(x), atol=0.03)


@each_objective
@pytest.mark.parametrize("name", STEPS)
def test_step(name, objective):
    rows, other = sample(objective, 300, 0), sample(objective, 40, 1)
    state, made = STEPS[name].fit(rows)
    applied = STEPS[name].apply(state, other.x)
    assert made.x.dtype == applied.dtype == np.float32
    assert made.x.shape[1] == applied.shape[1] == len(made.levels)
    np.testing.assert_array_equal(STEPS[name].apply(state, other.x[7:8]), applied[7:8])


@each_objective
def test_an_objectives_gradient_is_its_slope(objective):
    y = sample(objective, 8, 0).y
    raw = np.random.default_rng(0).normal(size=(8, objective.width))
    slopes = approx_fprime(
        raw.ravel(), lambda flat: objective.losses(y, flat.reshape(raw.shape)).sum()
    )
    assert_allclose(objective.gradient(y, raw).ravel(), slopes, atol=1e-4)


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_metrics_agree_with_scikit_learn(seed, classes):
    random = np.random.default_rng(seed)
    truth = random.permutation(40) % classes
    counts = random.integers(1, 5, size=(40, classes))  # few values, so there are ties
    shares = counts / counts.sum(axis=1, keepdims=True)
    wanted = shares[:, 1] if classes == 2 else shares
    values, guesses = random.normal(size=(2, 40))
    references = {
        "roc_auc": metrics.roc_auc_score(truth, wanted, multi_class="ovr"),
        "average_precision": metrics.average_precision_score(truth, wanted),
        "log_loss": metrics.log_loss(truth, shares),
        "accuracy": metrics.accuracy_score(truth, shares.argmax(axis=1)),
        "rmse": metrics.root_mean_squared_error(values, guesses),
        "mae": metrics.mean_absolute_error(values, guesses),
        "r2": metrics.r2_score(values, guesses),
    }
    for name, metric in METRICS.items():
        pair = (values, guesses) if metric.task == "regression" else (truth, shares)
        assert score(name, *pair) == pytest.approx(references[name])
