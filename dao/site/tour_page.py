"""Demo & Evidence: a five-minute tour of one run, made only of what was recorded."""

from collections.abc import Sequence
from functools import partial

from dao.ask.answering import answer_intent
from dao.comparing.headline import Headline
from dao.evaluation.records import TaskMetrics
from dao.evidence.claims import claims_of
from dao.evidence.health import health_of
from dao.reading.reader import RunReader
from dao.reading.task_views import TaskBrief, costliest_first, view_task
from dao.site import addresses
from dao.site.briefs import ComparisonBrief, RunBrief
from dao.site.build_cache import BuildCache
from dao.site.citation_links import CitationLinks
from dao.site.run_contents import open_evidence

_QUESTIONS = {
    "score": "What is the score?",
    "why_failed": "Why did tasks fail?",
    "by_difficulty": "How does the score change with difficulty?",
    "runtime": "How long did it take?",
    "tool_errors": "Which tool calls failed?",
    "fix_first": "What should be fixed first?",
    "missing": "What is missing?",
}
_TELLING_LENGTH = 12


def write_tour_page(
    cache: BuildCache, briefs: Sequence[RunBrief], comparisons: Sequence[ComparisonBrief], lead: Headline | None
) -> None:
    """Its run is the one that the Overview leads with, or else the first."""
    write = partial(cache.renderer.page, "tour", addresses.TOUR, "Demo & Evidence")
    if not briefs:
        write(run=None)
        return
    brief = next(brief for brief in briefs if lead is None or brief.id == lead.run.run_id)
    run = next(run for run in cache.sizes if run.id == brief.id)
    evidence = open_evidence(cache, run)
    reader = evidence.reader
    own = [one for one in comparisons if run.id in one.run_ids and not one.involves_rerun]
    example, hard = _example(reader), _hard_case(brief)
    claims = claims_of(evidence)
    if evidence.outdated:
        claims.allowed = []
    trajectory = view_task(reader, example) if example else None
    asked = next((task for task in (trajectory, *brief.tasks) if task and task.question), None)
    has_score = any(claim.id == "score" for claim in claims.allowed)
    stops = {
        "The problem": (asked, "No question is recorded. `dao eval` adds them from the dataset."),
        "A run, end to end": (reader.figures.successful_tasks, "No task of this run has an answer."),
        "A trajectory": (trajectory, "No task of this run has recorded steps."),
        "A hard case": (hard, "No task of this run is known to have failed."),
        "The numbers": (has_score, "The run has no score that can be claimed."),
        "The limits": (reader.evaluation, "Without an evaluation, only the general limits are known."),
    }
    write(
        run=brief.overview,
        brief=brief,
        briefs=briefs,
        figures=reader.figures,
        stops=[(title, None if shown else lack) for title, (shown, lack) in stops.items()],
        asked=asked,
        trajectory=trajectory,
        hard=view_task(reader, hard.task_id) if hard else None,
        claims=claims,
        outdated=evidence.outdated,
        cited=CitationLinks(reader, cache.ids),
        comparisons=own,
        missing=reader.missing(),
        health=health_of(reader, any(one.result.readiness == "inferential" for one in own)),
        answers=[(question, answer_intent(reader, intent, [])) for intent, question in _QUESTIONS.items()],
    )


def _example(reader: RunReader) -> str | None:
    """A right answer if there is one, with a setback on the way if there is one, and short enough to read."""

    def appeal(row: TaskMetrics) -> tuple[bool, bool, bool, int]:
        steps = row.trajectory_length or 0
        return row.bucket == "perfect", steps <= _TELLING_LENGTH, bool(row.replans or row.recoveries), steps

    traced = [row for row in reader.rows if row.trajectory_length]
    return max(traced, key=appeal).task_id if traced else None


def _hard_case(brief: RunBrief) -> TaskBrief | None:
    failures = (task for task in costliest_first(brief.tasks, brief.overview.causes) if task.status != "absent")
    return next((task for task in failures if task.root_cause or task.status == "failed"), None)
