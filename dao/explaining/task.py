"""Explains one failed task, by whatever its agent left: a query, pandas code or only a table."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from dao.databases.protocol import DeadlineError
from dao.datasets.dataset import Dataset
from dao.errors import FileError
from dao.evaluation.expectation import read_expectation
from dao.evaluation.explanations import REPAIRED, Explanation, score_digest
from dao.evaluation.gold_results import GoldResults
from dao.evaluation.query_trial import QueryTrial, query_limits
from dao.evaluation.stored import StoredEvaluation
from dao.evaluation.task import unscored_outcome
from dao.explaining.data import DataLookup
from dao.explaining.failed_task import FailedTask
from dao.explaining.loops import find_loop
from dao.explaining.queries.repair import draft_of, explain_query
from dao.explaining.queries.reported import explain_sentence
from dao.explaining.queries.submitted import last_queries, right_but_not_submitted, step_of
from dao.explaining.tables.likeness import columns_that_hold
from dao.explaining.tables.repair import explain_table
from dao.metrics.metric import Case, Metric
from dao.tables.answers import Prediction
from dao.tables.table import Table
from dao.tables.verdict import NEEDS_A_LOOK
from dao.tools.jail import Jail
from dao.traces.attempt import read_attempt
from dao.wording import quoted_code

_NO_TABLE = Table([], [])
_ONLY_LOOKS = re.compile(r"\s*(?:show|desc|describe|pragma)\s[^;]*;?\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class Search:
    """How a run's failures are to be explained."""

    evaluation: StoredEvaluation
    dataset: Dataset
    metric: Metric
    seconds: float
    jail: Jail | None
    """Given only if the agent's code may run again."""


class Explainer:
    def __init__(self, search: Search, gold: GoldResults) -> None:
        self._search, self._gold, self._session = search, gold, gold.session
        self._lookup = lru_cache(maxsize=8)(partial(DataLookup, gold.session))

    def explain(self, task_id: str, seconds: float) -> Explanation:
        evaluation = self._search.evaluation
        row, symptom = evaluation.tasks[task_id], evaluation.task_evaluation(task_id).diagnosis
        found = Explanation(task_id=task_id, status="unexplained", cause=row.root_cause or "", sentence=symptom)
        if row.execution_success and row.root_cause != "gold_header":
            try:
                with self._session.within(seconds):
                    task = self.failed_task(task_id)
                    found = self._explain(task) if task else found
            except DeadlineError:
                found.needs = "time"
            except (ArithmeticError, LookupError, ValueError, RecursionError) as error:
                # The rules meet any text that a model can write, and one of them failing must not cost the others.
                found.check = f"dao itself failed in the search for a repair, with {type(error).__name__}."
        elif row.tool_calls and row.root_cause not in ("model_error", "gold_header"):
            trace = read_attempt(evaluation.run, task_id).trace
            if loop := trace and find_loop(trace):
                found.cause, (found.step, found.sentence) = "loop", loop
        found.scored = score_digest(evaluation.record, row)
        return found

    def failed_task(self, task_id: str) -> FailedTask | None:
        """None if its answer can't be read, or its gold can't be had."""
        evaluation, metric = self._search.evaluation, self._search.metric
        attempt, symptom = read_attempt(evaluation.run, task_id), evaluation.task_evaluation(task_id).diagnosis
        settings, expected = evaluation.record.settings, read_expectation(self._search.dataset, task_id, metric)
        outcome = unscored_outcome(evaluation.run.id, task_id, attempt)
        is_query = outcome.answers_by_query(expected)
        prediction = Prediction(_NO_TABLE, outcome.query) if is_query else outcome.prediction
        if expected.gold is None or prediction is None:
            return None
        case = Case(
            expected.question or outcome.evaluation.question, expected.gold, prediction, attempt.trace, settings
        )
        asked = f"{case.question or ''} {expected.in_sheet.evidence if expected.in_sheet else ''}"
        task = FailedTask(evaluation.tasks[task_id], symptom, asked, metric, case, None, None)
        if metric.name == "answer" and not is_query and outcome.sentence is not None:
            task = replace(task, is_a_sentence=True)
        try:
            databases = self._search.dataset.databases(task_id)
        except FileError:
            databases = []
        if not databases:
            return None if is_query or expected.gold.queries else task
        trial = QueryTrial(self._gold, databases, query_limits(metric, settings), case)
        trial.run_gold(metric)
        if expected.gold.queries and not trial.right_queries:
            return None
        unanswered = Prediction(_NO_TABLE) if is_query else prediction
        gold = trial.case_for(unanswered, metric).gold
        return replace(task, case=replace(case, gold=gold), trial=trial, data=self._lookup(databases[0]))

    def _explain(self, task: FailedTask) -> Explanation:
        given = task.case.prediction
        if task.is_a_sentence:
            is_plainly_wrong = task.data and task.row.root_cause != NEEDS_A_LOOK
            return (explain_sentence(task) if is_plainly_wrong else None) or task.unexplained()
        if given.sql and not given.table.width:
            if _ONLY_LOOKS.match(given.sql):
                sentence = f"The agent's last word was {quoted_code(given.sql)}, which only looks at the schema."
                return task.explanation("rewrite", "still_exploring", sentence, step=step_of(task, given.sql))
            draft = draft_of(task, given.sql)
            return (explain_query(task, draft, step_of(task, given.sql)) if draft else None) or task.unexplained()
        by_query = self._by_a_step(task) if task.data else None
        if by_query and by_query.status in REPAIRED:
            return by_query
        by_code = None
        if (has_code := bool(task.data and task.ran("python"))) and self._search.jail:
            from dao.explaining.python.repair import explain_code

            by_code = explain_code(task, self._search.dataset, self._search.jail, self._session)
            if by_code and by_code.status in REPAIRED:
                return by_code
        found = explain_table(task, self._session.check_deadline) or by_code or by_query or task.unexplained()
        if has_code and not self._search.jail and found.cause != "formatting":
            found.needs = "replay"
        return found

    @staticmethod
    def _by_a_step(task: FailedTask) -> Explanation | None:
        """By the query whose result was submitted as a table."""
        queries = last_queries(task)
        if miscopied := right_but_not_submitted(task, queries):
            return miscopied
        for query in queries[-1:]:
            if (columns := columns_that_hold(query.result, task.case.prediction.table)) is not None:
                is_whole = columns == list(range(query.result.width))
                draft = draft_of(task, query.sql, None if is_whole else columns)
                return explain_query(task, draft, query.step) if draft else None
        return None
