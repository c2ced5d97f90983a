"""One try at a task, from its spans: each request to a model is a step, with the calls that it asked for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from dao.traces.chat.conversation import step_of, take_result
from dao.traces.chat.messages import Message
from dao.traces.final_answer import answer_of, final_answer, has_answer_key
from dao.traces.foreign_json import as_text
from dao.traces.spans import conventions
from dao.traces.spans.otlp import Span
from dao.traces.spans.tree import Node
from dao.traces.trace import Step, ToolCall, Trace, phase_of_tool

DIALECT = "OpenTelemetry"
_STEPS_TO_LOOK_BACK = 16
_NO_CONTENT = (
    "The spans don't hold what the model wrote. For OpenTelemetry's own instrumentation, set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT to SPAN_ONLY."
)


@dataclass(eq=False)
class _Scope:
    """An agent, or the inside of a tool's call."""

    outer: "_Scope | None" = None
    name: str | None = None
    is_in_an_agent: bool = False
    caller: Step | None = None
    steps: list[Step] = field(default_factory=list)


def trace_of(roots: Sequence[Node], task_id: str) -> Trace:
    spans = [node.span for root in roots for node in root.walk()]
    origin, end = min(span.start for span in spans), max(span.end for span in spans)
    reader = _StepReader(origin)
    for node, scope in sorted(_in_scopes(roots), key=lambda pair: pair[0].span.start):
        reader.read(node, scope)
    trace = Trace(task_id=task_id, dialect=DIALECT, agent_type=None, status="succeeded", steps=reader.in_order())
    trace.seconds = (end - origin) / 1e9 if end > origin else None
    trace.notices += [_NO_CONTENT] * reader.lacks_content
    whole = next((root for root in reversed(roots) if root.role in ("agent", "chain")), None)
    if whole and any(step.model_call and step.input_tokens is None for step in trace.steps) and len(roots) == 1:
        trace.input_tokens, trace.output_tokens, trace.cached_tokens = conventions.usage_of(whole.span)
    last = next((step for step in reversed(trace.steps) if step.parent is None), None)
    if last and last.raw_action == "model error":
        trace.status, trace.failure_kind, trace.failure_reason = "failed", "model_error", as_text(last.detail)
    elif whole and whole.span.error:
        trace.status, trace.failure_reason = "failed", whole.span.error[:2000]
    elif any(root.span.parent_id for root in roots) and any(
        call.ok is None and call.started is None for step in trace.steps[:-1] for call in step.calls
    ):
        # The last reply may be that of a sub-agent, inside a call whose span never came.
        trace.status, trace.failure_reason = "failed", "The spans end inside a tool's call."
    else:
        returned = conventions.output_of(whole.span) if whole else None
        is_plain = whole and whole.role == "agent" and isinstance(returned, str | list)
        stated = answer_of(returned) if has_answer_key(returned) else None
        trace.answer = stated or final_answer(trace.steps) or (answer_of(returned) if is_plain else None)
    return trace


def _in_scopes(roots: Sequence[Node]) -> Iterator[tuple[Node, tuple[_Scope, _Scope]]]:
    """Each node with the scope that it is in, and that of its children. A parent comes before them."""
    top = _Scope()
    waiting = [(root, top) for root in reversed(roots)]
    outermost = _Scope(is_in_an_agent=True, steps=top.steps)
    while waiting:
        node, scope = waiting.pop()
        inner = scope
        if node.role == "tool":
            inner = _Scope(scope, conventions.call_of(node.span)[0].name)
        elif node.role == "agent" and scope is top:
            inner = outermost
        elif node.role == "agent" and scope.is_in_an_agent:
            inner = _Scope(scope, conventions.agent_name_of(node.span), is_in_an_agent=True)
        elif node.role == "agent":
            scope.name = conventions.agent_name_of(node.span)
        yield node, (scope, inner)
        waiting += ((child, inner) for child in reversed(node.children))


