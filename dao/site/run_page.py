"""The page of one run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from dao import wording
from dao.analysis.runs import OpenedRun
from dao.analysis.tasks import TaskLine, costliest_first
from dao.errors import FileError
from dao.evaluation.report import blind_spots
from dao.evaluation.stored import StoredEvaluation
from dao.evaluation.summary import Summary
from dao.evidence.dossier import Dossier
from dao.scoring.causes import describe
from dao.site import addresses
from dao.site.charts import Bar, Tone, bar_chart
from dao.site.comparison_pages import ComparisonPage
from dao.site.renderer import Renderer
from dao.store.links import source_of

BUCKET_LOOKS: dict[str, tuple[str, Tone]] = {
    "perfect": ("Perfect", "good"),
    "partial_correct": ("Partly right", "partly"),
    "mostly_wrong": ("Mostly wrong", "bad"),
    "wrong_col_count": ("Wrong column count", "partly"),
    "wrong_row_count": ("Wrong row count", "bad"),
    "completely_wrong": ("Wrong or no answer", "bad"),
    "no_gold": ("Not scored", "none"),
}


class ToolUse(NamedTuple):
    name: str
    calls: int
    failed: int


def write_run_page(
    renderer: Renderer,
    opened: OpenedRun,
    tasks: Sequence[TaskLine],
    dossier: Dossier,
    comparisons: Sequence[ComparisonPage],
    ids: Mapping[Path, str],
) -> None:
    source = source_of(opened.run)
    run, stored, config = opened.overview, opened.evaluation, opened.run.config
    damage, tools = list(run.damage), []
    try:
        tools = _tool_use(stored) if stored else []
    except FileError as error:
        damage.append(f"{error.path.name} {error.cause}")
    renderer.page(
        "run",
        addresses.run_page(run.run_id),
        run.run_id,
        run=run,
        summary=run.summary,
        damage=damage,
        source_id=ids.get(source.path) if source else None,
        cohort=dossier.cohort,
        record=dossier.record,
        comparisons=comparisons,
        tasks=costliest_first(tasks, run.summary),
        statuses=Counter(task.status for task in tasks),
        tools=tools,
        buckets=BUCKET_LOOKS,
        charts=_charts(run.summary, tools) if run.summary else {},
        blind_spots=blind_spots(list(stored.tasks.values()), run.scripted) if stored else [],
        configuration=_configuration(config.metadata.agent_config) if config else None,
    )


def _tool_use(stored: StoredEvaluation) -> list[ToolUse]:
    calls: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    for call in stored.calls():
        name = call.tool or "(not named)"
        calls[name] += 1
        failed[name] += call.ok is False
    return [ToolUse(name, number, failed[name]) for name, number in calls.most_common()]


def _charts(summary: Summary, tools: Sequence[ToolUse]) -> dict[str, Any]:
    losses = [
        Bar(describe(loss.root_cause).label, loss.score_lost, f"{loss.score_lost:.3f}", "bad")
        for loss in summary.failure_analysis.score_lost
    ]
    levels = [
        Bar(level, figures.average_score, wording.score(figures.average_score), interval=figures.average_score_ci95)
        for level, figures in summary.by_difficulty.items()
        if figures.average_score is not None
    ]
    buckets = [
        Bar(BUCKET_LOOKS[bucket][0], number, f"{number:,}", BUCKET_LOOKS[bucket][1])
        for bucket, number in summary.bucket_distribution.items()
    ]
    calls = [
        Bar(
            tool.name,
            tool.calls,
            f"{tool.calls:,}" + f" ({tool.failed:,} failed)" * bool(tool.failed),
            failed=tool.failed,
        )
        for tool in tools
    ]
    phases = [
        Bar(phase.capitalize(), s, wording.seconds(s)) for phase, s in summary.overall.average_phase_seconds.items()
    ]
    return {
        "losses": bar_chart(losses, "Average score lost"),
        "difficulty": bar_chart(levels, "Average score, with 95% interval", is_score=True),
        "buckets": bar_chart(buckets, "Tasks"),
        "phases": bar_chart(phases, "Seconds"),
        "tools": bar_chart(calls, "Calls"),
    }


def _configuration(agent_config: dict[str, Any]) -> str:
    def stated(value: Any) -> Any:
        return {k: stated(v) for k, v in value.items() if v not in (None, [])} if isinstance(value, dict) else value

    return yaml.safe_dump(stated(agent_config), sort_keys=False, allow_unicode=True)
