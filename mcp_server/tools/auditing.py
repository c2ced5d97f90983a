"""The tool that audits a run's score."""

from pydantic import BaseModel

from dao.store import names
from dao.store.masking import one_line
from mcp_server.replies import Cursor, Page, paged
from mcp_server.server import tool
from mcp_server.terms import in_tool_terms
from mcp_server.tools.group import ToolGroup, Warnings, cited

_SECONDS = 30  # A client waits only so long for a reply.
_MOST_REMARKS = 8


class FindingLine(BaseModel):
    task_id: str
    kind: str
    sentence: str | None = None
    ruling: str | None = None


class AuditReply(Page):
    summary: str | None = None
    remarks: list[str] | None = None
    citations: list[str] | None = None
    findings: list[FindingLine] | None = None


class Auditing(ToolGroup):
    @tool(writes=True, idempotent=True)
    def audit_run(self, run_id: str, cursor: Cursor = "") -> AuditReply:
        """Look for doubtful gold and lucky passes, and give the score without them. No score changes. get_task shows
        a finding in full, and add_review rules on gold."""
        from dao.actions.audit import AuditOptions, audit_in_passing
        from dao.errors import DaoError
        from dao.evaluation.stored import remembered_dataset
        from dao.notices import Notice
        from dao.reading.audit_report import ReportedFinding, audit_report

        catalog, permissions, progress = self.settings.catalog, self.settings.permissions, Warnings(self.settings)
        run = catalog.find(run_id).again()
        if not run.file(names.EVALUATION):
            raise DaoError(Notice("gate_unscored", run=run.id))
        if not cursor:  # A later page changes nothing.
            choice = permissions.own_dataset(kept) if (kept := remembered_dataset(run)) else permissions.dataset("")
            audit_in_passing([run], AuditOptions(choice, total_seconds=_SECONDS, neighbours=catalog.runs()), progress)
        reader = catalog(run)
        report, reply = audit_report([reader]), AuditReply()
        if not cursor:
            reply.summary = reader.audit_summary.in_words if reader.audit_summary else None
            remarks = [
                *progress.messages,
                *map(in_tool_terms, report.notes),
                *(one.sentence for one in report.unchecked),
            ]
            reply.remarks, reply.citations = remarks[:_MOST_REMARKS] or None, [cited(run.id, names.AUDIT)]

        def line(one: ReportedFinding) -> FindingLine:
            sentence, ruling = one_line(one.sentence, 400) or None, one.ruling.verdict if one.ruling else None
            return FindingLine(task_id=one.task_id, kind=one.kind, sentence=sentence, ruling=ruling)

        return paged(reply, cursor, 30, findings=(report.findings, line))
