"""The part of scoring that needs a database: it turns a task's queries into tables, or into the cause of a failure."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from dao import wording
from dao.databases.protocol import DatabaseAddress, DatabaseUnavailableError, QueryError, TableSchema
from dao.databases.session import DatabaseSession
from dao.datasets.dataset import Dataset
from dao.errors import DaoError, FileError
from dao.evaluation.expectation import Expectation
from dao.evaluation.failures import Failure
from dao.evaluation.gold_results import GoldResults
from dao.evaluation.other_metrics import disagreements
from dao.evaluation.query_trial import QueryTrial, query_limits
from dao.evaluation.records import QueryEvaluation, TouchedTable
from dao.evaluation.task import TaskOutcome, score_task
from dao.metrics.metric import Case, Metric, MetricSettings
from dao.notices import Notice, joined, quoting_gold
from dao.sql.shape import features_of, tables_read
from dao.store.masking import excerpt, one_line
from dao.tables.answers import DatasetGold, Prediction
from dao.tables.diff import MAX_CELL_LENGTH, MAX_DIFF_ROWS
from dao.tables.table import Table
from dao.tables.verdict import PERFECT
from dao.traces.trace import Trace

_OPENINGS = {"error": "fails", "refused": "was not run", "timeout": "gave no result", "too_large": "gave no result"}
_NO_TABLE = Table([], [])
_MOST_ROWS_FOR_OTHER_METRICS = 20_000


def require_database(dataset: Dataset, task_ids: Sequence[str], session: DatabaseSession) -> list[str]:
    """Raises if none of these tasks has its database, or if that can't be reached. Returns warnings about it."""
    missing: list[DaoError] = []
    for task_id in task_ids:
        try:
            if addresses := dataset.databases(task_id) if dataset.database or dataset.task(task_id).files else []:
                return [] if addresses[0].engine == "sqlite" else session.open(addresses[0]).warnings()
            if (gold := dataset.gold(task_id, False)) and gold.queries:
                missing.append(DaoError(Notice("no_database", dataset=dataset.name)))
        except FileError as error:
            missing.append(error)
    if missing:
        raise missing[0]
    return []


