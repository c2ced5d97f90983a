"""`dao demo`: runs the scripted agents on the examples, scores them and builds the site."""

import shutil
from pathlib import Path

from pydantic import BaseModel

from dao.analysis.runs import RunOverview
from dao.bundled import bundled
from dao.datasets.dataset import DatasetChoice
from dao.errors import FileError
from dao.execution.start import RunRequest
from dao.progress import SILENT, Progress
from dao.site.build import BuiltSite, SiteOptions, build_site
from dao.store.records import Record, write_record
from dao.store.runs import find_runs
from dao.tools.jail import choose_jail
from dao.workflows.run_and_score import run_and_score

_AGENTS = ("hasty", "careful", "planner")
_MARKER = ".dao-demo.json"


class Demo(BaseModel):
    runs_dir: Path
    runs: list[RunOverview]
    site: BuiltSite


def run_demo(out: Path, progress: Progress = SILENT) -> Demo:
    examples, runs_dir = out / "examples", out / "runs"
    if not (out / _MARKER).exists():
        for folder in (examples, runs_dir):
            if folder.exists():
                raise FileError(folder, "was not made by dao demo, so it is left as it is; give another --out")
        write_record(out / _MARKER, Record())
    # Only the demo's own things are replaced: the user may have added runs or agents beside them.
    for name in _AGENTS:
        shutil.rmtree(runs_dir / name, ignore_errors=True)
    shutil.copytree(
        bundled("examples"),
        examples,
        ignore=shutil.ignore_patterns("__pycache__"),
        copy_function=shutil.copyfile,
        dirs_exist_ok=True,
    )

    # Settled once, so that a missing sandbox is announced once.
    sandbox = "required" if choose_jail("auto", [], progress).bubblewrap else "off"
    dataset = DatasetChoice(examples / "nycflights")
    requests = [
        RunRequest(examples / "agents" / f"{name}.yaml", dataset, runs_dir, name, arguments={"sandbox": sandbox})
        for name in _AGENTS
    ]
    runs = [run for request in requests for run in run_and_score(request, progress)]
    return Demo(runs_dir=runs_dir, runs=runs, site=build_site(find_runs(runs_dir), SiteOptions(out / "site"), progress))
