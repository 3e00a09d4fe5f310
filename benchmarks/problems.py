"""Text, several labels, images, rows with no label and intervals, each on a 25% test split.

Every model is trained through Python and through the command line, saved, and loaded to be scored.
"""

import argparse
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn import datasets, metrics

import fitwright as fw

Figures = Iterator[tuple[str, float]]


def halves(table: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    order = np.random.RandomState(0).permutation(table.height)
    return table[order[table.height // 4 :]], table[order[: table.height // 4]]


class Bench:
    def __init__(self, data: Path, folder: Path, seconds: float, doors: list[str]) -> None:
        self.data, self.folder, self.seconds, self.doors = data, folder, seconds, doors

    def models(self, table: pl.DataFrame, targets: list[str], **switches: str) -> Iterator[Any]:
        """`switches` gives the group of each setting that is turned on."""
        if "python" in self.doors:
            groups = {group: {name: True} for name, group in switches.items()}
            fw.train(table, targets, time_budget=self.seconds, **groups).save(self.folder / "m.fw")
            yield "python", fw.load(self.folder / "m.fw")
        if "command" in self.doors:
            table.write_csv(self.folder / "t.csv")
            command = ["train", "t.csv", f"--time-budget={self.seconds}", "--test-share=0"]
            command += [f"--target={target}" for target in targets] + ["--out=run", "--overwrite"]
            command += [f"--{name.replace('_', '-')}" for name in switches]
            subprocess.run(
                [sys.executable, "-m", "fitwright", *command],
                cwd=self.folder,
                check=True,
                capture_output=True,
            )
            yield "command", fw.load(self.folder / "run")


def text(bench: Bench) -> Figures:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    train, test = halves(fw.read(bench.data / "text/sms_spam.csv.gz"))
    for door, model in bench.models(train, ["label"]):
        yield (
            f"sms_spam AUC, {door}",
            metrics.roc_auc_score(test["label"], model.predict_proba(test)[:, 1]),
        )
    peer = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(train["text"], train["label"])
    yield (
        "sms_spam AUC, TF-IDF and logistic",
        metrics.roc_auc_score(test["label"], peer.decision_function(test["text"])),
    )


def labels(bench: Bench) -> Figures:
    from lightgbm import LGBMClassifier

    for name, count in {"yeast": 14, "emotions": 6}.items():
        train, test = halves(fw.read(bench.data / f"multilabel/{name}.csv.gz"))
        targets = train.columns[-count:]
        x, new = train.drop(targets).to_numpy(), test.drop(targets).to_numpy()
        answers = {door: model.predict(test) for door, model in bench.models(train, targets)}
        each = [LGBMClassifier(verbosity=-1).fit(x, train[one]).predict(new) for one in targets]
        for system, chosen in {**answers, "LightGBM": np.column_stack(each)}.items():
            yield (
                f"{name} micro-F1, {system}",
                metrics.f1_score(test[targets], chosen, average="micro"),
            )


def images(bench: Bench) -> Figures:
    from PIL import Image

    digits = datasets.load_digits()
    paths = [str(bench.folder / f"{at}.png") for at in range(len(digits.target))]
    for path, pixels in zip(paths, digits.images, strict=True):
        Image.fromarray((pixels * 15.9).astype(np.uint8)).save(path)
    train, test = halves(pl.DataFrame({"image": paths, "digit": digits.target}))
    for door, model in bench.models(train, ["digit"]):
        yield f"digits accuracy, {door}", metrics.accuracy_score(test["digit"], model.predict(test))


def unlabelled(bench: Bench) -> Figures:
    train, test = halves(fw.read(next(bench.data.glob("tables/letter.csv*"))))
    train = train.with_columns(pl.when(pl.int_range(pl.len()) < pl.len() // 20).then("class"))
    for way, switches in {"without": {}, "with": {"self_training": "objective"}}.items():
        for door, model in bench.models(train, ["class"], **switches):
            for metric in ("log_loss", "accuracy"):
                yield (
                    f"letter {metric} {way} self-training, {door}",
                    model.evaluate(test).scores[metric],
                )


def intervals(bench: Bench) -> Figures:
    for name, target in {
        "california_housing": "median_house_value",
        "king_county": "price",
    }.items():
        table = fw.read(next(bench.data.glob(f"tables/{name}.csv*")))
        train, test = halves(table.drop("id", strict=False))
        for door, model in bench.models(train, [target]):
            lower, upper = model.predict_interval(test).T
            yield (
                f"{name} coverage at 90%, {door}",
                test[target].is_between(pl.Series(lower), pl.Series(upper)).mean(),
            )


JOBS: dict[str, Callable[[Bench], Figures]] = {
    job.__name__: job for job in (text, labels, images, unlabelled, intervals)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with tables/, text/ and multilabel/")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument(
        "--doors", nargs="+", choices=["python", "command"], default=["python", "command"]
    )
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for job in options.jobs:
            for what, figure in JOBS[job](
                Bench(options.data, Path(folder), options.seconds, options.doors)
            ):
                print(f"| {what} | {figure:.4f} |", flush=True)


if __name__ == "__main__":
    main()
