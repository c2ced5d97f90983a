"""Do `dao --help` and `dao runs` take at most 3 times as long as importing typer and pydantic?

`dao runs` lists the demo's five scored runs. The commands take turns, so that a busy moment slows them alike.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS, TARGET = 31, 3
DAO = str(Path(sys.executable).with_name("dao"))
COMMANDS = {
    "import typer, pydantic": [sys.executable, "-c", "import typer, pydantic"],
    "dao --help": [DAO, "--help"],
    "dao runs": [DAO, "runs", "--runs", "artifacts/demo/runs"],
}


def seconds(command: list[str], folder: str) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.
    with tempfile.TemporaryDirectory() as folder:
        seconds([DAO, "demo"], folder)
        rounds = [[seconds(command, folder) for command in COMMANDS.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(COMMANDS, medians, strict=True):
        ratio = median / medians[0]
        print(f"{name}: {median * 1000:.0f} ms, {ratio:.2f} times{'' if ratio <= TARGET else ': target MISSED'}")


if __name__ == "__main__":
    main()
