"""Repairs the query whose result an agent then put into a sentence."""

from collections.abc import Iterator
from dataclasses import replace

from dao.evaluation.explanations import Explanation
from dao.explaining.failed_task import FailedTask
from dao.explaining.queries.repair import draft_of, explain_query
from dao.explaining.queries.submitted import last_queries, right_but_not_submitted
from dao.explaining.tables.likeness import only_columns
from dao.tables.answers import Prediction
from dao.tables.table import Table

_MOST_ROWS = 100


def explain_sentence(task: FailedTask) -> Explanation | None:
    """None unless the sentence gives what the last query found, or that query was right."""
    for query in (queries := last_queries(task)[:1]):
        width = query.result.width
        whole = [list(range(width))] if width == task.gold.width else []
        for columns in whole or ([[column] for column in range(width)] if task.gold.width == 1 else []):
            if _reports(task, result := only_columns(query.result, columns)):
                as_a_table = replace(task, case=replace(task.case, prediction=Prediction(result)))
                draft = draft_of(as_a_table, query.sql, None if whole else columns)
                return explain_query(as_a_table, draft, query.step) if draft else None
    return right_but_not_submitted(task, queries)


def _reports(task: FailedTask, result: Table) -> bool:
    """Whether the sentence would be right if this were gold."""
    cases = (replace(task.case, gold=replace(task.case.gold, table=table)) for table in _as_written(result))
    return result.height <= _MOST_ROWS and any(task.metric.score(case).score for case in cases)


def _as_written(result: Table) -> Iterator[Table]:
    """A sentence may round."""
    for places in 2, 1, 0:
        rows = [
            [f"{cell:.{places}f}" if isinstance(cell, float) else cell for cell in row] for row in result.values or ()
        ]
        yield Table.from_rows(result.header, [["" if cell is None else str(cell) for cell in row] for row in rows])
