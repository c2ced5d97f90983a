"""Tools that read one task, its steps, and text across traces."""

import time
from typing import Annotated

from pydantic import BaseModel, Field

from dao.errors import DaoError
from dao.evaluation.causes import describe
from dao.store import names
from dao.store.masking import excerpt, one_line
from mcp_server.replies import BAD_CURSOR, CAP, Cursor, Page, as_text, fitting, paged, positions, room_in, start_of
from mcp_server.server import tool
from mcp_server.tools.group import ToolGroup, cited, rounded

_OUTLINE_A_PAGE, _DIFF_ROWS, _HITS_A_PAGE, _SEARCH_SECONDS = 60, 12, 30, 15


class Repair(BaseModel):
    status: str
    sentence: str | None = None
    step: int | None = None
    repaired: str | None = None


class TaskReport(Page):
    task_id: str
    status: str
    question: str | None = None
    score: float | None = None
    cause: str | None = None
    diagnosis: str | None = None
    repair: Repair | None = None
    advice: str | None = None
    audit: list[str] | None = None
    failure_reason: str | None = None
    guidance: str | None = None
    remarks: list[str] | None = None
    sql: str | None = None
    gold_sql: str | None = None
    answer: list[str] | None = None
    steps: int | None = None
    citations: list[str] | None = None
    reviews: list[str] | None = None
    outline: list[str] | None = None


class QuotedStep(BaseModel):
    step: int
    continued: bool | None = None
    quoted: str


class Steps(Page):
    of: int
    citation: str
    steps: list[QuotedStep]


class Hit(BaseModel):
    run_id: str
    task_id: str
    steps: list[int]
    quoted: str


class Hits(Page):
    hits: list[Hit]


