"""Evaluates one task."""

from dataclasses import dataclass, field, replace

from dao import wording
from dao.datasets.dataset import UNKNOWN_DIFFICULTY, looks_like_gold
from dao.errors import FileError, NotUtf8Error
from dao.evaluation.causes import describe
from dao.evaluation.diagnosis.explain import Diagnosis, diagnose
from dao.evaluation.earlier_values import step_with_right_values
from dao.evaluation.expectation import Expectation
from dao.evaluation.failures import Failure, explain_no_answer
from dao.evaluation.records import Bucket, TaskEvaluation, TaskMetrics
from dao.metrics.columns import ColumnsMatcher
from dao.metrics.disagreement import CLAUSES, slight_difference
from dao.metrics.metric import Case, Metric, MetricError, MetricSettings
from dao.notices import joined, quoting_gold
from dao.sql.fences import unfenced
from dao.store import names
from dao.store.files import to_json
from dao.store.settlements import Settlement
from dao.tables.answers import Prediction
from dao.tables.cells import parse_number
from dao.tables.comparison import Overlap, compare
from dao.tables.diff import make_diff
from dao.tables.mapping import SearchTooLongError
from dao.tables.table import Table
from dao.tables.verdict import PERFECT, Matcher, Verdict
from dao.traces.attempt import Attempt
from dao.traces.figures import trace_figures
from dao.traces.trace import Trace

_NO_HEADER = "Gold's file has no header, so its first row is taken for one. With that row, the answer is right."
_NO_ANSWER = Prediction(Table([], []))


@dataclass
class TaskOutcome:
    """What an evaluation stores for a task: its row, and its file."""

    row: TaskMetrics
    evaluation: TaskEvaluation
    prediction: Prediction | None
    query: str | None = None
    result_digest: str | None = None
    problems: list[str] = field(default_factory=list)
    """For the user to be warned of."""
    settled: Settlement | None = None

    def answers_by_query(self, expected: Expectation) -> bool:
        """A folder's query only stands in for a missing table, since it may need what the agent made on its way."""
        is_said = self.sentence is not None and expected.gold and not expected.gold.queries
        return bool(self.query and ((expected.in_sheet and not is_said) or not self.prediction))

    @property
    def sentence(self) -> str | None:
        """Its answer, if that is some words and not just its query."""
        table = self.prediction.table if self.prediction else None
        text = table.columns[0][0].strip() if table and (table.height, table.width) == (1, 1) else ""
        return text if " " in text and unfenced(text).strip() != (self.query or "").strip() else None

    def fail_query(self, cause: str, sentence: str) -> None:
        self.prediction, self.row.pred_rows, self.row.pred_cols = None, None, None
        self.evaluation.diagnosis, self.evaluation.diagnosis_reveals_gold = sentence, False
        self.fail(Failure(cause, "wrong_answer", sentence))

    def fail(self, failure: Failure) -> None:
        self.row.root_cause, self.row.recoverable = failure.cause, describe(failure.cause).rerun_may_recover
        if failure.category and self.row.status not in ("cancelled", "unreadable"):
            self.row.failure_category = failure.category
            self.row.failure_stage = "answer_generation" if failure.category == "wrong_answer" else "execution"


def unscored_outcome(run_id: str, task_id: str, attempt: Attempt | None) -> TaskOutcome:
    """What is known without the dataset. `attempt` is None for a task that the run lacks."""
    trace = attempt.trace if attempt else None
    row = TaskMetrics(
        **vars(trace_figures(trace)),
        run_id=run_id,
        task_id=task_id,
        status=attempt.status if attempt else "absent",
        difficulty=UNKNOWN_DIFFICULTY,
        execution_success=bool(attempt and attempt.answered),
        bucket="no_gold",
    )
    if attempt and (trace or attempt.failure_reason):
        row.timeout_occurred = attempt.failure_kind == "timeout"
    prediction, query, failure = _answer_or_failure(attempt)
    evaluation = TaskEvaluation(task_id=task_id, question=trace.question if trace else None, diagnosis="")
    outcome = TaskOutcome(row, evaluation, prediction, query)
    if prediction:
        row.pred_rows, row.pred_cols = prediction.table.height, prediction.table.width
    if failure:
        evaluation.diagnosis, evaluation.diagnosis_reveals_gold = failure.sentence, False
        row.status = "unreadable" if failure.cause == "unreadable" else row.status
        outcome.fail(failure)
    return outcome


