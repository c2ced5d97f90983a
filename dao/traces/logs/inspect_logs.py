"""Reads Inspect AI's logs one sample at a time. A sample's target is gold, and is left behind."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dao.errors import FileError
from dao.store.files import MAX_FILE_BYTES, MAX_JSON_DEPTH, parse_json
from dao.store.imports import StatedScore
from dao.store.redaction import map_texts
from dao.traces.final_answer import final_answer, is_in_mid_work
from dao.traces.foreign_json import JsonFields, as_text, items, text_of_parts, unwrap
from dao.traces.logs.found_task import FoundTask, ImportOrigin, SourceFacts, as_score, parse_time
from dao.traces.trace import FailureKind, Step, ToolCall, Trace, known_sum, phase_of_tool
from dao.traces.usage import Usage, read_usage

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile  # Newer logs are zstd.

_ATTACHMENT = "attachment://"
_ENDINGS = {"started": "has not ended", "cancelled": "was cancelled", "error": "ended with an error"}
_LIMITS: dict[str, FailureKind] = {
    "time": "timeout",
    "working": "timeout",
    "message": "step_limit",
    "turn": "step_limit",
    "token": "step_limit",
}


def is_inspect_log(document: object) -> bool:
    return isinstance(document, dict) and isinstance(document.get("eval"), dict) and "version" in document


def read_json_log(path: Path, document: dict[str, Any]) -> Iterator[FoundTask]:
    _require_version(path, document)
    return (_task(path, document, sample) for sample in items(document.get("samples")))


def read_eval_log(path: Path) -> Iterator[FoundTask]:
    def entry(name: str) -> Any:
        if archive.getinfo(name).file_size > MAX_FILE_BYTES:
            raise ValueError(f"{name} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
        return parse_json(archive.read(name).decode(), MAX_JSON_DEPTH)

    try:
        with zipfile.ZipFile(path) as archive:
            # A name that was written twice counts once, with its last content. A log that is cut short has no header.
            entries = dict.fromkeys(archive.namelist())
            header = next((entry(name) for name in ("header.json", "_journal/start.json") if name in entries), None)
            if not is_inspect_log(header):
                raise FileError(path, "is a zip, but no Inspect log")
            assert header is not None
            _require_version(path, header)
            for name in entries:
                if name.startswith("samples/") and name.endswith(".json"):
                    yield _task(path, header, entry(name))
                else:
                    archive.open(name).close()  # It checks the name, so a sample isn't lost to a damaged one.
    except FileError:
        raise
    except Exception as error:  # Each compression has errors of its own.
        raise FileError(path, f"is damaged, or is no Inspect log ({error})") from None


def _require_version(path: Path, header: dict[str, Any]) -> None:
    if header["version"] not in (2, 3, "2", "3"):  # A few releases wrote 3, with the layout of 2.
        raise FileError(path, f"is an Inspect log of version {str(header['version'])[:20]}, and dao reads 2 and 3")


def _task(path: Path, header: dict[str, Any], raw: Any) -> FoundTask:
    has_id = isinstance(raw, dict) and isinstance(raw.get("id"), int | str)
    if not has_id or not isinstance(raw.get("messages"), list | None):
        raise FileError(path, "is damaged: a sample needs an `id` and a list of `messages`")
    if isinstance(earlier := raw.get("transcript"), dict):  # Where logs of 2024 keep these.
        raw = raw | {"events": earlier.get("events"), "attachments": earlier.get("content")}
    attachments, about, sample = JsonFields(raw.get("attachments")).rest, JsonFields(header["eval"]), JsonFields(raw)

    def attached(text: str) -> str:
        return as_text(attachments.get(text.removeprefix(_ATTACHMENT), text)) if text.startswith(_ATTACHMENT) else text

    messages, asked, output = (map_texts(sample.take(key), attached) for key in ("messages", "input", "output"))
    events = [event for event in items(sample.take("events")) if isinstance(event, dict)]
    events, of_scorers = _apart_from_scoring(events)
    steps, name = _steps(items(messages), events), about.text("task") or path.stem
    trace = Trace(
        task_id=str(raw["id"]),
        dialect="Inspect",
        agent_type=name,
        status="succeeded",
        question=(asked if isinstance(asked, str) else _last_user_text(items(asked))) or None,
        steps=steps,
        steps_understood=bool(steps) or bool(raw.get("messages")),
        seconds=sample.number("total_time"),
    )
    stated = [*map(read_usage, JsonFields(sample.take("model_usage")).rest.values())]
    # The sample's total has what its scorers spent.
    spent, not_its_own = (stated, _usages(of_scorers)) if stated else (_usages(events), [])
    trace.input_tokens, trace.output_tokens = (
        None if total is None else max(0, int(total) - sum(one[side] or 0 for one in not_its_own))
        for side in (0, 1)
        for total in [known_sum([one[side] for one in spent])]
    )
    _end(trace, JsonFields(sample.take("error")).text("message"), JsonFields(sample.take("limit")), output)
    model = about.text("model") or None
    return FoundTask(
        ImportOrigin("Inspect", name.rpartition("/")[2], path),
        trace,
        [path],
        model,
        parse_time(about.take("created")),
        sample.whole_number("epoch") or 1,
        (model or "").startswith("mockllm/"),
        dict(_scores(JsonFields(sample.take("scores")).rest)),
        source=_source(header),
    )


def _source(header: dict[str, Any]) -> SourceFacts:
    about, results = JsonFields(header["eval"]), JsonFields(header.get("results"))
    dataset, config = JsonFields(about.take("dataset")), JsonFields(about.take("config"))
    status, limit = as_text(header.get("status")), config.rest.get("limit")
    # Older logs don't list their samples, and then only a limit says how many were meant.
    planned = len(items(dataset.take("sample_ids"))) or dataset.whole_number("samples")
    planned = min(planned, limit) if planned and isinstance(limit, int) else planned
    stated: dict[str, StatedScore] = {}
    for score in map(JsonFields, items(results.take("scores"))):
        name, scorer, reducer = score.text("name"), score.text("scorer"), score.text("reducer")
        metrics = {
            key: as_score(JsonFields(one).take("value")) for key, one in JsonFields(score.take("metrics")).rest.items()
        }
        metric = next((key for key in ("accuracy", "mean", *metrics) if metrics.get(key) is not None), None)
        if metric and (value := metrics[metric]) is not None:
            epochs = config.rest.get("epochs")
            how = f"{metric}, by {reducer or 'mean'} over {epochs} epochs" if epochs not in (None, 1) else metric
            stated.setdefault(name if scorer in ("", name) else f"{scorer}/{name}", StatedScore(value=value, how=how))
    return SourceFacts(stated, planned, _ENDINGS.get(status))


def _apart_from_scoring(events: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The agent's events, and the scorers'. Older logs have steps where newer ones have spans."""
    sides: tuple[list[dict[str, Any]], list[dict[str, Any]]] = [], []
    spans, is_in_a_step = set[str](), False
    for event in events:
        is_scoring = event.get("type") in ("scorer", "scorers")
        if event.get("event") == "span_begin" and (is_scoring or as_text(event.get("parent_id")) in spans):
            spans.add(as_text(event.get("id")) or "no id")
        elif event.get("event") == "step" and is_scoring:
            is_in_a_step = event.get("action") == "begin"
        sides[is_in_a_step or as_text(event.get("span_id")) in spans].append(event)
    return sides


