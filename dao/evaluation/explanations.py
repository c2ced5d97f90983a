"""explanations.json: for each failed task, the repair that was found and run."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from dao.evaluation.records import Evaluation, TaskMetrics
from dao.store import names
from dao.store.files import digest_json
from dao.store.records import Record, read_record
from dao.store.run import RunFolder

RULES_VERSION = 3
"""Raised whenever the same task could get another explanation."""

Status = Literal["confirmed", "matches", "rewrite", "unexplained"]
REPAIRED = ("confirmed", "matches")


class Edit(BaseModel):
    kind: str
    clause: str
    before: str
    after: str
    start: int | None = None
    """Where `before` starts in the explanation's `original`."""
    in_place: str = ""
    """The condition, column or line that holds it, as it reads afterwards."""


class Explanation(BaseModel):
    task_id: str
    status: Status
    cause: str
    sentence: str
    step: int | None = None
    """Where the fault first appears."""
    repaired_sql: str | None = None
    edits: list[Edit] = Field(default_factory=list)
    edited: Literal["query", "code", "table"] | None = None
    original: str | None = None
    """The query or the code that the edits are made in."""
    original_step: int | None = None
    repaired_code: str | None = None
    score_after: float | None = None
    """With all the edits made."""
    gain: float | None = None
    """What the edits of its cause add to the task's score by themselves."""
    check: str = ""
    """A sentence on how far the repair was checked."""
    needs: Literal["time", "replay"] | None = None
    """What might still explain it."""
    scored: str = ""
    """The digest of the score that it explains."""

    def without_gold(self) -> Self:
        """A cause's name gives nothing away, and a repair does."""
        kept = self.model_dump(include={"task_id", "status", "cause", "step", "edited", "gain", "needs", "scored"})
        return type(self)(**kept, sentence="")

    @property
    def revealing_texts(self) -> list[str]:
        """What guidance must not quote."""
        new = (edit.after.strip() for edit in self.edits if edit.kind in ("literal_spelling", "wrong_literal"))
        values = (text.strip("'\"%") for text in new)
        passages = [self.repaired_sql, self.repaired_code, *(edit.in_place for edit in self.edits), *values]
        return [
            text.strip().rstrip(";") for text in [*passages, self.sentence * (self.status != "unexplained")] if text
        ]


class Explanations(Record):
    writer: Literal["dao"] = "dao"
    rules_version: int = RULES_VERSION
    tasks: dict[str, Explanation] = Field(default_factory=dict)


def has_failed(row: TaskMetrics) -> bool:
    return row.final_score is not None and row.root_cause is not None


def score_digest(evaluation: Evaluation, row: TaskMetrics) -> str:
    scored = evaluation.tasks[row.task_id].model_dump()
    return digest_json([scored, evaluation.settings.model_dump(), evaluation.scorer_version, row.root_cause])


def read_explanations(run: RunFolder) -> Explanations:
    path = run.file(names.EXPLANATIONS)
    return read_record(path, Explanations) if path else Explanations()


def still_true(stored: Explanations, evaluation: Evaluation, rows: dict[str, TaskMetrics]) -> dict[str, Explanation]:
    """Those whose task was scored on the same files, gold and settings as now."""
    return {
        task_id: one
        for task_id, one in stored.tasks.items()
        if task_id in rows and has_failed(rows[task_id]) and one.scored == score_digest(evaluation, rows[task_id])
    }
