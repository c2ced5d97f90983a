"""Reads one message of any family. The families mix freely, as when LangChain passes on Anthropic's blocks."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dao.store.files import parse_json
from dao.traces.final_answer import without_reasoning
from dao.traces.foreign_json import JsonFields, as_text, items
from dao.traces.trace import ToolCall
from dao.traces.usage import Usage, read_usage

_ROLES = {
    **dict.fromkeys(("assistant", "ai", "aimessagechunk", "model", "response", "tool-call"), "assistant"),
    **dict.fromkeys(("user", "human", "request"), "user"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_TEXTS = ("text", "input_text", "output_text", "summary_text", "refusal", "user-prompt", "retry-feedback")
_REASONING = ("reasoning", "thinking", "redacted_thinking", "reasoning_content")
_CALL = re.compile(r"(?:\w+_)?tool_use|(?:builtin-|invalid_|server_)?tool[-_]call|\w+_call|tool_call_chunk")
_RESULT = re.compile(
    r"(?:\w+_)?tool_result|(?:server_)?tool_call_response|(?:builtin-)?tool-return|retry-prompt|\w+_call_output"
)


class ToolResult(NamedTuple):
    call_id: str | None
    name: str | None
    output: Any
    is_error: bool


@dataclass
class Message:
    role: str
    """assistant, user, system or tool. Any other is someone else's word to the agent."""
    texts: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    results: list[ToolResult] = field(default_factory=list)
    instructions: list[str] = field(default_factory=list)
    """What the system said within a message of the user."""
    usage: Usage = field(default_factory=Usage)
    model: str | None = None
    id: str | None = None
    is_example: bool = False
    is_an_item: bool = False
    """The Responses API gives one reply as several items."""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.texts))

    @property
    def said(self) -> str:
        return without_reasoning(self.text)


def read_message(raw: object) -> Message | None:
    """None for what is no message."""
    if isinstance(raw, list) and len(raw) == 2 and isinstance(raw[0], str) and raw[0] in _ROLES:
        raw = {"role": raw[0], "content": raw[1]}
    if not isinstance(raw, dict):
        return None
    raw = _unwrapped(raw)
    kind = as_text(raw.get("type"))
    if "role" not in raw and (kind == "reasoning" or _CALL.fullmatch(kind) or _RESULT.fullmatch(kind)):
        message = Message("tool" if _RESULT.fullmatch(kind) else "assistant", is_an_item=True)
        _add_part(message, raw)
        return message
    named = as_text(raw.get("role") or raw.get("kind") or kind).strip().lower()
    if "role" not in raw and (named not in _ROLES or raw.keys().isdisjoint({"content", "parts", "tool_calls"})):
        return None
    return _message(_ROLES.get(named, named), JsonFields(raw))


def _unwrapped(raw: dict[str, Any]) -> dict[str, Any]:
    """LangChain's two kinds of dump, and a provider's whole response."""
    if raw.get("lc") and isinstance(raw.get("kwargs"), dict):
        name = as_text(items(raw.get("id"))[-1:] and items(raw["id"])[-1]).lower().partition("message")[0]
        return {"type": name, "content": None, **raw["kwargs"]}
    if isinstance(raw.get("data"), dict) and "type" in raw:
        return {"content": None, **raw["data"], "type": raw["type"]}
    about = {"usage": raw.get("usage"), "model": raw.get("model")}
    if choices := items(raw.get("choices")):
        return {"role": "assistant", **JsonFields(JsonFields(choices[0]).take("message")).rest, **about}
    if raw.get("object") == "response":
        return {"role": "assistant", "content": raw.get("output"), **about}
    return raw


