"""run_config.json: the configuration as it was when the run began, without its secrets."""

import subprocess
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from dao import __version__
from dao.config.loader import VARIABLE, LoadedAgent
from dao.store.records import GitState, RunConfig, SnapshotMetadata
from dao.store.redaction import REDACTED, redact_urls, secrets_in_urls


def take_snapshot(agent: LoadedAgent, arguments: dict[str, Any]) -> RunConfig:
    config = agent.redactor.json(agent.config.model_dump(mode="json"))
    model, sources = config["model"], {}
    model["endpoint"] = model["endpoint"] and redact_urls(model["endpoint"])
    for field, written in agent.templates.items():
        template = _without_defaults(written)
        spells_no_secret = all(map(VARIABLE.fullmatch, secrets_in_urls(template)))
        if spells_no_secret and REDACTED in str(reduce(getitem, field.split("."), config)):
            sources[field] = template
    if agent.config.model.api_key:
        model["api_key"] = REDACTED
        template = _without_defaults(agent.templates.get("model.api_key", ""))
        sources["model.api_key"] = template if VARIABLE.fullmatch(template) else "${MODEL_API_KEY}"
    metadata = SnapshotMetadata(
        agent_config=config,
        prompt_version=agent.prompt,
        secret_sources=sources,
        dao_version=__version__,
        arguments=arguments,
        git=_git_state(agent.folder),
    )
    return RunConfig.model_validate(agent.redactor.json(RunConfig(metadata=metadata).model_dump(mode="json")))


def _without_defaults(template: str) -> str:
    """A default may be the secret itself."""
    return VARIABLE.sub(r"${\1}", template)


def _git_state(folder: Path) -> GitState | None:
    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]
        return subprocess.run(command, capture_output=True, check=True, timeout=20).stdout.decode(errors="replace")

    try:
        changes = git("status", "--porcelain", "--untracked-files=no")
        return GitState(commit=git("rev-parse", "HEAD").strip(), dirty=bool(changes))
    except (OSError, subprocess.SubprocessError):
        return None
