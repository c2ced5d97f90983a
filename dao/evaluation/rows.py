"""A task as rows of the CSV files: one for itself, one for each step, and one for each tool call."""

from collections.abc import Iterator
from operator import attrgetter

from dao.evaluation.records import TASK_METRIC_COLUMNS, TASK_RESULT_COLUMNS, CallRow, StepRow, TaskMetrics
from dao.store import names
from dao.store.files import to_json
from dao.store.masking import excerpt
from dao.store.spreadsheet import sheet_lines
from dao.traces.trace import Trace

_LONGEST_TEXT = 1000
SHEETS = {
    f"{names.BASELINE}/{names.TASK_RESULTS}": TASK_RESULT_COLUMNS,
    names.TASK_METRICS: TASK_METRIC_COLUMNS,
    names.TRAJECTORY: tuple(StepRow.model_fields),
    names.TOOL_CALLS: tuple(CallRow.model_fields),
}
"""An evaluation's CSV files, with their columns."""


def sheet_texts(row: TaskMetrics, trace: Trace | None) -> list[str]:
    """A task's lines in each of `SHEETS`."""
    steps, calls = (rows(row.run_id, row.task_id, trace) if trace else () for rows in (step_rows, call_rows))
    return [
        sheet_lines(map(attrgetter(*columns), records))
        for columns, records in zip(SHEETS.values(), ([row], [row], steps, calls), strict=True)
    ]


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
                error=(message := call.message) and _shown(message, whole),
            )


def _shown(text: str, whole: bool) -> str:
    return text if whole else excerpt(text, _LONGEST_TEXT)
