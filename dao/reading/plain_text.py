"""Steps and tables as compact text, for a reader that pays by the token."""

import re
from collections.abc import Callable

from dao.evaluation.audit import KINDS
from dao.reading.audit import ruling_in_words
from dao.reading.task_views import TaskView
from dao.store.files import to_json
from dao.store.masking import one_line
from dao.tables.diff import Diff, DiffCell
from dao.traces.foreign_json import as_text
from dao.traces.trace import Step, Trace

_COLUMNS, _CELL, _AROUND_A_HIT = 8, 60, 100


def step_text(step: Step, mask: Callable[[str], str]) -> str:
    """Everything that the step holds, masked. The raw reply is left out where it only repeats the calls."""
    parts: list[tuple[str, object]] = [("phase", step.phase), ("told", step.directive), ("thought", step.thought)]
    for call in step.calls:
        parts.append((f"call{' (failed)' * (call.ok is False)}", call.name or "not understood"))
        parts += call.arguments.items() if isinstance(call.arguments, dict) else [("arguments", call.arguments)]
        parts += [("error", call.error), ("result", call.output)]
    if not step.calls:
        parts.insert(1, ("action", step.raw_action))
    was_understood = step.detail or (step.calls and not any(call.malformed for call in step.calls))
    if step.raw_response != step.thought and not was_understood:
        parts.append(("raw reply", step.raw_response))
    parts += [("detail", step.detail), ("other fields", {k: v for k, v in step.extra.items() if v is not None})]
    return mask("\n".join(f"{label}: {as_text(value)}" for label, value in parts if value not in (None, "", {}, [])))


def find_in_steps(trace: Trace, text: str, mask: Callable[[str], str]) -> list[tuple[int, str]]:
    """Each step that holds the text, with the words around it. It is masked first, so no secret can be guessed at."""
    wanted, hits = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE), []
    for step in trace.steps if text.strip() else ():
        whole = step_text(step, mask)
        if found := wanted.search(whole):
            around = whole[max(0, found.start() - _AROUND_A_HIT) : found.end() + _AROUND_A_HIT]
            hits.append((step.index, one_line(around, 420)))
    return hits


def answer_lines(task: TaskView, most_rows: int) -> list[str]:
    if task.diff:
        return diff_lines(task.diff, most_rows if task.root_cause else 3, "gold")
    if task.answer is None:
        return []
    rows = [task.answer.columns, *task.answer.rows[:most_rows]]
    lines = [" | ".join(one_line(cell, _CELL) for cell in row[:_COLUMNS]) for row in rows]
    return [*lines, f"({task.answer.row_count:,} rows and {len(task.answer.columns):,} columns in all)"]


def diff_lines(diff: Diff, most_rows: int, other: str) -> list[str]:
    header = " | ".join(
        one_line(column.predicted_name or column.gold_name or "", _CELL)
        + f" ({column.mark})" * (column.mark in ("missing", "extra"))
        for column in diff.columns[:_COLUMNS]
    )
    # Rows of every kind, however many there are of the first.
    marks = dict.fromkeys(row.mark for row in diff.rows)
    of_each = max(1, most_rows // max(1, len(marks)))
    shown = [row for mark in marks for row in [r for r in diff.rows if r.mark == mark][:of_each]]
    lines = [f"{row.mark}: {' | '.join(cell_in_words(cell, other) for cell in row.cells[:_COLUMNS])}" for row in shown]
    if len(shown) < sum(diff.row_counts.values()) or len(diff.columns) > _COLUMNS:
        counts = ", ".join(f"{number:,} {mark}" for mark, number in diff.row_counts.items() if number)
        lines.append(f"({len(diff.columns):,} columns in all; rows: {counts})")
    return [f"columns: {header}", *lines]


def cell_in_words(cell: DiffCell, other: str) -> str:
    ours, theirs = (value and (one_line(value.raw, _CELL) or "(empty)") for value in (cell.predicted, cell.gold))
    return f"{ours} ({other}: {theirs})" if cell.mark == "different" else str(ours or theirs or "")


def audit_lines(task: TaskView) -> list[str]:
    lines = []
    for one in task.findings:
        lines.append(f"{one.kind}{', ruled out' * one.is_dismissed}: {one.sentence or KINDS[one.kind].meaning}")
        for table in (*one.witness.tables, one.witness.result, one.witness.gold_result) if one.witness else ():
            lines.append(f"{table.name} ({', '.join(table.columns)}): {to_json(table.rows)}")
    return [*lines, *([ruling_in_words(task.ruling)] if task.ruling else []), *task.unchecked]
