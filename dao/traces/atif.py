"""Reads ATIF, versions 1.0 to 1.8. Each of its steps is one of ours."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, get_args

from pydantic import ValidationError

from dao.store.records import TaskStatus
from dao.traces.final_answer import final_answer
from dao.traces.foreign_json import JsonFields, as_text, items, record_result, text_of_parts, unwrap
from dao.traces.trace import AnswerTable, FailureKind, Phase, Step, ToolCall, Trace, phase_of_tool

OURS = "dao"
"""The key in `extra` for what ATIF has no field for."""
_NEWEST_MINOR = 8
_KEPT_AS_EXTRA = ("notes", "final_metrics", "subagent_trajectories")


def is_atif(document: object) -> bool:
    return isinstance(document, dict) and str(document.get("schema_version", "")).upper().startswith("ATIF-")


def our_part(holder: object) -> dict[str, Any]:
    """The `extra.dao` object of a trajectory, step or call; empty if it has none."""
    extra = holder.get("extra") if isinstance(holder, dict) else None
    part = extra.get(OURS) if isinstance(extra, dict) else None
    return part if isinstance(part, dict) else {}


def read_atif(parts: Sequence[dict[str, Any]], task_id: str) -> Trace:
    """Reads a trajectory and its continuations as one trace. A ValueError is worded to follow a file's name."""
    for part in parts:
        stated, steps = str(part["schema_version"]), part.get("steps")
        version = re.fullmatch(r"ATIF-v?1\.([0-9]{1,3})", stated, re.IGNORECASE)
        if version is None or int(version[1]) > _NEWEST_MINOR:
            raise ValueError(f"is {stated[:40]}, and this dao reads ATIF-v1.0 to v1.{_NEWEST_MINOR}")
        if not (isinstance(steps, list) and steps and all(isinstance(one, dict) and "source" in one for one in steps)):
            raise ValueError("is damaged: ATIF needs `steps`, a list of objects with a `source`")
    raw_steps, ours = [_with_source(step) for part in parts for step in part["steps"]], JsonFields(our_part(parts[-1]))
    agent = JsonFields(parts[0].get("agent"))
    question = next((text_of_parts(step.get("message")) for step in raw_steps if step["source"] == "user"), None)
    # What a continuation copied is context for its model, and was done only once.
    kept = (step for step in raw_steps if not our_part(step).get("is_question") and not step.get("is_copied_context"))
    trace = Trace(
        task_id=task_id,
        dialect="ATIF",
        agent_type=agent.text("name") or None,
        status="succeeded",
        question=question or None,
        question_digest=ours.text("question_digest") or None,
        steps=[_step(index, raw, agent.rest.get("model_name")) for index, raw in enumerate(kept, 1)],
        steps_understood=ours.flag("steps_understood") is not False,
        seconds=ours.number("seconds") or _span(raw_steps),
        failure_reason=ours.text("failure_reason") or None,
        confidence=ours.number("confidence"),
        interventions=ours.whole_number("interventions"),
    )
    status, kind = ours.text("status"), ours.take("failure_kind")
    trace.status = status if status in get_args(TaskStatus) else "failed" if trace.failure_reason else "succeeded"  # type: ignore[assignment]
    trace.failure_kind = kind if kind in get_args(FailureKind) else None
    trace.input_tokens = _total(parts, "total_prompt_tokens", [step.input_tokens for step in trace.steps])
    trace.output_tokens = _total(parts, "total_completion_tokens", [step.output_tokens for step in trace.steps])
    trace.cached_tokens = _total(parts, "total_cached_tokens", [step.cached_tokens for step in trace.steps]) or None
    if "answer" in ours.rest:
        try:
            trace.answer = None if ours.rest["answer"] is None else AnswerTable.model_validate(ours.rest["answer"])
        except ValidationError:
            raise ValueError("is damaged: extra.dao.answer needs `columns` and `rows`") from None
    elif trace.status == "succeeded":
        trace.answer = final_answer(trace.steps)
    also_kept = {key: parts[-1][key] for key in _KEPT_AS_EXTRA if parts[-1].get(key)}
    trace.extra = _without_our_part(parts[-1].get("extra")) | also_kept
    return trace


def _without_our_part(extra: object) -> dict[str, Any]:
    return {key: value for key, value in JsonFields(extra).extra().items() if key != OURS}


