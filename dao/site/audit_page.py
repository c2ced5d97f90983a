"""The Audit page: every finding of every run, and what the scores and verdicts are worth without them."""

from collections.abc import Sequence

from dao.comparing.ranking import best_first
from dao.reading.audit_report import audit_report
from dao.site import addresses
from dao.site.briefs import ComparisonBrief, RunBrief
from dao.site.build_cache import BuildCache

_MOST_OF_A_KIND, _MOST_WITNESSES = 1_000, 200


def write_audit_page(cache: BuildCache, briefs: Sequence[RunBrief], comparisons: Sequence[ComparisonBrief]) -> None:
    runs = best_first(brief.overview for brief in briefs if brief.overview.summary)
    audited = {run.run_id for run in runs if run.audit}
    report = audit_report([cache.reader(run) for run in cache.sizes if run.id in audited])
    asked = {(one.runs[0], one.task_id) for one in report.findings}
    cache.renderer.page(
        "audit",
        addresses.AUDIT,
        "Audit",
        runs=runs,
        report=report,
        questions={
            key: task.question for brief in briefs for task in brief.tasks if (key := (brief.id, task.task_id)) in asked
        },
        has_several_datasets=len({one.dataset for one in report.findings}) > 1,
        comparisons=[one for one in comparisons if one.without_doubtful and not one.involves_rerun],
        most_of_a_kind=_MOST_OF_A_KIND,
        most_witnesses=_MOST_WITNESSES,
    )