def score_task(
    outcome: TaskOutcome, trace: Trace | None, expected: Expectation, metric: Metric, settings: MetricSettings
) -> None:
    """Fills in all that needs the dataset. It opens no file."""
    row, evaluation, why_unscored = outcome.row, outcome.evaluation, expected.why_unscored
    # Our own trace has the question without any secret that was in it.
    row.difficulty, evaluation.question = expected.difficulty, evaluation.question or expected.question
    if task := expected.in_sheet:
        row.db_id, row.tags = task.db_id, ", ".join(tag.replace(", ", ",") for tag in task.tags) or None
        others = {name: value for name, value in task.extra.items() if not looks_like_gold(name)}
        row.other_columns = to_json(others) if others else None
    earlier_step = None
    if expected.gold:
        question = expected.question or evaluation.question
        case = Case(question, expected.gold, outcome.prediction or _NO_ANSWER, trace, settings)
        try:
            earlier_step = _score(outcome, case, metric)
        except SearchTooLongError:
            why_unscored = "its columns or rows are so alike that the search for a mapping reached its limit"
        except MetricError as error:
            why_unscored = str(error)
            outcome.problems.append(joined([f"{row.task_id} is not scored:", quoting_gold(why_unscored)]))
            outcome.fail(Failure("metric_error", None, ""))
    if row.final_score is None:
        unscored = f"This task is not scored: {why_unscored.removesuffix('.')}."
        if row.root_cause == "gold_error":
            evaluation.notes += filter(None, [evaluation.diagnosis])
            evaluation.diagnosis, evaluation.diagnosis_reveals_gold = unscored, True
        elif evaluation.diagnosis:
            evaluation.notes.append(unscored)
        else:
            evaluation.diagnosis = unscored
    evaluation.notes += [problem for problem in expected.problems if problem != why_unscored]
    if earlier_step:
        row.right_values_at_step = earlier_step
        note = f"The output of step {earlier_step} already held the right values; they were not submitted."
        evaluation.notes.append(note)


def _answer_or_failure(attempt: Attempt | None) -> tuple[Prediction | None, str | None, Failure | None]:
    """Its table, its query, or why it has neither."""
    if attempt is None:
        return None, None, Failure("not_run", "execution", "The run doesn't include this task, which counts as 0.")
    try:
        prediction, query = attempt.read_prediction(), attempt.read_query()
    except NotUtf8Error as error:
        return None, None, Failure("wrong_encoding", "wrong_answer", f"The benchmark can't read {error.portable}.")
    except FileError as error:
        return None, None, Failure("unreadable", None, f"The prediction can't be scored. {error.portable}.")
    if prediction or query:
        return prediction and replace(prediction, sql=query or None), query or None, None
    empty = Failure("no_answer", "execution", f"{names.QUERY} is empty.")
    return None, None, explain_no_answer(attempt) if query is None else empty


