"""Whether a query agrees with gold's on varied databases."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from dao.databases.protocol import QueryResult
from dao.evaluation.query_trial import score_or_zero
from dao.explaining.data import DataLookup
from dao.explaining.varied.databases import Contents, DatabaseMaker
from dao.explaining.varied.scratch import NotReproducibleError, Scratch
from dao.metrics.metric import Case, Metric
from dao.metrics.result import METRIC as RESULT
from dao.sql.shape import end_of_sorting, with_ties_broken
from dao.tables.answers import Prediction
from dao.tables.results import result_table
from dao.tables.verdict import PERFECT

Agreement = Literal["agrees", "parts", "unchecked"]
SameResult = Callable[[QueryResult, QueryResult], bool]


def same_by(metric: Metric, case: Case) -> SameResult:
    """Whether a metric for queries takes the second result for the first, which is gold's."""
    return partial(judged_same, metric if metric.minds else RESULT, case)


def judged_same(metric: Metric, case: Case, gold: QueryResult, given: QueryResult) -> bool:
    if gold.rows == given.rows:
        return True
    no_ties = (lambda: list(range(len(gold.rows)))) if case.gold.find_ties else None
    right = replace(case.gold, table=result_table(*gold[:2]), find_ties=no_ties)
    return score_or_zero(metric, replace(case, gold=right, prediction=Prediction(result_table(*given[:2])))) >= PERFECT


def agreement(scratch: Scratch, data: DataLookup, gold_sql: str, sql: str, same: SameResult) -> Agreement:
    """Databases on which neither finds anything show nothing, unless the two are the same query in other words."""
    outlines = [data.outline(gold_sql), data.outline(sql)]
    is_telling = len({query.key(range(len(query.terms))) for query in outlines}) == 1
    has_run = False
    try:
        queries = [scratch.translated(gold_sql), scratch.translated(sql)]
        for contents in DatabaseMaker(data, outlines).databases():
            gold, given = scratch.results(contents, queries)
            if gold is None or given is None:
                continue
            if same(gold, given):
                has_run, is_telling = True, is_telling or any(any(row) for row in gold.rows)
            elif all(_is_determined(scratch, contents, *one) for one in zip(queries, (gold, given), strict=True)):
                return "parts"
    except NotReproducibleError:
        return "unchecked"
    return "agrees" if has_run and is_telling else "unchecked"


def _is_determined(scratch: Scratch, contents: Contents, sql: str, result: QueryResult) -> bool:
    """False where a tie, or the order in which rows are stored, decides what it gives."""
    sorts = end_of_sorting(sql, scratch.dialect) is not None
    shape = len(result.columns), len(result.rows)
    queries = [with_ties_broken(sql, scratch.dialect, *shape, down) for down in (False, True)] if sorts else [sql]
    backwards = {table: rows[::-1] for table, rows in contents.items()}
    others = [*scratch.results(contents, queries), *scratch.results(backwards, queries)]
    orders = [other and (other.rows if sorts else sorted(other.rows, key=repr)) for other in others]
    return all(order == orders[0] for order in orders)
