"""Files of conversations: one on each line, a list of them, or a single one."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from dao.errors import FileError
from dao.sql.fences import unfenced
from dao.traces.chat.conversation import DIALECT, messages_in, opening_prompts, read_conversation
from dao.traces.chat.messages import read_message
from dao.traces.foreign_json import JsonFields
from dao.traces.logs.found_task import FoundTask, ImportOrigin, as_score, parse_time, run_name

_SCORES = ("reward", "score")


def read_conversations(path: Path, entries: Iterable[tuple[int, Any]], pool: Path) -> Iterator[FoundTask]:
    """Nothing if its first entry is no conversation. Files with one each belong together with those of their `pool`."""
    entries = iter(entries)
    first = next(entries, (0, None))
    if messages_in(first[1]):
        origin = ImportOrigin(DIALECT, run_name(path), path, may_repeat=True)
        yield from (_task(origin, path, *entry) for entry in chain([first], entries))
    elif read_message(first[1]):
        yield from read_single(path, [message for _, message in chain([first], entries)], pool)


def read_single(path: Path, document: object, pool: Path) -> Iterator[FoundTask]:
    if messages_in(document):
        task = _task(ImportOrigin(DIALECT, run_name(pool), pool, may_repeat=True), path, 1, document)
        task.other_ids += [path.stem, path.parent.name]
        yield task


def _task(origin: ImportOrigin, path: Path, number: int, document: object) -> FoundTask:
    if (messages := messages_in(document)) is None:
        raise FileError(path, f"has no chat messages in its entry {number}, though its first has")
    fields = JsonFields(document if isinstance(document, dict) else None)
    about = JsonFields(fields.take("metadata"))
    own = fields.text("task_id", "question_id", "custom_id") or about.text("task_id", "question_id")
    # A provider's response has an id of its own, which names no task.
    is_a_response = not fields.rest.keys().isdisjoint({"choices", "object"})
    own = own or ("" if is_a_response else fields.text("id"))
    trace = read_conversation(messages, own, document)
    trace.question = fields.text("question") or trace.question
    task = FoundTask(origin, trace, [path], has_id=bool(own), prompts=opening_prompts(messages))
    task.prompts += (message.text for message in messages if message.role == "user" and not message.is_example)
    task.model = fields.text("model") or next((step.model for step in trace.steps if step.model), None)
    task.started = parse_time(fields.take("timestamp", "created_at", "started_at"))
    task.scores = {name: as_score(fields.rest[name]) for name in _SCORES if name in fields.rest}
    task.query = unfenced(fields.text("predicted_sql", "sql")) or None
    task.other_ids += filter(None, (one.text("session_id", "thread_id", "conversation_id") for one in (fields, about)))
    return task
