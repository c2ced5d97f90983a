"""Explains a task by its query: finds the repair, checks it, and words it."""

import math
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from dao.databases.protocol import DeadlineError, Limits
from dao.evaluation.explanations import Edit, Explanation
from dao.explaining.changes import Change, Support, applied, in_order
from dao.explaining.failed_task import FailedTask
from dao.explaining.queries.approaches import difference_in_approach
from dao.explaining.queries.blind_search import blind_repairs
from dao.explaining.queries.draft import Draft, QueryJudge
from dao.explaining.queries.guided_search import clauses_of, guided_repairs
from dao.explaining.queries.kinds import main_change
from dao.explaining.queries.remarks import Spot, remarks_on, spot_of
from dao.explaining.sentences import repair_sentence
from dao.explaining.varied.agreement import Agreement, agreement, same_by
from dao.explaining.varied.scratch import Scratch
from dao.sql.outline import Outline
from dao.tables.verdict import PERFECT

MOST_TERMS = 2_000
_DEEPEST = 40
_MOST_CHECKS, _FEW_WORDS = 3, 30
_LEAST_SECONDS, _TIMES_SLOWER = 1.0, 10
_ERRORS = ("misspelt_name", "other_dialect")
_RUNAWAY = ("query_timeout", "query_too_large")
_CHECKS = {
    "agrees": "The repaired query also agrees with gold's on varied databases.",
    "parts": "On varied databases the repaired query and gold's still differ, so it may be right only on this data.",
    "unchecked": "It could not be held against gold's query on varied databases.",
    None: "Gold is only a table, so the repair was checked on this data alone.",
}
Repair = tuple[Change, ...]


def draft_of(task: FailedTask, sql: str, columns: Sequence[int] | None = None) -> Draft | None:
    """None for a query that is too long to search. `columns` are those of its result that were submitted."""
    assert task.trial and task.data
    if len(sql) > MOST_TERMS * 50 or _depth(sql) > _DEEPEST:
        return None
    query = task.data.outline(sql)
    if not query.outermost or len(query.terms) > MOST_TERMS:
        return None
    rows = max(10_000, 20 * task.gold.height, 2 * (task.row.pred_rows or 0))
    judge = QueryJudge(task.trial, task.metric, Limits(task.trial.limits.seconds, rows), columns)
    draft, started = Draft(query, task.data, judge, task.asked, task.numbers_read, task.gold), time.monotonic()
    if task.row.root_cause in _RUNAWAY:
        judge.take_as_failed(sql)
    else:
        draft.run()
    # An edit can turn a join into a product, and that must not use up the task's time.
    seconds = max(_LEAST_SECONDS, _TIMES_SLOWER * (time.monotonic() - started))
    judge.limits = Limits(min(seconds, judge.limits.seconds), rows)
    return draft


def _depth(sql: str) -> int:
    deepest = depth = 0
    for bracket in re.findall(r"[()]", sql):
        deepest = max(deepest, depth := depth + (1 if bracket == "(" else -1))
    return deepest


def explain_query(task: FailedTask, draft: Draft, step: int | None) -> Explanation | None:
    """None if nothing can be said beyond the symptom."""
    if draft.passes(()):
        return task.unexplained("Run again, the query passes: its result varies, or the data has changed.")
    gold_sql = task.case.gold.sql
    gold = draft.data.outline(gold_sql) if gold_sql and _depth(gold_sql) <= _DEEPEST else None
    found: tuple[Repair, Agreement | None] | None
    if gold and gold.outermost and len(gold.terms) <= MOST_TERMS:
        found = _with_gold_sql(task, draft, gold)
    else:
        gold, found = None, next(((repair, None) for repair in blind_repairs(draft) if _fits(task, repair)), None)
    if found and draft.judge.afresh(applied(draft.query.sql, found[0])).score >= PERFECT:
        return _explanation(task, draft, found[0], found[1], step)
    if gold is None or found or draft.judge.met_slow_query or task.row.root_cause in _RUNAWAY:
        return None
    opening = f"{task.symptom} " * (draft.result is None) + "No small edit mends the query"
    sentence = f"{opening}: {difference_in_approach(draft.query, gold)}."
    cause = "other_approach" if draft.result else task.row.root_cause or ""
    return task.explanation("rewrite", cause, sentence, step=step)


def _fits(task: FailedTask, repair: Repair) -> bool:
    """A query that ran away may be right and only slow. Nothing but a missing condition is known to explain that."""
    is_narrowing = all(change.kind in ("join_key", "missing_condition") for change in repair)
    return is_narrowing or task.row.root_cause not in _RUNAWAY


