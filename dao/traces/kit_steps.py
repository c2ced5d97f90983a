"""The starter kit's steps, with the variations that teams made: failed steps, planner steps and timings."""

import re
from typing import Any

from dao.traces.foreign_json import JsonFields, as_text, record_result, unwrap
from dao.traces.trace import Phase, Step, ToolCall, phase_of_tool

_FAILED_ACTIONS = ("__error__", "error")
_PLANNER_ACTION = re.compile(r"__.+__")
TRIED_TOOL = re.compile(r'"action"\s*:\s*"([^"\\]{1,100})"')
_MALFORMED = re.compile(
    r"action_input|unknown tool|must (?:be|contain)[^.]{0,30}json|expecting (?:value|property|'.' delimiter)"
    r"|unterminated string|invalid (?:control character|\\escape|json)|extra data|(?:failed to|could not) parse",
    re.IGNORECASE,
)


def is_kit_step(raw: object) -> bool:
    return isinstance(raw, dict) and isinstance(raw.get("action"), str)


def is_planner_step(raw: object) -> bool:
    action = raw.get("action") if isinstance(raw, dict) else None
    return isinstance(action, str) and action not in _FAILED_ACTIONS and bool(_PLANNER_ACTION.fullmatch(action))


def read_kit_steps(raw_steps: list[Any]) -> list[Step]:
    # With a planner, some steps are the scheduler's and some hide several requests, so model calls can't be counted.
    one_request_a_step = not any(map(is_planner_step, raw_steps))
    return [_step(index, raw, one_request_a_step) for index, raw in enumerate(raw_steps, 1)]


def _step(index: int, raw: Any, one_request_a_step: bool) -> Step:
    fields = JsonFields(raw)
    if fields.rest.get("step_index") == index:
        fields.take("step_index")
    step = Step(
        index=index,
        phase="execute",
        raw_action=fields.text("action"),
        agent=fields.text("agent", "agent_name") or None,
        thought=fields.text("thought"),
        raw_response=fields.text("raw_response"),
        llm_seconds=fields.number("llm_elapsed_seconds"),
        confidence=fields.number("confidence"),
    )
    step.model_call = True if one_request_a_step and (step.raw_response or step.llm_seconds) else None
    if is_planner_step(raw):
        outcome = ToolCall(name=None)
        fields.rest["observation"] = record_result(outcome, fields.take("observation"), fields.flag("ok")) or None
        fields.rest["action_input"] = fields.take("action_input") or None
        if (error := outcome.error or fields.take("error")) or outcome.ok is False:
            step.error = as_text(error) if error else "It was recorded as failed."
        step.phase, step.detail = _planner_phase(step.raw_action), outcome.output
    elif is_kit_step(raw):
        step.calls = [_call(step, fields)]
        step.phase = phase_of_tool(step.calls[0].name)
    step.extra = fields.extra()
    return step


def _call(step: Step, fields: JsonFields) -> ToolCall:
    failed = step.raw_action in _FAILED_ACTIONS
    call = ToolCall(
        name=None if failed else step.raw_action,
        arguments=fields.take("action_input"),
        seconds=fields.number("tool_elapsed_seconds"),
    )
    step_ok = fields.flag("ok")
    fields.rest["observation"] = record_result(call, fields.take("observation"), False if failed else step_ok) or None
    if failed:
        tried = TRIED_TOOL.search(step.raw_response)
        call.name = call.name or (tried[1] if tried else None)
        call.malformed = bool(_MALFORMED.search((call.error or "")[:2000]))
        reply = unwrap(step.raw_response[step.raw_response.find("{") : step.raw_response.rfind("}") + 1])
        if isinstance(reply, dict):
            call.arguments = call.arguments or reply.get("action_input")
            step.thought = step.thought or JsonFields(reply).text("thought")
    return call


def _planner_phase(action: str) -> Phase:
    if "plan" in action:
        return "plan"
    if any(word in action for word in ("reflect", "critic", "verif")):
        return "critic"
    return "review" if "review" in action else "execute"
