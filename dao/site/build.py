"""`dao build`: compiles runs into a static site. It reads what is stored, and evaluates nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from dao.analysis.runs import open_for_reading
from dao.analysis.tasks import TaskLine, view_tasks
from dao.progress import SILENT, Progress
from dao.site import addresses
from dao.site.charts import chart_library
from dao.site.folder import site_folder
from dao.site.index_pages import write_index_pages
from dao.site.renderer import Renderer
from dao.site.run_page import write_run_page
from dao.site.shells import make_theme
from dao.site.task_page import write_task_page
from dao.store.files import to_utf8
from dao.store.run import Run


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
    overviews = []
    tasks: dict[str, list[TaskLine]] = {}
    with site_folder(options.out) as folder:
        theme = make_theme()
        for name, content in (theme.assets | {"assets/vega.js": to_utf8(chart_library()), ".nojekyll": b""}).items():
            folder.add(name, content)
        renderer = Renderer(theme, folder, options.title or "Data Agent Observatory", options.hide_gold)
        for done, run in enumerate(runs):
            progress.advance("Building the site", done, len(runs))
            opened = open_for_reading(run)
            overviews.append(opened.overview)
            for damage in opened.overview.damage:
                progress.warn(f"{run.id}: {damage}")
            tasks[run.id] = []
            for view in view_tasks(opened, options.hide_gold):
                write_task_page(renderer, opened.overview, view)
                tasks[run.id].append(view.line())
            write_run_page(renderer, opened, tasks[run.id])
        write_index_pages(renderer, overviews, tasks)
        progress.advance("Building the site", len(runs), len(runs))
    return BuiltSite(
        index=options.out / addresses.OVERVIEW,
        runs=len(runs),
        tasks=sum(map(len, tasks.values())),
        unscored_runs=[run.run_id for run in overviews if run.summary is None],
        stale_runs=[run.run_id for run in overviews if run.stale],
        unreadable_tasks=[
            f"{run}/{t.task_id}" for run, lines in tasks.items() for t in lines if t.status == "unreadable"
        ],
    )
