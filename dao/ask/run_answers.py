"""Answers about a whole run. Each function is named after the intent that it answers."""

from collections import Counter
from collections.abc import Callable, Sequence

from dao import wording
from dao.ask import audit_answers, task_answers
from dao.ask.sources import RunSources
from dao.ask.task_answers import Lines
from dao.comparing.configuration import settings_of, value_text
from dao.comparing.sides import calibration
from dao.datasets.dataset import difficulty_order
from dao.evaluation.causes import describe
from dao.evaluation.groups import weakest_groups
from dao.evaluation.records import TaskMetrics
from dao.evaluation.summary import figures_of
from dao.notices import Notice, joined
from dao.reading.explained import open_ends
from dao.store import names
from dao.store.citations import pointer
from dao.store.masking import one_line
from dao.wording import count

_FEW, _MANY = 5, 25
_NAME_A_TASK = Notice("name_a_task")
_SPELLINGS: dict[str, Callable[[float], str]] = {
    "time": wording.seconds,
    "tokens": lambda number: f"{wording.number(number)} tokens",
    "steps": lambda number: f"{wording.number(number)} step{'s' * (number != 1)}",
}


def summary(run: RunSources) -> Lines:
    yield from score(run)
    yield from (
        list(why_failed(run, most=3)) if run.reader.causes.causes or any(row.root_cause for row in run.rows) else ()
    )


def score(run: RunSources) -> Lines:
    if not run.is_scored:
        yield _unscored(run)
        answered, total = run.overall("successful_tasks"), run.overall("total_tasks")
        yield f"It gave an answer, right or not, in {answered:,} of {count(total, 'task')}."
        return
    mean = f"{wording.score(run.overall('average_score'), 3)} on {count(run.overall('scored_tasks'), 'task')}"
    interval = wording.interval(run.overall("average_score_ci95"))
    share = wording.share(run.overall("perfect_rate"), run.overall("perfect_rate_ci95"))
    perfect = f"{run.overall('perfect_tasks'):,} perfect ({share})"
    yield f"{run.id} scores {mean} (95% interval {interval}), with {perfect}."
    yield from run.reader.evaluation.summary.besides if run.reader.evaluation else ()
    yield from audit_answers.beside_the_score(run)


def by_difficulty(run: RunSources) -> Lines:
    yield f"{run.id}, by difficulty:" if run.is_scored else _unscored(run)
    for level in sorted({row.difficulty for row in run.rows if row.final_score is not None}, key=difficulty_order):
        run.cite_summary("by_difficulty", level.capitalize())
        figures = figures_of([row for row in run.rows if row.difficulty == level])
        mean = f"{wording.score(figures.average_score)} on {count(figures.scored_tasks, 'task')}"
        interval = wording.interval(figures.average_score_ci95)
        yield f"- {one_line(level, 60)}: {mean}, {figures.perfect_tasks:,} perfect (95% interval {interval})"


def by_group(run: RunSources) -> Lines:
    run.cite_column("db_id")
    lines = weakest_groups(run.reader.breakdowns, most=8)
    otherwise = f"The tasks of {run.id} don't differ by database, tag or any other column."
    yield from lines or [otherwise if run.is_scored else _unscored(run)]


def failed_tasks(run: RunSources) -> Lines:
    if run.is_scored:
        failed = [row for row in run.rows if row.final_score is not None and row.bucket != "perfect"]
        failed.sort(key=lambda row: row.final_score or 0)
        run.cite_column("", where="bucket!=perfect&bucket!=no_gold")
        order = ", the worst first:" if failed else "."
        yield f"{len(failed):,} of the {run.overall('scored_tasks'):,} scored tasks are not perfect{order}"
    else:
        failed = run.tasks_where(execution_success=False)
        yield f"{_unscored(run)} {count(len(failed), 'task')} gave no answer at all."
    for row in failed[:_MANY]:
        doubt = " (doubtful)" * (row.task_id in run.reader.audit.doubts)
        scored = f"{wording.score(run.metric(row.task_id, 'final_score'))}, " * (row.final_score is not None)
        yield f"- {row.task_id}: {scored}{describe(run.reader.cause(row.task_id) or 'no_answer').label.lower()}{doubt}"
    yield Notice("rest_in_show") if len(failed) > _MANY else ""