def _message(role: str, fields: JsonFields) -> Message:
    more, about = JsonFields(fields.take("additional_kwargs")), JsonFields(fields.take("response_metadata"))
    message = Message(role, is_an_item=fields.rest.get("type") == "message" and "status" in fields.rest)
    message.usage = read_usage(fields.take("usage_metadata", "usage") or about.take("token_usage", "usage"))
    message.model = fields.text("model", "model_name") or about.text("model_name", "model") or None
    message.is_example = bool(fields.flag("example")) or fields.rest.get("weight") == 0
    message.is_example |= as_text(fields.rest.get("name")).startswith("example_")
    content = fields.take("content", "parts", "contents")
    if role == "tool" and not any(_RESULT.fullmatch(_kind(part)) for part in items(content)):
        call_id, is_error = fields.text("tool_call_id", "id") or None, fields.rest.get("status") == "error"
        message.results.append(ToolResult(call_id, fields.text("name") or None, _output(content), is_error))
        return message
    message.id = fields.text("id") or None
    message.reasoning += filter(None, (one.text("reasoning_content", "reasoning") for one in (fields, more)))
    message.instructions += filter(None, [fields.text("instructions")])
    for part in (*items(content), *items(fields.take("refusal"))):
        _add_part(message, part)
    listed = [*items(fields.take("tool_calls")), *items(fields.take("invalid_tool_calls"))]
    listed = listed or items(more.take("tool_calls") or fields.take("function_call") or more.take("function_call"))
    # LangChain lists again the calls that are among a provider's blocks.
    calls = [_call(one) for one in listed if isinstance(one, dict)]
    message.calls = [call for call in message.calls if call.id not in {one.id for one in calls}] + calls
    return message


def _kind(part: object) -> str:
    return as_text(part.get("part_kind") or part.get("type") or "text") if isinstance(part, dict) else "text"


def _add_part(message: Message, part: Any) -> None:
    kind, fields = _kind(part), JsonFields(part if isinstance(part, dict) else {"text": part})
    if kind == "message":
        for inner in items(fields.take("content")):
            _add_part(message, inner)
    elif _RESULT.fullmatch(kind) and (kind != "retry-prompt" or fields.rest.get("tool_name")):
        is_error = kind == "retry-prompt" or fields.flag("is_error") or fields.text("outcome") not in ("", "success")
        call_id, name = fields.text("tool_use_id", "tool_call_id", "call_id", "id"), fields.text("tool_name", "name")
        output = _output(fields.take("content", "output", "response", "result"))
        message.results.append(ToolResult(call_id or None, name or None, output, bool(is_error)))
    elif _CALL.fullmatch(kind):
        message.calls.append(_call(part))
    elif kind in _REASONING:
        message.reasoning.append(as_text(_output(fields.take("thinking", "reasoning", "text", "content", "summary"))))
    elif kind == "system-prompt":
        message.instructions.append(fields.text("content"))
    elif kind in (*_TEXTS, "retry-prompt"):
        message.texts.append(as_text(_output(fields.take("text", "content", "refusal"))))
    else:
        message.texts.append(f"[{kind[:40]}, not shown]")


def _output(content: Any) -> Any:
    """Blocks of text become one text. Any other value is the tool's own."""
    is_blocks = isinstance(content, list) and all(isinstance(one, dict) and "type" in one for one in content)
    if not is_blocks or (content and not any("text" in one for one in content)):
        return content
    return "\n".join(as_text(one.get("text", f"[{as_text(one['type'])[:40]}, not shown]")) for one in content)


def _call(given: dict[str, Any]) -> ToolCall:
    outer = JsonFields(given.get("tool_call", given))
    inner = JsonFields(outer.rest["function"]) if isinstance(outer.rest.get("function"), dict) else outer
    kind = as_text(outer.rest.get("type"))
    call = ToolCall(
        id=outer.text("call_id", "tool_call_id", "id") or None,
        name=inner.text("name", "tool_name") or (kind.removesuffix("_call") if kind.endswith("_call") else None),
        arguments=inner.take("arguments", "args", "input", "action", "code"),
    )
    with suppress(ValueError):
        call.arguments = parse_json(call.arguments) if isinstance(call.arguments, str) else call.arguments
    if kind == "invalid_tool_call":
        call.ok, call.malformed, call.error = False, True, outer.text("error") or "Its arguments could not be read."
    return call
