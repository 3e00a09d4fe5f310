"""The command line."""

import json
import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

import fitwright as fw

TRAIN = ("train", "t.csv", "--target", "churn", "--trials", 2, "--folds", 2)


@pytest.fixture(autouse=True)
def files(table, new_rows, tmp_path):
    table.write_csv(tmp_path / "t.csv")
    new_rows.drop("churn").write_csv(tmp_path / "new.csv")


def test_train_writes_files_that_agree(cli, table, tmp_path):
    result = json.loads(cli(*TRAIN, "--out", "run", "--json").stdout)
    folder = tmp_path / "run"
    assert {file.name for file in folder.iterdir()} == {
        "model.fw",
        "report.html",
        "recipe.yaml",
        "predictions.csv",
        "out_of_fold.csv",
        "search",
    }
    written = pl.read_csv(folder / "predictions.csv")
    rows = table[written["row"] - 1]
    assert written.height == 120
    assert written["customer_id"].to_list() == rows["customer_id"].to_list()
    assert written["actual"].to_list() == rows["churn"].to_list()
    assert (rows["churn"] == "yes").mean() == pytest.approx(
        (table["churn"] == "yes").mean(), abs=0.02
    )
    np.testing.assert_allclose(
        fw.load(folder / "model.fw").predict_proba(rows)[:, 1], written["probability_yes"]
    )
    assert result["test_scores"]["roc_auc"] == pytest.approx(
        roc_auc_score(written["actual"], written["probability_yes"])
    )
    assert result["rows"] == 480


def test_the_recipe_repeats_the_run_from_another_folder(cli, tmp_path):
    cli(*TRAIN, "--out", "run")
    (tmp_path / "project").mkdir()
    for name in ("run", "t.csv"):
        (tmp_path / name).rename(tmp_path / "project" / name)
    cli("train", "--recipe", "project/run/recipe.yaml", "--out", "again")
    first = (tmp_path / "project/run/predictions.csv").read_text()
    assert (tmp_path / "again/predictions.csv").read_text() == first


def test_an_earlier_run_is_never_overwritten_unasked(cli, tmp_path):
    assert "runs/t/report.html" in cli(*TRAIN).stdout.replace("\\", "/")
    assert "runs/t-2/report.html" in cli(*TRAIN).stdout.replace("\\", "/")
    before = (tmp_path / "runs/t/model.fw").read_bytes()
    assert "--overwrite" in cli(*TRAIN, "--out", "runs/t", status=2).stderr
    assert (tmp_path / "runs/t/model.fw").read_bytes() == before
    cli(*TRAIN, "--out", "runs/t", "--overwrite", "--seed", 1)
    assert fw.load(tmp_path / "runs/t").recipe.seed == 1


def test_predict_scores_a_file_and_keeps_its_identifiers(cli, model, new_rows, tmp_path):
    model.save(tmp_path / "model.fw")
    done = cli("predict", "model.fw", "new.csv", "--out", "out.csv", "--keep", "age", "--json")
    assert json.loads(done.stdout)["rows"] == 400
    written = pl.read_csv(tmp_path / "out.csv")
    assert written.columns == [
        "customer_id",
        "age",
        "prediction",
        "probability_no",
        "probability_yes",
    ]
    np.testing.assert_allclose(written["probability_yes"], model.predict_proba(new_rows)[:, 1])
    assert (
        "already exists"
        in cli("predict", "model.fw", "new.csv", "--out", "new.csv", status=2).stderr
    )


def test_text_stays_text_in_spreadsheets_and_terminals(cli, model, new_rows, tmp_path):
    model.save(tmp_path / "model.fw")
    rows = new_rows[:2].with_columns(
        customer_id=pl.Series(["=1+1", "-5"]), colour=pl.lit("\x1b[2J[/b]")
    )
    rows.write_csv(tmp_path / "odd.csv")
    done = cli("predict", "model.fw", "odd.csv", "--out", "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["customer_id"].to_list() == ["'=1+1", "-5"]
    assert "[/b]" in done.stderr
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train t.csv --target Chrun", "Did you mean 'churn'?"),
        ("train tt.csv --target churn", "Did you mean 't.csv'?"),
        ("train t.csv", "--target"),
        ("train t.csv --target churn --time-budget 0", "greater than 0"),
        ("train t.csv --target churn --kind age=numbre", "'number'"),
        ("train t.csv --target churn --out t.csv", "Cannot write"),
        ("train --recipe t.csv", "recipe"),
        ("predict t.csv new.csv --out out.csv", "not a fitwright model"),
        ("predict t.csv new.csv --out out.doc", "format"),
        ("trian", "train"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(cli, arguments, message):
    done = cli(*arguments.split(), status=2)
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert done.stdout == ""


def test_help_and_import_load_no_heavy_library(run):
    for arguments in (("-m", "fitwright", "--help"), ("-c", "import fitwright")):
        log = run("-X", "importtime", *arguments).stderr
        loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert "fitwright" in loaded
        assert not loaded & {"numpy", "polars", "pydantic", "sklearn", "lightgbm", "jinja2"}


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_bar_and_a_live_leaderboard(tmp_path):
    ours, theirs = os.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "fitwright", *map(str, TRAIN[:4]), "--time-budget", "6", "--json"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm", "COLUMNS": "100", "PYTHONUTF8": "1"},
    )
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises((OSError, EOFError)):
        while chunk := terminal.read(4096):
            shown += chunk
        raise EOFError
    assert json.loads(process.communicate()[0])["target"] == "churn"
    assert all(part in shown.decode() for part in ("━", "of 6 s", "Leaderboard", "Linear"))


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        (
            "--target churn --group age --weights spend --balance smote --threshold f1 "
            "--positive-class no "
            "--learner knn --tuning grid --range knn.neighbours=9,30 --range "
            "knn.closeness=0.5..2 --ensemble bagging",
            {
                "target": "churn",
                "validation": {"group": "age"},
                "objective": {"weights": "spend", "balance": "smote"},
                "prediction": {"threshold": "f1", "positive_class": "no"},
                "search": {
                    "learners": ["knn"],
                    "tuning": "grid",
                    "ranges": {
                        "knn": {"neighbours": [9, 30], "closeness": {"low": 0.5, "high": 2}}
                    },
                    "ensemble": "bagging",
                },
            },
        ),
        (
            "--target spend --time joined --gap 30d --loss tweedie --exposure age --interval 0.8 "
            "--monotonic member=increasing --always-features pca,bins",
            {
                "target": "spend",
                "validation": {"time": "joined", "gap": "30d"},
                "objective": {
                    "loss": "tweedie",
                    "exposure": "age",
                    "monotonic": {"member": "increasing"},
                },
                "prediction": {"interval": 0.8},
                "features": {"always": ["pca", "bins"]},
            },
        ),
    ],
    ids=["classes", "values"],
)
@pytest.mark.filterwarnings("ignore:.*grid")
def test_flags_python_and_the_recipe_give_one_model(cli, table, tmp_path, flags, settings):
    cli("train", "t.csv", *flags.split(), "--trials", 3, "--out", "run")
    cli("train", "--recipe", "run/recipe.yaml", "--out", "again")
    search = {"trials": 3, **settings.get("search", {})}
    expected = fw.train(table, **{**settings, "search": search}, test=0.2).predict_table(table)
    for run in ("run", "again"):
        assert_frame_equal(fw.load(tmp_path / run).predict_table(table), expected)
