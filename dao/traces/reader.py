"""Reads a trace.json in any known dialect."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from dao.errors import FileError
from dao.store.files import FileContent, read_file
from dao.store.records import TaskStatus, parse_record
from dao.traces.atif import is_atif, read_atif
from dao.traces.chat.conversation import messages_in, read_conversation
from dao.traces.foreign_json import JsonFields
from dao.traces.kit_steps import is_kit_step, is_planner_step, read_kit_steps
from dao.traces.node_steps import is_node_step, read_node_steps
from dao.traces.stored import WRITER, StoredTrace, from_stored
from dao.traces.trace import REACT_AGENT, AnswerTable, Step, Trace


class Dialect(NamedTuple):
    name: str
    agent_type: str | None
    marks_it: Callable[[Any], bool]
    """One such step is enough to tell the dialect."""
    read_steps: Callable[[list[Any]], list[Step]]


DIALECTS = (
    Dialect("model and tool nodes", "model_tool_nodes", is_node_step, read_node_steps),
    Dialect("planner", "planner", is_planner_step, read_kit_steps),
    Dialect("timed", REACT_AGENT, lambda raw: is_kit_step(raw) and "llm_elapsed_seconds" in raw, read_kit_steps),
    Dialect("stock", REACT_AGENT, is_kit_step, read_kit_steps),
)
_UNKNOWN = Dialect("unknown", None, bool, read_kit_steps)


def read_trace(path: Path, task_id: str) -> Trace:
    return parse_trace(read_file(path), task_id)


def parse_trace(content: FileContent, task_id: str) -> Trace:
    path, document = content.path, content.json()
    if not (isinstance(document, dict) and document.get("steps")) and (messages := messages_in(document)):
        return read_conversation(messages, task_id, document)
    if not isinstance(document, dict) or document.keys().isdisjoint({"steps", "answer", "succeeded", "failure_reason"}):
        raise FileError(
            path, "is not a trace: it needs chat messages, or an object with `steps`, `answer` or `succeeded`"
        )
    if is_atif(document):
        try:
            return read_atif([document], task_id)
        except ValueError as error:
            raise FileError(path, str(error)) from None
    if document.get("writer") == WRITER:
        return from_stored(parse_record(path, document, StoredTrace))
    if not isinstance(document.get("steps"), list | None):
        raise FileError(path, "is not a trace: `steps` must be a list")
    trace = _foreign_trace(JsonFields(document), task_id)
    messages = None if trace.steps_understood else messages_in(document.get("steps"))
    if messages and any(message.role == "assistant" for message in messages):
        return read_conversation(messages, task_id, document)
    return trace


def _foreign_trace(fields: JsonFields, task_id: str) -> Trace:
    raw_steps = fields.take("steps") or []
    dialect = next((dialect for dialect in DIALECTS if any(map(dialect.marks_it, raw_steps))), _UNKNOWN)
    notices = []
    if raw_steps and dialect is _UNKNOWN:
        notices.append("The steps are in no known dialect, so they are shown as they are and not counted.")
    if fields.rest.get("task_id") == task_id:
        fields.take("task_id")
    answer = None
    if fields.rest.get("answer") is not None:
        try:
            answer = AnswerTable.model_validate(fields.rest["answer"])
            fields.take("answer")
        except ValidationError:
            notices.append("The trace's `answer` is not a table of `columns` and `rows`, so it is not scored.")
    reason, succeeded = fields.text("failure_reason") or None, fields.flag("succeeded")
    status: TaskStatus = "succeeded" if (not reason if succeeded is None else succeeded) else "failed"
    return Trace(
        task_id=task_id,
        dialect=dialect.name,
        agent_type=dialect.agent_type,
        status="cancelled" if fields.rest.get("status") == "cancelled" else status,
        answer=answer,
        failure_reason=reason,
        steps=dialect.read_steps(raw_steps),
        steps_understood=dialect is not _UNKNOWN,
        seconds=fields.number("e2e_elapsed_seconds"),
        confidence=fields.number("confidence"),
        notices=notices,
        extra=fields.extra(),
    )
