"""Audits one task: its gold once, and then each run's answer."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from dao import wording
from dao.auditing.consensus import consensus
from dao.auditing.duplicates import duplicate_sentence
from dao.auditing.empty_gold import empty_result, empty_table
from dao.auditing.gold_query import GoldQuery, NotRewritableError, same_bag
from dao.auditing.gold_sorting import null_first, text_sorted
from dao.auditing.gold_ties import Tie, find_tie
from dao.auditing.lucky_pass import find_lucky_pass
from dao.auditing.witness_scratch import NotCheckedError
from dao.databases.protocol import DatabaseAddress, DeadlineError, QueryError
from dao.datasets.dataset import Dataset
from dao.errors import FileError
from dao.evaluation.audit import Finding, Gap, TaskAudit
from dao.evaluation.expectation import read_expectation, usable_gold
from dao.evaluation.gold_results import GoldResults, whole_result
from dao.evaluation.queries import fault_in_words
from dao.evaluation.query_trial import query_limits, score_or_zero
from dao.evaluation.stored import StoredEvaluation
from dao.evaluation.task import unscored_outcome
from dao.explaining.data import DataLookup
from dao.metrics.metric import Case, Metric, MetricSettings
from dao.metrics.result import METRIC as RESULT
from dao.sql.tokens import split_statements
from dao.tables.answers import DatasetGold, Prediction
from dao.tables.results import result_table
from dao.tables.table import Table
from dao.tables.verdict import PERFECT
from dao.traces.attempt import read_attempt

_NO_TABLE = Table([], [])
_A_DAY = 86_400


@dataclass(frozen=True)
class AuditedRun:
    evaluation: StoredEvaluation
    metric: Metric


@dataclass(frozen=True)
class Subject:
    """A dataset, and how it is audited."""

    dataset: Dataset
    metric: Metric
    settings: MetricSettings
    """These two say how gold is read and run."""
    seconds: float
    """For the checks of one gold, and again for each pass."""
    end: float
    """When all the time is up, by the monotonic clock."""


@dataclass
class _Gold:
    gold: DatasetGold | None = None
    queries: list[GoldQuery] = field(default_factory=list)
    """Those that run."""
    databases: list[DatabaseAddress] = field(default_factory=list)
    error: str | None = None
    gap: Gap | None = None

    @property
    def tables(self) -> list[Table]:
        results = [result_table(*one.result[:2]) for one in self.queries]
        return results or ([self.gold.table] if self.gold and not self.gold.queries else [])


class OutOfTimeError(Exception):
    """The time for the whole audit is up, so the task is left for the next."""


class Auditor:
    def __init__(self, subject: Subject, results: GoldResults) -> None:
        self._subject, self._dataset, self._results = subject, subject.dataset, results
        self._limits = query_limits(subject.metric, subject.settings)
        self._lookup = lru_cache(maxsize=8)(partial(DataLookup, results.session))

    def audit(self, task_id: str, runs: Sequence[AuditedRun]) -> tuple[TaskAudit, list[TaskAudit]]:
        """What holds for gold alone, and for each of these runs."""
        gold, shared, ties = self._gold(task_id), TaskAudit(), list[Tie]()
        shared.gold_gap = gold.gap
        with self._checking(shared, "gold_gap"):
            for kind, sentence in self._doubts(task_id, gold, ties):
                if sentence and all(one.kind != kind for one in shared.findings):
                    shared.findings.append(Finding(kind=kind, task_id=task_id, sentence=sentence))
        known: dict[object, Finding | None] = {}
        return shared, [self._audit_answer(task_id, run, gold, shared, ties, known) for run in runs]

    def duplicates(self, task_ids: Sequence[str]) -> Iterator[Finding]:
        """Among tasks that ask the same. A gold with several right queries differs only if all of them do."""
        golds = {task_id: self._gold(task_id) for task_id in task_ids}
        tables = {task_id: found for task_id, gold in golds.items() if (found := gold.tables)}
        for task_id, own in tables.items():
            for other_id, others in tables.items():
                pairs = ((golds[task_id], a, b) for a in own for b in others)
                if other_id != task_id and not any(self._are_same(*pair) for pair in pairs):
                    sentence = duplicate_sentence(own[0], other_id, others[0])
                    yield Finding(kind="duplicate_question", task_id=task_id, sentence=sentence)
                    break

    def consensus(self, task_id: str, agents: Sequence[Sequence[StoredEvaluation]]) -> Finding | None:
        sentence = consensus(task_id, agents, partial(self._answer, task_id))
        return Finding(kind="consensus", task_id=task_id, sentence=sentence) if sentence else None

    def _gold(self, task_id: str) -> _Gold:
        found, metric = _Gold(), self._subject.metric
        try:
            found.gold = usable_gold(self._dataset, task_id, metric)
        except FileError as error:
            found.error = wording.sentence(f"gold can't be used: {error.portable}")
        if not found.gold or not found.gold.queries:
            return found
        with suppress(FileError):
            found.databases = self._dataset.databases(task_id)
        if not found.databases:
            return replace(found, gap="no_data")
        # Gold is judged as its author wrote it, so DISTINCT stays.
        address, settings = found.databases[0], self._subject.settings.model_copy(update={"keep_distinct": True})
        written = [one for text in found.gold.queries for one in split_statements(text, address.dialect)]
        with self._within(_A_DAY):
            for sql in (metric.rewrite(one, address.dialect, settings) for one in written):
                try:
                    result = self._results.of(address, sql, self._limits).result
                    found.queries.append(GoldQuery(sql, result, self._lookup(address), self._results, self._limits))
                except QueryError as error:
                    which = "Gold's query" if len(written) == 1 else "One of gold's queries"
                    found.error = found.error or f"{which} {fault_in_words(error)}"
        return found if written else replace(found, error="Gold's query is only a comment.")

    def _doubts(self, task_id: str, gold: _Gold, ties: list[Tie]) -> Iterator[tuple[str, str | None]]:
        yield "gold_error", gold.error
        if gold.gold and not gold.gold.queries:
            question = read_expectation(self._dataset, task_id, self._subject.metric).question
            yield "empty_gold", empty_table(gold.gold.table, question or "")
        for query in gold.queries:
            # In a test suite, it is enough that one database gives something.
            others = (self._results.of(one, query.sql, self._limits).result for one in gold.databases[1:])
            if (empty := empty_result(query)) and all(same_bag(query.result, other) for other in others):
                yield "empty_gold", empty
            yield "text_sorted", text_sorted(query)
            yield "null_first", (by_a_null := null_first(query))
            # Nulls that win also tie with each other, which is no second fault.
            if not by_a_null and (tie := find_tie(query)):
                ties.append(tie)
                yield "gold_tie", tie.sentence

    def _audit_answer(
        self,
        task_id: str,
        run: AuditedRun,
        gold: _Gold,
        shared: TaskAudit,
        ties: list[Tie],
        known: dict[object, Finding | None],
    ) -> TaskAudit:
        evaluation, found = run.evaluation, shared.model_copy(deep=True)
        score, settings = evaluation.tasks[task_id].final_score, evaluation.record.settings
        if score is None or not gold.gold or not gold.gold.queries:
            return found
        with self._checking(found, "pass_gap"):
            if score < PERFECT:
                answer = self._answer(task_id, evaluation) if ties else None
                found.picked_a_tie = bool(answer and any(tie.is_met_by(answer) for tie in ties))
                return found
            if not gold.queries or not (sql := self._query(task_id, evaluation)):
                raise NotCheckedError("no_query" if gold.queries else "no_data")
            if (sql, settings) not in known:
                case = Case(None, replace(gold.gold, sql=gold.queries[0].sql), Prediction(_NO_TABLE), None, settings)
                known[sql, settings] = find_lucky_pass(task_id, sql, gold.queries, run.metric, case)
            found.pass_tried = True
            found.findings += filter(None, [known[sql, settings]])
        return found

    def _query(self, task_id: str, evaluation: StoredEvaluation) -> str | None:
        """The one that was scored."""
        query = read_attempt(evaluation.run, task_id).read_query()
        addresses = self._dataset.databases(task_id) if query else []
        return next(iter(split_statements(query, addresses[0].dialect)), None) if query and addresses else None

    def _answer(self, task_id: str, evaluation: StoredEvaluation) -> Table | None:
        """A query runs again only if its result was too long to be kept."""
        with suppress(FileError, QueryError):
            query, row = evaluation.task_evaluation(task_id).query, evaluation.tasks[task_id]
            if query and query.result and len(query.result) - 1 == row.pred_rows:
                return Table.from_rows(query.result[0], query.result[1:])
            if query and query.result and (sql := self._query(task_id, evaluation)):
                address = self._dataset.databases(task_id)[0]
                return result_table(*whole_result(self._results.session, address, sql, self._limits)[:2])
            prediction = unscored_outcome("", task_id, read_attempt(evaluation.run, task_id)).prediction
            return prediction.table if prediction and not query else None
        return None

    def _are_same(self, gold: _Gold, own: Table, other: Table) -> bool:
        """In any order of rows and columns."""
        right = replace(gold.gold or DatasetGold(own), table=own, ordered=False)
        case = Case(None, right, Prediction(other), None, MetricSettings(metric=RESULT.name))
        return score_or_zero(RESULT, case) >= PERFECT

    @contextmanager
    def _checking(self, found: TaskAudit, gap: str) -> Iterator[None]:
        """Notes in that field why the block didn't get to its end."""
        try:
            with self._within(self._subject.seconds):
                yield
        except DeadlineError:
            setattr(found, gap, "time")
        except NotCheckedError as error:
            setattr(found, gap, error.gap)
        except (NotRewritableError, QueryError):
            setattr(found, gap, "refused")
        except (ArithmeticError, LookupError, ValueError, RecursionError, FileError):
            # The checks meet any text that a model can write, and one of them failing must not cost the others.
            setattr(found, gap, "failed")

    @contextmanager
    def _within(self, seconds: float) -> Iterator[None]:
        if (left := self._subject.end - time.monotonic()) <= 0:
            raise OutOfTimeError
        try:
            with self._results.session.within(min(seconds, left)):
                yield
        except DeadlineError:
            if left < seconds:
                raise OutOfTimeError from None
            raise
