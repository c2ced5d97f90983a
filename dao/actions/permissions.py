"""What may be launched for a caller who is not the user. A trace can talk to an assistant, so it gets only names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from dao.config.agent import AgentConfig
from dao.config.loader import load_agent
from dao.config.snapshot import frozen_config, take_snapshot
from dao.datasets.dataset import Dataset
from dao.datasets.folders import FolderDataset
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError
from dao.evaluation.stored import remembered_dataset
from dao.evidence.single_artifact import is_evidence_zip
from dao.notices import Notice
from dao.site.folder import MARKER
from dao.store import names
from dao.store.database_secrets import without_password
from dao.store.records import ASSISTANT_AGENT
from dao.store.run import RunFolder
from dao.wording import listing

_EVALUATION_FILES = ("gold.csv", *names.ATTEMPT_FILES.values())
_AGENT_PARTS = {"agent_config", "prompt_version", "secret_sources"}


class LaunchPermissions:
    def __init__(
        self,
        runs_dir: Path,
        agents: Sequence[Path],
        datasets: Sequence[Path],
        context_root: Path | None,
        bindings: Sequence[Path],
        database: str | None = None,
    ) -> None:
        """All paths are resolved."""
        self._runs_dir, self._context_root, self._database = runs_dir, context_root, database
        self.agents = _by_name(agents, [path.stem for path in agents])
        self.datasets = _by_name(datasets, [path.name for path in datasets])
        self.bindings = _by_name(bindings, [path.stem for path in bindings])

    def binding(self, name: str) -> Path:
        return _choose("binding", self.bindings, name)

    def agent(self, name: str) -> Path:
        return _choose("agent", self.agents, name if name in self.agents else re.sub(r"\.ya?ml$", "", name))

    def dataset(self, name: str) -> DatasetChoice:
        return self._choice(_choose("dataset", self.datasets, name))

    def own_dataset(self, remembered: Dataset) -> DatasetChoice:
        """For scoring a run on what it remembers, which lacks its server's password."""
        is_ours = remembered.database and remembered.database.place == without_password(self._database or "")
        return DatasetChoice(database=self._database if is_ours else None)

    def _choice(self, path: Path) -> DatasetChoice:
        return DatasetChoice(path, database=None if FolderDataset.find(path) else self._database)

    def require_own_agent(self, run: RunFolder, resuming: bool = True) -> None:
        """A run folder may come from anyone, and its snapshot names a command and an endpoint."""
        stored = frozen_config(run).metadata
        assert run.manifest is not None
        if stored.agent_config.get("type") == ASSISTANT_AGENT:
            raise DaoError(Notice("assistant_run", run=run.id))
        if stored.arguments.screen and resuming:
            raise DaoError(f"{run.id} has a model screen its plans. The user can go on with it with dao itself.")
        problems = []
        for name, path in self.agents.items():
            try:
                agent = load_agent(path)
            except DaoError as error:
                problems.append(f" {name} can't be loaded: {error}")
                continue
            current = take_snapshot(agent, stored.arguments).metadata.model_dump(mode="json", include=_AGENT_PARTS)
            is_there = (run.path / run.manifest.agent_folder).resolve() == agent.folder
            if is_there and current == _with_todays_keys(stored.model_dump(mode="json", include=_AGENT_PARTS)):
                return
        raise DaoError(
            f"The configuration of {run.id} is not today's configuration of an agent that this server was started with "
            f"({listing(list(self.agents), 8) or 'none'}). The user can do it with dao itself.{''.join(problems)}"
        )

    def dataset_of(self, run: RunFolder) -> DatasetChoice:
        """The run's own dataset if it is allowed, or else the only allowed one, whose questions must then fit."""
        remembered = remembered_dataset(run)
        if remembered and self._is_free_form(remembered):
            return DatasetChoice()
        for path in self.datasets.values():
            if remembered and (allowed := self._choice(path).open()).task_root == remembered.task_root:
                if allowed.database != remembered.database:
                    raise DaoError(f"The database of {run.id} is not the one that this server was started with.")
                if remembered.gold_root in (None, allowed.gold_root):
                    return self._choice(path)
                # Corrected gold stays corrected, but only where this server may read it.
                if not any(map(remembered.gold_root.is_relative_to, self.datasets.values())):
                    raise DaoError(f"The gold of {run.id} is in no dataset that this server was started with.")
                return replace(self._choice(path), gold_root=remembered.gold_root)
        if remembered is None and len(self.datasets) == 1:
            return self.dataset("")
        remedy = "The user can add --dataset."
        raise DaoError(f"The dataset of {run.id} is none that this server was started with. {remedy}")

    def context(self, paths: Sequence[str]) -> list[Path]:
        """The paths that a caller named for a question, resolved. Raises unless each is allowed."""
        if paths and self._context_root is None:
            raise DaoError("This server takes no files. The user can allow a folder with --context-root.")
        return [self._context_path(self._context_root, path) for path in paths if self._context_root]

    def _context_path(self, root: Path, written: str) -> Path:
        private = [self._runs_dir, *self.agents.values(), *self.datasets.values()]
        public = [path / "input" for path in self.datasets.values()]

        def is_allowed(path: Path) -> bool:
            real = path.resolve()
            if not real.is_relative_to(root) or _is_hidden(real, root):
                return False
            up_to_root = (real, *real.parents[: len(real.parts) - len(root.parts)])
            if real.name.lower() in _EVALUATION_FILES or any(map(_is_our_output, up_to_root)):
                return False
            return any(map(real.is_relative_to, public)) or not any(map(real.is_relative_to, private))

        with suppress(OSError, ValueError):
            path = root / written
            if is_allowed(path) and path.exists():
                # Hidden files stay behind when a folder is copied, but its links are followed.
                inner = (one for one in path.rglob("*") if not _is_hidden(one, path))
                if all(is_allowed(one) and not (one.is_symlink() and one.is_dir()) for one in inner):
                    return path.resolve()
        raise DaoError(
            f"{written[:200]!r} can't be used. Give a file or folder under {root} that is not hidden, and holds "
            "no link out of it, no run, no site, no agent file and no gold."
        )

    def _is_free_form(self, dataset: Dataset) -> bool:
        roots = filter(None, (dataset.task_root, dataset.gold_root))
        return all(root.is_relative_to(self._runs_dir / names.QUESTIONS) for root in roots)


