"""What a span's attributes mean, under the GenAI conventions, old and new, and under OpenInference's."""

from collections.abc import Iterator
from typing import Any, Literal

from dao.traces.chat.messages import Message, ToolResult, read_message
from dao.traces.foreign_json import JsonFields, as_text, items, unwrap
from dao.traces.spans.otlp import Span
from dao.traces.trace import ToolCall
from dao.traces.usage import Usage

Role = Literal["model", "tool", "agent", "chain", "other"]
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("llm", "chat", "text_completion", "generate_content", "completion"), "model"),
    **dict.fromkeys(("tool", "retriever", "execute_tool", "retrieval"), "tool"),
    **dict.fromkeys(("agent", "invoke_agent"), "agent"),
    **dict.fromkeys(("chain", "invoke_workflow", "workflow"), "chain"),
}
_KINDS = ("openinference.span.kind", "gen_ai.operation.name", "llm.request.type", "traceloop.span.kind")
_TASK_IDS = ("dao.task_id", "task_id", "task.id", "question_id")
_SESSION_IDS = ("session.id", "gen_ai.conversation.id")
_INPUT_TOKENS = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_OUTPUT_TOKENS = ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion")
_CACHED_TOKENS = (
    *("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens"),
    *("gen_ai.usage.details.cache_read_tokens", "llm.token_count.prompt_details.cache_read"),
)
_WRAPPERS = {"message", "message_content", "tool_call"}


def role_of(span: Span) -> Role:
    given = span.attributes
    if kind := next((given[key] for key in _KINDS if given.get(key)), None):
        return _ROLES.get(as_text(kind).lower(), "other")
    if "gen_ai.tool.name" in given:
        return "tool"
    return "model" if "gen_ai.request.model" in given else "agent" if "gen_ai.agent.name" in given else "other"


def task_id_of(span: Span) -> str | None:
    metadata = JsonFields(unwrap(span.attributes.get("metadata"))).rest
    found = (place.get(key) for place in (span.attributes, metadata, span.resource) for key in _TASK_IDS)
    return next((as_text(one) for one in found if one not in (None, "")), None)


def session_ids_of(span: Span) -> list[str]:
    return [as_text(span.attributes[key]) for key in _SESSION_IDS if span.attributes.get(key)]


def agent_name_of(span: Span) -> str:
    return JsonFields(span.attributes).text("gen_ai.agent.name", "agent.name", "graph.node.id") or span.name


def model_of(span: Span) -> str | None:
    return JsonFields(span.attributes).text("gen_ai.response.model", "llm.model_name", "gen_ai.request.model") or None


def usage_of(span: Span) -> Usage:
    fields = JsonFields(span.attributes)
    sent, received = fields.whole_number(*_INPUT_TOKENS), fields.whole_number(*_OUTPUT_TOKENS)
    return Usage(sent, received, fields.whole_number(*_CACHED_TOKENS) or None)


def messages_sent(span: Span) -> list[Message]:
    events = (one for one in span.events if one.name.startswith("gen_ai.") and one.name.endswith(".message"))
    as_events = [{"role": one.name.split(".")[1], **_body(one.body, one.attributes)} for one in events]
    return _messages(span, "gen_ai.input.messages", "llm.input_messages.", "gen_ai.prompt", as_events)


def reply_of(span: Span) -> Message | None:
    """None if the instrumentation didn't record it."""
    choices = (_body(one.body, one.attributes) for one in span.events if one.name == "gen_ai.choice")
    as_events = [{"role": "assistant", **one, **JsonFields(unwrap(one.get("message"))).rest} for one in choices]
    replies = _messages(span, "gen_ai.output.messages", "llm.output_messages.", "gen_ai.completion", as_events)
    # OpenInference gives each item of a response as a message.
    for later in replies[1:] if "llm.output_messages.0.message.role" in span.attributes else ():
        replies[0].texts += later.texts
        replies[0].reasoning += later.reasoning
        replies[0].calls += later.calls
    return replies[0] if replies else None


def input_of(span: Span) -> Any:
    return unwrap(JsonFields(span.attributes).take("gen_ai.tool.call.arguments", "tool_arguments", "input.value"))


def output_of(span: Span) -> Any:
    keys = ("gen_ai.tool.call.result", "tool_response", "final_result", "output.value")
    return unwrap(JsonFields(span.attributes).take(*keys))


def call_of(span: Span) -> tuple[ToolCall, ToolResult]:
    """A tool's span as the call, and what came of it."""
    fields, arguments, output = JsonFields(span.attributes), input_of(span), output_of(span)
    name, call_id = (
        fields.text("gen_ai.tool.name", "tool.name") or span.name,
        fields.text("gen_ai.tool.call.id", "tool.id", "tool_call.id"),
    )
    if isinstance(arguments, dict) and {"args", "kwargs"} <= arguments.keys():  # As smolagents calls its tools.
        arguments = arguments["kwargs"] or next(iter(items(arguments["args"])), None)
    message = read_message(output) if isinstance(output, dict) else None
    result = message.results[0] if message and message.results else ToolResult(None, name, output, False)
    call = ToolCall(
        id=call_id or result.call_id, name=name, arguments=arguments, error=span.error and span.error[:2000]
    )
    return call, result._replace(is_error=result.is_error or span.error is not None)


def _body(body: object, attributes: dict[str, Any]) -> dict[str, Any]:
    """A span's own event has no body, and holds the same in its attributes."""
    given = body or attributes.get("gen_ai.event.content") or attributes
    return {
        key: unwrap(value) if key == "tool_calls" else value for key, value in JsonFields(unwrap(given)).rest.items()
    }


def _messages(span: Span, whole: str, flat: str, older: str, as_events: list[dict[str, Any]]) -> list[Message]:
    holders = (span.attributes, *(one.attributes for one in span.events))
    stated = next((unwrap(one[key]) for one in holders for key in (whole, older) if one.get(key)), None)
    listed = stated or _unflattened(span.attributes, flat) or _unflattened(span.attributes, f"{older}.") or as_events
    return [message for message in map(read_message, items(listed)) if message]


def _unflattened(attributes: dict[str, Any], prefix: str) -> Any:
    """`0.message.tool_calls.0.tool_call.id` and the like, as the lists and objects that they stand for."""
    tree: dict[str, Any] = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            *path, last = [part for part in key[len(prefix) :].split(".")[:12] if part not in _WRAPPERS] or [""]
            holder = tree
            for part in path:
                holder = inner if isinstance(inner := holder.setdefault(part, {}), dict) else {}
            holder[last] = value
    return _with_lists(tree)


def _with_lists(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if tree and all(key.isdecimal() and len(key) < 10 for key in tree):
        return [_with_lists(tree[key]) for key in sorted(tree, key=int)]
    return {key: _with_lists(value) for key, value in tree.items()}


def texts_in(value: object) -> Iterator[str]:
    """What may be the question in an agent's own input."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        keys = ("question", "task", "input", "query", "prompt")
        yield from (value[key] for key in keys if isinstance(value.get(key), str))
