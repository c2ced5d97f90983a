"""The findings of several runs as one list, in which a finding about gold stands once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pydantic import BaseModel, Field

from dao import wording
from dao.datasets.dataset import Dataset
from dao.evaluation.audit import GAPS, KINDS, LUCKY_PASS, Finding, Gap, TaskAudit, gold_digest
from dao.notices import Notice, TextOrNotice
from dao.reading.audit import AuditSummary
from dao.reading.reader import RunReader
from dao.store.names import natural_order
from dao.store.reviews import Ruling
from dao.wording import count, listing


class ReportedFinding(Finding):
    dataset: str
    runs: list[str] = Field(default_factory=list)
    """Those that have the task."""
    picked_another: list[str] = Field(default_factory=list)
    """For a tie, the runs that failed with other rows of it."""
    ruling: Ruling | None = None

    @property
    def is_dismissed(self) -> bool:
        return self.kind != LUCKY_PASS and self.ruling is not None and self.ruling.verdict == "gold_ok"


class Unchecked(BaseModel):
    run_id: str | None
    """None where it is gold that was not checked."""
    why: Gap
    task_ids: list[str]
    sentence: str


class AuditedScore(BaseModel):
    run_id: str
    score: float | None
    audit: AuditSummary | None


class AuditReport(BaseModel):
    findings: list[ReportedFinding]
    runs: list[AuditedScore]
    rulings: list[Ruling]
    """Those that still hold."""
    unchecked: list[Unchecked]
    notes: list[TextOrNotice]

    def by_kind(self) -> dict[str, list[ReportedFinding]]:
        return {kind: some for kind in KINDS if (some := [one for one in self.findings if one.kind == kind])}


def audit_report(readers: Sequence[RunReader]) -> AuditReport:
    findings: dict[object, ReportedFinding] = {}
    gaps: dict[tuple[str | None, Gap], dict[str, None]] = defaultdict(dict)
    for reader in readers:
        for task_id, one in reader.audit.tasks.items():
            assert reader.evaluation is not None
            scored = reader.evaluation.record.tasks[task_id]
            for finding in findings_in(reader, task_id):
                key = gold_digest(task_id, scored), scored.data, finding.dataset, task_id, finding.kind, finding.run_id
                if (known := findings.setdefault(key, finding)) is not finding:
                    known.runs += finding.runs
                    known.picked_another += finding.picked_another
            for whose, gap in (None, one.gold_gap), (reader.id, one.pass_gap):
                if gap:
                    gaps[whose, gap][task_id] = None
    rulings = {one.id: one for reader in readers for one in reader.audit.rulings.values()}
    return AuditReport(
        findings=_in_order(map(with_ties_named, findings.values())),
        runs=[*map(_score_of, readers)],
        rulings=sorted(rulings.values(), key=lambda one: natural_order(one.task_id)),
        unchecked=[_unchecked(*key, list(task_ids)) for key, task_ids in gaps.items()],
        notes=[*_notes(readers)],
    )


def findings_in(reader: RunReader, task_id: str) -> list[ReportedFinding]:
    audit = reader.audit_of(task_id)
    if reader.evaluation is None or (found := audit.tasks.get(task_id)) is None:
        return []
    return _in_order(
        ReportedFinding(
            **dict(one) | {"run_id": reader.id if one.kind == LUCKY_PASS else None},
            dataset=reader.evaluation.record.dataset.name,
            runs=[reader.id],
            picked_another=[reader.id] * (one.kind == "gold_tie" and found.picked_a_tie),
            ruling=audit.rulings.get(task_id),
        )
        for one in found.findings
    )


def with_ties_named(finding: ReportedFinding) -> ReportedFinding:
    if not finding.picked_another:
        return finding
    sentence = f"{finding.sentence} {listing(finding.picked_another, 8)} failed for giving other rows of the tie."
    return finding.model_copy(update={"sentence": sentence})


def add_other_tasks(
    report: AuditReport, dataset: Dataset, audits: Mapping[str, TaskAudit], rulings: Sequence[Ruling]
) -> None:
    """For the tasks of a dataset that are in none of the runs."""
    ruled = (one for one in rulings if one.task_id in audits)
    holding = {one.task_id: one for one in ruled if one.gold == gold_digest(one.task_id, dataset.identity(one.task_id))}
    found = (
        ReportedFinding(**dict(one), dataset=dataset.name, ruling=holding.get(task_id))
        for task_id, audit in audits.items()
        for one in audit.findings
    )
    report.findings, report.rulings = _in_order([*report.findings, *found]), [*report.rulings, *holding.values()]
    for gap in GAPS:
        if task_ids := [task_id for task_id, audit in audits.items() if audit.gold_gap == gap]:
            report.unchecked.append(_unchecked(None, gap, task_ids))


def _in_order(findings: Iterable[ReportedFinding]) -> list[ReportedFinding]:
    kinds = list(KINDS)
    return sorted(findings, key=lambda one: (kinds.index(one.kind), natural_order(one.task_id)))


def _score_of(reader: RunReader) -> AuditedScore:
    return AuditedScore(run_id=reader.id, score=reader.figures.average_score, audit=reader.audit_summary)


def _unchecked(run_id: str | None, why: Gap, task_ids: list[str]) -> Unchecked:
    subject = f"the pass of {run_id} in" if run_id else "the gold of"
    sentence = wording.sentence(f"{subject} {listing(task_ids)} was not checked: {GAPS[why]}")
    return Unchecked(run_id=run_id, why=why, task_ids=task_ids, sentence=sentence)


def _notes(readers: Sequence[RunReader]) -> Iterable[str]:
    for reader in (reader for reader in readers if reader.evaluation):
        if not reader.audit.tasks:
            yield Notice("not_audited", run=reader.id)
        elif (summary := reader.audit_summary) and summary.unaudited_tasks:
            yield Notice("partly_audited", run=reader.id, tasks=count(summary.unaudited_tasks, "task"))
    lapsed = {
        one.task_id for reader in readers for one in reader.audit.lapsed if one.task_id not in reader.audit.rulings
    }
    if lapsed:
        yield f"The ruling on {listing(sorted(lapsed, key=natural_order))} has lapsed, since that gold has changed."
