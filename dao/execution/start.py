"""`dao run`: checks a request, freezes its configuration, and starts one run or several repeats."""

import asyncio
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dao import wording
from dao.config.loader import LoadedAgent, load_agent
from dao.config.snapshot import frozen_config, lost_secrets, restore_agent, take_snapshot
from dao.datasets.cases import cases_as_dataset
from dao.datasets.dataset import Dataset, locate
from dao.datasets.folders import FolderDataset
from dao.datasets.free_form import FreeFormTask
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError
from dao.evaluation.stored import dataset_for
from dao.execution.hooks import RunHooks
from dao.execution.runner import execute_runs, own_run
from dao.execution.setup import RunSetup, jail_for, require_data, require_runnable
from dao.notices import Notice
from dao.progress import SILENT, Progress
from dao.store import names
from dao.store.events import append_event
from dao.store.files import digest_file
from dao.store.names import DEFAULT_RUNS
from dao.store.records import Manifest, Repeat, RunArguments, RunConfig, SourcePlan, now, write_record
from dao.store.run import RunFolder
from dao.store.runs import create_run_folders, open_run

if TYPE_CHECKING:
    from dao.decisions.decision import Decision


@dataclass(frozen=True)
class RunRequest:
    agent_file: Path | None = None
    dataset: DatasetChoice = field(default_factory=DatasetChoice)
    runs_dir: Path | None = None
    run_id: str | None = None
    from_snapshot: str | None = None
    free_form: FreeFormTask | None = None
    repeats: int = 1
    screen: Path | None = None
    scheduler: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    """The fields of RunArguments that the user gave."""


def start_runs(request: RunRequest, progress: Progress = SILENT, hooks: RunHooks | None = None) -> list[RunFolder]:
    """Runs the agent over the tasks, once for each repeat. All checks come before a run folder is made."""
    if (request.agent_file is None) == (request.from_snapshot is None):
        raise DaoError("Give either AGENT.yaml or --from-snapshot RUN.")
    source = open_run(request.from_snapshot, request.runs_dir or DEFAULT_RUNS) if request.from_snapshot else None
    agent = restore_agent(source) if source else load_agent(request.agent_file or Path())
    if agent.kit.ignored_keys:
        ignored = ", ".join(agent.kit.ignored_keys)
        progress.warn(f"These keys are not the starter kit's own, and are ignored: {ignored}.")
    if source and source.origin and source.origin.guidance:
        progress.warn(f"{source.id} is a guided rerun. Its configuration and tasks are used, but not its guidance.")
    runs_dir = request.runs_dir or agent.kit.runs_dir or DEFAULT_RUNS
    arguments = _arguments(request, agent, source)
    screen = _screen(request, arguments, agent, source)
    arguments.screen = screen.binding.document() if screen and screen.binding else None
    require_runnable(agent)

    with ExitStack() as owned, ExitStack() as unless_started:
        if request.free_form:
            if request.dataset:
                raise DaoError("Give either --question or a dataset, not both.")
            dataset = unless_started.enter_context(request.free_form.as_dataset(runs_dir, request.agent_file))
        elif agent.config.test_cases and not source and not request.dataset:
            is_own = agent.config.is_users_program
            cases = cases_as_dataset(agent.config.test_cases, agent.folder, runs_dir, is_own, progress)
            dataset = unless_started.enter_context(cases)
        else:
            dataset = _dataset(request, agent, source)
        task_ids = _select_tasks(dataset, arguments)
        require_data(dataset, task_ids, progress)
        jail = jail_for(agent, arguments, dataset, runs_dir, progress)
        snapshot = take_snapshot(agent, arguments)
        if lost := lost_secrets(snapshot):
            if request.scheduler:
                raise DaoError(f"Workers read secrets from their own environment, so give {lost[0]} as ${{VARIABLE}}.")
            fields = wording.listing(lost)
            progress.warn(f"This run can't be resumed: {fields} holds a secret that is no ${{VARIABLE}}.")
        if request.scheduler:
            runs_dir.mkdir(parents=True, exist_ok=True)
            workers = request.arguments.get("workers")
            arguments = fit_to_cluster(request.scheduler, workers, arguments, agent, dataset, runs_dir)
        setup = RunSetup(agent, arguments, dataset, jail, progress, hooks or RunHooks(), request.scheduler)
        group, folders = create_run_folders(runs_dir, request.run_id or agent.kit.run_id, request.repeats)
        for folder in folders:
            # Half a beginning, as on a full disk, could be neither resumed nor started again under its id.
            unless_started.callback(shutil.rmtree, folder, ignore_errors=True)
        for number, folder in enumerate(folders, 1):
            owned.enter_context(own_run(folder))
            if screen:
                from dao.decisions.receipts import Receipts

                Receipts(folder / names.DECISIONS).keep(screen)
            repeat = Repeat(group=group, number=number, of=len(folders)) if len(folders) > 1 else None
            write_run_start(folder, setup, snapshot, task_ids, repeat, source.id if source else None)
        unless_started.pop_all()
        execute_runs(setup, folders)
    return [RunFolder(folder) for folder in folders]