def _with_gold_sql(task: FailedTask, draft: Draft, gold: Outline) -> tuple[Repair, Agreement] | None:
    """The first that is confirmed, or else the smallest."""
    assert task.trial
    session, same = task.trial.results.session, same_by(task.metric, task.case)
    scratch, checked = Scratch(session, draft.data), dict[Repair, Agreement]()

    def as_run(sql: str) -> str:
        return task.metric.rewrite(sql, draft.data.dialect, task.case.settings)

    def check(repair: Repair) -> Agreement:
        with suppress(DeadlineError):
            return agreement(scratch, draft.data, as_run(gold.sql), as_run(applied(draft.query.sql, repair)), same)
        return "unchecked"

    for repairs, is_last_resort in guided_repairs(draft, gold):
        if checked and (is_last_resort or set(checked.values()) != {"parts"}):
            break
        for repair in islice((one for one in repairs if one not in checked and _fits(task, one)), _MOST_CHECKS):
            checked[repair] = check(repair)
            if checked[repair] != "parts":
                break
    best = min(checked.items(), key=lambda one: (one[1] == "parts", clauses_of(one[0]), _size(one[0])), default=None)
    if best and _names_a_fault(best[0]):
        return best
    # Gold may only be built in another way, where a rule knows the fault by name. That search mustn't cost the repair.
    draft.judge.until = time.monotonic() + session.seconds_left / 3 if best else math.inf
    blind = (one for one in blind_repairs(draft, least=Support.PLAUSIBLE) if _fits(task, one) and clauses_of(one) <= 2)
    if best and best[1] == "agrees" and all(change.kind == "missing_condition" for change in best[0]):
        # A filter can be folded into what is selected, as in sum(active), which only disguises it.
        blind = (one for one in blind if any(change.clause != "select" for change in one))
    for repair in islice(blind, _MOST_CHECKS):
        is_plainer = best is None or best[1] == "parts" or _size(repair) <= max(_size(best[0]), 2 * _FEW_WORDS)
        if is_plainer and check(repair) == "agrees":
            best = repair, "agrees"
            break
    draft.judge.until = math.inf
    return best


def _names_a_fault(repair: Repair) -> bool:
    """It changes a word or two of one clause, and not just into whatever gold has."""
    is_vague = any(change.kind in ("wrong_condition", "missing_condition", "wrong_calculation") for change in repair)
    return clauses_of(repair) == 1 and _size(repair) <= _FEW_WORDS and not is_vague


def _size(repair: Repair) -> int:
    return sum(change.end - change.start + len(change.after) for change in repair)


def _explanation(
    task: FailedTask, draft: Draft, repair: Repair, agrees: Agreement | None, step: int | None
) -> Explanation:
    sql = draft.query.sql
    main, repair = main_change(draft, repair)
    spots = [spot_of(draft, change, repair) for change in in_order(repair)]
    said = sorted(
        (spot for spot in spots if not spot.change.goes_with_another), key=lambda spot: spot.change is not main
    )
    first_step = _first_appearance(task, (said or spots)[0], step)
    subject = "the query" if first_step == step else f"the query of step {step}"
    remarks = remarks_on(said or spots)
    # What is told as one change is one fault, though its edits may be of several kinds.
    own = [change for change in repair if change.kind == main.kind or len(set(remarks)) == 1]
    cause, sentence = main.kind, repair_sentence(remarks, first_step, subject, task.gold)
    if task.row.root_cause == "query_error" and not any(one.kind in _ERRORS or one.remark for one in repair):
        cause, sentence, own = "query_error", f"{task.symptom} {sentence}", list(repair)
    return task.explanation(
        "confirmed" if agrees == "agrees" else "matches",
        cause,
        sentence,
        step=first_step,
        repaired_sql=applied(sql, repair),
        edits=[*map(_edit, spots)],
        edited="query",
        original=sql,
        original_step=step,
        score_after=draft.run(repair).score,
        gain=task.gain(draft.run(own).score),
        check=_CHECKS[agrees]
        + " Gold has no rows, so any query that finds nothing would pass." * (not task.gold.height),
    )


def _edit(spot: Spot) -> Edit:
    change = spot.change
    in_place = change.after.strip(" ,") if spot.is_addition else "" if spot.is_removal else spot.new
    edit = Edit(kind=change.kind, clause=change.clause, before=spot.before, after=change.after, start=change.start)
    return edit.model_copy(update={"in_place": in_place if " " in in_place else ""})


def _first_appearance(task: FailedTask, spot: Spot, step: int | None) -> int | None:
    """An agent often makes a slip while it explores, and then carries it along."""
    query, change = spot.draft.query, spot.change
    is_carried = change.kind in (
        "literal_spelling",
        "wrong_literal",
        "join_key",
        "extra_join",
        "wrong_table",
        "misspelt_name",
    )
    touched = [place for place, term in enumerate(query.terms) if change.start <= term.start and term.end <= change.end]
    if not step or not is_carried or not touched:
        return step
    span = query.item_at(touched[0]) if len(touched) == 1 else range(touched[0], touched[-1] + 1)
    wanted = {term.key for term in query.within(span) if term.role in ("column", "text", "number", "table")}
    for statement in (one for one in task.ran("sql") if one.step.index < step and _depth(one.text) <= _DEEPEST):
        if wanted and wanted <= {term.key for term in spot.draft.data.outline(statement.text).terms}:
            return statement.step.index
    return step
