"""`dao build`: compiles runs into a static site. It reads what is stored, and evaluates nothing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from dao.bundled import bundled
from dao.commands import Commands
from dao.errors import FileError
from dao.notices import Notice
from dao.progress import SILENT, Progress
from dao.reading.disclosure import Disclosure
from dao.reading.reader import ReaderCache
from dao.site import addresses
from dao.site.build_cache import BuildCache
from dao.site.commands import SiteCommands
from dao.site.folder import site_folder
from dao.site.jobs import write_each_run
from dao.site.renderer import Renderer
from dao.store.files import digest_json
from dao.store.links import reruns_of
from dao.store.names import DEFAULT_RUNS
from dao.store.reviews import read_plans
from dao.store.run import RunFolder
from dao.store.runs import distinct_ids, open_group


@dataclass(frozen=True)
class SiteOptions:
    out: Path
    title: str | None = None
    disclosure: Disclosure | None = None
    """None keeps that of the folder, so that nothing puts gold back unasked."""
    runs_dir: Path = DEFAULT_RUNS
    """For the commands that the pages show."""
    baseline: str | None = None
    """A reference to the run, or the repeats, that the leading run is held against."""
    zipped_run: str | None = None
    """The id of the run whose evidence zip the site is part of."""


class BuiltSite(BaseModel):
    index: Path
    runs: int
    tasks: int
    unscored_runs: list[str]
    stale_runs: list[str]
    unreadable_tasks: list[str]
    gold_hidden: bool


def build_site(runs: Sequence[RunFolder], options: SiteOptions, progress: Progress = SILENT) -> BuiltSite:
    baseline = open_group(options.baseline, options.runs_dir) if options.baseline else []
    runs = _with_reruns([*runs, *(run for run in baseline if all(run.path != one.path for one in runs))])
    ids = {run.path: run.id for run in runs}
    place = Commands(options.runs_dir, options.out.parent.resolve() if options.zipped_run else Path.cwd())
    commands = SiteCommands(place, {run.id: run.path for run in runs}, bool(options.zipped_run))
    with site_folder(options.out) as folder:
        disclosure = options.disclosure or folder.disclosure
        if disclosure.hides_gold:
            folder.record(disclosure)  # At once, so that the wish outlives a build that is stopped.
            if not options.disclosure:
                progress.warn(Notice("gold_stays_hidden", site=options.out))
        renderer = Renderer(folder, options.title or "Data Agent Observatory", disclosure, commands)
        key = digest_json([options.title, disclosure.value, str(place), place.runs_folder, _program_stamp()])
        cache = BuildCache(renderer, key, ReaderCache(disclosure), runs)
        briefs = write_each_run(cache, progress)
        from dao.site.later_jobs import write_across_runs  # Not before, so that the pool starts sooner.

        write_across_runs(cache, briefs, options.zipped_run, [ids[run.path] for run in baseline])
        folder.commit(disclosure)
        cache.remember()
    overviews = [brief.overview for brief in briefs]
    return BuiltSite(
        index=options.out / addresses.OVERVIEW,
        runs=len(runs),
        gold_hidden=disclosure.hides_gold,
        tasks=sum(len(brief.tasks) for brief in briefs),
        unscored_runs=[run.run_id for run in overviews if run.summary is None],
        stale_runs=[run.run_id for run in overviews if run.stale],
        unreadable_tasks=[f"{run.id}/{t.task_id}" for run in briefs for t in run.tasks if t.status == "unreadable"],
    )


def _program_stamp() -> list[object]:
    """Any other code or template may give other pages."""
    sources = [*Path(__file__).parents[1].rglob("*.py"), *bundled("site_templates").rglob("*.*")]
    files = sorted((str(path), path.stat().st_mtime_ns) for path in sources)
    return [files, *map(version, ("mkdocs-material", "altair", "vl-convert-python"))]


def _with_reruns(runs: Sequence[RunFolder]) -> list[RunFolder]:
    """Each run, and after it its reruns, whether they were named or not."""
    named, reruns = {run.path: run for run in runs}, {}
    for run in runs:
        with suppress(FileError):
            reruns[run.path] = [named.get(rerun.path, rerun) for rerun in reruns_of(run, read_plans(run))]
    placed = {rerun.path for some in reruns.values() for rerun in some}
    ordered = [one for run in runs if run.path not in placed for one in (run, *reruns.get(run.path, ()))]
    return [run.again() for run in distinct_ids(ordered)] if ordered else []
