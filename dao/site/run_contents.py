"""What the site knows of one run, and of the runs that it links to."""

from contextlib import suppress

from dao.comparing.saved import read_comparisons
from dao.errors import FileError
from dao.evidence.health import artifact_coverage
from dao.evidence.run_evidence import RunEvidence
from dao.site.briefs import RunBrief
from dao.site.build_cache import BuildCache
from dao.site.comparison_pages import comparisons_of
from dao.store.links import rerun_folders
from dao.store.records import ASSISTANT_AGENT
from dao.store.reviews import read_plans
from dao.store.run import RunFolder


def brief_run(cache: BuildCache, run: RunFolder) -> RunBrief:
    evidence = open_evidence(cache, run)
    reader = evidence.reader
    kind = reader.config.metadata.agent_config.get("type") if reader.config else None
    return RunBrief(
        overview=reader.overview,
        coverage=artifact_coverage(reader),
        has_cohort=any(plan.execution for plan in evidence.record.plans),
        can_be_repeated=kind not in (None, ASSISTANT_AGENT),
        makes_plans=kind == "planner",
        was_guided=reader.run.is_guided,
        has_picked_tasks=bool(reader.config and reader.config.metadata.arguments.tasks),
        comparisons=comparisons_of(evidence, cache.ids),
    )


def open_evidence(cache: BuildCache, run: RunFolder) -> RunEvidence:
    """It watches the folders that the run links to as well, whether they are there or not."""
    reader = cache.reader(run)
    links = [f"../{reader.origin.run}"] if reader.origin else []
    with suppress(FileError):
        links += (f"../{folder}" for plan in read_plans(run) for folder in rerun_folders(plan).values())
    with suppress(FileError):
        links += (folder for entry in read_comparisons(run) for folder in (*entry.a, *entry.b))
    cache.watch((run.path / link).resolve() for link in links if "\0" not in link)
    return RunEvidence(reader)