def fit_to_cluster(
    address: str, workers: int | None, arguments: RunArguments, agent: LoadedAgent, dataset: Dataset, runs_dir: Path
) -> RunArguments:
    """Checks the Dask cluster, and returns the arguments with its number of threads as `workers`."""
    if arguments.guided:
        raise DaoError("A guided run stays on this machine. Leave out --scheduler.")
    if workers:
        raise DaoError("On a cluster, the workers' threads say how many tasks run at a time. Leave out --workers.")
    from dao.execution.cluster import require_cluster

    threads = require_cluster(address, [path for path in (runs_dir, dataset.task_root, agent.folder) if path])
    return arguments.model_copy(update={"workers": threads})


def _arguments(request: RunRequest, agent: LoadedAgent, source: RunFolder | None) -> RunArguments:
    given = request.arguments
    recorded = frozen_config(source).metadata.arguments.model_dump() if source else {"workers": agent.kit.workers or 4}
    if request.free_form or given.keys() & {"tasks", "limit"}:
        recorded |= {"tasks": [], "limit": None}
    arguments = RunArguments.model_validate(recorded | given)
    if not arguments.guided:
        if given.keys() & {"checkpoint_timeout", "on_timeout", "auto_approve"} or request.screen:
            raise DaoError("--checkpoint-timeout, --on-timeout, --screen and --auto-approve need --guided.")
        return arguments.model_copy(update={"screen": None, "auto_approve": False})
    if (kind := agent.config.type) != "planner":
        raise DaoError(Notice("no_plan_to_review", kind=kind))
    if given.get("workers", 1) > 1:
        raise DaoError("A guided run has one worker, so that one plan waits at a time. Leave out --workers.")
    return arguments.model_copy(update={"workers": 1})


def _screen(
    request: RunRequest, arguments: RunArguments, agent: LoadedAgent, source: RunFolder | None
) -> "Decision | None":
    if request.screen is None and arguments.screen is None:
        if arguments.auto_approve:
            raise DaoError("--auto-approve passes the plans that screening recommends, so it needs --screen BINDING.")
        return None
    from dao.execution.screening import open_screening, require_reachable, stored_screening

    if request.screen:
        decision = open_screening(request.screen)
    else:
        assert source is not None and arguments.screen is not None
        decision = stored_screening(source.path, arguments.screen)
    asyncio.run(require_reachable(decision, agent))
    return decision


def _dataset(request: RunRequest, agent: LoadedAgent, source: RunFolder | None) -> Dataset:
    if source:
        return dataset_for(source, request.dataset)
    tasks = agent.kit.task_root
    if tasks is None or request.dataset.folder or request.dataset.task_root:
        return request.dataset.open()
    if not tasks.is_dir():
        cause = f"dataset.root_path is {tasks}, which is no folder"
        raise DaoError(f"{request.agent_file}: {cause}. Mend it, or give --dataset.")
    return request.dataset.open(FolderDataset.at(tasks, tasks.parent / "output") or FolderDataset(tasks, None))


def require_tasks(dataset: Dataset, task_ids: Sequence[str]) -> None:
    if dataset.task_root is None:
        raise DaoError("A run needs the tasks as well as gold. Give --dataset or --task-root.")
    known = set(dataset.task_ids)
    for task_id in task_ids:
        if task_id not in known:
            remedy = "Give --task once for each." if "," in task_id else wording.suggest(task_id, dataset.task_ids)
            raise DaoError(f"The dataset {dataset.name} has no task {task_id!r}. {remedy}")


def _select_tasks(dataset: Dataset, arguments: RunArguments) -> list[str]:
    require_tasks(dataset, arguments.tasks)
    return list(dict.fromkeys(arguments.tasks or dataset.task_ids))[: arguments.limit]


def write_run_start(
    folder: Path,
    setup: RunSetup,
    snapshot: RunConfig,
    task_ids: list[str],
    repeat: Repeat | None = None,
    from_snapshot: str | None = None,
    source_plan: SourcePlan | None = None,
) -> None:
    """Writes a new run's configuration, first event and manifest."""
    agent, model = setup.agent, setup.agent.config.model
    write_record(folder / names.CONFIG, snapshot)
    append_event(folder / names.EVENTS, "run_started", tasks=len(task_ids))
    manifest = Manifest(
        run_id=folder.name,
        status="running",
        agent=agent.redactor.text(agent.config.name),
        model=agent.redactor.json(model and model.name),
        scripted=bool(model and model.provider == "scripted"),
        started=now(),
        tasks=task_ids,
        dataset=locate(setup.dataset, folder),
        agent_folder=names.relative_path(agent.folder, folder),
        snapshot_digest=digest_file(folder / names.CONFIG),
        sandbox="bubblewrap" if setup.jail.bubblewrap else "none",
        attempts=[setup.new_attempt()],
        repeat=repeat,
        from_snapshot=from_snapshot,
        source_plan=source_plan,
    )
    write_record(folder / names.MANIFEST, manifest)