class Traces(ToolGroup):
    @tool()
    def get_task(self, run_id: str, task_id: str, cursor: Cursor = "") -> TaskReport:
        """Get why a task failed: its question, diagnosis, checked repair, answer against gold, reviewers' notes, and
        an outline of its steps with one line each."""
        from dao.reading.plain_text import answer_lines, audit_lines
        from dao.reading.task_views import view_task
        from dao.review.points import step_summary

        reader = self.settings.catalog.reader(run_id)
        run, view = reader.run, view_task(reader, task_id)
        steps = view.trace.steps if view.trace else []
        reply = TaskReport(task_id=task_id, status=view.status, score=rounded(view.score), steps=len(steps) or None)
        if not cursor:
            reply.question, reply.failure_reason, reply.guidance, reply.diagnosis = (
                excerpt(text, 1200) if text else None
                for text in (view.question, view.failure_reason, reader.guidance.get(task_id), view.diagnosis)
            )
            reply.sql, reply.gold_sql = (excerpt(sql, 1500) if sql else None for sql in (view.sql, view.gold_sql))
            reply.cause, reply.advice = view.cause, describe(view.cause).advice if view.cause else None
            if (found := view.explanation) and (found.status != "unexplained" or view.checked != view.diagnosis):
                texts = (
                    excerpt(text, 1500) if text else None
                    for text in (found.sentence, found.repaired_sql or found.repaired_code)
                )
                reply.repair = Repair(status=found.status, sentence=next(texts), step=found.step, repaired=next(texts))
            reply.audit = [excerpt(line, 1500) for line in audit_lines(view)] or None
            remarks = [*view.notes, *view.warnings, *["Gold is hidden."] * view.gold_hidden]
            remarks += ["Scripted replies, no model."] * reader.scripted
            remarks += ["No steps are recorded."] * (not steps) + ["Not scored: see evaluate_run."] * (not view.metrics)
            reply.remarks = [one_line(remark, 300) for remark in remarks[:8]] or None
            reply.answer = answer_lines(view, _DIFF_ROWS) or None
            files = (names.task_evaluation(task_id), *(f"{task_id}/{name}" for name in names.ATTEMPT_FILES.values()))
            reply.citations = [cited(run.id, name) for name in files if (run.path / name).is_file()]
        notes = [
            f"{note.id}, step {note.step_index or 'none'}, {kind} by the {note.by}: {excerpt(text, 2000)}"
            for note in reader.review().annotations
            for kind, text in (("note", note.note), ("steering", note.steering))
            if text and note.task_id == task_id
        ]
        width = 240 if len(steps) <= 20 else 120
        outline = (steps, lambda step: f"{step.index} {step_summary(step, width)}")
        return paged(reply, cursor, _OUTLINE_A_PAGE * (3 if cursor else 1), reviews=(notes, str), outline=outline)

    @tool()
    def get_steps(
        self,
        run_id: str,
        task_id: str,
        start: Annotated[int, Field(description="From 1; -1 is the last step.")] = 1,
        count: Annotated[int, Field(ge=1)] = 1,
        cursor: Cursor = "",
    ) -> Steps:
        """Read steps in full: thought, calls, arguments and results. They can be long, so pick them from get_task's
        outline."""
        from dao.reading.plain_text import step_text
        from dao.reading.task_views import view_task

        view = view_task(self.settings.catalog.reader(run_id), task_id)
        steps = view.trace.steps if view.trace else []
        if not steps:
            raise DaoError(f"{task_id} has no recorded steps. get_task has what is known of it.")
        if not 1 <= abs(start) <= len(steps):
            raise DaoError(f"{task_id} has the steps 1 to {len(steps)}. Give start one of those.")
        wanted = steps[start - (start > 0) :][:count]
        first, offset = positions(cursor, 2)
        if first >= len(wanted):
            raise DaoError(BAD_CURSOR)
        reply = Steps(of=len(steps), citation=cited(view.run_id, f"{task_id}/{names.TRACE}"), steps=[])
        room = room_in(reply)
        for position, step in enumerate(wanted[first:], first):
            text = step_text(step, self.settings.mask)
            if offset and offset >= len(text):
                raise DaoError(BAD_CURSOR)
            part = fitting(text[offset : offset + CAP], room - 60)
            # A step that would fit a page of its own isn't split.
            if reply.steps and offset + len(part) < len(text):
                reply.next_cursor = f"{position}.0"
                break
            reply.steps.append(QuotedStep(step=step.index, continued=bool(offset) or None, quoted=part))
            if offset + len(part) < len(text):
                reply.next_cursor = f"{position}.{offset + len(part)}"
                break
            room, offset = room - len(as_text(reply.steps[-1])) - 1, 0
        return reply

    @tool()
    def search_traces(
        self,
        text: Annotated[str, Field(min_length=1, max_length=200)],
        run_id: str = "",
        task_id: str = "",
        cursor: Cursor = "",
    ) -> Hits:
        """Find the steps whose thoughts, code, results or errors contain a text, in any letter case. It searches all
        runs unless you name one."""
        from dao.reading.plain_text import find_in_steps

        catalog = self.settings.catalog
        runs = [catalog.find(run_id)] if run_id else catalog.runs()
        places = [(run, one) for run in runs for one in run.task_ids if task_id in ("", one)]
        if task_id and not places:
            raise DaoError(f"No such run has a task {task_id!r}. get_run lists a run's tasks.")
        start, reply, deadline = start_of(cursor, len(places)), Hits(hits=[]), time.monotonic() + _SEARCH_SECONDS
        readers = {run.id: catalog(run) for run in runs}
        for position, (run, one) in enumerate(places[start:], start):
            is_full = len(reply.hits) == _HITS_A_PAGE or len(as_text(reply)) > CAP - 3000
            if is_full or (position > start and time.monotonic() > deadline):
                reply.next_cursor = str(position)
                break
            trace = readers[run.id].attempt(one).trace
            if found := find_in_steps(trace, text, self.settings.mask) if trace else []:
                steps = [index for index, _ in found[:40]]
                reply.hits.append(Hit(run_id=run.id, task_id=one, steps=steps, quoted=found[0][1]))
        if not reply.hits and not reply.next_cursor:
            reply.next = f"No step holds that text. Tasks looked at: {len(places) - start:,}, with or without a trace."
        return reply
