"""What `dao verify` reports."""

from typing import Literal

from pydantic import BaseModel, Field, computed_field

from dao.evidence.pack import CANNOT_SHOW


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
