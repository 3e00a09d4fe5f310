"""Time profiling beside skrub's TableReport, and reading beside `polars.read_csv`.

Needs `pip install skrub`. Each figure is the median of several turns, after one to warm up.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

import fitwright as fw


def compare(job: str, ours: Callable[[], object], theirs: Callable[[], object], turns: int) -> None:
    def seconds(function: Callable[[], object]) -> float:
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    times = [(seconds(ours), seconds(theirs)) for _ in range(turns + 1)][1:]
    own, peer = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"{job:44} ours {own:6.2f} s   peer {peer:6.2f} s   ratio {own / peer:.2f}", flush=True)


def profile(file: Path, folder: Path, turns: int) -> None:
    import skrub

    table, page = pl.read_csv(file, infer_schema_length=None), folder / "page.html"
    compare(
        f"profile {file.name}",
        lambda: fw.profile(table).to_html(page),
        lambda: skrub.TableReport(table, verbose=0).write_html(page),
        turns,
    )


def read(name: str, table: pl.DataFrame, gigabytes: float, folder: Path, turns: int) -> None:
    """The table's rows, over and over."""
    file, rows = folder / "large.csv", table.write_csv(include_header=False).encode()
    with file.open("wb") as out:
        out.write(table.clear().write_csv().encode())
        while out.tell() < gigabytes * 1e9:
            out.write(rows)
    # Polars is told the types that it could not guess from its first rows.
    compare(
        f"read {gigabytes:g} GB of {name}",
        lambda: fw.read(file),
        lambda: pl.read_csv(file, schema=table.schema),
        turns,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="CSV files")
    parser.add_argument("--jobs", nargs="+", default=["profile", "read"])
    parser.add_argument("--gigabytes", type=float, default=1)
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for file in options.files if "profile" in options.jobs else ():
            profile(file, Path(folder), options.turns)
        if "read" in options.jobs:
            tables = {
                file.name: pl.read_csv(file, infer_schema_length=None) for file in options.files
            }
            tables["random floats"] = pl.DataFrame(
                np.random.default_rng(0).normal(size=(50_000, 30))
            )
            for name, table in tables.items():
                read(name, table, options.gigabytes, Path(folder), options.turns)


if __name__ == "__main__":
    main()
