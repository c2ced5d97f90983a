"""The canonical trace. Everything but the adapters reads only this. What a trace doesn't say is None."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from dao.store.files import to_json
from dao.store.records import TaskStatus

Phase = Literal["explore", "plan", "review", "execute", "critic", "answer"]
FailureKind = Literal["timeout", "step_limit", "model_error", "crash"]

REACT_AGENT = "baseline_react"


def _if_known() -> Any:
    """A field that is left out while it is None, so that files without it keep their bytes."""
    return Field(default=None, exclude_if=lambda value: value is None)


class AnswerTable(BaseModel):
    columns: list[Any]
    rows: list[list[Any]]
    sql: Any = _if_known()
    """The query that gave it, on a database that the scorer has too."""


class ToolCall(BaseModel):
    id: str | None = None
    name: str | None
    arguments: Any = None
    ok: bool | None = None
    output: Any = None
    error: str | None = None
    malformed: bool = False
    """The call couldn't be understood, so no tool ran."""
    seconds: float | None = None
    started: float | None = _if_known()
    """In seconds from the start of the trace."""

    @property
    def message(self) -> str | None:
        """Of a failure. Many tools give it as their output."""
        if self.error or self.ok is not False or not self.output:
            return self.error
        return self.output if isinstance(self.output, str) else to_json(self.output)


class StepFacts(BaseModel):
    phase: Phase
    agent: str | None = None
    directive: str = ""
    """What the agent told the model just before this step."""
    thought: str = ""
    raw_response: str = ""
    model_call: bool | None = None
    model: str | None = None
    llm_seconds: float | None = None
    input_tokens: int | None = Field(default=None, lt=10**15)
    output_tokens: int | None = Field(default=None, lt=10**15)
    cached_tokens: int | None = _if_known()
    """Those of the input that the provider had cached."""
    started: float | None = _if_known()
    parent: int | None = _if_known()
    """For a sub-agent's step, the step that set that agent to work."""
    confidence: float | None = None
    redacted: bool = False
    """A secret was removed from the step as it was stored."""
    detail: Any = None
    """What a step that is no tool call produced, such as a plan."""
    error: str | None = _if_known()
    """Why such a step failed."""
    extra: dict[str, Any] = Field(default_factory=dict)
    """Keys that no adapter knows."""


class Step(StepFacts):
    index: int
    """Counts from 1."""
    raw_action: str
    calls: list[ToolCall] = Field(default_factory=list)
    said: str = Field(default="", exclude=True)
    """Its thought without any reasoning. Only a reader knows it, and finds the answer there."""

    @property
    def failed(self) -> bool:
        return self.error is not None or any(call.ok is False for call in self.calls)

    @property
    def tool_seconds(self) -> float | None:
        """Calls that ran at the same time count once."""
        total = known_sum([call.seconds for call in self.calls])
        spans = [(call.started, call.started + (call.seconds or 0)) for call in self.calls if call.started is not None]
        if total is None or len(spans) < len(self.calls):
            return total
        return min(total, max(end for _, end in spans) - min(start for start, _ in spans))

    @property
    def seconds(self) -> float | None:
        times = [time for time in (self.llm_seconds, self.tool_seconds) if time is not None]
        return sum(times) if times else None


class TraceFacts(BaseModel):
    task_id: str
    agent_type: str | None
    status: TaskStatus
    question: str | None = None
    question_digest: str | None = None
    """Of the question as asked; `question` itself may have been redacted."""
    answer: AnswerTable | None = None
    failure_reason: str | None = None
    failure_kind: FailureKind | None = None
    last_setback: str | None = _if_known()
    """Why the model request was being tried again when time ran out."""
    confidence: float | None = None
    interventions: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = _if_known()
    """Totals that the source states. They may cover requests that have no step, such as a subagent's."""
    steps_understood: bool = True
    """False if the steps were lost or are in no known form; figures about them are then unknown, not 0."""
    notices: list[str] = Field(default_factory=list)
    extra: dict[str, Any] = Field(default_factory=dict)


class Trace(TraceFacts):
    dialect: str
    steps: list[Step] = Field(default_factory=list)
    seconds: float | None = None

    @property
    def calls(self) -> list[ToolCall]:
        return [call for step in self.steps for call in step.calls]

    @property
    def cached_input(self) -> int:
        return self.cached_tokens or sum(step.cached_tokens or 0 for step in self.steps)


def known_sum(values: list[float | None] | list[int | None]) -> float | None:
    """A sum with a part missing would pass for a measurement, so it is unknown."""
    known = [value for value in values if value is not None]
    return sum(known) if known and len(known) == len(values) else None


@lru_cache
def phase_of_tool(name: str | None) -> Phase:
    name = (name or "").lower()
    if name in ("answer", "submit", "submit_answer", "final_answer", "final_result"):
        return "answer"
    looks = ("list", "read", "describe", "inspect", "schema", "search", "preview", "profile")
    return "explore" if any(word in name.split("_") for word in looks) else "execute"


CODE_ARGUMENTS = {"sql": "sql", "query": "sql", "code": "python", "script": "python"}
"""The arguments in which tools take code, with its language."""


class Statement(NamedTuple):
    """SQL or Python that the agent ran."""

    step: Step
    call: ToolCall
    language: str
    text: str


def statements(steps: Iterable[Step]) -> list[Statement]:
    return [
        Statement(step, call, language, text)
        for step in steps
        for call in step.calls
        for name, language in (CODE_ARGUMENTS.items() if isinstance(call.arguments, dict) else ())
        if isinstance(text := call.arguments.get(name), str) and text
    ]
