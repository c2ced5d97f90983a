"""The pages that depend only on one run and the runs that it links to: its tasks, its cohort and its evidence."""

from contextlib import suppress

from dao.analysis.health import artifact_coverage
from dao.analysis.saved import read_comparisons
from dao.datasets.dataset import recall_dataset
from dao.errors import FileError
from dao.evidence.dossier import Dossier
from dao.site.briefs import RunBrief
from dao.site.comparison_pages import comparisons_of, write_cohort_page
from dao.site.evidence_page import write_evidence_page
from dao.site.parts import Parts
from dao.site.renderer import Renderer
from dao.site.task_page import write_task_pages
from dao.store.links import rerun_folders
from dao.store.records import ATTENDED
from dao.store.reviews import read_plans
from dao.store.run import Run


def write_run_contents(renderer: Renderer, parts: Parts, run: Run) -> RunBrief:
    dossier = open_dossier(parts, run, renderer.hide_gold)
    facts = dossier.facts
    if facts.evaluation:
        # Gold that is reissued makes the score out of date.
        location = facts.evaluation.record.dataset
        parts.watch((run.path / root).resolve() for root in (location.task_root, location.gold_root) if root)
        dataset = recall_dataset(location, run.path)
        parts.watch([dataset.rules_root] if dataset else [])
    lines, waiting = write_task_pages(renderer, dossier, parts.ids)
    write_cohort_page(renderer, dossier, parts.ids)
    # A pack goes by its folder's name, as that of `dao pack` does.
    named = dossier if run.id == run.path.name else Dossier(Run(run.path), renderer.hide_gold, parts.facts)
    write_evidence_page(renderer, run.id, named)
    kind = facts.run.config.metadata.agent_config.get("type") if facts.run.config else None
    return RunBrief(
        overview=facts.overview,
        tasks=lines,
        coverage=artifact_coverage(facts),
        has_cohort=dossier.cohort is not None,
        can_be_repeated=kind not in (None, ATTENDED),
        makes_plans=kind == "planner",
        was_guided=facts.run.is_guided,
        waiting=waiting,
        comparisons=comparisons_of(dossier, parts.ids),
    )


def open_dossier(parts: Parts, run: Run, hide_gold: bool) -> Dossier:
    """It watches the folders that the run links to as well, whether they are there or not."""
    origin = parts.facts(run).origin
    links = [f"../{origin.run}"] if origin else []
    with suppress(FileError):
        links += (f"../{folder}" for plan in read_plans(run) for folder in rerun_folders(plan).values())
    with suppress(FileError):
        links += (folder for entry in read_comparisons(run) for folder in (*entry.a, *entry.b))
    parts.watch((run.path / link).resolve() for link in links if "\0" not in link)
    return Dossier(run, hide_gold, parts.facts)