class _StepReader:
    def __init__(self, origin: int) -> None:
        self._origin, self._steps, self.lacks_content = origin, list[Step](), False
        self._unrecorded: set[int] = set()
        """The steps whose reply is not known, so that any call may be theirs."""
        self._responses: dict[object, Span] = {}

    def read(self, node: Node, scopes: tuple[_Scope, _Scope]) -> None:
        scope, inner = scopes
        if node.role == "model" and not self._is_reported_twice(node.span):
            self._add(self._request(node.span, scope), scope)
        elif node.role == "tool":
            inner.caller = self._call(node.span, scope)
        elif inner.outer is scope:
            inner.caller = scope.steps[-1] if scope.steps else scope.caller

    def in_order(self) -> list[Step]:
        """A sub-agent's steps follow the step that set it to work."""
        children = defaultdict(list)
        for step in self._steps:
            children[step.parent].append(step)
        ordered: list[Step] = []
        waiting: list[tuple[Step, int | None]] = [(step, None) for step in reversed(children[None])]
        while waiting:
            step, step.parent = waiting.pop()
            ordered.append(step)
            waiting += ((child, len(ordered)) for child in reversed(children[step.index]))
            step.index = len(ordered)
        return ordered

    def _add(self, step: Step, scope: _Scope) -> Step:
        step.index, step.agent = len(self._steps) + 1, scope.name
        step.parent = scope.caller.index if scope.caller else None
        self._steps.append(step)
        scope.steps.append(step)
        return step

    def _request(self, span: Span, scope: _Scope) -> Step:
        sent, reply = conventions.messages_sent(span), conventions.reply_of(span)
        news = sent[max((place + 1 for place, one in enumerate(sent) if one.role == "assistant"), default=0) :]
        for result in (result for message in news for result in message.results):
            waiting = (call for call in _recent_calls(scope) if call.output is None and call.id == result.call_id)
            if call := next(waiting, None):
                take_result(call, result)
        told = [text for message in news for text in (*message.instructions, message.text) if text]
        step = step_of(reply or Message("assistant"), 0, told)
        step.model, (step.started, step.llm_seconds) = conventions.model_of(span) or step.model, self._times(span)
        if (usage := conventions.usage_of(span)).input is not None:
            step.input_tokens, step.output_tokens, step.cached_tokens = usage
        if span.error and not reply:
            step.phase, step.raw_action, step.model_call, step.detail = (
                "execute",
                "model error",
                False,
                span.error[:2000],
            )
        elif reply is None and span.end:
            self._unrecorded.add(id(step))
            self.lacks_content = True
        return step

    def _call(self, span: Span, scope: _Scope) -> Step:
        """Gives the step that asked for it, which is a new one if no model did."""
        made, result = conventions.call_of(span)
        steps = scope.steps[-_STEPS_TO_LOOK_BACK:][::-1]
        open_calls = [(step, call) for step in steps for call in step.calls if call.started is None]
        named = [
            pair for pair in open_calls if pair[1].name == made.name and (pair[1].ok is None or pair[0] is steps[0])
        ]
        fitting = [
            *(pair for pair in open_calls if made.id and pair[1].id == made.id),
            *(pair for pair in named if _has_arguments(pair[1], made.arguments)),
            *named,
        ]
        step, call = fitting[0] if fitting else (None, made)
        if step is None:
            is_its_own = not steps or id(steps[0]) not in self._unrecorded
            step = (
                self._add(Step(index=0, phase="execute", raw_action="", model_call=False), scope)
                if is_its_own
                else steps[0]
            )
            step.calls.append(call)
            step.phase, step.raw_action = phase_of_tool(step.calls[0].name), step.calls[0].name or "tool"
        call.started, call.seconds = self._times(span)
        call.error, step.started = made.error, call.started if step.started is None else step.started
        call.arguments = made.arguments if call.arguments is None else call.arguments
        if span.end:
            take_result(call, result)
        return step

    def _is_reported_twice(self, span: Span) -> bool:
        """By two instrumentations, of which neither knows the other."""
        response = span.attributes.get("gen_ai.response.id")
        earlier = self._responses.get(as_text(response)) if response else None
        self._responses[as_text(response)] = span
        is_within = earlier and earlier.start <= span.start and span.end <= earlier.end
        return bool(earlier and is_within and conventions.usage_of(earlier) == conventions.usage_of(span))

    def _times(self, span: Span) -> tuple[float, float | None]:
        return round((span.start - self._origin) / 1e9, 6), round(
            (span.end - span.start) / 1e9, 6
        ) if span.end >= span.start else None


def _recent_calls(scope: _Scope) -> Iterator[ToolCall]:
    return (call for step in scope.steps[-_STEPS_TO_LOOK_BACK:][::-1] for call in step.calls)


def _has_arguments(call: ToolCall, given: object) -> bool:
    """OpenInference gives a single argument without its name."""
    return given == call.arguments or (isinstance(call.arguments, dict) and [given] == [*call.arguments.values()])
