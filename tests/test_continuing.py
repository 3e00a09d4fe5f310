"""Going on with a run, and taking an entry out of its leaderboard."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest
from tables import QUICK, customers, saved_and_loaded

import fitwright as fw

TRAIN = ("train", "t.csv", "--target", "churn", "--folds", 2, "--out", "run", "--json")


def test_a_continued_search_repeats_no_fit_and_ends_as_a_longer_one(table):
    first = fw.train(table, "churn", **QUICK)
    before = first.predict_proba(table)
    later = first.resume(trials=3)
    whole = fw.train(table, "churn", **{**QUICK, "search": {"trials": 5}})
    np.testing.assert_array_equal(later.predict_proba(table), whole.predict_proba(table))
    for earlier, kept in zip(
        first.origin.journal.trials, later.origin.journal.trials, strict=False
    ):
        assert all(kept.fits[fold] is earlier.fits[fold] for fold in range(3))
    np.testing.assert_array_equal(first.predict_proba(table), before)
    assert len(first.resume(trials=1).leaderboard) == 3


def test_every_entry_can_be_taken_out_with_its_own_score(model, new_rows, tmp_path):
    for entry in model.leaderboard:
        taken = saved_and_loaded(model.take(entry.name), tmp_path, new_rows)
        assert [(one.name, one.weight) for one in taken.leaderboard] == [(entry.name, 1)]
        assert taken.validation_scores["roc_auc"] == pytest.approx(entry.score, abs=1e-4)
        assert taken.evaluate(new_rows).score > 0.8
    with pytest.raises(fw.SettingError, match="Did you mean 'CatBoost'"):
        model.take("catbost")
    with pytest.raises(fw.SettingError, match="no record of a search"):
        taken.resume(1)


def test_a_folder_is_continued_and_taken_from_after_a_move(cli, table, tmp_path):
    table.write_csv(tmp_path / "t.csv")
    first = json.loads(cli(*TRAIN, "--trials", 4).stdout)
    (tmp_path / "moved").mkdir()
    for name in ("run", "t.csv"):
        (tmp_path / name).rename(tmp_path / "moved" / name)
    fits = {file: file.read_bytes() for file in (tmp_path / "moved/run/search").glob("*-[01].fit")}
    later = json.loads(cli("resume", "moved/run", "--trials", 2, "--json").stdout)
    assert len(fits) == 8
    assert all(file.read_bytes() == content for file, content in fits.items())
    assert len(later["leaderboard"]) == len(fw.load(tmp_path / "moved/run").leaderboard) == 6
    assert later["rows"] == first["rows"]
    taken = json.loads(cli("take", "moved/run", "LightGBM", "--out", "one", "--json").stdout)
    assert taken["test_scores"]["roc_auc"] > 0.8
    cli("train", "--recipe", "one/recipe.yaml", "--out", "again")
    np.testing.assert_array_equal(
        fw.load(tmp_path / "again").predict_proba(table),
        fw.load(tmp_path / "moved/run").take("LightGBM").predict_proba(table),
    )
    table[::-1].write_csv(tmp_path / "moved/t.csv")
    assert "not the one" in cli("resume", "moved/run", status=2).stderr


def test_a_killed_run_goes_on_from_its_finished_fits(cli, tmp_path):
    customers(3000).write_csv(tmp_path / "t.csv")
    command = [sys.executable, "-m", "fitwright", *map(str, TRAIN), "--time-budget", "600"]
    process = subprocess.Popen(command, cwd=tmp_path)
    while len(list(tmp_path.glob("run/search/*-0.fit"))) < 3 and process.poll() is None:
        time.sleep(0.02)
    process.kill()
    process.wait()
    fits = {file: file.read_bytes() for file in tmp_path.glob("run/search/*-0.fit")}
    assert not (tmp_path / "run/model.fw").exists()
    assert "resume" in cli(*TRAIN, status=2).stderr
    result = json.loads(cli("resume", "run", "--trials", 1, "--json").stdout)
    assert len(result["leaderboard"]) == len(fits) + 1
    assert all(file.read_bytes() == content for file, content in fits.items())
    assert result["test_scores"]["roc_auc"] > 0.85


def test_python_writes_a_folder_on_request_and_asks_for_a_frame_again(table, tmp_path):
    fw.train(table, "churn", out=tmp_path / "run", **QUICK)
    with pytest.raises(fw.SettingError, match="frame in memory"):
        fw.resume(tmp_path / "run", trials=1)
    assert len(fw.resume(tmp_path / "run", trials=1, table=table).leaderboard) == 3
    assert fw.load(tmp_path / "run").take("linear", table).leaderboard[0].name == "Linear"
    fw.train(table, "spend", out=tmp_path / "run", overwrite=True, **QUICK)
    assert len(fw.resume(tmp_path / "run", trials=1, table=table).leaderboard) == 3


def test_bad_input_leaves_no_folder(table, tmp_path):
    with pytest.raises(fw.ColumnError):
        fw.train(table, "chrun", out=tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_failed_trials_never_make_later_ones_share_a_name(table, own_code, tmp_path):
    table.write_csv(tmp_path / "t.csv")
    ranges = {"Logit": {"strength": [1, -1, 0.1, 10, 0.01, 100]}}
    search = {"learners": own_code.Logit, "ranges": ranges, "tuning": "grid", "trials": 3}
    with pytest.warns(fw.FitwrightWarning):
        fw.train(tmp_path / "t.csv", "churn", search=search, out=tmp_path / "run")
        boards = [fw.resume(tmp_path / "run", trials=2, trust=True).leaderboard for _ in range(2)]
    kept = [{e.name: e.settings["strength"] for e in board if not e.reason} for board in boards]
    assert kept[0].items() < kept[1].items()
    assert sorted(kept[1].values()) == [0.01, 0.1, 1, 10]
