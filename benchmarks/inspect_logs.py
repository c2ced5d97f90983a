"""Writes a folder of runs as Inspect AI logs with the same steps, one log a run. It runs in the peer's environment."""

import json
import sys
from pathlib import Path

from inspect_ai.event import ModelEvent, ToolEvent
from inspect_ai.log import EvalConfig, EvalDataset, EvalLog, EvalSample, EvalSpec, write_eval_log
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, ChatMessageUser, GenerateConfig, ModelOutput
from inspect_ai.tool import ToolCall


def sample(folder: Path) -> EvalSample:
    messages, events = [ChatMessageUser(content="Question?")], []
    for number, step in enumerate(json.loads((folder / "trace.json").read_bytes())["steps"]):
        call, result = ToolCall(f"c{number}", step["action"], step["action_input"]), step["observation"]["content"]
        reply = ChatMessageAssistant(content=step["thought"], tool_calls=[call])
        # A real log repeats the whole conversation in each event. Leaving that out favours Inspect.
        output = ModelOutput.from_message(reply)
        events.append(
            ModelEvent(model="m", input=[], tools=[], tool_choice="auto", config=GenerateConfig(), output=output)
        )
        events.append(ToolEvent(id=call.id, function=call.function, arguments=call.arguments, result=result))
        messages += [reply, ChatMessageTool(content=result, tool_call_id=call.id, function=call.function)]
    return EvalSample(id=folder.name, epoch=1, input="Question?", target="", messages=messages, events=events)


def main(runs: Path, logs: Path) -> None:
    for run in sorted(runs.iterdir()):
        samples = [sample(folder) for folder in sorted(run.glob("task_[0-9]*"))]
        dataset = EvalDataset(samples=len(samples))
        spec = EvalSpec(created="2026-01-01T00:00:00Z", task=run.name, dataset=dataset, model="m", config=EvalConfig())
        write_eval_log(EvalLog(status="success", eval=spec, samples=samples), logs / f"{run.name}.eval")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
