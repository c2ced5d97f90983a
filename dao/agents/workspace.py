"""What a built-in agent works with, and the two moves that every agent makes.

The steps in the journal are an agent's whole memory. Its graph only routes by them, so a task that was killed at any
moment goes on from what is on disk.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypedDict

from dao.config.agent import AgentConfig
from dao.models.protocol import Briefing, Model
from dao.store.checkpoints import Intervention, Plan
from dao.tools.toolbox import Tool, Toolbox
from dao.traces.trace import AnswerTable, Step, ToolCall, phase_of_tool

MAX_CALLS_IN_A_REPLY = 16


class Journal(Protocol):
    """Stores a task's steps and answer. Each method returns only once the step is on disk."""

    @property
    def steps(self) -> list[Step]: ...

    @property
    def answer(self) -> AnswerTable | None: ...

    def notice(self, text: str) -> None: ...

    async def begin_step(self, step: Step) -> None: ...

    async def finish_step(self, answer: AnswerTable | None = None) -> None: ...

    async def add_step(self, step: Step, answer: AnswerTable | None = None) -> None: ...


class PlanCheckpoints(Protocol):
    """Where a guided task's plan is reviewed."""

    def decision(self) -> Intervention: ...

    def record_revision(self, before: Plan, after: Plan) -> None: ...


@dataclass
class Workspace:
    """Everything that a graph's nodes need for one task."""

    config: AgentConfig
    briefing: Briefing
    model: Model
    toolbox: Toolbox
    journal: Journal
    checkpoints: PlanCheckpoints | None = None
    failed_tries: list[str] = field(default_factory=list)
    """The failed tries of the model request that is under way."""

    pending_message: str = ""
    """Told to the model once, before its next reply."""

    @property
    def replies_left(self) -> int:
        return self.config.max_steps - sum(bool(step.model_call) for step in self.journal.steps)

    @property
    def has_open_calls(self) -> bool:
        return any(call.ok is None for step in self.journal.steps[-1:] for call in step.calls)


class GraphState(TypedDict):
    """LangGraph's state. It is small and free of secrets, since a checkpointer stores it."""

    steps: int


async def ask_model(work: Workspace, tools: Sequence[type[Tool]], directive: str = "") -> Step:
    """Asks for the model's next reply, and returns it as a step whose calls have not run yet."""
    started = time.monotonic()
    directive, work.pending_message = f"{work.pending_message}\n{directive}".strip(), ""
    briefing = replace(work.briefing, tools=work.toolbox.specs(tools), directive=directive)
    reply = await work.model.reply(briefing, work.journal.steps)
    if reply.notice:
        work.journal.notice(reply.notice)
    distinct: dict[str, ToolCall] = {}
    for call in reply.calls:
        distinct.setdefault(json.dumps([call.name, call.arguments], sort_keys=True), call)
    calls = list(distinct.values())
    remarks = {
        "duplicate_calls_dropped": len(reply.calls) - len(calls),
        "surplus_calls_dropped": len(calls[MAX_CALLS_IN_A_REPLY:]),
        "retried_after": work.failed_tries,
    }
    work.failed_tries = []
    return Step(
        index=len(work.journal.steps) + 1,
        phase=phase_of_tool(calls[0].name),
        agent=work.config.name,
        raw_action=calls[0].name or "__error__",
        directive=directive,
        thought=reply.thought,
        raw_response=reply.text,
        calls=calls[:MAX_CALLS_IN_A_REPLY],
        model_call=True,
        model=reply.model,
        llm_seconds=round(time.monotonic() - started, 4),
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        cached_tokens=reply.cached_tokens,
        extra=reply.extra | {key: remark for key, remark in remarks.items() if remark},
    )


async def use_tools(work: Workspace, tools: Sequence[type[Tool]]) -> None:
    """Run the newest step's calls, up to the first that concludes a phase."""
    step, answer = work.journal.steps[-1], None
    for position, call in enumerate(step.calls, 1):
        if call.ok is None:
            answer = await work.toolbox.run(call, tools)
        if call.ok and any(tool.concludes and tool.name == call.name for tool in tools):
            if skipped := step.calls[position:]:
                step.extra["calls_after_the_answer"] = [call.name for call in skipped]
                del step.calls[position:]
            confidence = call.arguments.get("confidence")
            step.confidence = None if confidence is None else float(confidence)
            break
    await work.journal.finish_step(answer)
