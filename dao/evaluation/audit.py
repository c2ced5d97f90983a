"""audit.json: what casts doubt on a task's gold, or on a pass."""

from collections.abc import Iterable
from functools import cache
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, Field

from dao.datasets.dataset import TaskIdentity
from dao.evaluation.records import TaskDigests
from dao.evaluation.stored import StoredEvaluation
from dao.store import names
from dao.store.files import digest_json
from dao.store.records import Record
from dao.store.run import RunFolder

RULES_VERSION = 1
"""Raised whenever the same task could get other findings."""


class Kind(NamedTuple):
    label: str
    meaning: str
    remedy: str


KINDS = {
    "gold_error": Kind(
        "Gold doesn't run",
        "Its query fails, or its file can't be read.",
        "Correct it. A task has no score until one gold works.",
    ),
    "duplicate_question": Kind(
        "Two golds for one question",
        "The same question, on the same data, has golds that give different answers.",
        "Keep the right one, or reword a question.",
    ),
    "text_sorted": Kind(
        "Numbers ranked as text",
        "Gold sorts or compares a column that stores numbers as text, where '9' is more than '10'.",
        "Cast the column to a number in gold.",
    ),
    "null_first": Kind(
        "A null wins",
        "Gold's LIMIT keeps a row only because nulls sort first.",
        "Leave out the nulls in gold, or sort them last.",
    ),
    "gold_tie": Kind(
        "Gold picks one of a tie",
        "Gold's LIMIT cuts between rows that tie, so an answer that is just as right can fail.",
        "Say in the question how to break the tie, or let gold give all the rows that tie.",
    ),
    "consensus": Kind(
        "Agents agree against gold",
        "Three or more different agents give one answer, and no run gives gold's.",
        "Read the question again: gold may be wrong, or the question may have two readings.",
    ),
    "empty_gold": Kind(
        "Gold finds nothing",
        "Gold gives no rows, only nulls or a count of 0, so a wrong query that finds nothing passes too.",
        "Correct the condition, or ask about values that the data has.",
    ),
    "withheld": Kind("Doubtful gold", "What was found is withheld, since it could reveal gold.", ""),
    "lucky_pass": Kind(
        "Lucky pass",
        "The query passes on this data, but differs from gold on a small made-up database: the witness.",
        "Either query may be the wrong one. Add rows like the witness's to your data, and the score will tell.",
    ),
}
"""From the surest sign of wrong gold to the least."""
LUCKY_PASS = "lucky_pass"

Gap = Literal["time", "dialect", "view", "no_data", "no_query", "refused", "failed"]
GAPS: dict[Gap, str] = {
    "time": "the time ran out",
    "dialect": "the queries don't run in a scratch database, which lacks generated columns and a server's functions",
    "view": "a query reads a server's view, which can't be reproduced in a scratch database",
    "no_data": "its database is not at hand",
    "no_query": "the answer is a table, with no query to try on other data",
    "refused": "the engine refuses gold with its ties broken or its sorting changed",
    "failed": "dao itself failed in the check",
}
"""Why something was not checked."""


def _known_kind(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f"{kind[:40]!r} is no kind of finding that this dao knows")
    return kind


class Rows(BaseModel):
    name: str
    columns: list[str]
    rows: list[list[str | None]]
    """The first ones."""
    height: int


class Witness(BaseModel):
    """A small database on which two queries differ."""

    engine: str
    """Which runs the script and the two queries: sqlite or duckdb."""
    rows: int
    tables: list[Rows]
    """Those that the queries read, with the columns that they use."""
    gold_sql: str
    sql: str
    gold_result: Rows
    result: Rows


class Finding(BaseModel):
    kind: Annotated[str, AfterValidator(_known_kind)]
    task_id: str
    run_id: str | None = None
    """None for a finding about gold, which holds for every run."""
    sentence: str
    witness_sql: str | None = None
    witness: Witness | None = None

    def without_gold(self) -> Self:
        """Even the kind can tell: `empty_gold` is the answer."""
        kind = LUCKY_PASS if self.kind == LUCKY_PASS else "withheld"
        return type(self)(kind=kind, task_id=self.task_id, run_id=self.run_id, sentence="")


class TaskAudit(BaseModel):
    scored: str = ""
    """The digest of the score that was audited."""
    findings: list[Finding] = Field(default_factory=list)
    picked_a_tie: bool = False
    """The answer failed, and has other rows of gold's tie."""
    pass_tried: bool = False
    """The answer passed, and a witness was looked for."""
    gold_gap: Gap | None = None
    pass_gap: Gap | None = None

    def without_gold(self) -> Self:
        findings = {one.kind: one for one in map(Finding.without_gold, self.findings)}
        return self.model_copy(update={"findings": [*findings.values()], "picked_a_tie": False})


class AuditEntry(BaseModel):
    """What one audit found that was not known before."""

    rules_version: int = RULES_VERSION
    tasks: dict[str, TaskAudit]


class Audits(Record):
    """Entries are only added, so that an earlier pack can be made again. A later one overrides an earlier."""

    audits: list[AuditEntry] = Field(default_factory=list)


def audit_digest(evaluation: StoredEvaluation, task_id: str) -> str:
    """Of all that a task's audit rests on. Its trace is no part of that."""
    record = evaluation.record
    scored = record.tasks[task_id].model_dump(exclude={"trace"})
    return digest_json([scored, record.settings.model_dump(), record.scorer_version])


def gold_digest(task_id: str, task: TaskDigests | TaskIdentity | None) -> str | None:
    """What a ruling holds for."""
    return digest_json([task_id, task.question, task.gold, task.rules]) if task and task.gold else None


def read_audits(run: RunFolder) -> list[AuditEntry]:
    return (run.record(names.AUDIT, Audits) or Audits()).audits


def current_audits(entries: Iterable[AuditEntry], evaluation: StoredEvaluation) -> dict[str, TaskAudit]:
    """For each task, the latest that is of the score which it has now."""
    rows = evaluation.tasks
    digest = cache(lambda task_id: audit_digest(evaluation, task_id))
    audits = (pair for entry in entries for pair in entry.tasks.items())
    return {task_id: one for task_id, one in audits if task_id in rows and one.scored == digest(task_id)}
