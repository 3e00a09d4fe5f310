"""No failure is swallowed, and none ends a run that could go on."""

import json

import pytest

import fitwright as fw

TRAIN = ("train", "example:wine", "--target", "cultivar", "--trials", 5, "--folds", 2, "--json")


def test_four_rows_and_ten_folds_adapt_and_say_so():
    table = {"x": [1.0, 2.0, 3.5, 4.0], "y": [1.1, 2.2, 3.3, 4.4]}
    with pytest.warns(
        fw.FitwrightWarning, match="10 folds were asked for, and there are only 4 rows"
    ):
        model = fw.train(table, "y", validation={"folds": 10}, search={"trials": 12})
    assert len(model.predict(table)) == 4
    assert not [entry for entry in model.leaderboard if entry.reason]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("raise ModuleNotFoundError(\"No module named 'catboost'\")", "No module named 'catboost'"),
        ("def Pool(*a, **k): raise RuntimeError('bad pool')", "RuntimeError: bad pool"),
        ("import ctypes; ctypes.string_at(0)", "crashed"),
    ],
)
def test_a_learner_that_fails_is_listed_and_the_rest_go_on(cli, broken, code, reason):
    done = cli(*TRAIN, PYTHONPATH=broken(catboost=code))
    result = json.loads(done.stdout)
    failed = [entry for entry in result["leaderboard"] if entry["status"] == "failed"]
    assert [entry["learner"] for entry in failed] == ["catboost"]
    assert reason in failed[0]["reason"]
    assert sum(entry["folds"] == 2 for entry in result["leaderboard"]) == 4
    assert result["test_scores"]["accuracy"] > 0.85
    assert reason in done.stderr
    assert "Traceback" not in done.stderr


def test_when_every_learner_fails_the_causes_are_shown(cli, broken):
    path = broken(catboost="raise ImportError('no cats')", lightgbm="raise ImportError('no light')")
    done = cli(*TRAIN, "--learner", "catboost,lightgbm", status=2, PYTHONPATH=path)
    assert "no cats" in done.stderr
    assert "no light" in done.stderr


def test_a_table_with_nothing_to_learn_from_says_why():
    with pytest.raises(fw.DataError, match=r"(?s)no column is left.*'same'.*constant"):
        fw.train({"same": [1] * 30, "y": [0, 1] * 15}, "y")
