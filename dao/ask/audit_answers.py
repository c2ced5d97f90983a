"""Answers from a run's audit: whether its score can be trusted, and which gold looks wrong."""

from collections.abc import Iterator

from dao import wording
from dao.ask.sources import RunSources
from dao.evaluation.audit import KINDS, LUCKY_PASS
from dao.notices import Notice
from dao.reading.audit import ruling_in_words
from dao.reading.audit_report import ReportedFinding, audit_report, findings_in, with_ties_named
from dao.store import names
from dao.store.citations import pointer

_EXAMPLES = 3
_NO_PROOF = "That is no proof: gold can be wrong in ways that no rule sees."


def beside_the_score(run: RunSources) -> Iterator[str]:
    if summary := run.reader.audit_summary:
        _cite(run)
        yield summary.in_words


def trust(run: RunSources) -> Iterator[str]:
    if run.is_scored:
        figures = run.overall("average_score"), run.overall("average_score_ci95")
        yield f"{run.id} scores {wording.score(figures[0], 3)} (95% interval {wording.interval(figures[1])})."
    yield from beside_the_score(run)
    yield from _findings(run, with_passes=True, examples=1)


def doubtful_gold(run: RunSources) -> Iterator[str]:
    yield from _findings(run, with_passes=False, examples=_EXAMPLES)


def of_a_task(run: RunSources, task: str) -> Iterator[str]:
    audit, found = run.reader.audit_of(task), findings_in(run.reader, task)
    _cite(run)
    for one in map(with_ties_named, found):
        yield f"{KINDS[one.kind].label}{', ruled out' * one.is_dismissed}: {one.sentence or KINDS[one.kind].meaning}"
    yield from map(ruling_in_words, audit.rulings.values())
    yield from audit.left_out(task)
    if task not in audit.tasks:
        yield Notice("not_audited", run=f"{task} of {run.id}")
    elif not found:
        yield f"The audit found nothing in {task}. {_NO_PROOF}"


def _findings(run: RunSources, with_passes: bool, examples: int) -> Iterator[str]:
    if run.reader.evaluation is None:
        yield Notice("scores_unknown", run=run.id)
        return
    report = audit_report([run.reader])
    _cite(run)
    kinds: dict[str, list[ReportedFinding]] = {
        kind: standing
        for kind, some in report.by_kind().items()
        if (with_passes or kind != LUCKY_PASS) and (standing := [one for one in some if not one.is_dismissed])
    }
    for kind, some in kinds.items():
        yield f"- {KINDS[kind].label}, in {wording.listing([one.task_id for one in some], 6)}."
        yield from (f"  {one.task_id}: {one.sentence}" for one in some[:examples] if one.sentence)
    if run.reader.audit.tasks and not kinds:
        yield f"No gold of {run.id} is in doubt by the audit's rules. {_NO_PROOF}"
    yield from (f"{one.task_id}: {ruling_in_words(one)}" for one in report.rulings[:10])
    yield from (one.sentence for one in report.unchecked if with_passes or one.run_id is None)
    yield from report.notes


def _cite(run: RunSources) -> None:
    run.cite(names.AUDIT, pointer("audits"))
    run.cite(names.RULINGS, pointer("rulings"))
    if run.reader.audit:
        run.derive("show", pointer("audit"))
