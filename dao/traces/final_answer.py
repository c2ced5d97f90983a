"""The one rule for the answer of an agent whose format has no field for one. Reasoning is never the answer."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from dao.tables.answers import written_table
from dao.traces.foreign_json import as_text, unwrap
from dao.traces.outputs import output_table
from dao.traces.trace import AnswerTable, Step, ToolCall

_CSV_BLOCK = re.compile(r"```csv[ \t]*\r?\n(.*?)```", re.DOTALL | re.IGNORECASE)
_SQL_BLOCK = re.compile(r"```\w*sql\w*\s(.*?)```", re.DOTALL | re.IGNORECASE)
_QUERY = re.compile(r"(?i:select\s.*\sfrom\s|with\s+(?:recursive\s+)?\S+\s+as\s*\()|SELECT\s", re.DOTALL)
_THINKING = re.compile(r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)|\A.*?</think>", re.DOTALL | re.IGNORECASE)
_CLOSING_WORDS = {"answer", "submit", "finish", "finished", "done", "complete", "completion", "final", "terminate"}
_WORDS_BESIDE = {
    *("mark", "attempt", "give", "provide", "return", "report", "task", "run", "work", "the", "with", "tool"),
    *("result", "response", "output", "solution", "sql", "query", "table"),
}
_QUERY_KEYS = ("sql", "query", "sql_query", "final_sql")
_ANSWER_KEYS = ("answer", "final_answer", "result", "output", "value", "solution", "response")
_REMARK_KEYS = ("message", "text", "content", "summary")
_NO_ANSWER_KEYS = {
    "reasoning",
    "thought",
    "thoughts",
    "explanation",
    "reason",
    "confidence",
    "status",
    "success",
    "done",
    "task_completed",
}
_OTHERS = ("user", "system")


def final_answer(steps: Sequence[Step], text: str | None = None) -> AnswerTable | None:
    """What went to a closing tool, or else the last message. `text` is that message, where the source states it."""
    own = [step for step in steps if step.parent is None]
    closing = _closing_call(own)
    if text is None:
        text = _last_words(own)
    given = unwrap(closing.arguments) if closing else None
    if isinstance(given, dict) and not output_table(given):
        remark = next((given[key] for key in _REMARK_KEYS if given.get(key)), None)
        given = {key: value for key, value in given.items() if key not in _REMARK_KEYS}
        # A remark such as “Done” is the answer only where there is no other.
        text = text if remark is None or _CSV_BLOCK.search(text) else as_text(remark)
    return answer_of(given) or _submitted_table(own) or answer_of(text)


def answer_of(value: object) -> AnswerTable | None:
    """A table, a value, a list, an object with an `answer` or `sql`, or a text that may hold a block of CSV or SQL."""
    if table := output_table(value):
        sql = table.rest.get("sql")
        return AnswerTable(columns=table.columns, rows=table.rows, sql=sql if isinstance(sql, str) and sql else None)
    if isinstance(value, dict):
        return _answer_in_object(value)
    if isinstance(value, str):
        return _answer_in_text(without_reasoning(value))
    if value is None:
        return None
    try:
        columns, rows = written_table(value)
    except ValueError:
        columns, rows = ["answer"], [[as_text(value)]]
    return AnswerTable(columns=columns, rows=rows)


def has_answer_key(value: object) -> bool:
    return isinstance(value, dict) and any(
        value.get(key) not in (None, "") for key in (*_ANSWER_KEYS, *_QUERY_KEYS[::2])
    )


def without_reasoning(text: str) -> str:
    return _THINKING.sub("", text).strip()


def is_in_mid_work(steps: Sequence[Step]) -> bool:
    """Whether the agent's last act was to call a tool that ends nothing, so that whatever it said is no answer."""
    last = next((step for step in reversed(steps) if step.agent not in _OTHERS and step.parent is None), None)
    return bool(last and last.calls and not any(_closes(call) and call.ok is not False for call in last.calls))


def _closing_call(steps: Sequence[Step]) -> ToolCall | None:
    """Unless the agent went on to work afterwards, or was told something and replied."""
    has_spoken_since = False
    for step in reversed(steps):
        if calls := [call for call in step.calls if _closes(call) and call.ok is not False]:
            return next((call for call in reversed(calls) if call.arguments), calls[-1])
        has_spoken_since |= step.agent not in _OTHERS
        if step.calls or (has_spoken_since and (step.directive or step.agent in _OTHERS)):
            return None
    return None


def _submitted_table(steps: Sequence[Step]) -> AnswerTable | None:
    """A table that was handed in stands, whatever came after it."""
    calls = (call for step in reversed(steps) for call in reversed(step.calls) if _closes(call))
    return next(
        (answer_of(call.arguments) for call in calls if call.ok is not False and output_table(call.arguments)), None
    )


def _last_words(steps: Sequence[Step]) -> str:
    """What it said beside a closing call, or else just before."""
    if is_in_mid_work(steps):
        return ""
    for step in (step for step in reversed(steps) if step.agent not in _OTHERS):
        if not all(map(_closes, step.calls)):
            break
        if step.said.strip() or not step.calls:
            return step.said
    return ""


def _closes(call: ToolCall) -> bool:
    return _is_closing_name(call.name or "")


@lru_cache
def _is_closing_name(name: str) -> bool:
    """Not such as `get_completed_orders`. pydantic-ai adds the name of a type to its own."""
    words = set(re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name.rpartition("__")[2]).lower()))
    return name.startswith("final_result") or bool(words & _CLOSING_WORDS and words <= _CLOSING_WORDS | _WORDS_BESIDE)


def _answer_in_object(given: dict[str, object]) -> AnswerTable | None:
    sql = next((text for key in _QUERY_KEYS if isinstance(text := given.get(key), str) and _is_query(text)), None)
    stated = (answer_of(unwrap(given[key])) for key in _ANSWER_KEYS if given.get(key) is not None)
    if answer := next(filter(None, stated), None):
        answer.sql = sql or answer.sql
        return answer
    if sql:
        return answer_of(sql)
    rest = {key: value for key, value in given.items() if key not in _NO_ANSWER_KEYS and value not in (None, "")}
    return answer_of(next(iter(rest.values()))) if len(rest) == 1 else answer_of([rest]) if rest else None


def _answer_in_text(text: str) -> AnswerTable | None:
    if blocks := _CSV_BLOCK.findall(text):
        with suppress(csv.Error, ValueError):
            columns, *rows = filter(None, csv.reader(io.StringIO(blocks[-1])))
            return AnswerTable(columns=columns, rows=rows)
    queries = [block.strip() for block in _SQL_BLOCK.findall(text)] or [text] * _is_query(text)
    return AnswerTable(columns=["answer"], rows=[[text]], sql=queries[-1] if queries else None) if text else None


def _is_query(text: str) -> bool:
    return bool(_QUERY.match(text.lstrip()[:2000]) or _SQL_BLOCK.match(text))
