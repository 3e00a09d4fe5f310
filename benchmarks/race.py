"""Race fitwright against its peers on a folder of tables. docs/benchmarks.md gives the method."""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
FIGURES = ("loss", "fit_s", "row_ms", "rows_per_s", "mb")

Results = dict[tuple[str, str], dict[str, Any]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with tables.json and tables/NAME.csv[.gz]")
    parser.add_argument("--set", help="only the tables that tables.json puts in this set")
    parser.add_argument("--tables", nargs="+", help="only these tables")
    parser.add_argument(
        "--systems",
        nargs="+",
        default=["fitwright:30", "autogluon:120", "flaml:30", "catboost"],
        help="NAME or NAME:SECONDS; the first is compared with each of the others",
    )
    parser.add_argument(
        "--results",
        type=Path,
        default=Path("race.jsonl"),
        help="results are added to this file, and those already in it are not run again",
    )
    parser.add_argument(
        "--peers-env",
        type=Path,
        default=Path(".venv-peers"),
        help="the peers' virtual environment, made if it is absent",
    )
    return parser.parse_args()


def peers_python(folder: Path) -> str:
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-r", HERE / "peers.txt"], check=True)
    return str(python)


def run_one(system: str, table: str, spec: dict[str, Any], options: argparse.Namespace) -> Any:
    name, _, budget = system.partition(":")
    request = {
        "system": name,
        "budget": float(budget) if budget else None,
        "path": str(next((options.data / "tables").glob(f"{table}.csv*"))),
        "spec": spec,
    }
    python = sys.executable if name == "fitwright" else peers_python(options.peers_env)
    command = [python, str(HERE / "entrant.py"), json.dumps(request)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        print(f"{system} failed on {table}:\n{done.stderr[-2000:]}", file=sys.stderr)
        return None
    return {"table": table, "system": system, **json.loads(done.stdout.splitlines()[-1])}


def print_ratios(ours: str, peer: str, tables: list[str], results: Results) -> None:
    shared = [table for table in tables if (ours, table) in results and (peer, table) in results]
    if not shared:
        return
    print(f"\n{ours} divided by {peer}, on {len(shared)} of {len(tables)} tables\n")
    print("| table | " + " | ".join(FIGURES) + " |\n|---|" + "---|" * len(FIGURES))
    lines = {
        table: [results[ours, table][name] / results[peer, table][name] for name in FIGURES]
        for table in shared
    }
    columns = list(zip(*lines.values(), strict=True))
    lines["geometric mean"] = [statistics.geometric_mean(column) for column in columns]
    lines["median"] = [statistics.median(column) for column in columns]
    lines["worst"] = [
        min(column) if name == "rows_per_s" else max(column)
        for name, column in zip(FIGURES, columns, strict=True)
    ]
    for label, ratios in lines.items():
        print(f"| {label} | " + " | ".join(f"{ratio:.3f}" for ratio in ratios) + " |")


def main() -> None:
    options = parse_arguments()
    specs = {
        table: spec
        for table, spec in json.loads((options.data / "tables.json").read_text()).items()
        if options.set in (None, spec.get("set")) and table in (options.tables or [table])
    }
    earlier = options.results.read_text().splitlines() if options.results.exists() else []
    results: Results = {(row["system"], row["table"]): row for row in map(json.loads, earlier)}
    for table, spec in specs.items():
        for system in options.systems:
            if (system, table) not in results and (row := run_one(system, table, spec, options)):
                results[system, table] = row
                with options.results.open("a") as file:
                    print(json.dumps(row), file=file)
                figures = "  ".join(f"{name} {row[name]:.5g}" for name in FIGURES)
                print(f"{table:22}{system:16}{figures}", file=sys.stderr)
    for peer in options.systems[1:]:
        print_ratios(options.systems[0], peer, list(specs), results)


if __name__ == "__main__":
    main()
