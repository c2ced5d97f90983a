"""Answers about one task. Each function is named after the intent that it answers."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

from dao import wording
from dao.ask import audit_answers
from dao.ask.sources import RunSources
from dao.errors import FileError
from dao.evaluation.causes import describe
from dao.evaluation.groups import groups_of
from dao.notices import Notice
from dao.review.points import step_summary
from dao.store import names
from dao.store.citations import pointer
from dao.store.masking import excerpt, one_line
from dao.traces.foreign_json import as_text
from dao.traces.trace import Step, statements
from dao.wording import count

Lines = Iterator[str]
_SHOWN_STEPS, _SHOWN_ROWS = 15, 5


def summary(run: RunSources, task: str) -> Lines:
    yield from question(run, task)
    yield from why_failed(run, task)
    if run.reader.tasks[task].trajectory_length is not None:
        made = count(run.metric(task, "trajectory_length"), "step"), count(run.metric(task, "tool_calls"), "tool call")
        yield f"It took {' and '.join(made)}."


def score(run: RunSources, task: str) -> Lines:
    if reason := run.reader.why_unscored(task):
        yield f"{task} has no score: {'' if reason.code == 'no_evaluation' else 'it '}{reason}."
        return
    outcome = "is perfect" if run.metric(task, "bucket") == "perfect" else "is not perfect"
    yield f"{task} scores {wording.score(run.metric(task, 'final_score'))}, and so {outcome}."
    if mark := run.reader.audit_of(task).mark(task):
        yield f"It is doubtful: {mark}."


def why_failed(run: RunSources, task: str) -> Lines:
    yield from score(run, task)
    if cause := run.metric(task, "root_cause"):
        yield f"{describe(run.reader.cause(task) or cause).label}. {diagnosis(run, task)}".strip()
        yield found.check if (found := run.reader.explanation(task)) else ""
    stored = run.evaluation(task, "notes") if cause and not run.reader.disclosure.hides_gold else None
    yield from stored.notes if stored else ()


def diagnosis(run: RunSources, task: str) -> str:
    if (found := run.reader.explanation(task)) and found.sentence:
        run.cite(names.EXPLANATIONS, pointer("tasks", task, "sentence"))
    else:
        run.evaluation(task, "diagnosis")
    return run.reader.why_failed(task)


def by_difficulty(run: RunSources, task: str) -> Lines:
    yield f"The difficulty of {task} is {run.metric(task, 'difficulty')}."
    yield from score(run, task)


def by_group(run: RunSources, task: str) -> Lines:
    run.metric(task, "db_id")
    yield from (f"- {way}: {one_line(group, 80)}" for way, group in groups_of(run.reader.tasks[task]))
    yield from score(run, task)


def timeouts(run: RunSources, task: str) -> Lines:
    timed_out = run.metric(task, "timeout_occurred")
    if timed_out is None:
        yield f"{task} has no trace, so it is not known whether it timed out."
    else:
        yield f"Yes, {task} timed out. {diagnosis(run, task)}" if timed_out else f"No, {task} did not time out."


def runtime(run: RunSources, task: str) -> Lines:
    seconds = run.metric(task, "execution_time")
    yield f"The time of {task} was not recorded." if seconds is None else f"{task} took {wording.seconds(seconds)}."


def tokens(run: RunSources, task: str) -> Lines:
    if (total := run.metric(task, "total_tokens")) is None:
        yield f"The trace of {task} doesn't record tokens, so they and their cost are not known."
        return
    sent, received = run.metric(task, "input_tokens"), run.metric(task, "output_tokens")
    yield f"{task} used {count(total, 'token')}: {sent:,} in and {received:,} out."
    cost = run.metric(task, "cost")
    yield "No prices are configured, so the cost is not known." if cost is None else f"That cost {cost:.4f}."


def steps(run: RunSources, task: str) -> Lines:
    if recorded := _steps(run, task):
        yield f"{task} took {count(run.metric(task, 'trajectory_length') or len(recorded), 'step')}:"
    yield from _listed(run, task, recorded, f"{task} has no recorded steps.")


def tools(run: RunSources, task: str) -> Lines:
    used = Counter(call.tool for call in run.reader.calls_by_task[task])
    yield f"{task} called:" if used else f"No tool call is recorded for {task}."
    for tool, _ in used.most_common(_SHOWN_STEPS):
        yield f"- {one_line(tool or '(not named)', 60)}: {count(run.count_calls(task_id=task, tool=tool), 'time')}"


def tool_errors(run: RunSources, task: str) -> Lines:
    recorded = _steps(run, task)
    if failed := [step for step in recorded if step.failed]:
        yield f"In {task}, {count(run.count_calls(task_id=task, ok=False), 'call')} failed:"
    run.metric(task, "tool_failures")
    otherwise = f"No call of {task} failed." if recorded else f"{task} has no recorded steps."
    yield from _listed(run, task, failed, otherwise)


def sql(run: RunSources, task: str, most: int = 8) -> Lines:
    found = statements(_steps(run, task))
    submitted = list(_submitted_query(run, task))
    if not found and not submitted:
        yield f"No SQL or code is recorded for {task}."
    elif len(found) > most > 1:
        yield Notice("last_statements")
    for step, call, _, code in found[-most:]:
        run.cite_step(task, step)
        failed = " (failed)" * (call.ok is False)
        yield f"{task}, step {step.index}, {call.name}{failed}:\n{excerpt(code.strip(), 1500)}"
    yield from submitted


def _submitted_query(run: RunSources, task: str) -> Lines:
    with suppress(FileError):
        if query := run.reader.attempt(task).read_query():
            run.cite(f"{task}/{names.QUERY}")
            yield f"{task}, as submitted:\n{excerpt(query, 1500)}"


def answer_vs_gold(run: RunSources, task: str) -> Lines:
    attempt = run.reader.attempt(task)
    try:
        prediction = attempt.read_prediction()
    except FileError as error:
        prediction = None
        yield wording.sentence(f"unreadable: {error.portable}")
    if prediction:
        name, locator = (names.PREDICTION, "") if attempt.prediction_file else (names.TRACE, "/answer")
        run.cite(f"{task}/{name}", locator)
        rows = [row for row, _ in zip(prediction.table.rows(), range(_SHOWN_ROWS), strict=False)]
        yield from _table("The answer", prediction.table.header, rows, prediction.table.height)
    yield from _submitted_query(run, task)
    stored = run.evaluation(task, "query") if attempt.query_file or run.reader.tasks[task].gold_uses else None
    if stored and stored.query:
        if not prediction and (result := stored.query.result):
            yield from _table(
                "Its result", result[0], [*map(tuple, result[1 : _SHOWN_ROWS + 1])], run.metric(task, "pred_rows")
            )
        yield f"Gold's query:\n{excerpt(stored.query.gold_sql, 1500)}" if stored.query.gold_sql else ""
    stored = None if run.reader.disclosure.hides_gold else run.evaluation(task, "diff")
    if stored and (diff := stored.diff):
        in_gold = sorted((row for row in diff.rows if row.gold_row), key=lambda row: row.gold_row or 0)
        rows = [tuple(cell.gold.raw for cell in row.cells if cell.gold) for row in in_gold[:_SHOWN_ROWS]]
        header = [column.gold_name for column in diff.columns if column.gold_name is not None]
        yield from _table("Gold", header, rows, run.reader.tasks[task].gold_rows or 0)
    yield from score(run, task)
    yield "Gold is hidden." if run.reader.disclosure.hides_gold else diagnosis(run, task)


def question(run: RunSources, task: str) -> Lines:
    if (stored := run.evaluation(task, "question")) and stored.question:
        yield f"{task} asks: {one_line(stored.question, 2000)}"
    elif (trace := run.reader.attempt(task).trace) and trace.question:
        run.cite(f"{task}/{names.TRACE}", pointer("question"))
        yield f"{task} asks: {one_line(trace.question, 2000)}"
    else:
        yield Notice("no_question", task=task)


def plan(run: RunSources, task: str) -> Lines:
    plans = [step for step in _steps(run, task) if step.phase == "plan" and not step.failed]
    if not plans:
        yield f"The trace of {task} has no planning step. Ask for its steps to see what the agent did."
    for step in plans[:_SHOWN_ROWS]:
        run.cite_step(task, step)
        content = step.detail or (step.calls and step.calls[0].arguments) or step.thought
        parts = content.get("steps") if isinstance(content, dict) else None
        text = "; ".join(map(as_text, parts)) if isinstance(parts, list) else as_text(content)
        which = "The plan" if step is plans[0] else "A new plan"
        yield f"{which} of {task}, at step {step.index}: {one_line(text, 1500)}"


def interventions(run: RunSources, task: str) -> Lines:
    try:
        review = run.reader.checkpoint(task)
    except FileError as error:
        yield wording.sentence(f"unreadable: {error.portable}")
        return
    if review is None:
        yield f"{task} had no checkpoint, so no intervention is recorded."
    elif review.intervention is None:
        run.cite(f"{task}/{names.CHECKPOINT}")
        yield f"The plan of {task} has not been reviewed."
    else:
        run.cite(f"{task}/{names.INTERVENTION}")
        told = review.intervention.instruction
        yield f"The plan of {task} was {review.intervention}" + (f": “{one_line(told, 500)}”." if told else ".")


def confidence(run: RunSources, task: str) -> Lines:
    stated = run.metric(task, "confidence")
    yield f"The agent stated {'no confidence' if stated is None else f'a confidence of {stated:.2f}'} for {task}."
    yield from score(run, task)


def status(run: RunSources, task: str) -> Lines:
    state = run.metric(task, "status")
    yield f"The status of {task} is {state}{', which means that it answered' * (state == 'succeeded')}."


def missing(run: RunSources, task: str) -> Lines:
    attempt = run.reader.attempt(task)
    run.metric(task, "status")
    gaps = {"trace": attempt.trace is None, "prediction": not attempt.answered, "score": run.reader.why_unscored(task)}
    lacking = [name for name, is_lacking in gaps.items() if is_lacking]
    yield f"{task} has no {' and no '.join(lacking)}." if lacking else f"{task} has a trace, a prediction and a score."
    yield wording.sentence(f"unreadable: {attempt.damage}") if attempt.damage else ""


def fix_first(run: RunSources, task: str) -> Lines:
    yield from why_failed(run, task)
    if cause := run.reader.cause(task):
        yield describe(cause).advice


def _steps(run: RunSources, task: str) -> list[Step]:
    trace = run.reader.attempt(task).trace
    return trace.steps if trace else []


def _listed(run: RunSources, task: str, some: list[Step], otherwise: str) -> Lines:
    for step in some[:_SHOWN_STEPS]:
        run.cite_step(task, step)
        yield f"- step {step.index}: {step_summary(step, 240)}"
    yield Notice("rest_in_show") if len(some) > _SHOWN_STEPS else "" if some else otherwise


def _table(title: str, header: list[str], rows: list[tuple[str, ...]], height: int) -> Lines:
    yield f"{title}{' begins' * (height > len(rows))}:"
    for row in (header, *rows):
        yield "  " + " | ".join(one_line(cell, 60) for cell in row[:8]) + " | …" * (len(row) > 8)


ANSWERS: dict[str, Callable[[RunSources, str], Lines]] = (
    {
        answer.__name__: answer
        for answer in (
            *(
                summary,
                score,
                by_difficulty,
                by_group,
                why_failed,
                timeouts,
                runtime,
                tokens,
                steps,
                tools,
                tool_errors,
                sql,
            ),
            *(answer_vs_gold, question, plan, interventions, confidence, status, missing, fix_first),
        )
    }
    | {"failed_tasks": why_failed, "passed_tasks": score}
    | dict.fromkeys(("trust", "doubtful_gold"), audit_answers.of_a_task)
)
