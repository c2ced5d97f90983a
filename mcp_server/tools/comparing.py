"""Tools that weigh runs and answer questions about them."""

from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from dao.errors import DaoError
from dao.store import names
from dao.store.masking import one_line
from dao.wording import listing
from mcp_server.replies import Cursor, Page, paged, paged_text
from mcp_server.server import tool
from mcp_server.terms import in_tool_terms
from mcp_server.tools.group import ToolGroup, Wait, cited, cited_scores, rounded, wait_until

if TYPE_CHECKING:
    from dao.comparing.effort import FigureChange
    from dao.comparing.statistics import PairedStatistics
    from dao.reading.reader import RunReader

_MOST_CITATIONS = 12


class AskReply(Page):
    intent: str | None = None
    answer: str = ""
    citations: list[str] | None = None


class Statistics(BaseModel):
    verdict: str
    pairs: int
    mean_delta: float | None = None
    ci95: list[float] | None = None
    improved: int
    regressed: int
    unchanged: int
    permutation_p: float | None = None
    mcnemar_p: float | None = None


class Moved(BaseModel):
    task_id: str
    before: float
    after: float
    diagnosis: str | None = None


class ComparisonReply(Page):
    summary: str
    statistics: Statistics | None = None
    without_doubtful: str | None = None
    cautions: list[str] | None = None
    effort: list[str] | None = None
    citations: list[str] | None = None
    configuration: list[str] | None = None
    causes: list[str] | None = None
    regressed: list[Moved] | None = None
    improved: list[Moved] | None = None
    answer_diff: list[str] | None = None
    differing_steps: list[str] | None = None
    missing: list[str] | None = None


class CohortTask(BaseModel):
    task_id: str
    plan_id: str
    original: float | None = None
    control: float | None = None
    guided: float | None = None
    leaks_gold: bool | None = None


class CohortReply(Page):
    summary: str
    disclaimer: str
    reruns: list[str] | None = None
    against_original: Statistics | None = None
    against_control: Statistics | None = None
    effort: list[str] | None = None
    cautions: list[str] | None = None
    citations: list[str] | None = None
    missing: list[str] | None = None
    tasks: list[CohortTask] | None = None


