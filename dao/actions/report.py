"""`dao report`: imports, scores, explains, audits and builds in one go."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from dao.actions.audit import AuditOptions, audit_in_passing
from dao.actions.explain import ExplainOptions, explain_in_passing
from dao.actions.follow_sheet import SheetFollower, share_tasks
from dao.actions.import_runs import import_runs
from dao.actions.score import EvaluationOptions
from dao.datasets.dataset import Dataset
from dao.errors import DaoError
from dao.evaluation.stored import remembered_dataset
from dao.progress import SILENT, Progress, WithoutGold
from dao.reading.disclosure import WITHOUT_GOLD, Disclosure
from dao.reading.overview import RunOverview
from dao.reading.reader import RunReader
from dao.site import addresses
from dao.site.build import BuiltSite, SiteOptions, build_site
from dao.site.folder import require_replaceable
from dao.store.records import AUDIT_SECONDS, EXPLAIN_SECONDS
from dao.store.run import RunFolder
from dao.store.runs import distinct_ids, find_runs, is_run, open_run


class Report(BaseModel):
    runs: list[RunOverview]
    folders: list[Path]
    imports: list[str]
    """What became of each file."""
    updates: list[str] = []
    """What an edit of the sheet did to the runs that were there."""
    earlier: dict[str, str] = {}
    """For each run of a file that has changed, the run to compare it with: the one that the file gave before."""
    site: BuiltSite
    page: Path


def report(
    paths: Sequence[Path],
    runs_dir: Path,
    site: SiteOptions,
    evaluation: EvaluationOptions,
    progress: Progress = SILENT,
    explain_seconds: float = EXPLAIN_SECONDS,
    audit_seconds: float = AUDIT_SECONDS,
) -> Report:
    """The site also has the runs that were there before, so that a new one can be held against them."""
    require_replaceable(site.out)
    progress = WithoutGold(progress) if site.disclosure is WITHOUT_GOLD else progress
    explaining = ExplainOptions(evaluation.dataset, run_seconds=explain_seconds)
    auditing = AuditOptions(evaluation.dataset, total_seconds=audit_seconds)
    dataset = evaluation.checked_dataset()
    found = {path: _runs_at(path, runs_dir) for path in paths}
    files = [path for path, runs in found.items() if not runs]
    imported = import_runs(files, runs_dir, None, progress, dataset) if files else []
    follower = SheetFollower(runs_dir, evaluation.dataset, progress)
    named = [
        *(one.run for one in imported),
        *(follower.in_present_order(run) for runs in found.values() for run in runs),
    ]
    baselines = {one.run.path: one.baseline for one in imported if one.baseline}
    copies = {
        path: copy
        for path, run in baselines.items()
        if dataset and _has_the_sheet(run, dataset) and (copy := follower.in_present_order(run)) is not run
    }
    everything = distinct_ids([*find_runs(runs_dir, progress), *named])
    ids = {run.path: run.id for run in everything}
    named = [RunFolder(path, ids[path]) for path in dict.fromkeys(run.path for run in named)]

    # Another tool's log may have scores of its own and no gold of ours.
    scorable = [run for run in named if evaluation.dataset or not run.imported or run.imported.dataset]
    scorable += copies.values()
    if errors := follower.score(scorable, replace(evaluation, ask_servers_again=True), skip_current=True):
        raise DaoError("\n".join(dict.fromkeys(map(str, errors.values()))))
    scorable += follower.score_those_left_behind(scorable, everything)
    explain_in_passing(scorable, explaining, progress)
    audit_in_passing(scorable, replace(auditing, neighbours=everything), progress)
    built = build_site(everything, replace(site, runs_dir=runs_dir), progress)
    overviews = [RunReader(run.again(), Disclosure.of(built.gold_hidden)).heading for run in named]
    page = site.out / addresses.run_page(named[0].id) if len(named) == 1 else built.index
    return Report(
        runs=overviews,
        folders=[run.path for run in named],
        imports=[one.outcome for one in imported],
        updates=follower.said,
        earlier={
            run.id: baseline.id
            for run in named
            if (baseline := (baselines | copies).get(run.path)) and share_tasks(baseline, run)
        },
        site=built,
        page=page,
    )


def _has_the_sheet(run: RunFolder, dataset: Dataset) -> bool:
    return bool((own := remembered_dataset(run)) and own.task_root == dataset.task_root)


def _runs_at(path: Path, runs_dir: Path) -> list[RunFolder]:
    """Empty for what must be imported."""
    if not path.exists():
        return [open_run(str(path), runs_dir)] if is_run(runs_dir / path) or str(path) == "latest" else []
    return find_runs(path) if path.is_dir() else []
