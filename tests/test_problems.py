"""Several targets, rows with no label, text and images."""

import base64
import json
import shutil
from importlib.util import find_spec

import numpy as np
import polars as pl
import pytest
from PIL import Image
from sklearn import datasets, metrics
from tables import QUICK, said, saved_and_loaded

import fitwright as fw

EVERY_LEARNER = {"search": {"trials": 12}, "validation": {"folds": 2}}
LINE = {"search": {"learners": ["linear"], "trials": 1}}
needs_pretrained = pytest.mark.skipif(
    not find_spec("transformers"), reason="needs the pretrained extra"
)


def several(rows, seed):
    random = np.random.default_rng(seed)
    a, b, c, d = random.normal(size=(4, rows))
    return pl.DataFrame(
        {
            "a": a,
            "b": b,
            "up": np.where(a + 0.3 * c > 0, "yes", "no"),
            "far": (b + 0.3 * d > 1) * 1,
            "big": 1e6 * (a + 0.1 * c),
            "tiny": 1e-3 * (b + 0.1 * d),
        }
    )


@pytest.fixture(scope="module")
def digits(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("digits"), datasets.load_digits()
    for at, (pixels, label) in enumerate(zip(found.images, found.target, strict=True)):
        (folder / str(label)).mkdir(exist_ok=True)
        Image.fromarray((pixels * 15.9).astype(np.uint8)).save(folder / str(label) / f"{at}.png")
    return folder


def test_several_labels(tmp_path):
    table, rows = several(700, 0).drop("big", "tiny"), several(1000, 1)
    model = saved_and_loaded(fw.train(table, ["up", "far"], **EVERY_LEARNER), tmp_path, rows)
    assert not [entry for entry in model.leaderboard if entry.reason]
    assert model.predict({"a": [2, -2], "b": [-2, 3]}).tolist() == [["yes", 0], ["no", 1]]
    found, result = model.predict_table(rows), model.evaluate(rows)
    assert found.columns == ["prediction_up", "probability_up", "prediction_far", "probability_far"]
    truth, chosen = (
        np.c_[t[f"{p}up"] == "yes", t[f"{p}far"]] for t, p in ((rows, ""), (found, "prediction_"))
    )
    assert 0.85 < result.score == pytest.approx(metrics.f1_score(truth, chosen, average="micro"))
    auc = metrics.roc_auc_score(rows["far"], model.predict_proba(rows)[:, 1])
    assert result.by_target["far"]["roc_auc"] == pytest.approx(auc)
    assert model.refit(rows).evaluate(table).score > 0.85


def test_several_values_of_unlike_sizes(tmp_path):
    table, rows = several(700, 0).drop("up", "far"), several(1000, 1)
    model = saved_and_loaded(fw.train(table, ["big", "tiny"], **EVERY_LEARNER), tmp_path, rows)
    assert not [entry for entry in model.leaderboard if entry.reason]
    result = model.evaluate(rows)
    assert (
        0.98
        < result.score
        == pytest.approx(metrics.r2_score(rows["big", "tiny"], model.predict(rows)))
    )
    assert result.scores["coverage"] == pytest.approx(0.9, abs=0.04)
    assert model.predict_interval(rows).shape == (1000, 2, 2)
    with pytest.raises(fw.ColumnError, match="all hold two classes, or all hold numbers"):
        fw.train(several(100, 0), ["up", "big"])
    mistyped = several(100, 0).with_columns(
        up=pl.col("up") == "yes", far=several(100, 0)["far"].scatter(0, 11)
    )
    with pytest.raises(fw.ColumnError, match="'far' has the classes 0, 1, 11"):
        fw.train(mistyped, ["up", "far"])


def test_several_targets_on_the_command_line(cli, tmp_path):
    several(400, 0).write_csv(tmp_path / "t.csv")
    train = (
        "train t.csv --target up --target far --drop big --drop tiny --trials 2 --out run --json"
    )
    assert json.loads(cli(*train.split()).stdout)["test_scores"]["micro_f1"] > 0.8
    assert "actual_far" in pl.read_csv(tmp_path / "run/predictions.csv").columns
    assert "Each target" in (tmp_path / "run/report.html").read_text(encoding="utf-8")
    cli("predict", "run", "t.csv", "--out", "p.csv")
    assert set(pl.read_csv(tmp_path / "p.csv")["prediction_up"]) == {"yes", "no"}


def test_self_training_is_kept_where_it_gains(tmp_path):
    x, y = datasets.make_blobs(3000, 30, centers=6, cluster_std=6, random_state=0)
    truth = pl.DataFrame(x).with_columns(y=y)
    table = truth.with_columns(pl.when(pl.int_range(3000) < 90).then("y"))
    settings = {
        "search": {"learners": ["decision_tree", "extra_trees"], "trials": 2},
        "validation": {"folds": 5},
    }
    with pytest.warns(fw.FitwrightWarning, match="Left out 2,910 rows"):
        plain = fw.train(table, "y", **settings)
    model = fw.train(table, "y", objective={"self_training": True}, **settings)
    assert "labelled itself" in said(model, "objective.self_training")
    assert model.out_of_fold.height == 90
    assert (
        saved_and_loaded(model, tmp_path, truth).evaluate(truth).score < plain.evaluate(truth).score
    )
    again = fw.train(table, **model.recipe.model_dump(exclude_defaults=True))
    np.testing.assert_allclose(again.predict_proba(truth), model.predict_proba(truth), atol=1e-6)
    assert "labelled itself" in said(model.resume(trials=1), "objective.self_training")
    given = fw.train(
        table,
        "y",
        objective={"self_training": True},
        search=settings["search"],
        validation={"table": truth[:1500].tail(600).with_columns(pl.col("column_0") + 1e-3)},
    )
    assert given.recipe.found.teachers
    assert given.refit(table).evaluate(truth).scores["accuracy"] > 0.9
    assert model.take(model.leaderboard[0]).evaluate(truth).scores["accuracy"] > 0.9


def test_self_training_that_gains_nothing_changes_nothing(table):
    hidden = table.with_columns(pl.when(pl.int_range(600) < 300).then("spend"))
    model = fw.train(hidden, "spend", objective={"self_training": True}, **QUICK)
    assert "Did not keep" in said(model, "objective.self_training")
    np.testing.assert_array_equal(
        model.predict(table), fw.train(hidden[:300], "spend", **QUICK).predict(table)
    )


def test_text_is_learned_from_its_rare_words_beside_other_columns(tmp_path):
    random = np.random.default_rng(0)
    words = np.array(["".join(random.choice(list("abcdefghij"), 6)) for _ in range(1500)])
    drawn, x = random.integers(1500, size=(3000, 8)), random.normal(size=3000)
    y = random.normal(size=1500)[drawn].sum(axis=1) + 2 * x
    table = pl.DataFrame({"note": [" ".join(row) for row in words[drawn]], "x": x, "y": y})
    model = saved_and_loaded(fw.train(table[:2500], "y", **QUICK), tmp_path, table)
    assert model.evaluate(table[2500:]).scores["r2"] > 0.7
    assert model.predict(table[7]) == pytest.approx(model.predict(table)[7], abs=1e-5)
    assert np.isfinite(model.predict({"note": [None, "", "zzz " * 5000], "x": [0, 0, 0]})).all()


def test_a_folder_for_each_class_of_digits(cli, digits, tmp_path):
    train = (
        "train",
        digits,
        "--target",
        "label",
        "--trials",
        3,
        "--folds",
        3,
        "--test-share",
        0.25,
    )
    assert (
        json.loads(cli(*train, "--out", "run", "--json").stdout)["test_scores"]["accuracy"] >= 0.97
    )
    cli("predict", "run", digits / "7", "--out", "p.csv")
    found = pl.read_csv(tmp_path / "p.csv")
    assert (found["prediction"] == 7).mean() > 0.95
    assert found["image"].str.ends_with(".png").all()


def test_images_as_paths_beside_a_table_or_as_bytes(digits, tmp_path):
    table = fw.read(digits).gather_every(4)
    table.with_columns(pl.col("image").str.strip_prefix(f"{digits}/")).write_csv(
        digits.parent / "t.csv"
    )
    with pytest.warns(fw.FitwrightWarning, match="Did not open the images"):
        fw.train(fw.read(digits.parent / "t.csv").with_columns(x=pl.col("label")), "label", **LINE)
    table.with_columns(pl.col("image").str.strip_prefix(f"{digits.parent}/")).write_csv(
        digits.parent / "t.csv"
    )
    model = saved_and_loaded(fw.train(digits.parent / "t.csv", "label", **LINE), tmp_path, table)
    path = table["image"][0]
    content = (digits / path).read_bytes()
    Image.open(path).resize((80, 80), Image.Resampling.NEAREST).convert("RGB").save(
        tmp_path / "large.bmp"
    )
    served, expected = (
        fw.load(tmp_path / "model.fw", open_paths=False),
        model.predict_proba({"image": path}),
    )
    for cell in (
        content,
        "data:image/png;base64," + base64.b64encode(content).decode(),
        (tmp_path / "large.bmp").read_bytes(),
    ):
        np.testing.assert_allclose(served.predict_proba({"image": cell}), expected)
    with pytest.raises(fw.ColumnError, match="opens none"):
        served.refit(table)
    gappy = table.with_columns(table["image"].clone().scatter(3, "N/A"))
    assert fw.train(gappy, "label", **LINE).columns == {"image": "image"}
    with pytest.raises(fw.ColumnError, match="opens none"):
        served.predict({"image": path})
    for cell, cause in (("~nowhere.png", "No such file"), (content[:50], "damaged")):
        with pytest.raises(fw.ColumnError, match=cause):
            model.predict({"image": cell})


@needs_pretrained
def test_sentence_embeddings_know_words_that_training_did_not_have(tmp_path):
    good, bad = ["great", "lovely", "superb", "wonderful"], ["awful", "poor", "dreadful", "bad"]
    things = ["film", "meal", "hotel", "book", "trip", "show", "car", "phone"]
    rows = [
        {"text": f"the {thing} was {word}", "y": word in good}
        for thing in things
        for word in good + bad
    ]
    new = {"text": ["an excellent concert", "a terrible concert"]}
    model = saved_and_loaded(
        fw.train(rows, "y", features={"pretrained": True}, **LINE), tmp_path, new
    )
    first, second = model.predict_proba(new)[:, 1]
    assert first > second + 0.3
    assert (tmp_path / "model.fw").stat().st_size < 100_000


@needs_pretrained
def test_a_pretrained_network_sees_shapes_anywhere_in_a_picture(tmp_path):
    random = np.random.default_rng(0)
    for at in range(40):
        stripes = np.sin(np.arange(96) * random.uniform(0.5, 1.5) + random.uniform(0, 6)) > 0
        pixels = np.tile(stripes * 255, (96, 1)).astype(np.uint8)
        (tmp_path / "images" / str(at % 2)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.T if at % 2 else pixels).save(
            tmp_path / "images" / str(at % 2) / f"{at}.png"
        )
    model = fw.train(tmp_path / "images", "label", features={"pretrained": True}, test=0.25, **LINE)
    assert model.test_scores["accuracy"] == 1
    assert "resnet" in said(
        saved_and_loaded(model, tmp_path, fw.read(tmp_path / "images")[:2]), "features.pretrained"
    )


def test_images_in_nested_folders_are_labelled_by_the_inner_one(digits, tmp_path):
    for part, label in (("train", "3"), ("test", "4")):
        shutil.copytree(digits / label, tmp_path / part / label)
    with pytest.warns(fw.FitwrightWarning, match="no labels from the folders 'test', 'train'"):
        assert set(fw.read(tmp_path)["label"]) == {"3", "4"}
    assert fw.read(next(tmp_path.glob("test/4/*"))).columns == ["image"]
