"""Time `fitwright --help` beside a bare import of its two command-line libraries."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

COMMANDS = {
    "fitwright --help": [str(Path(sys.executable).with_name("fitwright")), "--help"],
    "import typer, rich.console": [sys.executable, "-c", "import typer, rich.console"],
}


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    rounds = [[seconds(command) for command in COMMANDS.values()] for _ in range(30)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(COMMANDS, medians, strict=True):
        print(f"{name:28}{1000 * median:.0f} ms")
    print(f"{'ratio':28}{medians[0] / medians[1]:.2f}")
