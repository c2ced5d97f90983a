"""OpenAI's Responses API, as a translation of a chat completion's request and reply. The server stores nothing."""

from collections.abc import Iterator
from typing import Any

from dao.traces.foreign_json import JsonFields, as_text, items

_RENAMED = {"max_tokens": "max_output_tokens", "max_completion_tokens": "max_output_tokens"}
_ENDINGS = {"max_output_tokens": "length", "content_filter": "content_filter"}


def responses_request(chat: dict[str, Any]) -> dict[str, Any]:
    request = {_RENAMED.get(key, key): value for key, value in chat.items()}
    request |= {"store": False, "input": [item for message in request.pop("messages") for item in _items(message)]}
    if effort := request.pop("reasoning_effort", None):
        request["reasoning"] = {"effort": effort}
    if tools := request.get("tools"):
        # Here a tool is strict unless it says otherwise, and a strict one may have no optional argument.
        request["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in tools]
        request["include"] = ["reasoning.encrypted_content"]
    if wanted := request.pop("response_format", None):
        request["text"] = {"format": {"type": "json_schema", **wanted["json_schema"]}}
    return request


def as_completion(response: dict[str, Any]) -> dict[str, Any]:
    output, usage = (
        [JsonFields(item).rest for item in items(response.get("output"))],
        JsonFields(response.get("usage")).rest,
    )
    calls = [item for item in output if item.get("type") == "function_call"]

    def text_of(kind: str, key: str) -> str:
        parts = (JsonFields(part) for item in output if item.get("type") == kind for part in items(item.get(key)))
        return "\n\n".join(filter(None, (part.text("text", "refusal") for part in parts)))

    message = {
        "content": text_of("message", "content"),
        "reasoning": text_of("reasoning", "summary") or text_of("reasoning", "content"),
        "reasoning_details": [item for item in output if item.get("type") in ("reasoning", "message")],
        "tool_calls": [{"id": call.get("call_id"), "function": call} for call in calls],
    }
    ending = _ENDINGS.get(as_text(JsonFields(response.get("incomplete_details")).rest.get("reason")))
    counts = {
        "prompt_tokens": "input_tokens",
        "completion_tokens": "output_tokens",
        "prompt_tokens_details": "input_tokens_details",
    }
    return {
        "model": response.get("model"),
        "choices": [{"message": message, "finish_reason": ending}],
        "usage": {ours: usage.get(theirs) for ours, theirs in counts.items()},
    }


def _items(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        return
    kept = message.get("reasoning_details") or []
    # Reasoning that nothing follows is refused, as when it used up the reply's tokens.
    if kept and (message.get("tool_calls") or kept[-1].get("type") == "message"):
        yield from kept
    elif message["content"]:
        yield {"role": message["role"], "content": message["content"]}
    for call in message.get("tool_calls") or ():
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}
