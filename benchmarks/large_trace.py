"""Zipping a run with one large trace, against reading that trace. Target: at most five times as long.

python benchmarks/large_trace.py [MEGABYTES]    # 200 by default
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_run(folder: Path, megabytes: int) -> None:
    """Steps that each return a table of 200 rows. One of them holds a key, so that the file has to be rewritten."""
    chance, steps = random.Random(0), []
    for number in range(megabytes * 88):
        rows = [
            [f"item {chance.randrange(10**6)}", chance.randrange(10**4), chance.random(), "JFK"] for _ in range(240)
        ]
        thought = "api_key=sk-abcdefgh12345678ABCDEFGH" if number == 7 else "Look at the next table."
        asked = {
            "thought": thought,
            "action": "execute_sql",
            "action_input": {"sql": f"SELECT * FROM t WHERE n = {number}"},
        }
        steps.append(asked | {"observation": {"content": {"columns": [*"abcd"], "rows": rows}}, "ok": True})
    (folder / "task_1").mkdir(parents=True)
    (folder / "task_1/trace.json").write_text(json.dumps({"steps": steps, "succeeded": False}), "utf-8")


def measure(*arguments: str) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "dao", *arguments], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    assert status == 0
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_run(run := Path(scratch, "large"), int(sys.argv[1]) if sys.argv[1:] else 200)
        reading, zipping = measure("show", str(run)), measure("pack", str(run), "--zip", f"{scratch}/large.zip")
    print(f"reading: {reading[0]:.1f} s, {reading[1]:.0f} MB; zipping: {zipping[0]:.1f} s, {zipping[1]:.0f} MB")
    print(f"zipping takes {zipping[0] / reading[0]:.1f} times as long")