def _with_source(step: dict[str, Any]) -> dict[str, Any]:
    """Under any other word, the agent's requests and its answer would go uncounted."""
    source = as_text(step["source"]).strip().lower()
    if source not in ("system", "user", "agent"):
        raise ValueError(f"has a step whose `source` is {source[:40]!r}, and ATIF knows system, user and agent")
    return step | {"source": source}


def _step(index: int, raw: dict[str, Any], usual_model: object) -> Step:
    fields, ours = JsonFields(raw), JsonFields(our_part(raw))
    fields.take("step_id")
    source, message = fields.text("source"), text_of_parts(fields.take("message"))
    metrics, calls = JsonFields(fields.take("metrics")), [_call(one) for one in items(fields.take("tool_calls"))]
    unclaimed = _match_results(calls, items(JsonFields(fields.take("observation")).take("results")))
    asks_model = source == "agent" and raw.get("llm_call_count") != 0
    phase, unnamed_action = ours.text("phase"), "message" if source == "agent" else f"{source} message"
    step = Step(
        index=index,
        phase=phase if phase in get_args(Phase) else phase_of_tool(calls[0].name if calls else None),
        raw_action=ours.text("action") or (calls and calls[0].name) or unnamed_action,
        agent=None if source == "agent" else source,
        thought="\n\n".join(filter(None, [fields.text("reasoning_content"), message])),
        said=text_of_parts(raw.get("message"), with_reasoning=False),
        calls=calls,
        model_call=None if ours.flag("unknown_requests") else asks_model,
        model=(fields.text("model_name") or as_text(usual_model) or None) if asks_model else None,
        input_tokens=metrics.whole_number("prompt_tokens"),
        output_tokens=metrics.whole_number("completion_tokens"),
        cached_tokens=metrics.whole_number("cached_tokens") or None,
        llm_seconds=ours.number("llm_seconds"),
        started=ours.number("started"),
        parent=ours.whole_number("parent"),
        confidence=ours.number("confidence"),
        directive=ours.text("directive"),
        detail=unclaimed[0] if len(unclaimed) == 1 else unclaimed or None,
    )
    figures = {key: value for key, value in metrics.extra().items() if not isinstance(value, list)}
    fields.rest["extra"], fields.rest["metrics"] = _without_our_part(fields.take("extra")) or None, figures or None
    step.extra = fields.extra()
    return step


def _call(raw: object) -> ToolCall:
    fields, ours = JsonFields(raw), JsonFields(our_part(raw))
    arguments = ours.rest["arguments"] if "arguments" in ours.rest else unwrap(fields.take("arguments"))
    name = None if ours.flag("unnamed") else fields.text("function_name") or None
    return ToolCall(id=fields.text("tool_call_id") or None, name=name, arguments=arguments)


def _match_results(calls: list[ToolCall], results: list[Any]) -> list[Any]:
    """Returns the results that belong to no call."""
    unclaimed, waiting = [], list(calls)
    for raw in results:
        result, ours = JsonFields(raw), JsonFields(our_part(raw))
        source, content = result.text("source_call_id"), result.take("content")
        content = None if content is None else text_of_parts(content)
        position = next((i for i, call in enumerate(waiting) if source in ("", call.id)), None)
        if position is None:
            result.take("extra")
            unclaimed.append(unwrap(content) if content is not None else result.extra())
            continue
        call = waiting.pop(position)
        if (ok := ours.flag("ok")) is None:
            record_result(call, {"content": content}, None)
        else:
            call.ok, call.output, call.error = ok, unwrap(content), ours.text("error") or None
            call.malformed, call.seconds = bool(ours.flag("malformed")), ours.number("seconds")
            call.started = ours.number("started")
    return unclaimed


def _total(parts: Sequence[dict[str, Any]], key: str, of_steps: list[int | None]) -> int | None:
    """The source's own total, which also has its subagents' calls."""
    stated = [JsonFields(part.get("final_metrics")).whole_number(key) for part in parts]
    if stated[-1] is not None and (len(parts) == 1 or stated[-1] >= sum(filter(None, of_steps))):
        return stated[-1]  # A continuation may count from the very beginning.
    return None if None in stated else sum(filter(None, stated))


def _span(raw_steps: Sequence[dict[str, Any]]) -> float | None:
    with suppress(KeyError, TypeError, ValueError):
        first, last = (datetime.fromisoformat(raw_steps[end]["timestamp"]) for end in (0, -1))
        return (last - first).total_seconds() if last > first else None
    return None
