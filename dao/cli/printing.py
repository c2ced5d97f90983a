"""Runs and tasks as they look in a terminal."""

from collections.abc import Sequence

from dao import wording
from dao.cli.printing_audit import print_doubts
from dao.cli.printing_causes import print_causes, print_explanation, print_tool_errors
from dao.cli.terminal import print_section, print_table, say, say_each
from dao.comparing.verdicts import SCRIPTED
from dao.datasets.dataset import UNKNOWN_DIFFICULTY
from dao.evaluation.causes import describe
from dao.evaluation.groups import weakest_groups
from dao.evaluation.summary import Summary
from dao.reading.judged import ExtraMetric
from dao.reading.overview import RunOverview
from dao.reading.plain_text import cell_in_words
from dao.reading.task_views import RunView, TaskView
from dao.store.checkpoints import Checkpoint
from dao.store.masking import excerpt, one_line
from dao.tables.diff import Diff
from dao.traces.foreign_json import as_text
from dao.traces.trace import Step
from dao.wording import UNKNOWN, count, score

_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_STEPS = 20, 8, 25
_SIGNS = {"equal": "=", "different": "≠", "missing": "−", "extra": "+"}


def print_summary(summary: Summary, run: RunOverview, scripted: bool = False, most_causes: int | None = None) -> None:
    overall = summary.overall
    if overall.scored_tasks:
        say(
            f"{summary.run_id} scores {score(overall.average_score)} on {count(overall.scored_tasks, 'task')} "
            f"(95% interval {wording.interval(overall.average_score_ci95)}); {overall.perfect_tasks:,} perfect.",
            "bold",
        )
    say(f"Dataset {summary.dataset}; {summary.settings}.{f' {SCRIPTED}' * scripted}", "dim")
    say_each([*summary.besides, *([run.audit.in_words] if run.audit else [])])
    if unscored := overall.total_tasks - overall.scored_tasks:
        say(f"Not scored in {summary.run_id}: {unscored:,} of {count(overall.total_tasks, 'task')}; see dao show.")
    if failed := summary.failure_analysis.metric_errors:
        say(f"The metric failed on {count(failed, 'task')}.", "yellow")
    print_causes(run.causes, most_causes)


def print_metrics(metrics: Sequence[ExtraMetric]) -> None:
    rows = []
    for metric in metrics:
        passed = UNKNOWN if metric.passed is None or not metric.known else f"{metric.passed:,} ({metric.bar})"
        rows.append([metric.name, f"{metric.known:,}", score(metric.mean), passed, metric.source])
    print_section(["Metric, beside the score", "Tasks", "Mean", "Passed", "Source"], rows)


def print_run(run: RunView) -> None:
    made_by = [run.agent and f"agent {run.agent}", run.model and f"model {run.model}"]
    facts = [*made_by, str(run.rerun_of or ""), run.status, count(run.tasks, "task")]
    say(f"{run.run_id}: {', '.join(filter(None, facts))}")
    if run.stop_reason:
        say(why_stopped(run), "yellow")
    say_each(filter(None, [run.imported_scores_in_words]), "yellow" if run.cut_short else "")
    if run.scripted:
        say(SCRIPTED, "dim")
    for warning in [*run.damage, *([f"the score is out of date: {run.stale}"] if run.stale else [])]:
        say(f"Warning: {warning}", "yellow")
    if run.summary:
        print_summary(run.summary, run)
    print_tool_errors(run.tool_errors)
    if run.breakdowns:
        say()
        say_each(weakest_groups(run.breakdowns))
    print_metrics(run.judged.metrics)
    say()
    metrics = run.judged.metrics[:3]
    rows = []
    for task in run.task_lines:
        values = (score(metric.values.get(task.task_id)) for metric in metrics)
        doubt = f"[Doubtful: {task.mark}] " * bool(task.doubts)
        rows.append([task.task_id, score(task.score), *values, f"{doubt}{task.why or 'Answered; not scored.'}"])
    print_table(["Task", "Score", *(one.name for one in metrics), "Diagnosis"], rows, wrapping=[2 + len(metrics)])


def why_stopped(run: RunOverview) -> str:
    return f"{run.run_id} was stopped: {run.stop_reason}"


