"""Loads agent.yaml with its variables and its prompt file."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dao.config.agent import AgentConfig
from dao.config.yaml_file import parse_yaml, read_yaml, validate
from dao.errors import FileError
from dao.store.files import digest_text, read_text
from dao.store.records import PromptVersion
from dao.store.redaction import Redactor, basic_credentials, secrets_in_environment, secrets_in_urls

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}")
_FRONT_MATTER = re.compile(r"---\n(.*?)\n---(?:\n|\Z)", re.DOTALL)


@dataclass(frozen=True)
class LoadedAgent:
    config: AgentConfig
    folder: Path
    """Paths in the configuration are relative to this."""
    prompt: PromptVersion | None
    templates: dict[str, str] = field(repr=False)
    """The fields that came from variables, as they were written."""
    redactor: Redactor = field(repr=False)

    @property
    def instructions(self) -> str:
        if self.prompt:
            return self.prompt.body
        return (self.config.instructions and self.config.instructions.inline) or ""


def load_agent(path: Path, environment: Mapping[str, str] = os.environ) -> LoadedAgent:
    templates: dict[str, str] = {}
    unset: dict[str, str] = {}

    def substitute(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: substitute(item, f"{key}.{name}".lstrip(".")) for name, item in value.items()}
        if not isinstance(value, str) or not VARIABLE.search(value):
            return value
        templates[key] = value
        unset.update({use[1]: key for use in VARIABLE.finditer(value) if use[2] is None and use[1] not in environment})
        return VARIABLE.sub(lambda use: environment.get(use[1]) or use[2] or "", value)

    document = substitute({"name": path.stem} | read_yaml(path), "")
    if unset:
        needs = ", ".join(f"{name} (for {key})" for name, key in unset.items())
        raise FileError(path, f"needs these environment variables, which are not set: {needs}")
    config = validate(path, document, AgentConfig)

    endpoint = config.model.endpoint or ""
    secrets = [*secrets_in_environment(environment), *secrets_in_urls(endpoint), *basic_credentials(endpoint)]
    if config.model.api_key:
        secrets.append(config.model.api_key.get_secret_value())
    prompt_file = config.instructions.file if config.instructions else None
    prompt = _read_prompt(path.parent, prompt_file) if prompt_file else None
    return LoadedAgent(config, path.parent, prompt, templates, Redactor(secrets))


def _read_prompt(folder: Path, written_path: str) -> PromptVersion:
    path = folder / written_path
    text = read_text(path).replace("\r\n", "\n")
    front = _FRONT_MATTER.match(text)
    front_matter = parse_yaml(path, front[1]) if front else None
    if front is None or not isinstance(front_matter, dict):
        return PromptVersion(path=written_path, digest=digest_text(text), body=text, front_matter={})
    plain = json.loads(json.dumps(front_matter, default=str, skipkeys=True), parse_constant=str)
    return PromptVersion(path=written_path, digest=digest_text(text), body=text[front.end() :], front_matter=plain)