def passed_tasks(run: RunSources) -> Lines:
    if not run.is_scored:
        yield _unscored(run)
        return
    perfect = run.tasks_where(bucket="perfect")
    yield f"{len(perfect):,} of the {run.overall('scored_tasks'):,} scored tasks are perfect{_ids(perfect)}."


def why_failed(run: RunSources, most: int = _MANY, with_advice: bool = False) -> Lines:
    ranking = run.reader.causes
    if not run.is_scored:
        yield from _why_no_answer(run, most)
        return
    run.cite_column("root_cause")
    if not ranking.causes:
        yield "No task is known to have failed."
        return
    yield f"The causes, by how much each cost the average score{f' {ranking.scale}' * bool(ranking.scale)}:"
    run.derive("show", pointer("causes"))
    for position, one in enumerate(ranking.causes[:most]):
        rows = [run.reader.tasks[task_id] for task_id in one.tasks]
        checked = f"; {one.checked:,} repaired, and mending only this gains {one.gain:.3f}" * bool(one.checked)
        cost = f"{count(one.count, 'task')}, {one.score_lost:.3f} lost{checked}"
        yield f"- {describe(one.cause).label} ({cost}){_ids(rows, _FEW)}."
        if position < 3 and rows and (example := task_answers.diagnosis(run, rows[0].task_id)):
            yield f"  {rows[0].task_id}: {example}"
        yield f"  {describe(one.cause).advice}" * with_advice
    yield from open_ends(run.reader) if with_advice else ()


def _why_no_answer(run: RunSources, most: int) -> Lines:
    yield f"{_unscored(run)} Only tasks with no answer can be explained."
    found = [cause for cause, _ in Counter(row.root_cause for row in run.rows).most_common() if cause]
    if not found:
        run.cite_column("root_cause")
        yield "No task is known to have failed."
    for position, cause in enumerate(found[:most]):
        rows = run.tasks_where(root_cause=cause)
        yield f"- {describe(cause).label} ({count(len(rows), 'task')}){_ids(rows, _FEW)}."
        if position < 3 and (example := task_answers.diagnosis(run, rows[0].task_id)):
            yield f"  {rows[0].task_id}: {example}"


def fix_first(run: RunSources) -> Lines:
    yield from why_failed(run, most=3, with_advice=True)


def timeouts(run: RunSources) -> Lines:
    timed_out = run.tasks_where(timeout_occurred=True)
    if all(row.timeout_occurred is None for row in run.rows):
        yield f"{run.id} has no traces, so timeouts are not known."
    else:
        yield f"In {run.id}, {count(len(timed_out), 'task')} timed out{_ids(timed_out)}."


def runtime(run: RunSources) -> Lines:
    yield from _extremes(run, "time", "execution_time", "average_execution_time", ("Slowest", "Fastest"))
    yield from _when(run)


def tokens(run: RunSources) -> Lines:
    yield from _extremes(run, "tokens", "total_tokens", "average_tokens")
    if known := [row.total_tokens for row in run.rows if row.total_tokens is not None]:
        run.cite_column("total_tokens")
        cost = run.overall("total_cost")
        priced = "the cost is not known, for lack of prices or counts" if cost is None else f"they cost {cost:.4f}"
        yield f"The recorded tokens add up to {sum(known):,}; {priced}."


def steps(run: RunSources) -> Lines:
    yield from _extremes(run, "steps", "trajectory_length", "average_trajectory_length")


def tools(run: RunSources) -> Lines:
    used = Counter(call.tool for call in run.reader.calls)
    yield f"{run.id} made {count(run.count_calls(), 'tool call')}:" if used else f"{run.id} records no tool call."
    for tool, _ in used.most_common(_MANY):
        calls, failed = run.count_calls(tool=tool), run.count_calls(tool=tool, ok=False)
        yield f"- {one_line(tool or '(not named)', 60)}: {calls:,}, of which {failed:,} failed"


