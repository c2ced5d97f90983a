"""A trace as rows: one for each step, and one for each tool call."""

from collections.abc import Iterator

from dao.evaluation.records import CallRow, StepRow
from dao.store.files import to_json
from dao.store.masking import excerpt
from dao.traces.trace import Trace

_LONGEST_TEXT = 1000


def step_rows(run_id: str, task_id: str, trace: Trace, whole: bool = False) -> Iterator[StepRow]:
    for step in trace.steps:
        yield StepRow(
            run_id=run_id,
            task_id=task_id,
            step_index=step.index,
            phase=step.phase,
            agent=step.agent,
            action=_shown(step.raw_action, whole),
            ok=not step.failed,
            tool_calls=len(step.calls),
            llm_seconds=step.llm_seconds,
            tool_seconds=step.tool_seconds,
            input_tokens=step.input_tokens,
            output_tokens=step.output_tokens,
            thought=_shown(step.thought, whole),
        )


def call_rows(run_id: str, task_id: str, trace: Trace, whole: bool = False) -> Iterator[CallRow]:
    for step in trace.steps:
        for call in step.calls:
            yield CallRow(
                run_id=run_id,
                task_id=task_id,
                step_index=step.index,
                tool=call.name and _shown(call.name, whole),
                ok=call.ok,
                malformed=call.malformed,
                seconds=call.seconds,
                arguments=_shown(to_json(call.arguments), whole),
                error=call.error and _shown(call.error, whole),
            )


def _shown(text: str, whole: bool) -> str:
    return text if whole else excerpt(text, _LONGEST_TEXT)
