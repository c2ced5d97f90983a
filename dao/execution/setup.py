"""What a run needs before its first task: its setup, an agent that can work, and a sandbox."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dao import __version__, wording
from dao.config.fields import ConfigLeaf, map_leaves
from dao.config.loader import LoadedAgent
from dao.databases.session import DatabaseSession
from dao.datasets.dataset import Dataset, private_paths, secrets_of
from dao.errors import DaoError
from dao.evaluation.figure_names import require_figures
from dao.execution.command import CommandAgent
from dao.execution.hooks import RunHooks
from dao.execution.python_agent import PythonAgent
from dao.models.scripted import ScriptedModel
from dao.progress import Progress
from dao.store.records import RunArguments, RunAttempt, now
from dao.store.redaction import REDACTED, Redactor
from dao.tools.configured.registry import require_tools
from dao.tools.jail import Jail, choose_jail


@dataclass(frozen=True)
class RunSetup:
    """Everything that a process needs to work on a run's tasks."""

    agent: LoadedAgent
    arguments: RunArguments
    dataset: Dataset
    jail: Jail
    progress: Progress
    hooks: RunHooks
    scheduler: str | None = None

    @cached_property
    def redactor(self) -> Redactor:
        return self.agent.redactor.knowing(secrets_of(self.dataset))

    def new_attempt(self) -> RunAttempt:
        return RunAttempt(started=now(), dao_version=__version__, workers=self.arguments.workers)


def users_program(agent: LoadedAgent) -> CommandAgent:
    return (PythonAgent if agent.config.type == "python" else CommandAgent)(agent)


def require_runnable(agent: LoadedAgent) -> None:
    """Refuses an agent whose secrets, metrics, program, script or tools can't be used."""

    def refuse_redacted(leaf: ConfigLeaf) -> None:
        if leaf.secret == REDACTED:
            remedy = "Give the secret, or use --from-snapshot."
            raise DaoError(f"{leaf.path} is {REDACTED}, as in a run_config.json. {remedy}")

    map_leaves(agent.config.model_dump(), refuse_redacted)
    require_figures(agent.config.evaluations)
    if agent.config.is_users_program:
        users_program(agent).require_program()
        return
    if agent.config.model and agent.config.model.script:
        ScriptedModel(agent.folder / agent.config.model.script)
    require_tools(agent)


def jail_for(agent: LoadedAgent, arguments: RunArguments, dataset: Dataset, runs_dir: Path, progress: Progress) -> Jail:
    """The sandbox for the agent's tools, with gold and other runs hidden."""
    if not agent.config.is_users_program:
        hidden = [*private_paths(dataset), runs_dir]
        return choose_jail(arguments.sandbox, hidden, progress)
    if arguments.sandbox == "required":
        raise DaoError("This agent is your own program, and runs with no sandbox. Leave out --sandbox required.")
    return Jail(None)


def require_data(dataset: Dataset, task_ids: list[str], progress: Progress) -> None:
    """Refuses to start without the database of a sheet's questions."""
    if dataset.task_root and dataset.task_root.is_file():
        from dao.evaluation.queries import require_database

        with closing(DatabaseSession()) as session:
            for warning in require_database(dataset, task_ids, session):
                progress.warn(wording.sentence(warning))
