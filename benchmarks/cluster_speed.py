"""Are two Dask workers at least 1.7 times as fast as one, on tasks that wait for a model?

Each time is a whole `dao run`, on 80 four-step tasks. A worker has two threads, and the scripted endpoint waits 500 ms.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

from executor_speed import Endpoint, prepare, wall_time

TASKS, ROUNDS = 80, 2
LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Endpoint() as endpoint, ExitStack() as processes:
        folder, times = Path(scratch), []
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        prepare(folder, endpoint.url)

        def start(*words: str, until: str) -> None:
            command = [sys.executable, "-m", "dask", *words, "--scheduler-file", "scheduler.json", *LOOPBACK]
            process = processes.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True))
            processes.callback(process.kill)
            next(line for line in process.stderr or () if until in line)

        start("scheduler", "--port", "0", until="Scheduler at")
        for workers in (1, 2):
            start("worker", "--no-nanny", "--nthreads", "2", until="Registered to")
            address = json.loads((folder / "scheduler.json").read_bytes())["address"]
            run = f"-m dao run agent.yaml --dataset data --scheduler {address} --limit {{tasks}}"
            command = [sys.executable, *run.split()]
            times.append(statistics.median(wall_time(command, TASKS, folder, endpoint) for _ in range(ROUNDS)))
            print(f"{workers} worker(s): {times[-1]:.1f} s", flush=True)
        endpoint.shutdown()
    print(f"{times[0] / times[1]:.2f} times as fast: target {'met' if times[0] >= 1.7 * times[1] else 'MISSED'}")


if __name__ == "__main__":
    main()
