"""Our own trace.json. It keeps the starter kit's keys, so that scripts written for the kit read it."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from dao.store.records import Record
from dao.traces.trace import Step, StepFacts, ToolCall, Trace, TraceFacts

WRITER = "dao"
_RENAMED = {"tool": "name", "content": "output", "call_id": "id"}
"""The fields of an `Observation` that a `ToolCall` has under another name."""


class Observation(BaseModel):
    ok: bool | None
    tool: str | None
    content: Any = None
    error: str | None = None
    malformed: bool = False
    call_id: str | None = None
    seconds: float | None = None
    started: float | None = Field(default=None, exclude_if=lambda started: started is None)


class StoredStep(StepFacts):
    """The kit has one call a step. The first call takes the kit's keys, and any others follow."""

    step_index: int
    action: str
    action_input: Any = None
    observation: Observation | None = None
    ok: bool
    further_calls: list[ToolCall] = Field(default_factory=list)


class StoredTrace(TraceFacts, Record):
    writer: Literal["dao"] = "dao"
    succeeded: bool
    e2e_elapsed_seconds: float | None
    steps: list[StoredStep]


def to_stored(trace: Trace) -> StoredTrace:
    return StoredTrace(
        **_fields(trace, TraceFacts),
        succeeded=trace.status == "succeeded",
        e2e_elapsed_seconds=trace.seconds,
        steps=[_stored_step(step) for step in trace.steps],
    )


def from_stored(stored: StoredTrace) -> Trace:
    steps = [_step(step) for step in stored.steps]
    if stored.failure_kind == "timeout" and not stored.last_setback:  # Release 0.1 had it only in the reason.
        stored.last_setback = (stored.failure_reason or "").partition("last after: ")[2] or None
    return Trace(**_fields(stored, TraceFacts), dialect=WRITER, seconds=stored.e2e_elapsed_seconds, steps=steps)


def _stored_step(step: Step) -> StoredStep:
    stored = StoredStep(**_fields(step, StepFacts), step_index=step.index, action=step.raw_action, ok=not step.failed)
    if step.calls:
        call, *stored.further_calls = step.calls
        stored.action_input = call.arguments
        observed = {key: getattr(call, _RENAMED.get(key, key)) for key in Observation.model_fields}
        stored.observation = Observation(**observed)
    return stored


def _step(stored: StoredStep) -> Step:
    step = Step(**_fields(stored, StepFacts), index=stored.step_index, raw_action=stored.action)
    if stored.observation:
        observed = {_RENAMED.get(key, key): value for key, value in vars(stored.observation).items()}
        step.calls = [ToolCall(arguments=stored.action_input, **observed), *stored.further_calls]
    return step


def _fields(source: BaseModel, shared: type[BaseModel]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in shared.model_fields}
