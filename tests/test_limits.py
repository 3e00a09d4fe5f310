"""Time, cores, memory and Ctrl-C."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import polars as pl
import psutil
import pytest
from tables import customers

import fitwright as fw
from fitwright.compute import limits

# Stands for a model that needs far longer than the budget, and ignores its deadline.
ENDLESS = "import time\ndef Pool(*a, **k): time.sleep(3600)"
GREEDY = "import time\ndef Pool(*a, **k):\n    held = b'x' * 1_500_000_000\n    time.sleep(3600)"
WINE = ("train", "example:wine", "--target", "cultivar", "--json")


@pytest.fixture
def cgroup(tmp_path, monkeypatch):
    """Put this process in a made-up control group, on a host with 64 cores."""

    def cgroup(membership, files):
        (tmp_path / "own").write_text(membership)
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        monkeypatch.setattr(limits, "CGROUP_ROOT", tmp_path)
        monkeypatch.setattr(limits, "OWN_CGROUPS", tmp_path / "own")
        monkeypatch.setattr(limits.loky, "cpu_count", lambda: 64)

    return cgroup


def test_a_fit_that_never_ends_is_stopped_and_the_best_model_is_kept(cli, broken):
    done = cli(*WINE, "--time-budget", 20, "--trials", 5, PYTHONPATH=broken(catboost=ENDLESS))
    result = json.loads(done.stdout)
    stuck = [entry for entry in result["leaderboard"] if entry["learner"] == "catboost"]
    assert [entry["status"] for entry in stuck] in (["failed"], ["no time"])
    assert result["test_scores"]["accuracy"] > 0.85


def test_a_budget_too_small_for_any_worker_still_gives_a_model(table):
    model = fw.train(table, "churn", time_budget=0.01)
    assert model.evaluate(table).score > 0.8


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"cpu.max": "200000 100000"}),
        ("0::/a/b", {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000"}),
        (
            "3:cpu,cpuacct:/a",
            {"cpu/a/cpu.cfs_quota_us": "200000", "cpu/a/cpu.cfs_period_us": "100000"},
        ),
    ],
)
def test_a_cpu_quota_is_found(cgroup, membership, files):
    cgroup(membership, files)
    assert limits.allowed_cores() == limits.allowed_cores(16) == 2


def test_with_a_quota_of_one_core_one_fit_runs_at_a_time(cgroup, table):
    cgroup("0::/", {"cpu.max": "100000 100000"})
    model = fw.train(table, "churn", search={"trials": 2})
    assert any("1 fit at a time, on 1 core" in decision.what for decision in model.decisions)


def test_no_library_takes_more_cores_than_allowed(tmp_path):
    customers(8000).write_csv(tmp_path / "t.csv")
    command = [
        "train",
        "t.csv",
        "--target",
        "churn",
        "--cores",
        "1",
        "--trials",
        "11",
        "--folds",
        "2",
    ]
    process = psutil.Popen([sys.executable, "-m", "fitwright", *command], cwd=tmp_path)
    seconds = {}
    while process.poll() is None:
        try:
            for worker in process.children():
                seconds |= {(worker.pid, t.id): t.user_time for t in worker.threads()}
            process.wait(0.2)
        except psutil.Error:
            continue
    busiest, *others = sorted(seconds.values(), reverse=True)
    assert sum(others) < 0.2 * busiest


def test_a_small_container_gets_a_sample_and_says_so(cgroup):
    files = {"memory.max": "1000000000", "memory.stat": "anon 900000000\nfile 50000000\nshmem 0"}
    cgroup("0::/", files)
    assert limits.free_memory() == 100_000_000
    x = np.random.default_rng(0).normal(size=(200_000, 40)).astype(np.float32)
    table = pl.DataFrame(x).with_columns(y=x[:, 0] > 0)
    with pytest.warns(fw.FitwrightWarning, match=r"sample of 125,000 of 200,000 rows.*memory"):
        model = fw.train(table, "y", search={"trials": 1}, validation={"folds": 2})
    assert model.evaluate(table[:1000]).score > 0.99


def test_too_little_memory_is_refused(table):
    with pytest.raises(fw.SettingError, match="too little"):
        fw.train(table, "churn", compute={"memory_gb": 0.01})


def test_a_fit_that_outgrows_the_memory_is_stopped_and_listed(cli, broken):
    done = cli(*WINE, "--trials", 4, "--memory-gb", 1.2, PYTHONPATH=broken(catboost=GREEDY))
    reasons = {
        e["learner"]: e["reason"] for e in json.loads(done.stdout)["leaderboard"] if e["reason"]
    }
    assert list(reasons) == ["catboost"]
    assert "memory" in reasons["catboost"]


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_ctrl_c_keeps_the_best_model_and_leaves_nothing_behind(tmp_path):
    customers(20_000).write_csv(tmp_path / "t.csv")
    (tmp_path / "scratch").mkdir()
    command = ["train", "t.csv", "--target", "churn", "--time-budget", "3000", "--out", "run"]
    process = psutil.Popen(
        [sys.executable, "-m", "fitwright", *command],
        cwd=tmp_path,
        env={**os.environ, "TMPDIR": str(tmp_path / "scratch")},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert any("Screening" in line for line in process.stderr)
    workers = process.children()
    os.killpg(process.pid, signal.SIGINT)
    rest = process.stderr.read()
    assert process.wait() == 0, rest
    assert "Ctrl-C" in rest
    assert fw.load(tmp_path / "run").test_scores["roc_auc"] > 0.85
    _, alive = psutil.wait_procs(workers, 30)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    assert not list((tmp_path / "scratch").iterdir())