class QueryScorer:
    def __init__(self, dataset: Dataset, metric: Metric, settings: MetricSettings, results: GoldResults) -> None:
        self._dataset, self._metric, self._settings, self._results = dataset, metric, settings, results
        self._limits = query_limits(metric, settings)
        self._schemas: dict[DatabaseAddress, dict[str, TableSchema]] = {}

    def score(self, outcome: TaskOutcome, trace: Trace | None, expected: Expectation) -> None:
        """As `score_task`, for a task whose gold or whose answer is a query."""
        gold = expected.gold or DatasetGold(_NO_TABLE)
        notes: list[str] = []
        databases = self._databases(outcome, expected)
        if not databases:
            score_task(outcome, trace, expected, self._metric, self._settings)
            return
        prediction = Prediction(_NO_TABLE, outcome.query) if outcome.query else outcome.prediction
        asked = Case(expected.question, gold, prediction or Prediction(_NO_TABLE), trace, self._settings)
        trial = QueryTrial(self._results, databases, self._limits, asked)
        outcome.result_digest, errors = trial.run_gold(self._metric)
        case, database, failure = trial.deciding_case(self._metric)
        outcome.prediction = case.prediction if prediction else None
        if failure:
            outcome.fail_query(f"query_{failure.fault}", f"The query {fault_in_words(failure)}")
        if gold.queries and not trial.right_queries:
            _leave_unscored(outcome, expected, errors)
        elif expected.gold:
            expected.gold = case.gold
            notes += (f"One of gold's queries is left out: it {fault_in_words(error)}" for error in errors)
        score_task(outcome, trace, expected, self._metric, self._settings)

        gold_sql = case.gold.sql or next(iter(gold.queries), None)
        outcome.evaluation.query = self._record(outcome, database, gold_sql)
        outcome.row.gold_uses = gold_sql and (", ".join(features_of(gold_sql, trial.dialect)) or "none of these")
        if outcome.row.final_score is not None:
            notes += self._remarks(trial, case, database, outcome.row.final_score >= PERFECT)
        outcome.evaluation.notes[:0] = notes

    def _databases(self, outcome: TaskOutcome, expected: Expectation) -> list[DatabaseAddress]:
        try:
            if databases := self._dataset.databases(outcome.row.task_id):
                return databases
            why = "the dataset has no data for this task"
        except FileError as error:
            why = error.portable
            expected.problems.append(why)
        if expected.gold and expected.gold.queries:
            expected.gold, expected.why_unscored = None, why
        elif not outcome.prediction:
            outcome.fail_query("query_error", wording.sentence(f"the query can't be run: {why}"))
        return []

    def _remarks(self, trial: QueryTrial, case: Case, database: DatabaseAddress, passed: bool) -> list[str]:
        remarks = []
        if case.gold.sql and not case.gold.table.height:
            remarks.append("Gold's query gives no rows, so any query that finds nothing passes.")
        written = [*filter(None, (case.gold.sql, case.prediction.sql))] if case.prediction.sql and not passed else []
        if any(
            self._metric.rewrite(sql, trial.dialect, self._settings) != sql
            for sql in written
            if "distinct" in sql.lower()
        ):
            remarks.append("These are the results without DISTINCT, which the spider metric removes from both queries.")
        if len(trial.databases) > 1 and not passed:
            remarks.append(f"It must be right on all {len(trial.databases):,} databases; this is {database.name}.")
        if len(trial.right_queries) > 1:
            which = "the one that it matches" if passed else "the first"
            remarks.append(f"Any of {len(trial.right_queries):,} right queries would do; this is {which}.")
        is_small = max(case.gold.table.height, case.prediction.table.height) <= _MOST_ROWS_FOR_OTHER_METRICS
        if self._metric.minds and case.gold.sql and trial.asked.prediction.sql and is_small:
            remarks += disagreements(trial, self._metric, database, passed)
        return remarks

    def _record(self, outcome: TaskOutcome, database: DatabaseAddress, gold_sql: str | None) -> QueryEvaluation:
        if database not in self._schemas:
            self._schemas[database] = {}
            with suppress(DatabaseUnavailableError):  # A role that may not list the tables can still be scored with.
                tables = self._results.session.open(database).tables()
                self._schemas[database] = {table.name.casefold().rpartition(".")[2]: table for table in tables}
        schema = self._schemas[database]
        in_answer, in_gold = (tables_read(sql or "", database.dialect) for sql in (outcome.query, gold_sql))
        record = QueryEvaluation(dialect=database.dialect, database=database.name, gold_sql=gold_sql)
        for name in dict.fromkeys(in_answer + in_gold):
            with suppress(KeyError):
                table = schema[name]
                record.tables.append(
                    TouchedTable(
                        name=table.name,
                        columns=table.columns,
                        references=table.references,
                        in_answer=name in in_answer,
                        in_gold=name in in_gold,
                    )
                )
        if outcome.query and outcome.prediction:
            given = outcome.prediction.table
            outcome.row.pred_rows, outcome.row.pred_cols = given.height, given.width
            rows = (given.header, *islice(given.rows(), MAX_DIFF_ROWS))
            record.result = [[excerpt(cell, MAX_CELL_LENGTH) for cell in row] for row in rows]
        return record


def _leave_unscored(outcome: TaskOutcome, expected: Expectation, errors: list[QueryError]) -> None:
    why = f"gold's query {fault_in_words(errors[0]) if errors else 'is only a comment.'}"
    expected.gold, expected.why_unscored = None, why
    outcome.problems.append(joined([f"{outcome.row.task_id} is not scored:", quoting_gold(why)]))
    outcome.fail(Failure("gold_error", None, ""))


def fault_in_words(error: QueryError) -> str:
    """Completes `The query …`."""
    message = one_line(error.message, 400).removesuffix(".")
    return f"{_OPENINGS[error.fault]}: {f'“{message}”' if error.fault == 'error' else message}."
