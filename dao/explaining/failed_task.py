"""A failed task, with all that explaining it may look at."""

from dataclasses import dataclass, replace
from typing import Any

from dao import wording
from dao.evaluation.explanations import Edit, Explanation, Status
from dao.evaluation.query_trial import QueryTrial, score_or_zero
from dao.evaluation.records import TaskMetrics
from dao.explaining.data import DataLookup
from dao.explaining.sentences import golds_result
from dao.explaining.spelling import numbers_in
from dao.explaining.tables.likeness import preview
from dao.metrics.metric import Case, Metric
from dao.store.files import to_json
from dao.tables.answers import Prediction
from dao.tables.table import Table
from dao.traces.trace import Statement, statements


@dataclass(frozen=True)
class FailedTask:
    row: TaskMetrics
    symptom: str
    asked: str
    """The question, with any hint that belongs to it."""
    metric: Metric
    case: Case
    """Gold has its table. A predicted query has not run yet."""
    trial: QueryTrial | None
    data: DataLookup | None
    """Those two are None for a task that has no database."""
    is_a_sentence: bool = False

    @property
    def gold(self) -> Table:
        return self.case.gold.table

    @property
    def numbers_read(self) -> list[str]:
        """Those in the documents that the agent read, where a threshold or a rate may be defined."""
        calls = self.case.trace.calls if self.case.trace else []
        read = (call.output for call in calls if call.output and "doc" in (call.name or "").split("_"))
        return numbers_in(" ".join(to_json(output)[:20_000].replace("\\n", " ") for output in read))

    def ran(self, language: str) -> list[Statement]:
        steps = self.case.trace.steps if self.case.trace else []
        return [statement for statement in statements(steps) if statement.language == language]

    def score_of(self, table: Table) -> float:
        """What the task would have scored with this table as its answer."""
        prediction = Prediction(table)
        if self.trial and self.trial.right_queries:
            return score_or_zero(self.metric, self.trial.case_for(prediction, self.metric))
        return score_or_zero(self.metric, replace(self.case, prediction=prediction))

    def explanation(self, status: Status, cause: str, sentence: str, **fields: Any) -> Explanation:
        return Explanation(task_id=self.row.task_id, status=status, cause=cause, sentence=sentence, **fields)

    def unexplained(self, note: str = "", **fields: Any) -> Explanation:
        """The symptom stands."""
        return self.explanation("unexplained", self.row.root_cause or "", f"{self.symptom} {note}".strip(), **fields)

    def miscopied(self, subject: str, step: int, right: Table) -> Explanation:
        """For a step whose result is right as it is."""
        given, score = preview(self.case.prediction.table), self.score_of(right)
        return self.explanation(
            "matches",
            "miscopied_result",
            f"The {subject} of step {step} gives {golds_result(self.gold)}, but the agent submitted {given}. "
            f"Submitted as it came, that result would score {wording.score(score)}.",
            step=step,
            edits=[Edit(kind="miscopied_result", clause="answer", before=given, after=preview(right))],
            edited="table",
            score_after=score,
            gain=self.gain(score),
            check=f"That {subject} was run again, and its result was scored.",
        )

    def gain(self, score: float) -> float:
        return max(0.0, score - (self.row.final_score or 0.0))