class Comparing(ToolGroup):
    @tool()
    def ask(
        self,
        run_id: str,
        question: str,
        task_id: str = "",
        against: str = "",
        cohort: bool = False,
        cursor: Cursor = "",
    ) -> AskReply:
        """Get a cited answer to one short question about a run, a task, the run `against` a baseline, or its `cohort`
        of guided reruns: score, difficulty, time, tokens, tools, errors, SQL, plan, configuration, what to fix first.
        It works by rules and applies no filters, so use query for those."""
        from dao.ask.answering import Question, ask

        catalog = self.settings.catalog
        run, baseline = catalog.find(run_id), catalog.find(against) if against else None
        answer = ask(run, Question(question, task_id or None, baseline, cohort), catalog)
        locators: dict[str, list[str]] = {}
        for one in answer.citations:
            locators.setdefault(one.path, []).append(one.locator)
        citations = [_cite(run.id, path, "; ".join(some[:_MOST_CITATIONS])) for path, some in locators.items()]
        reply = AskReply(intent=answer.intent, citations=citations[:_MOST_CITATIONS] or None)
        return paged_text(reply, "answer", in_tool_terms(answer.answer), cursor)

    @tool()
    def compare_runs(self, baseline: str, run_id: str, task_id: str = "", cursor: Cursor = "") -> ComparisonReply:
        """Say whether a run is really better or worse than a baseline, with the tasks that moved, why, and what was
        configured differently. Join repeats with commas. With task_id, compare the two answers and traces."""
        from dao.comparing.cause_changes import changes_in_words
        from dao.comparing.comparison import compare_sides

        a, b = (self.settings.catalog.side(reference) for reference in (baseline, run_id))
        if task_id:
            if len(a) > 1 or len(b) > 1:
                raise DaoError("task_id compares two single runs. Name one on each side.")
            return self._compare_task(a[0], b[0], task_id, cursor)
        result = compare_sides(a, b)
        reply = ComparisonReply(summary=result.summary, statistics=_statistics(result))
        if not cursor:
            stale = filter(None, (reader.out_of_date for reader in (*a, *b)))
            reply.cautions = [*map(in_tool_terms, (*stale, *result.cautions))] or None
            reply.without_doubtful = result.without_doubtful.summary if result.without_doubtful else None
            reply.effort = _effort(result.figures)
            reply.causes = changes_in_words(result.causes) or None
            reply.citations = cited_scores([*a, *b])

        def moved(pair: Any) -> Moved:
            worse_side = b if pair.delta < 0 else a
            failed = (reader for reader in worse_side if (row := reader.tasks.get(pair.task_id)) and row.root_cause)
            diagnosis = next((reader.why_failed(pair.task_id) for reader in failed), "")
            why = one_line(diagnosis, 300) or pair.cause_b or pair.cause_a
            why = why if pair.delta < 0 else why and f"Before: {why}"
            return Moved(task_id=pair.task_id, before=round(pair.a, 3), after=round(pair.b, 3), diagnosis=why)

        gaps = [*result.missing, *_by_reason(result.unpaired)]
        for side, only in ((result.a, result.only_in_a), (result.b, result.only_in_b)):
            if only:
                gaps.append(f"Only in {side.name}: {one_line(', '.join(only), 600)}")
        moves = {"regressed": (result.changed(-1), moved), "improved": (result.changed(1), moved)}
        configuration = result.configuration, _change
        return paged(reply, cursor, 60, configuration=configuration, missing=(gaps, in_tool_terms), **moves)

    @tool()
    def get_cohort(self, run_id: str, wait_seconds: Wait = 0, cursor: Cursor = "") -> CohortReply:
        """Say whether guidance helped: all of a run's guided reruns against the original and against their controls.
        wait_seconds waits for the reruns to be finished and scored."""
        from dao.actions.compare import cohort_of
        from dao.reading.waiting import reruns_need_no_waiting

        run = self.settings.catalog.find(run_id)
        wait_until(lambda: reruns_need_no_waiting(run), wait_seconds)
        cohort = cohort_of(run, self.settings.catalog)
        reply = CohortReply(summary=f"{cohort.conclusion} {cohort.summary}", disclaimer=cohort.disclaimer)
        if not reruns_need_no_waiting(run):
            reply.next = "A rerun is still going. Ask again with wait_seconds."
        if cohort.plans and not cursor:
            reply.reruns, reply.effort = cohort.reruns[-20:], _effort(cohort.figures)
            reply.against_original = _statistics(cohort.against_original)
            reply.against_control = _statistics(cohort.fair_test) if cohort.fair_test else None
            reply.cautions = [*map(in_tool_terms, cohort.cautions)] or None
            scores = (cited(rerun, names.TASK_METRICS) for rerun in reply.reruns)
            reply.citations = [cited(cohort.run_id, names.RERUN_PLANS), *scores]

        def line(task: Any) -> CohortTask:
            scores = {arm: rounded(getattr(task, arm)) for arm in ("original", "control", "guided")}
            return CohortTask(task_id=task.task_id, plan_id=task.plan_id, leaks_gold=task.leaks_gold or None, **scores)

        gaps = [*cohort.missing, *_by_reason([*cohort.unpaired, *cohort.set_aside])]
        return paged(reply, cursor, 60, missing=(gaps, in_tool_terms), tasks=(cohort.tasks, line))

    def _compare_task(self, a: "RunReader", b: "RunReader", task_id: str, cursor: str) -> ComparisonReply:
        from dao.comparing.task_comparison import compare_task
        from dao.reading.plain_text import diff_lines

        result = compare_task(a, b, task_id)
        reply = ComparisonReply(summary=result.summary)
        if not cursor:
            reply.cautions = [*result.cautions, *([str(result.steering)] if result.steering else ())] or None
            reply.effort, reply.missing = _effort(result.figures), result.missing or None
            if result.prediction_diff and result.prediction_changed:
                reply.answer_diff = diff_lines(result.prediction_diff, 12, "baseline")
            traced = (reader for reader in (a, b) if (reader.run.path / task_id / names.TRACE).is_file())
            reply.citations = [cited(reader.id, f"{task_id}/{names.TRACE}") for reader in traced] or None

        def steps(row: Any) -> str:
            lines = {side: line for side, line in (("baseline", row.a), ("run", row.b)) if line}
            return " || ".join(f"{side} step {one.index}: {one_line(one.text, 400)}" for side, one in lines.items())

        differing = [row for row in result.steps if row.mark != "same"], steps
        return paged(reply, cursor, 40, configuration=(result.configuration, _change), differing_steps=differing)


def _statistics(result: "PairedStatistics") -> Statistics:
    p_values = {"permutation_p": result.holm_p or result.permutation_p, "mcnemar_p": result.mcnemar_p}
    return Statistics(
        **result.model_dump(include={"pairs", "improved", "regressed", "unchanged"}),
        **{name: float(f"{p:.4g}") for name, p in p_values.items() if p is not None},
        verdict=result.verdict,
        mean_delta=rounded(result.mean_delta),
        ci95=[round(bound, 3) for bound in result.ci95] if result.ci95 else None,
    )


def _effort(figures: dict[str, "FigureChange"]) -> list[str] | None:
    from dao.comparing.effort import FIGURES, figure_text

    changes = {name: f"{figure_text(name, one.a)} → {figure_text(name, one.b)}" for name, one in figures.items()}
    return [f"{FIGURES[name]} a task: {change}" for name, change in changes.items()] or None


def _change(change: Any) -> str:
    return one_line(f"{change.field}: {' ⏎ '.join(change.lines)}", 2000) if change.lines else str(change)


def _by_reason(tasks: list[Any]) -> list[str]:
    reasons = dict.fromkeys(task.reason for task in tasks)
    return [f"Left out ({why}): {listing([t.task_id for t in tasks if t.reason == why], 12)}" for why in reasons]


def _cite(run_id: str, path: str, locator: str) -> str:
    """A path that leads up leads into another run."""
    parts = path.split("/")
    up = parts.count("..")
    return cited(parts[2 * up - 1], "/".join(parts[2 * up :]), locator) if up else cited(run_id, path, locator)
