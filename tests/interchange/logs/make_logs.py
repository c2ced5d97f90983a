"""Makes these logs with Inspect AI's mock model, and notes what Inspect's own reader finds in them.

Usage, with Inspect's Python: make_logs.py [LOG…]. Given logs, it only prints their figures.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import match
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import ToolError, tool


@tool
def add():
    async def execute(x: int, y: int):
        """Add two numbers.

        Args:
            x: One.
            y: The other.
        """
        if x < 0:
            raise ToolError("x must not be negative")
        return f"{x + y}{' long enough to become an attachment' * 9}"

    return execute


def reply(messages, *_):
    question, turns = messages[0].text, sum(message.role == "assistant" for message in messages)
    if "crash" in question and turns:
        raise RuntimeError("the model broke")
    if turns < 2 or "loop" in question:
        output = ModelOutput.for_tool_call("mockllm/model", "add", {"x": turns - 1, "y": 2})
    else:
        output = ModelOutput.from_content("mockllm/model", "2")
    output.usage = ModelUsage(input_tokens=10, output_tokens=3, total_tokens=18, input_tokens_cache_read=5)
    return output


def figures(path):
    log = read_eval_log(str(path))
    return {
        f"{sample.id}/{sample.epoch}": {
            "steps": sum(message.role == "assistant" for message in sample.messages),
            "calls": sum(message.role == "tool" for message in sample.messages),
            "failures": sum(message.role == "tool" and bool(message.error) for message in sample.messages),
            "tokens": sum(usage.total_tokens for usage in sample.model_usage.values()),
            "score": {name: score.value for name, score in (sample.scores or {}).items()},
        }
        for sample in log.samples
    }


def main(folder):
    samples = [
        Sample("0 + 2?", target="2"),
        Sample("1 + 2?", target="31337"),
        Sample("crash", id="a/b"),
        Sample("loop", id="loop"),
    ]
    for number, sample in enumerate(samples[:2], 1):
        sample.id = number
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # So that the log names no folder or repository.
        task = Task(
            samples, name="sums", solver=[use_tools(add()), generate()], scorer=match(), epochs=2, message_limit=9
        )
        (log,) = eval(
            task,
            model=get_model("mockllm/model", custom_outputs=reply),
            fail_on_error=False,
            display="none",
            log_dir="logs",
        )
        for sample in log.samples:
            for error in filter(None, [sample.error, *(getattr(event, "error", None) for event in sample.events)]):
                if hasattr(error, "traceback"):
                    error.traceback = error.traceback_ansi = ""
            for event in sample.events:
                if hasattr(event, "traceback"):
                    event.traceback = event.traceback_ansi = None
        write_eval_log(log, "sums.eval")
        shutil.copy("sums.eval", folder)
    (folder / "sums.figures").write_text(json.dumps(figures(folder / "sums.eval"), indent=1) + "\n")


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps([*map(figures, sys.argv[1:])]))
    else:
        main(Path(__file__).resolve().parent)
