"""settled_answers.json: whether a sentence is right, where a reviewer or a judge has said so. Scoring reads it."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from dao.store import names
from dao.store.files import digest_json
from dao.store.records import Record, now
from dao.store.run import RunFolder


class Settlement(BaseModel):
    task_id: str
    of: str
    """The digest of the question, gold and answer. It holds while these stay the same."""
    is_right: bool
    by: Literal["human", "assistant", "judge"]
    model: str | None = None
    time: AwareDatetime = Field(default_factory=now)

    @property
    def in_words(self) -> str:
        who = {"human": "A reviewer", "assistant": "An assistant", "judge": f"The judge, {self.model},"}[self.by]
        return f"{who} found it {'right' if self.is_right else 'wrong'}."


class Settlements(Record):
    settlements: list[Settlement] = Field(default_factory=list)


def settled_digest(question: str | None, gold: str | None, answer: str) -> str:
    return digest_json([question, gold, answer])


def read_settlements(run: RunFolder) -> dict[tuple[str, str], Settlement]:
    """By task and digest. A later one overrides an earlier."""
    stored = run.record(names.SETTLEMENTS, Settlements) or Settlements()
    return {(one.task_id, one.of): one for one in stored.settlements}
