"""What an agent needs of a model. The steps so far are the conversation, so nothing else has to be kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from dao.traces.trace import Step, ToolCall


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]
    """JSON Schema."""


@dataclass(frozen=True)
class Briefing:
    """What a model is told beside the steps so far: the prompts and the tools."""

    task_id: str
    system: str
    prompt: str
    tools: Sequence[ToolSpec] = ()
    directive: str = ""
    """What the agent tells the model just before this reply."""
    on_retry: Callable[[str], None] = lambda cause: None
    """Told of each failed try that will be repeated."""


@dataclass(frozen=True)
class ModelReply:
    calls: list[ToolCall]
    """At least one. A call that couldn't be understood is already marked as failed."""
    thought: str = ""
    text: str = ""
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    """Kept in the step, for the client's later requests."""
    cached_tokens: int | None = None
    notice: str | None = None


class ModelError(Exception):
    """The model gave no reply."""


class AccessError(ModelError):
    """The key was refused, the quota is used up or the endpoint is gone, so every other task would fail too."""


class Model(Protocol):
    async def reply(self, briefing: Briefing, steps: Sequence[Step]) -> ModelReply: ...

    async def close(self) -> None: ...


def malformed_call(problem: str, name: str | None = None, arguments: Any = None) -> ToolCall:
    return ToolCall(name=name, arguments=arguments, ok=False, malformed=True, error=problem)
