"""A conversation as a trace: each reply of the assistant is a step, with the results of its calls."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dao.traces.chat.messages import Message, ToolResult, read_message
from dao.traces.final_answer import answer_of, final_answer
from dao.traces.foreign_json import JsonFields, as_text, items, unwrap
from dao.traces.trace import Step, ToolCall, Trace, phase_of_tool
from dao.traces.usage import read_usage

DIALECT = "chat messages"
_FAILURE = re.compile(
    r"(?:Error(?: executing [\w ]+)?|\w+(?:Error|Exception)):|Traceback \(most recent call last\)", re.IGNORECASE
)
_HOLDERS = ("messages", "all_messages", "conversation", "history", "chat_history", "items")
_STEPS_TO_LOOK_BACK = 8


def messages_in(document: object) -> list[Message] | None:
    """Of a list of messages, an object that holds one, or a request with its response. None if it is none of those."""
    listed: Any = document
    if isinstance(document, dict):
        request = JsonFields(document.get("request") or document).rest
        listed = unwrap(next((request[key] for key in _HOLDERS if request.get(key)), None))
        if listed is None and ("response" in document or document.get("object") == "response" or "output" in document):
            listed = [["user", asked]] if isinstance(asked := request.get("input"), str) else asked
        if not isinstance(listed, list | None):
            return None
        system = (
            [["system", told]] if isinstance(told := request.get("system") or request.get("instructions"), str) else []
        )
        replies = (
            [document]
            if document.keys() & {"choices", "object"}
            else items(document.get("response") or document.get("output"))
        )
        replies = [reply for reply in replies if read_message(reply)]
        is_one = replies or (listed and "input" not in request) or any(request.get(key) for key in _HOLDERS)
        listed = [*system, *(listed or ()), *replies] if is_one else None
    if not isinstance(listed, list):
        return None
    messages = [message for message in map(read_message, listed) if message]
    return messages if messages and 2 * len(messages) >= len(listed) else None


def read_conversation(messages: Sequence[Message], task_id: str, about: object = None) -> Trace:
    """`about` is the object that held the messages, which may state the answer and the tokens."""
    steps, fields = steps_of(messages), JsonFields(about if isinstance(about, dict) else None)
    trace = Trace(task_id=task_id, dialect=DIALECT, agent_type=None, status="succeeded", steps=steps)
    trace.question = next(reversed(opening_prompts(messages)), None)
    trace.input_tokens, trace.output_tokens, trace.cached_tokens = read_usage(fields.take("usage"))
    trace.seconds = fields.number("e2e_elapsed_seconds", "seconds")
    if reason := fields.text("failure_reason", "error"):
        trace.status, trace.failure_reason = "failed", reason
    else:
        asked = [
            one for one in messages if one.role == "user" and "?" in one.text and not one.results and not one.is_example
        ]
        is_unanswered = bool(asked) and asked[-1] is messages[-1]
        stated = answer_of(fields.take("answer", "final_answer", "structured_response"))
        trace.answer = stated or (None if is_unanswered else final_answer(steps))
        if len(asked) > 1 and trace.answer and not stated:
            trace.notices.append("The conversation has several questions, and only its last reply is the answer.")
    return trace


def opening_prompts(messages: Iterable[Message]) -> list[str]:
    """What the user said before the agent's first reply."""
    prompts = []
    for message in (one for one in messages if not one.is_example):
        if message.role == "assistant":
            break
        prompts += [message.text] * bool(message.role == "user" and message.text)
    return prompts


def steps_of(messages: Iterable[Message]) -> list[Step]:
    steps: list[Step] = []
    told: list[str] = []
    for message in _replies_joined(messages):
        if message.role == "assistant" and not message.is_example:
            steps.append(step_of(message, len(steps) + 1, told))
            told = []
        else:
            told += filter(None, [*message.instructions, message.text])
        for result in message.results if not message.is_example else ():
            if call := _waiting_call(steps[-_STEPS_TO_LOOK_BACK:], result):
                take_result(call, result)
    if steps and told:
        steps[-1].extra["told_afterwards"] = "\n\n".join(told)
    return steps


def step_of(reply: Message, index: int, told: Iterable[str]) -> Step:
    name = reply.calls[0].name if reply.calls else None
    return Step(
        index=index,
        phase=phase_of_tool(name if reply.calls else "answer"),
        raw_action=name or "message",
        directive="\n\n".join(told),
        thought="\n\n".join(filter(None, [*reply.reasoning, reply.text])),
        said=reply.said,
        calls=reply.calls,
        model_call=True,
        model=reply.model,
        input_tokens=reply.usage.input,
        output_tokens=reply.usage.output,
        cached_tokens=reply.usage.cached,
    )


def take_result(call: ToolCall, result: ToolResult) -> None:
    """OpenAI's messages have no mark for a failure, so a result that opens as an error does counts as one."""
    call.output = unwrap(result.output)
    stated = call.output.get("error") if isinstance(call.output, dict) else None
    if result.is_error or stated or (isinstance(call.output, str) and _FAILURE.match(call.output)):
        call.ok, call.error = False, call.error or as_text(stated or call.output)[:2000]
    elif call.ok is None:
        call.ok = True


def _replies_joined(messages: Iterable[Message]) -> Iterator[Message]:
    """A message that is there twice, by its id and content, counts once. Items of one reply become one message."""
    seen: set[object] = set()
    reply: Message | None = None
    for message in messages:
        key = message.id, message.role, message.text, *(as_text([call.id, call.arguments]) for call in message.calls)
        if message.id and key in seen:
            continue
        seen.add(key)
        if reply and message.role == "assistant" and (message.is_an_item or reply.is_an_item):
            reply.texts, reply.calls = reply.texts + message.texts, reply.calls + message.calls
            reply.reasoning += message.reasoning
            continue
        yield from filter(None, [reply, None if message.role == "assistant" else message])
        reply = message if message.role == "assistant" else None
    yield from filter(None, [reply])


def _waiting_call(steps: Sequence[Step], result: ToolResult) -> ToolCall | None:
    """Ids may be used again in each turn, or be missing."""
    waiting = [call for step in reversed(steps) for call in step.calls if call.output is None and not call.ok]
    by_id = (call for call in waiting if result.call_id and call.id == result.call_id)
    by_name = (call for call in waiting if None in (call.id, result.call_id) and result.name in (None, call.name))
    return next(by_id, None) or next(by_name, None)
