"""`AutoClassifier` and `AutoRegressor` in scikit-learn."""

import pickle

import numpy as np
import pytest
from sklearn import datasets
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import fitwright as fw


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [fw.AutoClassifier, fw.AutoRegressor])
def test_check_estimator(estimator):
    results = check_estimator(estimator(trials=2), on_fail=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_in_a_pipeline_in_a_parallel_search():
    x, y = datasets.load_wine(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), fw.AutoClassifier())
    search = GridSearchCV(
        pipeline, {"autoclassifier__trials": [1, 2]}, cv=2, n_jobs=2, error_score="raise"
    )
    assert search.fit(x, y).best_score_ > 0.9


def test_raw_frames_keep_their_kinds(table):
    frame = table.to_pandas()
    x, y = frame.drop(columns=["spend"]), frame["spend"]
    assert cross_val_score(fw.AutoRegressor(trials=2), x, y, cv=2).min() > 0.85
    fitted = fw.AutoRegressor(trials=2).fit(x, y)
    assert fitted.model_.columns["joined"] == "date"
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(x), fitted.predict(x))
