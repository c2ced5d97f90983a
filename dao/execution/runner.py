"""`dao run`: runs an agent over a dataset's tasks, several at a time, into a new run folder."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from dao import wording
from dao.config.loader import load_agent
from dao.config.snapshot import take_snapshot
from dao.datasets.dataset import Dataset, DatasetChoice
from dao.errors import DaoError
from dao.execution.task import TaskRunner
from dao.models.providers import open_model
from dao.progress import SILENT, Progress
from dao.store import names
from dao.store.events import append_event
from dao.store.files import digest_file
from dao.store.masking import one_line
from dao.store.records import Manifest, now, write_record
from dao.store.run import Run
from dao.store.runs import create_run_folder
from dao.tools.jail import SandboxMode, choose_jail


@dataclass(frozen=True)
class RunRequest:
    agent_file: Path
    dataset: DatasetChoice
    runs_dir: Path
    tasks: Sequence[str] = ()
    limit: int | None = None
    workers: int = 4
    run_id: str | None = None
    sandbox: SandboxMode = "auto"


def start_run(request: RunRequest, progress: Progress = SILENT) -> Run:
    """Everything that can be refused is checked before the run folder is made."""
    agent, dataset = load_agent(request.agent_file), request.dataset.open()
    task_ids = _select_tasks(dataset, request)
    model = open_model(agent)
    hidden = [path for path in (dataset.gold_root, dataset.rules_root, request.runs_dir) if path]
    jail = choose_jail(request.sandbox, hidden, progress)
    arguments = {
        "tasks": list(request.tasks),
        "limit": request.limit,
        "workers": request.workers,
        "sandbox": request.sandbox,
    }
    snapshot = take_snapshot(agent, arguments)

    folder = create_run_folder(request.runs_dir, request.run_id).resolve()
    # Readers tell a live run from an interrupted one by this lock, which dies with its process.
    with FileLock(folder / names.OWNER_LOCK):
        write_record(folder / names.CONFIG, snapshot)
        manifest = Manifest(
            run_id=folder.name,
            status="running",
            agent=agent.redactor.text(agent.config.name),
            model=agent.redactor.json(agent.config.model.name),
            scripted=agent.config.model.provider == "scripted",
            started=now(),
            tasks=task_ids,
            dataset=dataset.location_from(folder),
            agent_folder=names.relative_path(agent.folder.resolve(), folder),
            snapshot_digest=digest_file(folder / names.CONFIG),
            sandbox="bubblewrap" if jail.bubblewrap else "none",
        )
        write_record(folder / names.MANIFEST, manifest)
        append_event(folder / names.EVENTS, "run_started", tasks=len(task_ids))
        manifest.status = "stopped"
        try:
            asyncio.run(
                _run_tasks(TaskRunner(agent, model, dataset, jail, folder), task_ids, request.workers, progress)
            )
            manifest.status = "finished"
        finally:
            manifest.ended = now()
            write_record(folder / names.MANIFEST, manifest)
            append_event(folder / names.EVENTS, "run_finished", status=manifest.status)
    return Run(folder)


def _select_tasks(dataset: Dataset, request: RunRequest) -> list[str]:
    if dataset.task_root is None:
        raise DaoError("A run needs the tasks as well as gold. Give --dataset or --task-root.")
    known = set(dataset.task_ids)
    for task_id in request.tasks:
        if task_id not in known:
            remedy = "Give --task once for each." if "," in task_id else wording.suggest(task_id, dataset.task_ids)
            raise DaoError(f"The dataset {dataset.name} has no task {task_id!r}. {remedy}")
    return list(dict.fromkeys(request.tasks or dataset.task_ids))[: request.limit]


async def _run_tasks(runner: TaskRunner, task_ids: list[str], workers: int, progress: Progress) -> None:
    waiting, done, activity = iter(task_ids), 0, f"Running {runner.run_folder.name}"

    async def work() -> None:
        nonlocal done
        for task_id in waiting:
            trace = await runner.run(task_id)
            done += 1
            for notice in trace.notices:
                progress.warn(f"{task_id}: {notice}")
            steps = wording.count(len(trace.steps), "step")
            outcome = one_line(trace.failure_reason, 160) if trace.failure_reason else f"answered after {steps}"
            progress.advance(activity, done, len(task_ids), f"{task_id}: {outcome}")

    progress.advance(activity, 0, len(task_ids))
    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(min(workers, len(task_ids))):
                group.create_task(work())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    finally:
        await runner.model.close()