def tool_errors(run: RunSources) -> Lines:
    if not run.reader.calls:
        yield f"{run.id} records no tool call."
        return
    yield f"{run.count_calls(ok=False):,} of the {count(run.count_calls(), 'tool call')} in {run.id} failed."
    for one in run.reader.tool_errors[:_FEW]:
        run.cite(f"{one.task_id}/{names.TRACE}", f"step {one.step}")
        tool, how_often = (
            one_line(one.tool or "(not named)", 60),
            f"{count(one.calls, 'call')} in {count(one.tasks, 'task')}",
        )
        yield f"- {tool}, {how_often}, such as in {one.task_id} at step {one.step}: {one.example}"


def sql(run: RunSources) -> Lines:
    traced = sorted(
        (row for row in run.rows if row.tool_calls or run.has(f"{row.task_id}/{names.QUERY}")),
        key=lambda row: row.final_score or 0,
    )
    heading = joined([_NAME_A_TASK, "This is the last code of the tasks that scored lowest:"])
    yield heading if traced else f"{run.id} records no tool call."
    for row in traced[:3]:
        yield from task_answers.sql(run, row.task_id, most=1)


def answer_vs_gold(run: RunSources) -> Lines:
    yield joined(["An answer and its gold belong to one task.", _NAME_A_TASK])
    yield from why_failed(run, most=3)


def question(run: RunSources) -> Lines:
    yield joined(["Each task has its own question.", _NAME_A_TASK])


def plan(run: RunSources) -> Lines:
    if (average := run.overall("average_replans")) is None:
        yield f"No trace of {run.id} has a planning step."
        return
    replanned = [row for row in run.rows if row.replans and run.metric(row.task_id, "replans")]
    yield f"A task was planned again {average:.2f} times on average{_ids(replanned)}."
    yield Notice("name_a_plan")


def interventions(run: RunSources) -> Lines:
    tasks = filter(names.is_folder_name, run.reader.run.task_ids)
    offered = [task for task in tasks if run.has(f"{task}/{names.CHECKPOINT}")]
    if not offered:
        run.cite(names.CONFIG, pointer("metadata", "arguments", "guided"))
        yield f"{run.id} has no checkpoint, so no intervention is recorded."
        return
    changed, kept = run.tasks_where(interventions=1), run.tasks_where(interventions=0)
    yield f"Plans revised or cancelled at their checkpoint: {len(changed):,}. With no human change: {len(kept):,}."
    for task in ([row.task_id for row in changed] or offered)[:_FEW]:
        yield from task_answers.interventions(run, task)


def notes(run: RunSources, task: str | None = None) -> Lines:
    record = run.reader.review()
    found = [(i, note) for i, note in enumerate(record.annotations) if task in (None, note.task_id)]
    yield from record.damage or [Notice("no_notes", subject=task or run.id)] * (not found)
    for position, note in found[-_MANY:]:
        run.cite(names.ANNOTATIONS, pointer("annotations", position))
        for label, text in (("note", note.note), ("steering", note.steering)):
            yield f"- {note.task_id}, {label} by the {note.by}: {one_line(text, 500)}" if text else ""
    yield Notice("rest_in_review") if len(found) > _MANY else ""


def configuration(run: RunSources) -> Lines:
    if run.reader.config is None:
        yield f"{run.id} has no stored configuration: dao run did not make it."
    run.cite(names.CONFIG, pointer("metadata"))
    run.cite(names.EVALUATION, pointer("settings"))
    for name, value in settings_of(run.reader).items():
        if not name.startswith(("arguments.", "git.", "scoring.scorer", "prompt_version.digest", "dao_version")):
            yield f"- {name}: {one_line(value_text(value), 120)}"


