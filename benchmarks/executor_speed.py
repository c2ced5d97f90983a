"""What does the executor add to a model's latency? 200 four-step tasks, 32 at a time, beside Inspect AI.

Targets: at most Inspect's wall time, and at most 1.3 times the ideal plus start-up. The endpoint is on loopback, waits
500 ms and gives scripted replies, so this says nothing about a model. Both sides also score and write their logs.

Usage: python benchmarks/executor_speed.py PATH/TO/inspect
"""

import asyncio
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from dao.bundled import bundled
from dao.progress import SILENT
from dao.tools.jail import choose_jail
from dao.tools.sandbox import Sandbox

TASKS, WORKERS, STEPS, LATENCY, ROUNDS = 200, 32, 4, 0.5, 3


class Endpoint(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.served: list[int] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Endpoint

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = 1 + sum(message["role"] == "assistant" for message in request["messages"])
        self.server.served.append(step)
        name, arguments = ("list_context", {}) if step < STEPS else ("answer", {"columns": ["a"], "rows": [[1]]})
        message: dict[str, object] = {"role": "assistant", "content": "1"}
        if any(tool["function"]["name"] == name for tool in request["tools"]):
            function = {"name": name, "arguments": json.dumps(arguments)}
            message["tool_calls"] = [{"id": f"call_{step}", "type": "function", "function": function}]
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if len(message) > 2 else "stop"}
        usage = {"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 10}
        reply = {
            "id": "x",
            "object": "chat.completion",
            "created": 0,
            "model": "m",
            "choices": [choice],
            "usage": usage,
        }
        body = json.dumps(reply).encode()
        time.sleep(LATENCY)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def prepare(folder: Path, url: str) -> None:
    files = {"agent.yaml": json.dumps({"model": {"name": "m", "endpoint": url}})}
    for number in range(TASKS):
        files[f"data/input/task_{number}/task.json"] = json.dumps({"question": f"Question {number}?"})
        files[f"data/output/task_{number}/gold.csv"] = "a\n1\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    shutil.copy(Path(__file__).with_name("inspect_task.py"), folder)


def wall_time(command: list[str], tasks: int, folder: Path, endpoint: Endpoint) -> float:
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LOCAL_API_KEY": "EMPTY",
        "LOCAL_BASE_URL": endpoint.url,
    }
    endpoint.served.clear()
    started = time.perf_counter()
    subprocess.run(
        [word.format(tasks=tasks) for word in command], cwd=folder, env=environment, check=True, capture_output=True
    )
    seconds = time.perf_counter() - started
    assert sorted(endpoint.served) == sorted([*range(1, STEPS + 1)] * tasks)
    return seconds


async def tool_costs() -> None:
    jail, context = choose_jail("required", [], SILENT), bundled("examples") / "nycflights/input/task_1/context"
    for tool, arguments in (
        ("execute_sql", {"sql": "SELECT count(*) FROM flights"}),
        ("execute_python", {"code": "1 + 1"}),
    ):
        first, later = [], []
        for _ in range(5):
            sandbox = Sandbox(jail, context, 60)
            for position in range(11):
                started = time.perf_counter()
                await sandbox.call(tool, **arguments)
                (later if position else first).append((time.perf_counter() - started) * 1000)
            await sandbox.close()
        print(f"sandboxed {tool}: {statistics.median(first):.0f} ms at first, then {statistics.median(later):.1f} ms")


def main(inspect: str) -> None:
    ours = f"-m dao run agent.yaml --dataset data --workers {WORKERS} --limit {{tasks}}"
    theirs = (
        f"eval inspect_task.py -T tasks={{tasks}} --model openai-api/local/m --max-connections {WORKERS} --display none"
    )
    commands = {"dao": [sys.executable, *ours.split()], "Inspect": [os.path.abspath(inspect), *theirs.split()]}
    times: dict[tuple[str, int], list[float]] = {(name, tasks): [] for name in commands for tasks in (1, TASKS)}
    with tempfile.TemporaryDirectory() as scratch, Endpoint() as endpoint:
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        prepare(Path(scratch), endpoint.url)
        for _ in range(ROUNDS):
            for name, tasks in times:
                times[name, tasks].append(wall_time(commands[name], tasks, Path(scratch), endpoint))
        endpoint.shutdown()

    ideal = math.ceil(TASKS / WORKERS) * STEPS * LATENCY
    wall = {name: statistics.median(times[name, TASKS]) for name in commands}
    start_up = {name: statistics.median(times[name, 1]) - STEPS * LATENCY for name in commands}
    for name in commands:
        print(f"{name}: {wall[name]:.1f} s, of which {start_up[name]:.1f} s start-up (medians of {ROUNDS})")
    to_peer, to_ideal = wall["dao"] / wall["Inspect"], (wall["dao"] - start_up["dao"]) / ideal
    print(f"{to_peer:.2f} times Inspect's: target {'met' if to_peer <= 1 else 'MISSED'}")
    print(
        f"{to_ideal:.2f} times the ideal {ideal:g} s, without start-up: target {'met' if to_ideal <= 1.3 else 'MISSED'}"
    )
    asyncio.run(tool_costs())


if __name__ == "__main__":
    main(sys.argv[1])
