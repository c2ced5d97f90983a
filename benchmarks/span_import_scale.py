"""Importing 100,000 spans, against 10,000. Target: ten times the time and the memory, at most.

Each measurement is a new process, and leaves out the time and memory of its imports.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

IMPORT = """
import resource, sys, time
from pathlib import Path
from dao.actions.import_runs import import_runs
before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
(imported,) = import_runs([Path(sys.argv[1])], Path(sys.argv[2]))
seconds, grown = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
print(seconds, grown / (2**20 if sys.platform == "darwin" else 2**10), len(imported.run.task_ids))
"""


def span(task: int, number: int) -> dict[str, Any]:
    """The first is the agent's. Then requests and tool calls take turns."""
    call = {"type": "tool_call", "id": f"c{number + number % 2}", "name": "sql", "arguments": {"sql": "SELECT 1 " * 20}}
    attributes = [
        {"gen_ai.operation.name": "invoke_agent", "task_id": str(task)},
        {
            "gen_ai.operation.name": "chat",
            "gen_ai.output.messages": json.dumps([{"role": "assistant", "parts": [call]}]),
        },
        {"gen_ai.tool.name": "sql", "gen_ai.tool.call.id": call["id"], "gen_ai.tool.call.result": "row, " * 60},
    ][number and 2 - number % 2]
    return {
        "traceId": f"{task + 1:032x}",
        "spanId": f"{number + 1:016x}",
        "parentSpanId": f"{1:016x}" if number else "",
        "startTimeUnixNano": str(10**18 + number * 10**9),
        "endTimeUnixNano": str(10**18 + (number + 1) * 10**9),
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()],
    }


def measure(spans: int, per_task: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        with (source := Path(scratch, "spans.jsonl")).open("w", encoding="utf-8") as file:
            for start in range(0, spans, 500):
                batch = [span(*divmod(number, per_task)) for number in range(start, start + 500)]
                print(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": batch}]}]}), file=file)
        seconds, megabytes, tasks = subprocess.check_output(
            [sys.executable, "-c", IMPORT, source, Path(scratch, "runs")]
        ).split()
    assert int(tasks) == spans // per_task
    return float(seconds), float(megabytes)


if __name__ == "__main__":
    for shape, per_task in ("20 spans a task", lambda _: 20), ("all in one task", lambda spans: spans):
        (few, little), (many, much) = (measure(spans, per_task(spans)) for spans in (10_000, 100_000))
        print(f"{shape}: {many / few:.1f} times the time ({many:.1f} s),", end=" ")
        print(f"{much / little:.1f} times the memory ({much:.0f} MB)")