def confidence(run: RunSources) -> Lines:
    run.cite_column("confidence")
    if (result := calibration(run.rows)) is None:
        yield f"No scored task of {run.id} states a confidence between 0 and 1, so calibration is not known."
        return
    run.cite_column("bucket")
    run.derive("compare", "/a/calibration", run.reader, run.reader)
    yield (
        f"Over {count(result.answers, 'answer')}, the mean stated confidence is {result.mean_confidence:.2f}, and "
        f"{wording.percent(result.perfect_share)} are perfect (Brier score {result.brier:.3f}; lower is better)."
    )
    wrong = [row for row in run.rows if row.confidence is not None and row.root_cause and row.final_score is not None]
    for row in sorted(wrong, key=lambda row: -(row.confidence or 0))[:_FEW]:
        yield f"- {row.task_id} is not perfect, at a confidence of {run.metric(row.task_id, 'confidence'):.2f}"


def _when(run: RunSources) -> Lines:
    if manifest := run.reader.run.manifest:
        for part in ("status", "started", "ended"):
            run.cite(names.MANIFEST, pointer(part))
        ended = f" and ended at {manifest.ended:%Y-%m-%d %H:%M:%S}" if manifest.ended else ""
        yield f"{run.id} is {run.reader.run.status}. It began at {manifest.started:%Y-%m-%d %H:%M:%S}{ended} UTC."


def status(run: RunSources) -> Lines:
    yield from list(_when(run)) or [f"{run.id} has no manifest, so when it ran and whether it finished are not known."]
    states = dict.fromkeys(row.status for row in run.rows)
    yield f"Its tasks: {', '.join(f'{len(run.tasks_where(status=state)):,} {state}' for state in states)}."
    yield "“Succeeded” means that a task gave an answer, right or not." * ("succeeded" in states)


def missing(run: RunSources) -> Lines:
    run.cite_column("")
    complete = f"Nothing is missing: every task of {run.id} has steps, a prediction and a score."
    yield from run.reader.missing() or [complete]


def _unscored(run: RunSources) -> str:
    if run.reader.evaluation is None and (imported := run.reader.run.imported) and imported.scores:
        for name in imported.scores:
            run.cite(names.IMPORT, pointer("scores", name))
        theirs = run.reader.overview.imported_scores_in_words
        return f"{run.id}, from {imported.source_format}, has no score of ours. {theirs}"
    if run.reader.evaluation is None:
        return Notice("scores_unknown", run=run.id)
    run.cite_column("final_score")
    return Notice("no_current_score", run=run.id)


def _ids(rows: Sequence[TaskMetrics], most: int = _MANY) -> str:
    return f": {', '.join(row.task_id for row in rows[:most])}{' and more' * (len(rows) > most)}" if rows else ""


def _extremes(
    run: RunSources, what: str, column: str, average: str, labels: Sequence[str] = ("Most", "Fewest")
) -> Lines:
    spell = _SPELLINGS[what]
    known = sorted((row for row in run.rows if getattr(row, column) is not None), key=lambda row: -getattr(row, column))
    if not known:
        run.cite_column(column)
        yield f"{run.id} doesn't record {what}."
        return
    where = " where it is recorded" * (len(known) < len(run.rows))
    yield f"In {run.id}, the average task{where} took {spell(run.overall(average))}."
    for label, rows in zip(labels, (known[:_FEW], known[_FEW:][::-1][:3]), strict=True):
        listed = ", ".join(f"{row.task_id} ({spell(run.metric(row.task_id, column))})" for row in rows)
        yield f"{label}: {listed}." * bool(rows)


ANSWERS: dict[str, Callable[[RunSources], Lines]] = {
    answer.__name__: answer
    for answer in (
        *(summary, score, by_difficulty, by_group, failed_tasks, passed_tasks, why_failed, fix_first, timeouts),
        *(runtime, tokens),
        *(steps, tools, tool_errors, sql, answer_vs_gold, question, plan, interventions, notes, configuration),
        *(confidence, status, missing, audit_answers.trust, audit_answers.doubtful_gold),
    )
}
