"""Run one system on one table and print its measurements as a line of JSON.

`race.py` starts this file in a new process, with the Python of the system's own environment.
"""

from __future__ import annotations

import json
import pickle
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

METRICS = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}


@dataclass(frozen=True)
class Job:
    train: pd.DataFrame
    target: str
    task: str
    budget: float | None
    folder: Path

    @property
    def is_regression(self) -> bool:
        return self.task == "regression"


@dataclass(frozen=True)
class Ready:
    """A model in its best state for predicting, and saved in the job's folder."""

    predict: Callable[[pd.DataFrame], Any]
    classes: Any
    package: str


# Each system trains, then returns the step that readies its model. Only training is timed.
def train_fitwright(job: Job) -> Callable[[], Ready]:
    import fitwright as fw

    model = fw.train(
        job.train,
        target=job.target,
        task="regression" if job.is_regression else "classification",
        metric=METRICS[job.task],
        time_budget=job.budget,
    )

    def ready() -> Ready:
        model.save(job.folder / "model.fw")
        loaded = fw.load(job.folder / "model.fw")
        if job.is_regression:
            return Ready(loaded.predict, None, "fitwright")
        return Ready(loaded.predict_proba, loaded.classes_, "fitwright")

    return ready


def train_autogluon(job: Job) -> Callable[[], Ready]:
    from autogluon.tabular import TabularPredictor

    predictor = TabularPredictor(
        label=job.target,
        problem_type=job.task,
        eval_metric=METRICS[job.task],
        path=str(job.folder / "autogluon"),
        verbosity=0,
    ).fit(job.train, presets="best_quality_v150", time_limit=job.budget)

    def ready() -> Ready:
        predictor.delete_models(models_to_keep="best", dry_run=False)
        predictor.save_space()
        predictor.persist()
        if job.is_regression:
            return Ready(predictor.predict, None, "autogluon.tabular")
        return Ready(predictor.predict_proba, predictor.class_labels, "autogluon.tabular")

    return ready


def train_flaml(job: Job) -> Callable[[], Ready]:
    from flaml import AutoML

    automl = AutoML()
    automl.fit(
        dataframe=job.train,
        label=job.target,
        task="regression" if job.is_regression else "classification",
        metric=METRICS[job.task],
        time_budget=job.budget,
        verbose=0,
    )

    def ready() -> Ready:
        (job.folder / "flaml.pkl").write_bytes(pickle.dumps(automl))
        if job.is_regression:
            return Ready(automl.predict, None, "flaml")
        return Ready(automl.predict_proba, automl.classes_, "flaml")

    return ready


def train_catboost(job: Job) -> Callable[[], Ready]:
    from catboost import CatBoostClassifier, CatBoostRegressor

    features = job.train.drop(columns=job.target)
    text = list(features.select_dtypes(exclude=["number", "bool"]).columns)
    gaps = dict.fromkeys(text, "missing")
    kind = CatBoostRegressor if job.is_regression else CatBoostClassifier
    model = kind(cat_features=text, verbose=False, allow_writing_files=False)
    model.fit(features.fillna(gaps), job.train[job.target])

    def ready() -> Ready:
        model.save_model(str(job.folder / "model.cbm"))
        if job.is_regression:
            return Ready(lambda rows: model.predict(rows.fillna(gaps)), None, "catboost")
        return Ready(
            lambda rows: model.predict_proba(rows.fillna(gaps)), model.classes_, "catboost"
        )

    return ready


SYSTEMS = {
    "fitwright": train_fitwright,
    "autogluon": train_autogluon,
    "flaml": train_flaml,
    "catboost": train_catboost,
}


def split(path: str, spec: dict[str, Any]) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = pd.read_csv(path).drop(columns=spec.get("drop", []))
    table = table.dropna(subset=[spec["target"]]).reset_index(drop=True)
    order = np.random.RandomState(0).permutation(len(table))
    cut = len(table) // 4
    return table.iloc[order[cut:]].reset_index(drop=True), table.iloc[order[:cut]]


def loss(task: str, truth: pd.Series, predicted: Any, classes: Any) -> float:
    from sklearn.metrics import log_loss, roc_auc_score

    predicted = np.asarray(predicted, dtype=float)
    if task == "regression":
        return float(np.sqrt(np.mean((truth.to_numpy() - predicted) ** 2)))
    position = {label: index for index, label in enumerate(classes)}
    codes = truth.map(position).to_numpy()
    if task == "binary":
        return 1 - float(roc_auc_score(codes, predicted[:, 1]))
    shares = predicted / predicted.sum(axis=1, keepdims=True)
    return float(log_loss(codes, shares, labels=range(len(position))))


def median_seconds(predict: Callable[[pd.DataFrame], Any], inputs: list[pd.DataFrame]) -> float:
    times = []
    for rows in inputs:
        start = time.perf_counter()
        predict(rows)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(system: str, budget: float | None, path: str, spec: dict[str, Any]) -> dict[str, Any]:
    train, test = split(path, spec)
    rows = test.drop(columns=spec["target"])
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        finish = SYSTEMS[system](Job(train, spec["target"], spec["task"], budget, Path(folder)))
        fit_seconds = time.perf_counter() - start
        model = finish()
        predicted = model.predict(rows)
        single_rows = [rows.iloc[[index]] for index in range(min(30, len(rows)))]
        size = sum(file.stat().st_size for file in Path(folder).rglob("*") if file.is_file())
        return {
            "version": version(model.package),
            "rows": len(train) + len(test),
            "loss": loss(spec["task"], test[spec["target"]], predicted, model.classes),
            "fit_s": fit_seconds,
            "row_ms": 1000 * median_seconds(model.predict, single_rows),
            "rows_per_s": len(rows) / median_seconds(model.predict, [rows] * 3),
            "mb": size / 1e6,
        }


if __name__ == "__main__":
    print("\n" + json.dumps(measure(**json.loads(sys.argv[1]))))
