"""`dao resume` and `dao cancel`."""

import asyncio
import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from dao.config.loader import LoadedAgent
from dao.config.snapshot import frozen_config, restore_agent
from dao.datasets.dataset import Dataset
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError, FileError
from dao.evaluation.stored import dataset_for
from dao.execution.claims import claim_task, merge_worker_events
from dao.execution.hooks import RunHooks
from dao.execution.journal import END_EVENTS
from dao.execution.retrying import failed_by_the_model, start_over
from dao.execution.runner import execute_runs, own_run
from dao.execution.setup import RunSetup, jail_for, require_data, require_runnable
from dao.execution.start import fit_to_cluster, require_tasks
from dao.progress import SILENT, Progress
from dao.store import names
from dao.store.events import append_event, drop_partial_line
from dao.store.files import digest_text, write_atomically
from dao.store.records import UNDER_WAY, write_record
from dao.store.run import RunFolder
from dao.traces.attempt import read_attempt
from dao.wording import listing

_STOP_WAIT_SECONDS = 30


@dataclass(frozen=True)
class ResumeRequest:
    folder: Path
    dataset: DatasetChoice = field(default_factory=DatasetChoice)
    workers: int | None = None
    scheduler: str | None = None
    retry_errors: bool = False


def resume_run(request: ResumeRequest, progress: Progress = SILENT, hooks: RunHooks | None = None) -> RunFolder:
    """Go on with the frozen configuration and the recorded arguments. A finished task is left as it is."""
    arguments = frozen_config(RunFolder(request.folder)).metadata.arguments
    if request.workers and not arguments.guided:
        arguments = arguments.model_copy(update={"workers": request.workers})
    if (before := RunFolder(request.folder)).status != "running" and before.manifest:
        # Before the run has an owner again, or they would take that for theirs.
        asyncio.run(_wait_for_workers(before.path, before.manifest.tasks))
    with own_run(request.folder):
        run = RunFolder(request.folder)
        manifest = run.manifest
        assert manifest is not None
        failed = failed_by_the_model(run)
        retried = failed if request.retry_errors else []
        if manifest.status == "finished" and not retried:
            offer = f" --retry-errors tries {listing(failed)} again, which failed for a model error." * bool(failed)
            progress.warn(
                f"{run.id} had already finished.{offer or ' No task failed for a model error.' * request.retry_errors}"
            )
            return run
        agent, dataset = restore_agent(run), dataset_for(run, request.dataset, as_it_ran=True)
        require_runnable(agent)
        if edited := _edited_since(agent, manifest.started.timestamp()):
            progress.warn(f"{listing(edited)} changed after {run.id} began, so its tasks will be of two versions.")
        if request.scheduler:
            arguments = fit_to_cluster(request.scheduler, request.workers, arguments, agent, dataset, run.path)
        drop_partial_line(run.path / names.EVENTS)
        for task_id in manifest.tasks:
            merge_worker_events(run.path / task_id)
        unlogged = _check_tasks(run, dataset, retried, progress)
        require_data(dataset, manifest.tasks, progress)
        jail = jail_for(agent, arguments, dataset, run.path.parent, progress)
        setup = RunSetup(agent, arguments, dataset, jail, progress, hooks or RunHooks(), request.scheduler)

        events = run.path / names.EVENTS
        for task_id, event in unlogged.items():
            append_event(events, event, task_id, logged_late=True)
        manifest.status, manifest.ended = "running", None
        manifest.attempts.append(setup.new_attempt().model_copy(update={"retried": retried}))
        manifest.sandbox = manifest.sandbox if jail.bubblewrap else "none"
        write_record(run.path / names.MANIFEST, manifest)
        for task_id in retried:
            start_over(run.path / task_id)
        append_event(events, "run_resumed", attempt=len(manifest.attempts))
        execute_runs(setup, [run.path])
    return RunFolder(request.folder)


def _edited_since(agent: LoadedAgent, moment: float) -> list[str]:
    """The files that a command or a target names. A snapshot doesn't hold those."""
    module = (agent.config.target or "").rpartition(":")[0]
    named = [*(agent.config.command or ())[1:], module, f"{module.replace('.', '/')}.py"]
    return [name for name in named if os.path.isfile(path := agent.folder / name) and path.stat().st_mtime > moment]


async def _wait_for_workers(folder: Path, task_ids: list[str]) -> None:
    """Those of an earlier attempt on a cluster. They stop once they see that the run has no owner."""
    for task_id in task_ids:
        if (folder / task_id / names.CLAIM).exists():
            async with claim_task(folder / task_id):
                pass


def _check_tasks(run: RunFolder, dataset: Dataset, retried: list[str], progress: Progress) -> dict[str, str]:
    """Refuse a dataset that no longer fits. Returns the end events that a kill kept out of the log."""
    assert run.manifest is not None
    logged = {event.task_id for event in run.events if event.event in END_EVENTS.values()}
    unlogged, unfinished = {}, {}
    for task_id in run.manifest.tasks:
        attempt = read_attempt(run, task_id)
        if attempt.status in UNDER_WAY or task_id in retried:
            unfinished[task_id] = attempt.trace and attempt.trace.question_digest
        elif attempt.damage:
            progress.warn(f"{attempt.damage}. It is left as it is; delete the task's folder to run it again.")
        elif task_id not in logged:
            unlogged[task_id] = END_EVENTS[attempt.status]
    require_tasks(dataset, list(unfinished))
    for task_id, asked in unfinished.items():
        if asked and asked != digest_text(dataset.task(task_id).question):
            raise FileError(run.path / task_id, "was begun with another question; delete this folder to start it over")
    return unlogged


def cancel_run(run: RunFolder) -> RunFolder:
    """Ask the owner to stop, and wait until it has. A file does it, so no process id can be mistaken."""
    if run.status != "running":
        raise DaoError(f"The run {run.id} is not running{f': it is {run.status}' if run.status else ''}.")
    write_atomically(run.path / names.STOP_REQUEST, "")
    deadline = time.monotonic() + _STOP_WAIT_SECONDS
    while (current := run.again()).status == "running":
        if time.monotonic() > deadline:
            cause = f"The run {run.id} has not stopped after {_STOP_WAIT_SECONDS} s."
            raise DaoError(f"{cause} The request stays in place.")
        time.sleep(0.05)
    return current
