"""`dao demo`: three sites, of scripted agents, of planted mistakes in queries, and of a model's recorded run."""

import shutil
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import yaml
from pydantic import BaseModel

from dao.actions.compare import cohort_of, compare_runs
from dao.actions.pack import export_pack
from dao.actions.report import Report, report
from dao.actions.run import run_and_score
from dao.actions.score import EvaluationOptions
from dao.bundled import bundled
from dao.datasets.layouts import DatasetChoice
from dao.errors import FileError
from dao.execution.rerun import RerunRequest
from dao.execution.start import RunRequest
from dao.progress import SILENT, Progress
from dao.reading.disclosure import WITH_GOLD
from dao.reading.overview import RunOverview
from dao.reading.reader import ReaderCache
from dao.review.notes import add_annotation
from dao.review.plans import PlanRequest, approve_rerun, plan_rerun
from dao.site.build import BuiltSite, SiteOptions, build_site
from dao.store.files import read_text
from dao.store.links import reruns_of
from dao.store.records import Record, write_record
from dao.store.reviews import read_plans
from dao.store.run import RunFolder
from dao.store.runs import find_runs
from dao.tools.jail import choose_jail

_AGENTS = ("hasty", "careful", "planner")
_REVIEWED, _RECORDED = "hasty", "assistant"
_MARKER = ".dao-demo.json"


class DemoResult(BaseModel):
    runs_dir: Path
    runs: list[RunOverview]
    site: BuiltSite
    sql: Report
    recorded: Report


def run_demo(out: Path, progress: Progress = SILENT) -> DemoResult:
    examples, runs_dir = out / "examples", out / "runs"
    if not (out / _MARKER).exists():
        for folder in (examples, runs_dir):
            if folder.exists():
                raise FileError(folder, "was not made by dao demo, so it is left as it is; give another --out")
        write_record(out / _MARKER, Record())
    # Only the demo's own things are replaced: the user may have added runs or agents beside them.
    with suppress(FileError):
        for rerun in reruns_of(earlier := RunFolder(runs_dir / _REVIEWED), read_plans(earlier)):
            shutil.rmtree(rerun.path)
    for name in _AGENTS:
        shutil.rmtree(runs_dir / name, ignore_errors=True)
    no_caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(bundled("examples"), examples, ignore=no_caches, copy_function=shutil.copyfile, dirs_exist_ok=True)

    # Settled once, so that a missing sandbox is announced once.
    sandbox = "required" if choose_jail("auto", [], progress).bubblewrap else "off"
    dataset = DatasetChoice(examples / "nycflights")
    runs = []
    for name in _AGENTS:
        agent = examples / "agents" / f"{name}.yaml"
        runs += run_and_score(RunRequest(agent, dataset, runs_dir, name, arguments={"sandbox": sandbox}), progress)
    runs += _review_and_rerun(RunFolder(runs_dir / _REVIEWED), examples / "review.yaml", progress)
    for pair in pairwise(_AGENTS):
        compare_runs([str(runs_dir.resolve() / name) for name in pair], runs_dir, save=True)
    export_pack(RunFolder(runs_dir / _REVIEWED), WITH_GOLD)
    site = build_site(find_runs(runs_dir), SiteOptions(out / "site", runs_dir=runs_dir), progress)
    sql = _report_on_queries(examples / "sql", out / "sql", progress)
    recorded = _report_on_the_recording(examples / "sql", out / "recorded", progress)
    return DemoResult(runs_dir=runs_dir, runs=runs, site=site, sql=sql, recorded=recorded)


def _report_on_queries(example: Path, out: Path, progress: Progress) -> Report:
    """In a folder of its own, since its runs answer other questions."""
    dataset = DatasetChoice(example / "questions.csv", database=str(example / "flights.sqlite"))
    predictions = [example / "draft.txt", example / "revised.jsonl"]
    site = SiteOptions(out / "site", "Example queries, with planted mistakes")
    return report(predictions, out / "runs", site, EvaluationOptions(dataset), progress)


def _report_on_the_recording(example: Path, out: Path, progress: Progress) -> Report:
    """Only what the model did is stored. It is scored, explained and audited here."""
    run = out / "runs" / _RECORDED
    shutil.rmtree(run, ignore_errors=True)
    shutil.copytree(example / "recorded" / _RECORDED, run, copy_function=shutil.copyfile)
    dataset = DatasetChoice(example / "hard_questions.csv", database=str(example / "flights.sqlite"))
    site = SiteOptions(out / "site", "A real model's run, as it was recorded")
    return report([run], out / "runs", site, EvaluationOptions(dataset), progress)


def _review_and_rerun(run: RunFolder, review: Path, progress: Progress) -> list[RunOverview]:
    for note in yaml.safe_load(read_text(review)):
        add_annotation(run, note["task"], note.get("step"), note.get("note"), note.get("steer"), "assistant")
    approve_rerun(run, plan_rerun(run, PlanRequest(by="assistant")).id, "assistant")
    reruns = run_and_score(RerunRequest(run.path, control=True, by="assistant"), progress)
    cohort_of(run, ReaderCache(WITH_GOLD), save=True)
    return reruns
