"""Translates between steps and the chat completions wire format."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from dao.config.blocks import CALLABLE_NAME
from dao.models.protocol import Briefing, ModelReply, ToolSpec, malformed_call
from dao.models.responses import as_completion
from dao.models.text_actions import action_instructions, parse_action
from dao.store.files import parse_json, to_json
from dao.traces.foreign_json import as_text
from dao.traces.trace import Step, ToolCall
from dao.traces.usage import read_usage

Message = dict[str, Any]
_SEND_BACK = "send_back"
_CUT_SHORT = {
    "length": "The reply was cut off at the token limit; keep it shorter.",
    "content_filter": "The server's content filter held the reply back.",
}


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None


class _WireCall(BaseModel):
    id: str | None = None
    function: _Function = _Function()
    extra_content: Any = None
    """Gemini's thought signature."""


class _WireMessage(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    reasoning_content: str | None = None
    reasoning: Any = None
    """The name that vLLM and OpenRouter use."""
    reasoning_details: Any = None
    refusal: str | None = None
    tool_calls: list[_WireCall] | None = None


class _Choice(BaseModel):
    message: _WireMessage
    finish_reason: str | None = None

    @model_validator(mode="after")
    def _was_finished(self) -> Self:
        if self.finish_reason == "error":
            raise ValueError("the server failed while it wrote the reply")
        return self


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(default=None, lt=10**15)
    completion_tokens: int | None = Field(default=None, lt=10**15)
    total_tokens: int | None = Field(default=None, lt=10**15, exclude=True)
    cached_tokens: int | None = Field(default=None, lt=10**15, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _find_cached(cls, usage: Any) -> Any:
        return usage | {"cached_tokens": read_usage(usage).cached} if isinstance(usage, dict) else usage

    @model_validator(mode="after")
    def _count_reasoning(self) -> Self:
        """Gemini and xAI bill reasoning as output, but count it only in the total."""
        if self.total_tokens and self.prompt_tokens and self.completion_tokens is not None:
            self.completion_tokens = max(self.completion_tokens, self.total_tokens - self.prompt_tokens)
        return self


class Completion(BaseModel):
    """A chat completion: only the parts that we use, and as optional as compatible servers make them."""

    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Usage | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_response(cls, reply: Any) -> Any:
        return as_completion(reply) if isinstance(reply, dict) and reply.get("object") == "response" else reply

    @property
    def text(self) -> str:
        message = self.choices[0].message
        content = message.content or message.refusal or ""
        return content if isinstance(content, str) else "".join(as_text(part.get("text")) for part in content)


def to_messages(briefing: Briefing, steps: Sequence[Step], native: bool) -> list[Message]:
    system = briefing.system if native else f"{briefing.system}\n\n{action_instructions(briefing.tools)}"
    messages: list[Message] = [{"role": "system", "content": system}, {"role": "user", "content": briefing.prompt}]
    for step in steps:
        if not step.model_call:
            continue
        _tell(messages, step.directive)
        said = {"role": "assistant", **_reasoning(step)}
        if native and all(call.id for call in step.calls):
            signatures = step.extra.get(_SEND_BACK, {}).get("calls", {})
            wire_calls = [_wire_call(call) | signatures.get(call.id, {}) for call in step.calls]
            messages.append(said | {"content": step.raw_response, "tool_calls": wire_calls})
            messages += [{"role": "tool", "tool_call_id": call.id, "content": _result(call)} for call in step.calls]
        else:
            messages.append(said | {"content": step.raw_response or "(no reply)"})
            messages.append({"role": "user", "content": f"Observation: {_result(step.calls[0])}"})
    _tell(messages, briefing.directive)
    return messages


def _reasoning(step: Step) -> Message:
    """Thinking models refuse a history of tool calls that lacks their reasoning. Each gets only what it gave."""
    kept = step.extra.get(_SEND_BACK, {})
    fields = {"reasoning_details": kept["reasoning_details"]} if "reasoning_details" in kept else {}
    for key in kept.keys() & {"reasoning_content", "reasoning"}:
        # The thought is the reasoning and then the text, so the trace needn't hold it twice.
        reasoning = step.thought.removesuffix(step.raw_response)
        fields[key] = reasoning.removesuffix("\n\n") if step.raw_response else reasoning
    return fields


def _tell(messages: list[Message], directive: str) -> None:
    """Some chat templates refuse two user messages in a row."""
    if directive and messages[-1]["role"] == "user":
        messages[-1]["content"] += f"\n\n{directive}"
    elif directive:
        messages.append({"role": "user", "content": directive})


def wire_tool(tool: ToolSpec) -> Message:
    """A tool as OpenAI takes it. It refuses a tool with no `properties`, or an array with no `items`."""

    def with_items(schema: Any) -> Any:
        if isinstance(schema, dict):
            filled = {key: with_items(value) for key, value in schema.items()}
            return filled | {"items": {}} if schema.get("type") == "array" and "items" not in schema else filled
        return [*map(with_items, schema)] if isinstance(schema, list) else schema

    parameters = with_items(tool.parameters | {"properties": tool.parameters.get("properties", {})})
    return {"type": "function", "function": asdict(tool) | {"parameters": parameters}}


def _wire_call(call: ToolCall) -> Message:
    # Servers parse the arguments in the history again, and refuse the whole request if those are broken.
    arguments = to_json(call.arguments if isinstance(call.arguments, dict) else {})
    name = call.name if call.name and CALLABLE_NAME.fullmatch(call.name) else "unknown"
    return {"id": call.id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _result(call: ToolCall) -> str:
    if call.ok:
        return as_text(call.output)
    return f"Error: {call.error}" + (f"\n{as_text(call.output)}" if call.output else "")


def to_reply(completion: Completion, earlier: Sequence[Step], native: bool) -> ModelReply:
    choice, usage = completion.choices[0], completion.usage or _Usage()
    message, text = choice.message, completion.text
    if not native:
        thought, call = parse_action(text)
        calls = [call]
    elif message.tool_calls:
        thought, calls = text, _calls(message.tool_calls, earlier)
    else:
        thought, calls = text, [malformed_call("The reply has no tool call. Call one of the tools.")]
    if choice.finish_reason in _CUT_SHORT and calls[-1].malformed:
        calls[-1].error = f"{_CUT_SHORT[choice.finish_reason]} {calls[-1].error}"
    reasoning = as_text(message.reasoning) if message.reasoning_content is None else message.reasoning_content
    thought = "\n\n".join(filter(None, [reasoning, thought]))
    extra = {_SEND_BACK: kept} if native and (kept := _to_send_back(message, calls)) else {}
    return ModelReply(
        calls, thought, text, completion.model, usage.prompt_tokens, usage.completion_tokens, extra, usage.cached_tokens
    )


def _to_send_back(message: _WireMessage, calls: list[ToolCall]) -> dict[str, Any]:
    pairs = zip(calls, message.tool_calls or [], strict=False)
    kept = {
        "reasoning_content": message.reasoning_content is not None,
        "reasoning": isinstance(message.reasoning, str)
        and message.reasoning_content is None
        and message.reasoning_details is None,
        "reasoning_details": message.reasoning_details,
        "calls": {call.id: {"extra_content": wire.extra_content} for call, wire in pairs if wire.extra_content},
    }
    return {key: value for key, value in kept.items() if value}


def _calls(wire_calls: list[_WireCall], earlier: Sequence[Step]) -> list[ToolCall]:
    used = {call.id for step in earlier for call in step.calls}
    calls = []
    for number, wire in enumerate(wire_calls, 1):
        name, arguments = wire.function.name or None, wire.function.arguments
        try:
            parsed = parse_json(arguments) if isinstance(arguments, str) and arguments.strip() else arguments
            call = ToolCall(name=name, arguments=parsed if as_text(parsed).strip() else {})
        except ValueError as error:
            call = malformed_call(f"The arguments are not valid JSON ({error}).", name, arguments)
        # Mistral's models take only ids of nine letters and digits.
        call.id = wire.id if wire.id and wire.id not in used else f"call{len(earlier) + 1:03}{number:02}"
        used.add(call.id)
        calls.append(call)
    return calls
