"""The shape of evidence_pack.json, of a zip's bundle.json, and of what `dao verify` reports."""

from typing import Any, Literal

from pydantic import BaseModel, Field, computed_field

from dao.notices import TextOrNotice
from dao.store.citations import Citation
from dao.store.files import digest_json
from dao.store.records import Record

RULES_VERSION = 2
"""Raised whenever the same artifacts would give another pack, so that `dao verify` compares only like with like."""
CANNOT_SHOW = (
    "Digests show whether anything changed since the pack was made. They can't show that the run was honest: that "
    "the agent never saw gold, that it wrote these predictions itself, or that no worse run was left out."
)

Level = Literal["primary", "derived", "comparison", "aggregate"]


class Artifact(BaseModel):
    path: str
    """Relative to the run."""
    level: Level
    sha256: str
    entries: dict[str, str] | None = None
    """For a file that grows, the digest of each entry."""


class Chapter(BaseModel):
    title: str
    lines: list[str]
    citations: list[Citation]


class Claim(BaseModel):
    id: str
    statement: str
    figure: float
    citations: list[Citation]


class UnsupportedClaim(BaseModel):
    id: str
    statement: str
    reason: str


class Claims(BaseModel):
    allowed: list[Claim] = Field(default_factory=list)
    unsupported: list[UnsupportedClaim] = Field(default_factory=list)


class Readiness(BaseModel):
    subject: str
    pairs: int
    readiness: Literal["descriptive_only", "inferential"]
    reason: str | None


class Measure(BaseModel):
    label: str
    tasks: int
    score: float
    ci95: tuple[float, float] | None


class Figure(BaseModel):
    name: str
    title: str
    measures: list[Measure]


class EvidencePack(Record):
    rules_version: int = RULES_VERSION
    run_id: str
    root_digest: str = ""
    gold_hidden: bool
    story: list[Chapter]
    claims: Claims
    readiness: list[Readiness]
    limitations: list[str]
    missing: list[TextOrNotice]
    figures: list[Figure]
    linked_runs: list[str]
    """The folders of its reruns and of the runs that it was compared with."""
    artifacts: list[Artifact]
    other_files: list[str]
    """What else the run folders held. These are not evidence, and have no digest."""
    documents: dict[str, str] = Field(default_factory=dict)
    """The digests of the Markdown and the charts. They are outside the root digest, which the Markdown prints."""


class Bundle(Record):
    run: str
    """The packed run's folder in the zip."""
    root_digest: str = ""
    gold_hidden: bool
    masked: list[str]
    rewritten: list[str]
    """Files whose digests and paths were brought in line with the zip."""
    withheld: list[str]
    files: dict[str, str]


class Finding(BaseModel):
    kind: Literal["changed", "added", "removed", "wrong", "newer", "stale"]
    path: str
    detail: str = ""

    @property
    def is_problem(self) -> bool:
        return self.kind not in ("newer", "stale")


class Verification(BaseModel):
    run_id: str | None = None
    root_digest: str | None = None
    pack_digest: str | None = None
    """In a zip, that of the run's own pack, which its pages show."""
    artifacts: int = 0
    rescored_tasks: int = 0
    recomputed_claims: int = 0
    findings: list[Finding] = Field(default_factory=list)
    unchecked: list[str] = Field(default_factory=list)
    cannot_show: str = CANNOT_SHOW

    @computed_field  # type: ignore[prop-decorator]
    @property
    def result(self) -> Literal["intact", "newer", "stale", "failed"]:
        kinds = {finding.kind for finding in self.findings}
        if any(finding.is_problem for finding in self.findings):
            return "failed"
        return "stale" if "stale" in kinds else "newer" if kinds else "intact"


def root_digest(document: dict[str, Any]) -> str:
    return digest_json({key: value for key, value in document.items() if key not in ("root_digest", "documents")})
