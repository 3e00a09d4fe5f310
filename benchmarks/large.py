"""Train on a large made-up table beside default LightGBM: loss, time and memory.

Memory is the peak proportional set size of the process and all its children, the table included.
"""

import argparse
import json
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil

TEST_ROWS = 200_000


def make_table(rows: int, columns: int, task: str, seed: int) -> pd.DataFrame:
    """Smooth terms, steps, interactions, one category, and columns of noise."""
    random = np.random.default_rng(seed)
    x = [random.normal(size=rows) for _ in range(columns - 1)]
    shop = random.integers(200, size=rows)
    signal = np.random.default_rng(0).normal(scale=0.5, size=200)[shop]
    for a, b, c in zip(x[0:15:3], x[1:15:3], x[2:15:3], strict=False):
        signal += 0.5 * np.sin(2 * a) + 0.4 * a * b + 0.6 * (c > 0.5) * (b < 0)
    if task == "regression":
        y = signal + random.normal(size=rows)
    elif task == "binary":
        y = (signal + random.logistic(size=rows) > 0.5).astype(int)
    else:
        y = np.digitize(signal + random.logistic(size=rows), [-1, 0.5, 2])
    shops = pd.Categorical.from_codes(shop, [f"shop {code}" for code in range(200)])
    return pd.DataFrame(
        {**{f"x{n}": v for n, v in enumerate(x)}, "shop": shops, "y": y}, copy=False
    )


def enter(options: argparse.Namespace) -> None:
    table = make_table(options.rows, options.columns, options.task, seed=1)
    start = time.perf_counter()
    if options.system == "fitwright":
        import fitwright as fw

        model = fw.train(table, "y", time_budget=options.budget)
        print(model.leaderboard, file=sys.stderr)
    else:
        import lightgbm

        kind = lightgbm.LGBMRegressor if options.task == "regression" else lightgbm.LGBMClassifier
        model = kind(verbosity=-1).fit(table.drop(columns="y"), table["y"])
    seconds = time.perf_counter() - start
    from entrant import loss

    test = make_table(TEST_ROWS, options.columns, options.task, seed=2)
    predict = model.predict if options.task == "regression" else model.predict_proba
    found = loss(
        options.task, test["y"], predict(test.drop(columns="y")), getattr(model, "classes_", None)
    )
    print(json.dumps({"loss": found, "seconds": seconds, "bytes": int(table.memory_usage().sum())}))


def watch(system: str) -> dict[str, float]:
    process = psutil.Popen([sys.executable, *sys.argv, "--system", system], stdout=subprocess.PIPE)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(one.memory_full_info().pss for one in family))
        time.sleep(0.2)
    return {**json.loads(process.stdout.read()), "peak": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--columns", type=int, default=30)
    parser.add_argument("--budget", type=float, default=60)
    parser.add_argument("--task", choices=["binary", "multiclass", "regression"], default="binary")
    parser.add_argument("--system", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.system:
        enter(options)
        return
    for system in ("fitwright", "lightgbm"):
        row = watch(system)
        print(
            f"{system:10} loss {row['loss']:.4f}  {row['seconds']:.1f} s  "
            f"{row['peak'] / 1e9:.2f} GB, {row['peak'] / row['bytes']:.1f} times the table"
        )


if __name__ == "__main__":
    main()
