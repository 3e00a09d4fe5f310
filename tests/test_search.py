"""Folds and the blend."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitwright.measures.objectives import Logistic, Softmax, Squared
from fitwright.search.blend import Evidence, fit_blend
from fitwright.search.folds import Folds, even_order


def blended(objective, y, scores, costs, **options):
    evidence = Evidence(objective, y, scores, np.zeros(objective.width), np.arange(len(y)))
    return fit_blend(evidence, np.array(costs), **options)


@given(st.lists(st.integers(1, 80), min_size=2, max_size=6), st.integers(2, 10), st.integers(0, 99))
def test_folds_split_the_rows_evenly_in_the_classes(sizes, count, seed):
    y = np.repeat(np.arange(len(sizes)), sizes)
    order = even_order(y, True, seed)
    assert sorted(order) == list(range(len(y)))
    assert set(y[order[: len(sizes)]]) == set(y)
    folds = Folds.plan(y[order], len(sizes), True, count)
    assert sorted(folds.validated(order, folds.count)) == list(range(len(y)))
    for fold in range(folds.count):
        valid, training = order[folds.validation(fold)], folds.training(order, fold)
        assert sorted([*valid, *training]) == list(range(len(y)))
        expected = np.array(sizes) * len(valid) / len(y)
        assert np.abs(np.bincount(y[valid], minlength=len(sizes)) - expected).max() < len(sizes) + 2


def test_the_blend_averages_independent_errors_and_drops_noise():
    random = np.random.default_rng(0)
    y = random.normal(size=4000)
    errors = 0.3 * random.normal(size=(3, 4000))
    scores = np.array([y + errors[0], y + errors[1], errors[2]])[:, :, None]
    weights = blended(Squared(), y, scores, [1, 1, 1]).weights
    assert weights == pytest.approx([0.48, 0.48, 0], abs=0.03)


def test_of_two_near_equal_members_the_cheaper_stays():
    random = np.random.default_rng(0)
    signal = random.normal(size=5000)
    scores = (signal + 0.02 * random.normal(size=(2, 5000)))[:, :, None]
    y = signal + random.normal(size=5000)
    for costs in ([1, 100], [100, 1]):
        weights = blended(Squared(), y, scores, costs).weights
        assert np.flatnonzero(weights) == np.argmin(costs)


@pytest.mark.parametrize("objective", [Logistic(), Softmax(4)])
@pytest.mark.parametrize("confidence", [0.5, 3.0])
def test_the_blend_undoes_too_much_or_too_little_confidence(objective, confidence):
    random = np.random.default_rng(0)
    raw = 1.5 * random.normal(size=(20_000, objective.width))
    noise = (
        random.logistic(size=raw.shape) if objective.width == 1 else random.gumbel(size=raw.shape)
    )
    y = (
        (raw + noise > 0)[:, 0].astype(int)
        if objective.width == 1
        else (raw + noise).argmax(axis=1)
    )
    blend = blended(objective, y, confidence * raw[None], [1])
    assert blend.weights[0] == pytest.approx(1 / confidence, rel=0.06)
