"""`dao build`: compiles runs into a static site. It reads what is stored, and evaluates nothing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from dao.analysis.facts import FactsCache
from dao.analysis.runs import open_facts
from dao.analysis.tasks import TaskLine
from dao.errors import FileError
from dao.evidence.dossier import Dossier
from dao.progress import SILENT, Progress
from dao.site import addresses
from dao.site.charts import chart_library
from dao.site.comparison_pages import plan_comparisons, write_cohort_page, write_comparison_pages
from dao.site.evidence_page import write_evidence_page
from dao.site.folder import site_folder
from dao.site.index_pages import write_index_pages
from dao.site.renderer import Renderer
from dao.site.run_page import write_run_page
from dao.site.shells import make_theme
from dao.site.task_page import write_task_pages
from dao.store.files import to_utf8
from dao.store.links import reruns_of
from dao.store.reviews import read_plans
from dao.store.run import Run
from dao.store.runs import distinct_ids


@dataclass(frozen=True)
class SiteOptions:
    out: Path
    title: str | None = None
    hide_gold: bool = False


class BuiltSite(BaseModel):
    index: Path
    runs: int
    tasks: int
    unscored_runs: list[str]
    stale_runs: list[str]
    unreadable_tasks: list[str]


def build_site(runs: Sequence[Run], options: SiteOptions, progress: Progress = SILENT) -> BuiltSite:
    facts_of = FactsCache()
    opened_runs = [open_facts(facts_of(run)) for run in _with_reruns(runs)]
    overviews = [opened.overview for opened in opened_runs]
    dossiers = {opened.run.id: Dossier(opened.run, options.hide_gold, facts_of) for opened in opened_runs}
    comparisons = plan_comparisons(overviews, dossiers)
    ids = {opened.run.path: opened.run.id for opened in opened_runs}
    tasks: dict[str, list[TaskLine]] = {}
    with site_folder(options.out) as folder:
        theme = make_theme()
        for name, content in (theme.assets | {"assets/vega.js": to_utf8(chart_library()), ".nojekyll": b""}).items():
            folder.add(name, content)
        renderer = Renderer(theme, folder, options.title or "Data Agent Observatory", options.hide_gold)
        for done, opened in enumerate(opened_runs):
            progress.advance("Building the site", done, len(opened_runs))
            run, dossier = opened.run, dossiers[opened.run.id]
            for damage in opened.overview.damage:
                progress.warn(f"{run.id}: {damage}")
            own = [page for page in comparisons if run.id in page.run_ids]
            tasks[run.id] = write_task_pages(renderer, opened, dossier, own)
            write_run_page(renderer, opened, tasks[run.id], dossier, own, ids)
            write_cohort_page(renderer, dossier, own)
            # A pack goes by its folder's name, as that of `dao pack` does.
            is_named_so = run.id == run.path.name
            write_evidence_page(renderer, run.id, dossier if is_named_so else Dossier(Run(run.path), options.hide_gold))
        for page in comparisons:
            write_comparison_pages(renderer, page, set(ids.values()))
        write_index_pages(renderer, overviews, tasks, comparisons)
        progress.advance("Building the site", len(opened_runs), len(opened_runs))
    return BuiltSite(
        index=options.out / addresses.OVERVIEW,
        runs=len(opened_runs),
        tasks=sum(map(len, tasks.values())),
        unscored_runs=[run.run_id for run in overviews if run.summary is None],
        stale_runs=[run.run_id for run in overviews if run.stale],
        unreadable_tasks=[
            f"{run}/{t.task_id}" for run, lines in tasks.items() for t in lines if t.status == "unreadable"
        ],
    )


def _with_reruns(runs: Sequence[Run]) -> list[Run]:
    """Each run, and after it its reruns, whether they were named or not."""
    named, reruns = {run.path: run for run in runs}, {}
    for run in runs:
        with suppress(FileError):
            reruns[run.path] = [named.get(rerun.path, rerun) for rerun in reruns_of(run, read_plans(run))]
    placed = {rerun.path for some in reruns.values() for rerun in some}
    return distinct_ids([one for run in runs if run.path not in placed for one in (run, *reruns.get(run.path, ()))])
