"""The page of one run, at its three depths."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import yaml

from dao.comparing.repeats import with_its_repeats
from dao.evaluation.report import blind_spots
from dao.reading.explained import open_ends
from dao.reading.judged import read_judged
from dao.reading.task_views import costliest_first
from dao.site import addresses
from dao.site.briefs import ComparisonBrief, RunBrief, leading_causes
from dao.site.build_cache import BuildCache
from dao.site.run_contents import open_evidence
from dao.site.run_figures import RunFigures
from dao.store.links import source_of
from dao.store.run import RunFolder

_SHOWN_EVENTS, _SHOWN_PATTERNS = 200, 8


def write_run_page(cache: BuildCache, run: RunFolder, brief: RunBrief, comparisons: Sequence[ComparisonBrief]) -> None:
    evidence = open_evidence(cache, run)
    reader, overview, source = evidence.reader, brief.overview, source_of(run)
    events = [event for event in reader.events if event.event != "step_finished"]
    cache.renderer.page(
        "run",
        addresses.run_page(run.id),
        run.id,
        run=overview,
        summary=overview.summary,
        brief=brief,
        repeated=with_its_repeats(reader),
        execution=reader.figures,
        source_id=cache.ids.get(source.path) if source else None,
        judged=read_judged(reader),
        record=evidence.record,
        comparisons=comparisons,
        tasks=costliest_first(brief.tasks, overview.causes),
        leading=leading_causes(brief),
        open_ends=[] if overview.stale else open_ends(reader),
        tool_errors=reader.tool_errors[:_SHOWN_PATTERNS],
        statuses=Counter(task.state for task in brief.tasks),
        figures=RunFigures(reader, overview.summary),
        events=events[:_SHOWN_EVENTS],
        later_events=len(events[_SHOWN_EVENTS:]),
        blind_spots=blind_spots(reader.rows, reader.scripted),
        configuration=_configuration(reader.config.metadata.agent_config) if reader.config else None,
    )


def _configuration(agent_config: dict[str, Any]) -> str:
    def stated(value: Any) -> Any:
        return {k: stated(v) for k, v in value.items() if v not in (None, [])} if isinstance(value, dict) else value

    return yaml.safe_dump(stated(agent_config), sort_keys=False, allow_unicode=True)