def print_plan(checkpoint: Checkpoint, error: bool = False) -> None:
    say(f"\n{checkpoint.task_id} waits for a review of its plan.", "bold", error)
    say(one_line(checkpoint.question, 2000), error=error)
    say_each((f"  {number}. {step}" for number, step in enumerate(checkpoint.plan.steps, 1)), error=error)
    say_each((f"  {line}" for line in checkpoint.plan.lines()[len(checkpoint.plan.steps) :]), error=error)
    if checkpoint.screening:
        say(str(checkpoint.screening), "yellow", error)


def print_task(task: TaskView, run: RunOverview, with_steps: bool = True) -> None:
    say(
        f"{task.task_id} in {task.run_id}"
        + (f" ({task.difficulty})" if task.difficulty not in (None, UNKNOWN_DIFFICULTY) else ""),
        "bold",
    )
    if task.question:
        say(one_line(task.question, 2000))
    say()
    if task.score is not None and run.summary:
        cause = f": {describe(task.cause).label}" if task.cause else ""
        say(f"Score {score(task.score)}{cause} ({run.summary.settings})", "bold")
    if task.explanation:
        print_explanation(task.explanation)
    symptom = None if task.diagnosis and task.diagnosis in (task.checked or "") else task.diagnosis
    say_each(filter(None, [symptom, *task.notes, SCRIPTED if run.scripted else None]))
    say_each((f"Warning: {warning}" for warning in task.warnings), "yellow")
    if task.failure_reason:
        say(f"Recorded reason: {one_line(task.failure_reason, 600)}", "dim")
    print_queries({"The query": task.sql, "Gold's query": task.gold_sql}, task.query.dialect if task.query else "")
    if task.diff:
        say()
        print_diff(task.diff)
    elif task.answer:
        say(f"\nThe answer, {count(task.answer.row_count, 'row')}:")
        shown = (task.answer.columns, *task.answer.rows[:_SHOWN_ROWS])
        header, *rows = ([one_line(cell, 60) for cell in row[:_SHOWN_COLUMNS]] for row in shown)
        print_table(header, rows)
    print_doubts(task)
    steps = task.trace.steps if task.trace and with_steps else []
    for number, step in enumerate(steps):
        if number < _SHOWN_STEPS or number >= len(steps) - _SHOWN_STEPS:
            _print_step(step)
        elif number == _SHOWN_STEPS:
            left_out = steps[_SHOWN_STEPS:-_SHOWN_STEPS]
            failed = sum(one.failed for one in left_out)
            say(
                f"\n{count(len(left_out), 'step')} left out here, of which {failed:,} failed. --json has all.", "yellow"
            )


def print_queries(queries: dict[str, str | None], dialect: str = "") -> None:
    for title, sql in queries.items():
        if sql:
            from dao.sql.differences import formatted

            say(f"\n{title}:", "bold")
            say_each(f"  {line}" for line in formatted(excerpt(sql, 4000), dialect).splitlines())


def print_diff(diff: Diff, other: str = "gold") -> None:
    """`other` names what the answer is held against."""
    header = [
        one_line(column.predicted_name or column.gold_name or "", 40)
        + f" ({column.mark})" * (column.mark in ("missing", "extra"))
        for column in diff.columns[:_SHOWN_COLUMNS]
    ]
    rows = [
        [f"{_SIGNS[row.mark]} {row.mark}", *(cell_in_words(cell, other) for cell in row.cells[:_SHOWN_COLUMNS])]
        for row in diff.rows[:_SHOWN_ROWS]
    ]
    print_table(["", *header], rows)
    if len(rows) < sum(diff.row_counts.values()) or len(header) < len(diff.columns):
        counts = ", ".join(f"{number:,} {mark}" for mark, number in diff.row_counts.items() if number)
        say(f"Cut. In all: {count(len(diff.columns), 'column')}; rows {counts}. --json and the site show more.", "dim")


def _print_step(step: Step) -> None:
    timing = f", {wording.seconds(step.seconds)}" if step.seconds is not None else ""
    say(f"\nStep {step.index}: {one_line(step.raw_action, 80)} ({step.phase}{timing})", "bold")
    if step.thought:
        say(f"  {one_line(step.thought, 300)}", "dim")
    for call in step.calls:
        say(f"  → {one_line(call.name or '?', 80)} {one_line(as_text(call.arguments), 400)}")
        if call.ok is False:
            say(f"  ✗ {one_line(call.message or '', 400)}", "red")
        elif call.ok:
            say(f"  ← {one_line(as_text(call.output), 400)}")
    if step.error:
        say(f"  ✗ {one_line(step.error, 400)}", "red")
    if step.detail is not None:
        say(f"  ← {one_line(as_text(step.detail), 400)}")
