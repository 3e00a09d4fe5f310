"""On random labels, no reported score may look better than chance."""

from functools import partial

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import fitwright as fw
from fitwright.features.rows import Rows
from fitwright.features.steps.registry import STEPS
from fitwright.measures.objectives import Logistic
from fitwright.search.blend import Evidence, cross_fitted, fit_blend


def noise(rows, seed):
    random = np.random.default_rng(seed)
    return pl.DataFrame(random.normal(size=(rows, 8))).with_columns(
        level=pl.Series([f"l{code}" for code in random.integers(0.4 * rows, size=rows)]),
        y=random.permutation(rows) % 2,
    )


def test_the_reported_score_stays_at_chance():
    settings = {"search": {"trials": 12}, "validation": {"folds": 3}}
    scores = [fw.train(noise(300, seed), "y", **settings).validation_scores for seed in range(6)]
    assert np.mean([score["roc_auc"] for score in scores]) == pytest.approx(0.5, abs=0.04)
    assert np.mean([score["log_loss"] for score in scores]) > np.log(2) - 0.003


def test_a_rows_own_label_never_shapes_its_code():
    random = np.random.default_rng(0)
    x = random.integers(400, size=(1000, 1)).astype(np.float32)
    y = random.integers(2, size=1000)

    def codes(y):
        rows = Rows(x, np.array([400]), y, np.zeros(0), Logistic(), seed=0)
        return STEPS["category_means"].fit(rows)[1].x[:, 1]

    before = codes(y)
    assert roc_auc_score(y, before) == pytest.approx(0.5, abs=0.06)
    for row in range(20):
        flipped = np.where(np.arange(1000) == row, 1 - y, y)
        assert codes(flipped)[row] == pytest.approx(before[row], abs=1e-6)


def test_the_blend_is_not_scored_on_what_it_was_fitted_to():
    random = np.random.default_rng(0)
    fitted, crossed = [], []
    for _ in range(10):
        y, scores = random.permutation(200) % 2, random.normal(size=(30, 200, 1))
        evidence = Evidence(Logistic(), y, scores, np.zeros(1), np.arange(200))
        weigh = partial(fit_blend, costs=np.ones(30))
        fitted.append(roc_auc_score(y, weigh(evidence).apply(scores, np.zeros(1))))
        crossed.append(roc_auc_score(y, cross_fitted(evidence, weigh)))
    assert np.mean(fitted) > 0.6
    assert np.mean(crossed) == pytest.approx(0.5, abs=0.04)


def test_copies_of_a_row_do_not_flatter_the_scores():
    table = pl.concat([noise(400, 0)] * 3)
    model = fw.train(table, "y", test=0.3, search={"trials": 2})
    assert model.validation_scores["roc_auc"] < 0.6
    assert model.test_scores["roc_auc"] < 0.65
    assert any(note.setting == "validation.group_copies" for note in model.decisions)


def test_rows_that_are_alike_by_chance_are_not_copies():
    level = np.arange(1000) % 100
    model = fw.train(
        {"level": [f"l{n}" for n in level], "y": level * 37 % 101}, "y", search={"trials": 2}
    )
    assert model.validation_scores["r2"] > 0.95


def test_selection_among_5000_noise_columns_stays_at_chance():
    scores = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        table = pl.DataFrame(random.normal(size=(200, 5000))).with_columns(
            y=random.permutation(200) % 2
        )
        settings = {
            "selection": {"method": "f_test", "keep": 20 if seed % 2 else None},
            "validation": {"folds": 4},
        }
        model = fw.train(table, "y", search={"trials": 1, "ensemble": "single"}, **settings)
        scores.append(model.validation_scores["roc_auc"])
    curves = [point.score for point in fw.select_features(table, "y", **settings).curve]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.06)
    assert np.mean(curves) == pytest.approx(0.5, abs=0.08)


@pytest.mark.filterwarnings("ignore:.*unbalanced")
@pytest.mark.parametrize("balance", ["smote", "weights"])
def test_balancing_190_and_10_rows_stays_at_chance(balance):
    scores = []
    for seed in range(8):
        table = noise(200, seed).with_columns(y=pl.int_range(200) < 10)
        search = {"learners": ["knn"], "trials": 1, "ensemble": "single"}
        model = fw.train(
            table, "y", objective={"balance": balance}, search=search, validation={"folds": 5}
        )
        assert model.out_of_fold["row"].to_list() == list(range(1, 201))
        scores.append(model.validation_scores["roc_auc"])
    assert np.mean(scores) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(
    "settings",
    [
        {"features": {"always": ["arithmetic", "group_aggregates", "transforms", "frequencies"]}},
        {"objective": {"self_training": True}},
        {"search": {"ensemble": "stacking"}},
        {"metric": "balanced_accuracy"},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_no_stage_lifts_random_labels_above_chance(settings):
    scores = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        table = noise(600, seed).with_columns(
            pl.when(pl.int_range(600) < 300).then("y"),
            text=pl.Series(
                [" ".join(f"w{n}" for n in random.integers(500, size=6)) for _ in range(600)]
            ),
        )
        search = {"trials": 2, **settings.get("search", {})}
        table = table if "objective" in settings else table[:300]
        model = fw.train(table, "y", **{**settings, "search": search, "validation": {"folds": 3}})
        scores.append(model.validation_scores[model.metric])
    assert np.mean(scores) == pytest.approx(0.5, abs=0.045)
