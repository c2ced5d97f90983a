"""An audit as it looks in a terminal."""

from collections.abc import Sequence

from dao.cli.terminal import print_section, say, say_each
from dao.evaluation.audit import KINDS, LUCKY_PASS, Rows
from dao.reading.audit import ruling_in_words
from dao.reading.audit_report import AuditReport, ReportedFinding
from dao.reading.task_views import TaskView
from dao.store.masking import one_line
from dao.wording import UNKNOWN, count, score

_MOST_EXAMPLES = 5


def print_audit(report: AuditReport) -> None:
    standing = (one for one in report.findings if one.kind != LUCKY_PASS and not one.is_dismissed)
    about_gold = len({(one.dataset, one.task_id) for one in standing})
    lucky = sum(one.kind == LUCKY_PASS for one in report.findings)
    passes = f", and {lucky:,} lucky pass{'es' * (lucky != 1)}" * bool(report.runs)
    say(f"Found doubtful gold in {count(about_gold, 'task')}{passes}.", "bold")
    for kind, findings in report.by_kind().items():
        _print_kind(kind, findings)
    rows = (
        [one.run_id, score(one.score, 3)]
        + (
            [
                score(audit.score_without_doubtful, 3),
                f"{audit.doubtful_tasks:,}",
                f"{audit.lucky_passes:,} of {audit.passes_tried:,}",
            ]
            if (audit := one.audit)
            else [UNKNOWN] * 3
        )
        for one in report.runs
    )
    print_section(["Run", "Score", "Without doubtful tasks", "Doubtful", "Lucky passes"], rows)
    if "gold_error" in report.by_kind() and report.runs:
        say("“Doubtful” counts only tasks that have a score.", "dim")
    if remarks := [*(f"{one.task_id}: {ruling_in_words(one)}" for one in report.rulings), *report.notes]:
        say()
        say_each(remarks, "dim")
    say_each((one.sentence for one in report.unchecked), "yellow")


def print_doubts(task: TaskView) -> None:
    for finding in task.findings:
        say(f"\n{KINDS[finding.kind].label}{', ruled out' * finding.is_dismissed}:", "bold")
        say(finding.sentence)
        if witness := finding.witness:
            for table in (*witness.tables, witness.result, witness.gold_result):
                _print_rows(table)
            say("\n--json has the script that creates this database, as witness_sql.", "dim")
    say_each([ruling_in_words(task.ruling)] if task.ruling else [])
    say_each(task.unchecked, "dim")


def _print_kind(kind: str, findings: Sequence[ReportedFinding]) -> None:
    standing = [one for one in findings if not one.is_dismissed]
    dismissed = f", and {len(findings) - len(standing):,} ruled out" * (len(standing) < len(findings))
    say(f"\n{KINDS[kind].label} ({kind}): {len(standing):,}{dismissed}", "bold")
    for one in standing[:_MOST_EXAMPLES]:
        say(f"  {one.task_id}{f' in {one.run_id}' * bool(one.run_id)}: {one.sentence}")
    if len(standing) > _MOST_EXAMPLES:
        say(f"  And {len(standing) - _MOST_EXAMPLES:,} more, which --json has.", "dim")
    say_each([f"  {KINDS[kind].remedy}"] * bool(standing), "dim")


def _print_rows(table: Rows) -> None:
    if not table.rows:
        say(f"\n{table.name}: no rows")
    cells = (["", *("NULL" if cell is None else one_line(cell, 40) for cell in row[:8])] for row in table.rows)
    print_section([f"{table.name}:", *(one_line(name, 40) for name in table.columns[:8])], cells)