def _usages(events: list[dict[str, Any]]) -> list[Usage]:
    return [read_usage(_output(event).get("usage")) for event in _model_requests(events)]


def _model_requests(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [event for event in events if event.get("event") == "model" and not event.get("error")]


def _steps(messages: list[Any], events: list[dict[str, Any]]) -> list[Step]:
    """One for each of the assistant's messages. What others said before it is its directive."""
    requests, tool_events = _model_requests(events), (event for event in events if event.get("event") == "tool")
    by_id, in_order = {as_text(_first_message(_output(one)).take("id")): one for one in requests}, iter(requests)
    durations = {as_text(event.get("id")): JsonFields(event).number("working_time") for event in tool_events}
    steps: list[Step] = []
    told: list[str] = []
    for message in map(JsonFields, messages):
        role, content = message.text("role"), message.take("content")
        if role == "tool" and message.rest.get("source") != "input":
            _add_result(steps, message, content, durations)
        elif role != "assistant" or message.rest.get("source") == "input":
            told.append(text_of_parts(content))
        else:
            # Messages had no ids at first, so those go by their order.
            event = by_id.get(as_text(message.rest["id"])) if message.rest.get("id") else next(in_order, None)
            calls = [_call(JsonFields(one)) for one in items(message.take("tool_calls"))]
            sent, received, cached = read_usage(_output(event).get("usage"))
            step = Step(
                index=len(steps) + 1,
                phase=phase_of_tool(calls[0].name) if calls else "answer",
                raw_action=(calls and calls[0].name) or "message",
                directive="\n\n".join(told),
                thought=text_of_parts(content),
                said=text_of_parts(content, with_reasoning=False),
                calls=calls,
                model_call=True,
                model=message.text("model") or as_text(_output(event).get("model")) or None,
                llm_seconds=JsonFields(event).number("working_time"),
                input_tokens=sent,
                output_tokens=received,
                cached_tokens=cached,
            )
            steps.append(step)
            told = []
    return steps


def _call(fields: JsonFields) -> ToolCall:
    call_id, name = fields.text("id") or None, fields.text("function") or None
    call = ToolCall(id=call_id, name=name, arguments=fields.take("arguments"))
    if problem := fields.text("parse_error"):
        call.ok, call.malformed, call.error = False, True, problem
    return call


def _add_result(steps: list[Step], message: JsonFields, content: Any, durations: dict[str, float | None]) -> None:
    call_id, error = message.text("tool_call_id"), JsonFields(message.take("error"))
    waiting = (call for step in steps[-1:] for call in step.calls if call.id == call_id and call.output is None)
    if (call := next(waiting, None)) is None:
        # The message that made the call is not in the log.
        call = ToolCall(id=call_id or None, name=message.text("function") or None)
        phase = phase_of_tool(call.name)
        steps.append(Step(index=len(steps) + 1, phase=phase, raw_action=call.name or "tool", calls=[call]))
    call.ok, call.output, call.seconds = not error.rest, unwrap(text_of_parts(content)), durations.get(call_id)
    call.malformed, call.error = error.rest.get("type") == "parsing", error.text("message") or None


def _end(trace: Trace, error: str, limit: JsonFields, output: Any) -> None:
    if error:
        trace.status, trace.failure_reason = "cancelled" if error.startswith("CancelledError") else "failed", error
        return
    content = _first_message(output).take("content")
    text = JsonFields(output).text("completion") or text_of_parts(content, with_reasoning=False)
    trace.answer = final_answer(trace.steps, "" if limit.rest and is_in_mid_work(trace.steps) else text or None)
    if kind := limit.text("type"):
        reason = f"The sample reached its {kind} limit of {limit.text('limit')}."
        if trace.answer:
            trace.notices.append(reason)
        else:
            trace.status, trace.failure_kind, trace.failure_reason = "failed", _LIMITS.get(kind), reason


def _scores(scores: dict[str, Any]) -> Iterator[tuple[str, float | None]]:
    for name, score in scores.items():
        value = JsonFields(score).take("value")
        if isinstance(value, dict):
            yield from ((f"{name}/{key}", _score(part)) for key, part in value.items())
        else:
            yield name, _score(value)


def _score(value: object) -> float | None:
    """Inspect counts a value that it can't read as 0. Only NaN is unscored."""
    if value is None or value == "NaN":
        return None
    is_a_mark = isinstance(value, str) and value in ("c", "p")  # It knows only the capitals.
    return 0.0 if is_a_mark else as_score(value) or 0.0


def _output(event: dict[str, Any] | None) -> dict[str, Any]:
    return JsonFields(JsonFields(event).take("output")).rest


def _first_message(output: object) -> JsonFields:
    return JsonFields(JsonFields(next(iter(items(JsonFields(output).take("choices"))), None)).take("message"))


def _last_user_text(messages: list[Any]) -> str:
    users = (JsonFields(one) for one in reversed(messages) if JsonFields(one).rest.get("role") == "user")
    return next((text_of_parts(one.take("content")) for one in users), "")
