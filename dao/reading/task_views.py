"""One task of one run, with everything that is stored about it."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field

from dao import wording
from dao.errors import FileError
from dao.evaluation.cause_ranking import CauseRanking
from dao.evaluation.explanations import Explanation
from dao.evaluation.failures import explain_no_answer
from dao.evaluation.groups import GroupScore
from dao.evaluation.records import QueryEvaluation, TaskMetrics
from dao.evaluation.stored import StoredEvaluation
from dao.evaluation.tool_errors import ErrorPattern
from dao.reading.audit import mark_of
from dao.reading.audit_report import ReportedFinding, findings_in, with_ties_named
from dao.reading.judged import TriageAndMetrics, read_judged
from dao.reading.overview import RunOverview
from dao.reading.reader import RunReader
from dao.reading.story import StoryStep, story_of
from dao.store.checkpoints import CheckpointReview
from dao.store.names import natural_order
from dao.store.records import UNDER_WAY
from dao.store.reviews import Ruling
from dao.tables.diff import MAX_DIFF_ROWS, Diff
from dao.traces.attempt import Attempt
from dao.traces.trace import Trace


class TaskBrief(BaseModel):
    """What a list of tasks shows."""

    task_id: str
    status: str
    question: str | None = None
    difficulty: str | None = None
    score: float | None = None
    bucket: str | None = None
    root_cause: str | None = None
    diagnosis: str | None = None
    """Those two are the symptom."""
    cause: str | None = None
    """The one that a repair showed, or else the symptom."""
    checked: str | None = None
    """The sentence that says so."""
    doubts: list[str] = Field(default_factory=list)
    """The kinds of finding that make the task doubtful."""
    was_stopped: bool = False
    """Its run stopped before it had ended."""

    @property
    def state(self) -> str:
        """Its status as a reader should take it."""
        return self.status if not self.was_stopped else "not begun" if self.status == "pending" else "stopped"

    @property
    def mark(self) -> str:
        return mark_of(self.doubts)

    @property
    def why(self) -> str | None:
        return "The run was stopped before this task ended." if self.was_stopped else self.checked or self.diagnosis


class AnswerPreview(BaseModel):
    columns: list[str]
    rows: list[tuple[str, ...]]
    row_count: int


class TaskView(TaskBrief):
    run_id: str
    failure_reason: str | None = None
    notes: list[str]
    warnings: list[str]
    gold_hidden: bool = False
    guidance_withheld: bool = False
    metrics: TaskMetrics | None = None
    explanation: Explanation | None = None
    findings: list[ReportedFinding] = Field(default_factory=list)
    ruling: Ruling | None = None
    unchecked: list[str] = Field(default_factory=list)
    """What its audit left out."""
    diff: Diff | None = None
    answer: AnswerPreview | None = None
    """Given only where there is no diff, which shows the answer too."""
    sql: str | None = None
    query: QueryEvaluation | None = None
    trace: Trace | None = None
    story: list[StoryStep] = Field(default_factory=list)
    review: CheckpointReview | None = None
    """Of its plan, at the checkpoint."""

    @property
    def gold_sql(self) -> str | None:
        return self.query.gold_sql if self.query else None

    def line(self) -> TaskBrief:
        return TaskBrief(**{name: getattr(self, name) for name in TaskBrief.model_fields})


class RunView(RunOverview):
    task_lines: list[TaskBrief]
    judged: TriageAndMetrics
    breakdowns: dict[str, list[GroupScore]]
    tool_errors: list[ErrorPattern]


def view_run(reader: RunReader) -> RunView:
    lines = costliest_first([view.line() for view in view_tasks(reader)], reader.overview.causes)
    return RunView(
        **dict(reader.overview),
        task_lines=lines,
        judged=read_judged(reader),
        breakdowns=reader.breakdowns,
        tool_errors=reader.tool_errors,
    )


def costliest_first(tasks: Sequence[TaskBrief], ranking: CauseRanking) -> list[TaskBrief]:
    """Failures grouped by cause, in the order of what each cause cost. Then the rest."""
    rank: dict[str | None, int] = {one.cause: position for position, one in enumerate(ranking.causes)}

    def order(task: TaskBrief) -> tuple[bool, int, str, float]:
        return task.cause is None, rank.get(task.cause, len(rank)), task.cause or "", task.score or 0

    return sorted(tasks, key=order)


def lines_costliest_first(reader: RunReader) -> list[TaskBrief]:
    """Without questions and diagnoses, and so without reading a file for each task."""
    lines = [
        TaskBrief(
            task_id=t.task_id,
            status=t.status,
            score=t.final_score,
            bucket=t.bucket,
            root_cause=t.root_cause,
            cause=reader.cause(t.task_id),
            doubts=reader.audit.doubts.get(t.task_id, []),
        )
        for t in reader.rows
    ]
    return costliest_first(lines, reader.causes)


def listed_tasks(reader: RunReader) -> list[str]:
    scored = reader.evaluation.tasks if reader.evaluation else {}
    return sorted({*reader.run.task_ids, *scored}, key=natural_order)


def view_tasks(reader: RunReader) -> Iterator[TaskView]:
    """One at a time, so that memory follows the largest trace and not the run."""
    return (view_task(reader, task_id) for task_id in listed_tasks(reader))


def view_task(reader: RunReader, task_id: str) -> TaskView:
    if task_id not in (reader.evaluation.tasks if reader.evaluation else ()):
        reader.run.require_task(task_id)
    view = TaskView(run_id=reader.id, task_id=task_id, status="absent", notes=[], warnings=[])
    view.guidance_withheld = task_id in reader.secret
    attempt = reader.attempt(task_id) if task_id in reader.run.task_id_set else None
    if attempt:
        view.status, view.trace, view.failure_reason = attempt.status, attempt.trace, attempt.failure_reason
        view.was_stopped = attempt.status in UNDER_WAY and reader.run.status in ("stopped", "interrupted")
        if not attempt.answered:
            view.diagnosis = explain_no_answer(attempt).sentence
        elif attempt.damage:
            view.warnings.append(wording.sentence(f"unreadable: {attempt.damage}"))
    if view.trace:
        view.question, view.warnings = view.trace.question, [*view.trace.notices, *view.warnings]
        try:
            view.review = reader.checkpoint(task_id) if reader.run.manifest else None
        except FileError as error:
            view.warnings.append(wording.sentence(f"unreadable: {error.portable}"))
        view.story = story_of(view.trace, view.review)
    if reader.evaluation and task_id in reader.evaluation.tasks:
        view.gold_hidden = reader.disclosure.hides_gold
        _add_evaluation(view, reader.evaluation)
        view.explanation = found = reader.explanation(task_id)
        view.cause, view.checked = (found.cause, found.sentence or None) if found else (view.root_cause, None)
        audit = reader.audit_of(task_id)
        view.doubts, view.ruling = audit.doubts.get(task_id, []), audit.rulings.get(task_id)
        view.findings, view.unchecked = [*map(with_ties_named, findings_in(reader, task_id))], audit.left_out(task_id)
    if attempt:
        _add_answer(view, attempt)
    return view


def _add_evaluation(view: TaskView, stored: StoredEvaluation) -> None:
    view.metrics = metrics = stored.tasks[view.task_id]
    view.difficulty, view.score = metrics.difficulty, metrics.final_score
    view.bucket, view.root_cause = metrics.bucket, metrics.root_cause
    if stored.has_changed(view.task_id):
        view.warnings.append("This task's files changed after it was scored, so its score is out of date.")
    elif stored.was_reissued(view.task_id):
        view.warnings.append(
            f"This task's {stored.what_may_change} changed after it was scored, so its score is out of date."
        )
    elif metrics.status == "unreadable":
        view.status = metrics.status
    try:
        evaluation = stored.task_evaluation(view.task_id)
    except FileError as error:
        view.warnings.append(wording.sentence(f"unreadable: {error.portable}"))
        return
    view.question, view.diagnosis = evaluation.question or view.question, evaluation.diagnosis or view.diagnosis
    view.notes, view.diff, view.query = evaluation.notes, evaluation.diff, evaluation.query


def _add_answer(view: TaskView, attempt: Attempt) -> None:
    try:
        view.sql = attempt.read_query()
        prediction = None if view.diff else attempt.read_prediction()
    except FileError as error:
        if view.root_cause not in ("unreadable", "wrong_encoding"):  # Or the diagnosis says it.
            view.warnings.append(wording.sentence(f"unreadable: {error.portable}"))
        return
    if view.query and view.query.result and view.metrics and not view.diff:
        header, *first_rows = view.query.result
        view.answer = AnswerPreview(
            columns=header, rows=[*map(tuple, first_rows)], row_count=view.metrics.pred_rows or 0
        )
    elif prediction and (table := prediction.table).width:
        rows = list(zip(*(column[:MAX_DIFF_ROWS] for column in table.columns), strict=True))
        view.answer = AnswerPreview(columns=table.header, rows=rows, row_count=table.height)
