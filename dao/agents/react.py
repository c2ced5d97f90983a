"""The react agent: a LangGraph loop of model and tools, until a valid answer or the step limit."""

import json
import time
from dataclasses import dataclass
from typing import Literal, Protocol, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langsmith import tracing_context

from dao.models.protocol import Briefing, Model, Reply
from dao.tools.toolbox import Toolbox
from dao.traces.trace import Answer, Step, ToolCall, phase_of_tool

MAX_CALLS_IN_A_REPLY = 16


class StepLimitError(Exception):
    pass


class Journal(Protocol):
    """Keeps the steps. Both methods return only once the step is on disk."""

    @property
    def steps(self) -> list[Step]: ...

    def begin_step(self, step: Step) -> None: ...

    def finish_step(self) -> None: ...


@dataclass
class Workspace:
    name: str
    briefing: Briefing
    model: Model
    toolbox: Toolbox
    journal: Journal


class _State(TypedDict):
    """Small on purpose: the steps live in the journal."""

    steps_left: int
    answered: bool


async def _ask_model(state: _State, runtime: Runtime[Workspace]) -> dict[str, int]:
    work, started = runtime.context, time.monotonic()
    reply = await work.model.reply(work.briefing, work.journal.steps)
    work.journal.begin_step(_step(reply, len(work.journal.steps) + 1, work.name, time.monotonic() - started))
    return {"steps_left": state["steps_left"] - 1}


async def _use_tools(state: _State, runtime: Runtime[Workspace]) -> dict[str, bool]:
    work = runtime.context
    step = work.journal.steps[-1]
    for position, call in enumerate(step.calls, 1):
        if call.ok is None:
            await work.toolbox.run(call)
        if work.toolbox.answer:
            if skipped := step.calls[position:]:
                step.extra["calls_after_the_answer"] = [call.name for call in skipped]
                del step.calls[position:]
            break
    work.journal.finish_step()
    return {"answered": work.toolbox.answer is not None}


def _go_on(state: _State) -> Literal["model", "end"]:
    return "end" if state["answered"] or not state["steps_left"] else "model"


_GRAPH = (
    StateGraph(_State, context_schema=Workspace)
    .add_node("model", _ask_model)
    .add_node("tools", _use_tools)
    .add_edge(START, "model")
    .add_edge("model", "tools")
    .add_conditional_edges("tools", _go_on, {"model": "model", "end": END})
    .compile()
)


async def run_react(workspace: Workspace, max_steps: int) -> Answer:
    # LANGSMITH_TRACING in the user's environment would otherwise upload the run.
    with tracing_context(enabled=False):
        start = _State(steps_left=max_steps, answered=False)
        await _GRAPH.ainvoke(start, {"recursion_limit": 2 * max_steps + 2}, context=workspace)
    if workspace.toolbox.answer is None:
        raise StepLimitError
    return workspace.toolbox.answer


def _step(reply: Reply, index: int, agent: str, seconds: float) -> Step:
    distinct: dict[str, ToolCall] = {}
    for call in reply.calls:
        distinct.setdefault(json.dumps([call.name, call.arguments], sort_keys=True), call)
    calls = list(distinct.values())
    dropped = {
        "duplicate_calls_dropped": len(reply.calls) - len(calls),
        "surplus_calls_dropped": len(calls[MAX_CALLS_IN_A_REPLY:]),
    }
    return Step(
        index=index,
        phase=phase_of_tool(calls[0].name),
        agent=agent,
        raw_action=calls[0].name or "__error__",
        thought=reply.thought,
        raw_response=reply.text,
        calls=calls[:MAX_CALLS_IN_A_REPLY],
        model_call=True,
        model=reply.model,
        llm_seconds=round(seconds, 4),
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        extra={key: number for key, number in dropped.items() if number},
    )