def _with_todays_keys(stored: dict[str, Any]) -> dict[str, Any]:
    """An older snapshot lacks the keys that agent.yaml has gained since, and ran with their defaults."""
    with suppress(ValidationError):
        filled = AgentConfig.model_validate(stored["agent_config"]).model_dump(mode="json")
        return stored | {"agent_config": _filled(stored["agent_config"], filled)}
    return stored


def _filled(stored: Any, defaults: Any) -> Any:
    """What was stored stays as it is, since a secret is spelt otherwise once it has been read."""
    if isinstance(stored, dict) and isinstance(defaults, dict):
        return defaults | {key: _filled(value, defaults.get(key)) for key, value in stored.items()}
    if isinstance(stored, list) and isinstance(defaults, list):
        return [*map(_filled, stored, defaults)]
    return stored


def _is_hidden(path: Path, root: Path) -> bool:
    return any(part.startswith(".") for part in path.relative_to(root).parts)


def _is_our_output(path: Path) -> bool:
    """A scored run, a site or a zip of evidence, wherever it lies. Each may hold gold."""
    if is_evidence_zip(path):
        return True
    return path.is_dir() and any((path / name).exists() for name in (names.TASK_METRICS, names.MANIFEST, MARKER))


def _by_name(paths: Sequence[Path], short: Sequence[str]) -> dict[str, Path]:
    """Two with one name are told apart by their folders."""
    named = {
        name if short.count(name) == 1 else f"{path.parent.name}/{name}": path
        for path, name in zip(paths, short, strict=True)
    }
    return named if len(named) == len(set(paths)) else {str(path): path for path in paths}


def _choose(kind: str, known: dict[str, Path], name: str) -> Path:
    if not known:
        raise DaoError(f"This server was started with no {kind}. The user can add --{kind} to its command.")
    if name in known or (not name and len(known) == 1):
        return known.get(name) or next(iter(known.values()))
    raise DaoError(f"Give {kind} as one of these names: {', '.join(known)}.")