def _score(outcome: TaskOutcome, case: Case, metric: Metric) -> int | None:
    """Fills in the scores, the diff and the diagnosis. Returns the step that had the right values, if one had."""
    row, gold, given = outcome.row, case.gold.table, case.prediction.table
    # A user's function is spared the case of no answer.
    verdict = metric.score(case) if outcome.prediction or metric.version is None else Verdict(0.0)
    if outcome.settled and outcome.prediction and metric.name == "answer":
        cause, sentence = None if outcome.settled.is_right else "wrong_value", outcome.settled.in_words
        verdict = replace(
            verdict, score=float(outcome.settled.is_right), cause=cause, sentence=sentence, is_of_a_sentence=True
        )

    def by_the_metric(_: Table, table: Table) -> Verdict:
        return metric.score(replace(case, prediction=Prediction(table)))

    matcher: Matcher = by_the_metric if verdict.normalisers else ColumnsMatcher()
    comparison = compare(*verdict.compared or (gold, given), verdict if verdict.normalisers else matcher(gold, given))
    diagnosis = _by_query_metric(case, metric, verdict) if outcome.prediction and metric.minds else None
    diagnosis = diagnosis or (diagnose(comparison, matcher, case.prediction.text) if outcome.prediction else None)
    if verdict.score < PERFECT and _lacks_a_header(case, metric):
        diagnosis = Diagnosis("gold_header", _NO_HEADER)
    row.soft_f1 = verdict.soft_f1
    row.final_score, row.gold_rows, row.gold_cols = verdict.score, gold.height, gold.width
    row.bucket = _bucket(verdict.score, gold, given) if outcome.prediction else "completely_wrong"
    overlaps = {"column": comparison.column_overlap, "row": comparison.row_overlap, "answer": comparison.cell_overlap}
    for level, measure in overlaps.items():
        overlap = measure() if given.width else Overlap()
        for figure in ("precision", "recall", "f1"):
            setattr(row, f"{level}_{figure}", getattr(overlap, figure))
    outcome.evaluation.diff = make_diff(comparison)
    if diagnosis:
        diagnosis = diagnosis if verdict.normalisers else _in_its_own_words(verdict, metric.name, diagnosis)
        outcome.evaluation.diagnosis, row.rows_mispaired = diagnosis.sentence, diagnosis.rows_mispaired
        if diagnosis.cause:
            outcome.fail(Failure(diagnosis.cause, "wrong_answer", diagnosis.sentence))
    # Where every gold column was submitted, that the values were seen earlier is no news.
    if row.root_cause and case.trace and row.column_recall != 1:
        return step_with_right_values(case.trace, gold, matcher)
    return None


def _lacks_a_header(case: Case, metric: Metric) -> bool:
    """Whether the answer is right once gold's first line counts as a row."""
    gold, given = case.gold.table, case.prediction.table
    if metric.version or gold.values is not None or (given.height, given.width) != (gold.height + 1, gold.width):
        return False
    if not any(map({*gold.header}.intersection, given.columns)) and parse_number(gold.header[0]) is None:
        return False
    # A header that is written twice is the prediction's own fault.
    whole = Table.from_rows(given.header, [gold.header, *gold.rows()])
    is_repeated = [*given.header] == [column[0] for column in given.columns]
    return not is_repeated and metric.score(replace(case, gold=replace(case.gold, table=whole))).score >= PERFECT


def _by_query_metric(case: Case, metric: Metric, verdict: Verdict) -> Diagnosis | None:
    """What the cells' text can't show: that a difference is forgiven, or one in types or in the columns' order."""
    if verdict.is_of_a_sentence:
        return Diagnosis(verdict.cause, verdict.sentence or "")
    if verdict.sentence:
        return Diagnosis(None if verdict.score >= PERFECT else "value_types", wording.sentence(verdict.sentence))
    slight = slight_difference(case.gold.table, case.prediction.table, metric.minds, "types")
    cause = {"column_order": "column_order", "types": "value_types"}.get(slight or "")
    return Diagnosis(cause, wording.sentence(CLAUSES[slight])) if slight and cause else None


def _in_its_own_words(verdict: Verdict, metric: str, by_columns: Diagnosis) -> Diagnosis:
    """For a metric that matches no columns. Where it takes points off, ours says how the tables differ."""
    said = wording.sentence(verdict.sentence or f"the metric {metric} gives it {wording.score(verdict.score)}")
    if verdict.score >= PERFECT:
        return Diagnosis(None, said)
    if by_columns.cause is None:
        return Diagnosis("marked_down", said)
    return Diagnosis(by_columns.cause, f"{said} By the columns metric: {by_columns.sentence}")


def _bucket(score: float, gold: Table, prediction: Table) -> Bucket:
    if score >= PERFECT:
        return "perfect"
    if prediction.height != gold.height:
        return "wrong_row_count"
    if prediction.width != gold.width:
        return "wrong_col_count"
    return "partial_correct" if score > 0.5 else "mostly_wrong" if score > 0 else "completely_wrong"
