"""Tools that read runs as a whole."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from dao.evaluation.causes import describe
from dao.store import names
from dao.store.masking import one_line
from dao.store.records import ASSISTANT_AGENT
from mcp_server.replies import Cursor, Page, Part, paged, positions
from mcp_server.server import tool
from mcp_server.terms import in_tool_terms
from mcp_server.tools.group import ToolGroup, Wait, cited, rounded, wait_until

if TYPE_CHECKING:
    from dao.reading.overview import RunOverview
    from dao.reading.reader import RunReader

_TASKS_A_PAGE = 25


class RunLine(BaseModel):
    run_id: str
    status: str | None = None
    started: str | None = None
    agent: str | None = None
    model: str | None = None
    tasks: int
    score: float | None = None
    without_doubtful: float | None = None
    dataset_score: float | None = None
    perfect: int | None = None
    previous: str | None = None
    notes: str | None = None


class RunList(Page):
    agents: list[str] | None = None
    datasets: list[str] | None = None
    runs: list[RunLine] | None = None


class CauseLine(BaseModel):
    cause: str
    tasks: int
    score_lost: float
    repaired: int | None = None
    gain: float | None = None
    advice: str | None = None


class TaskLine(BaseModel):
    task_id: str
    status: str | None = None
    score: float | None = None
    cause: str | None = None
    diagnosis: str | None = None
    doubts: list[str] | None = None


class RunReport(Page):
    run: RunLine
    progress: dict[str, int] | None = None
    scoring: str | None = None
    ci95: list[float] | None = None
    causes: list[CauseLine] | None = None
    tool_errors: list[str] | None = None
    weakest: list[str] | None = None
    plans: list[str] | None = None
    missing: list[str] | None = None
    citations: list[str] | None = None
    tasks: list[TaskLine] | None = None
    perfect: list[str] | None = None
    unscored: list[str] | None = None


class Rows(Page):
    columns: list[str]
    rows: list[list[str | bool | int | float | None]] | None = None


class Runs(ToolGroup):
    @tool()
    def list_runs(self, cursor: Cursor = "") -> RunList:
        """List the runs, newest first, and the agents and datasets that can be launched. `score` is the mean over the
        run's own tasks, from 0 to 1, and `dataset_score`, which counts missing tasks as 0, ranks runs.
        `previous` is the last full run before it. Any run_id may be "latest"."""
        from dao.comparing.ranking import predecessors

        permissions = self.settings.permissions
        overviews = [reader.overview for reader in self.settings.catalog.newest_first()]
        previous = predecessors(overviews)
        reply = RunList(agents=list(permissions.agents) or None, datasets=list(permissions.datasets) or None)
        if not overviews:
            reply.next = f"There are no runs in {self.settings.runs_dir}. Launch one, or have the user check --runs."
        return paged(reply, cursor, 50, runs=(overviews, lambda run: _line(run, previous.get(run.run_id))))

    @tool()
    def get_run(self, run_id: str, wait_seconds: Wait = 0, cursor: Cursor = "") -> RunReport:
        """Get a run's live progress, score, causes of failure by score lost, and its tasks with their diagnoses, the
        costliest first. wait_seconds waits for it to be finished and scored, or for a checkpoint."""
        from dao.evaluation.groups import weakest_groups
        from dao.reading.task_views import lines_costliest_first
        from dao.reading.waiting import needs_no_waiting

        run = self.settings.catalog.find(run_id)
        wait_until(lambda: needs_no_waiting(run.again()), wait_seconds)
        reader = self.settings.catalog(run)
        overview, lines = reader.overview, lines_costliest_first(reader)
        reply = RunReport(run=_line(overview), next=_what_next(reader, overview, bool(self.settings.datasets)))
        if not cursor:
            reply.progress = dict(Counter("answered" if line.status == "succeeded" else line.status for line in lines))
            reply.missing = [in_tool_terms(gap) for gap in reader.missing() if overview.status != "running"] or None
            reply.plans = [f"{plan.id}: {plan.status}" for plan in reader.review().plans[-10:]] or None
        if not cursor and (summary := overview.summary):
            reply.scoring = " ".join(
                [f"{summary.dataset}; {summary.settings}{'.' * bool(summary.besides)}", *summary.besides]
            )
            reply.weakest = [one_line(line, 300) for line in weakest_groups(reader.breakdowns)[:8]] or None
            reply.ci95 = [round(bound, 3) for bound in summary.overall.average_score_ci95 or ()] or None
            reply.causes = [_cause_line(*ranked) for ranked in enumerate(overview.causes.causes)] or None
            errors = reader.tool_errors[:3]
            reply.tool_errors = [f"{one.calls} calls in {one.tasks} tasks: {one.pattern}" for one in errors] or None
            reply.citations = [cited(run.id, names.TASK_METRICS)]

        def described(line: Any) -> TaskLine:
            diagnosis = reader.why_failed(line.task_id) if line.root_cause else ""
            return TaskLine(
                task_id=line.task_id,
                status=None if line.status == "succeeded" else line.status,
                score=rounded(line.score),
                cause=line.cause,
                diagnosis=one_line(diagnosis, 400) or None,
                doubts=line.doubts or None,
            )

        # A task of which there is nothing to say is only named, twenty to a line.
        plain = [line for line in lines if line.status == "succeeded" and not line.root_cause and not line.doubts]
        others = [line for line in lines if line.status != "succeeded" or line.root_cause or line.doubts], described
        perfect = _in_twenties([line.task_id for line in plain if line.score is not None])
        unscored = _in_twenties([line.task_id for line in plain if line.score is None])
        return paged(reply, cursor, 100 if cursor else _TASKS_A_PAGE, tasks=others, perfect=perfect, unscored=unscored)

    @tool()
    def query(self, sql: str, cursor: Cursor = "") -> Rows:
        """Run one DuckDB SELECT over all runs. NULL is unknown.
        runs(run_id, status, started, agent, model, scripted, rerun_of, dataset, scoring, tasks, score).
        tasks(run_id, task_id, status, difficulty, question, diagnosis, final_score, bucket, cause, explanation,
        execution_time, trajectory_length, tool_calls, tool_failures, total_tokens, cost, confidence, timeout_occurred,
        pred_rows, pred_cols, db_id, tags; DESCRIBE tasks has more). bucket is 'perfect' for a right answer.
        steps(run_id, task_id, step_index, phase, agent, action, ok, tool_calls, llm_seconds, tool_seconds,
        input_tokens, output_tokens, thought).
        tool_calls(run_id, task_id, step_index, tool, ok, malformed, seconds, arguments, error).
        A run with no evaluation is only in runs. Texts are cut at 1,000 characters."""
        from dao.ask.query import select, tables_of

        (start,) = positions(cursor)
        catalog = self.settings.catalog
        result = select([tables_of(catalog(run), self.settings.mask) for run in catalog.runs()], sql, start, 201)
        reply = Rows(columns=result.columns, rows=[], next=" ".join(result.warnings) or None)
        # Only the rows from the cursor on were fetched.
        return paged(reply, cursor, 200, rows=(range(start + len(result.rows)), lambda row: result.rows[row - start]))


def _cause_line(rank: int, ranked: Any) -> CauseLine:
    line = CauseLine(cause=ranked.cause, tasks=ranked.count, score_lost=round(ranked.score_lost, 4))
    if ranked.checked:
        line.repaired, line.gain = ranked.checked, round(ranked.gain, 4)
    line.advice = describe(ranked.cause).advice if rank < 3 else None
    return line


def _in_twenties(task_ids: list[str]) -> Part:
    return [task_ids[start : start + 20] for start in range(0, len(task_ids), 20)], " ".join


def _line(run: "RunOverview", previous: str | None = None) -> RunLine:
    overall = run.summary.overall if run.summary else None
    notes = [
        run.rerun_of and str(run.rerun_of),
        run.scripted and "scripted: says nothing about a model",
        not run.summary and "not scored",
        run.imported_scores_in_words,
        run.stale and f"score out of date: {run.stale}",
        run.stop_reason and f"stopped: {one_line(run.stop_reason, 300)}",
    ]
    return RunLine(
        run_id=run.run_id,
        status=run.status,
        started=f"{run.started:%Y-%m-%dT%H:%MZ}" if run.started else None,
        agent=run.agent,
        model=run.model,
        tasks=run.tasks,
        score=rounded(overall.average_score) if overall else None,
        without_doubtful=rounded(run.audit.score_without_doubtful) if run.audit else None,
        dataset_score=rounded(run.standing.score) if run.standing else None,
        perfect=overall.perfect_tasks if overall else None,
        previous=previous,
        notes="; ".join(str(note) for note in notes if note) or None,
    )


def _what_next(reader: "RunReader", run: "RunOverview", has_dataset: bool) -> str | None:
    from dao.evaluation.stored import remembered_dataset

    if run.status == "running":
        is_waiting = "waiting" in reader.grouped_by("status")
        return "A plan waits: list_checkpoints." if is_waiting else "It is running. Ask again with wait_seconds."
    is_attended = reader.config and reader.config.metadata.agent_config.get("type") == ASSISTANT_AGENT
    if run.status in ("stopped", "interrupted") and not is_attended:
        return "resume_run would go on with it."
    if run.summary and not run.stale:
        return None
    if has_dataset or remembered_dataset(reader.run):
        return "evaluate_run would score it."
    return "To score it, the user has to start this server with --dataset."
