"""Loads agent.yaml with its variables and its prompt file."""

import json
import os
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from dao.config.agent import AgentConfig
from dao.config.fields import ConfigLeaf, map_leaves, secrets_in
from dao.config.kit import KitSettings, is_kit_config, split_kit_config
from dao.config.yaml_file import parse_yaml, read_yaml, validate
from dao.errors import FileError
from dao.store.files import digest_text, read_text
from dao.store.records import PromptVersion
from dao.store.redaction import Redactor, secrets_in_environment

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}")
_TARGET = re.compile(r"(.+\.py|[\w.]{2,}):[\w.]+")
_FRONT_MATTER = re.compile(r"---[ \t]*(\n.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)


@dataclass(frozen=True)
class LoadedAgent:
    """An agent's configuration with its variables filled in and its prompt file read."""

    config: AgentConfig
    folder: Path
    """Paths in the configuration are relative to this."""
    prompt: PromptVersion | None
    templates: dict[str, str] = field(repr=False)
    """The fields that came from variables, as they were written."""
    environment: Mapping[str, str] = field(repr=False)
    kit: KitSettings = field(default_factory=KitSettings)

    @cached_property
    def redactor(self) -> Redactor:
        written = self.config.model_dump() | {"prompt": self.prompt and self.prompt.model_dump()}
        return Redactor([*secrets_in_environment(self.environment), *secrets_in(written)])

    @property
    def instructions(self) -> str:
        if self.prompt:
            return self.prompt.body
        return (self.config.instructions and self.config.instructions.inline) or ""


def load_agent(path: Path, environment: Mapping[str, str] = os.environ) -> LoadedAgent:
    if (target := _TARGET.fullmatch(str(path))) and not path.exists():
        config = AgentConfig(name=Path(target[1]).name.removesuffix(".py"), type="python", target=str(path))
        return LoadedAgent(config, Path.cwd(), None, {}, environment, KitSettings())
    document, kit = read_yaml(path, keep_spelling=True), KitSettings()
    if is_kit_config(document):
        section = document.pop("agent")
        document, kit = split_kit_config(path, section, substitute(path, document, environment)[0])
    document, templates = substitute(path, {"name": path.stem} | document, environment)
    config = validate(path, document, AgentConfig)
    prompt_file = config.instructions.file if config.instructions else None
    prompt = read_prompt(path.parent, prompt_file) if prompt_file else None
    return LoadedAgent(config, path.parent.resolve(), prompt, templates, environment, kit)


def substitute(
    path: Path, document: dict[Any, Any], environment: Mapping[str, str], only: Container[str] | None = None
) -> tuple[dict[Any, Any], dict[str, str]]:
    """The document with its variables filled in, and the fields that had any."""
    templates: dict[str, str] = {}
    unset: dict[str, str] = {}

    def fill(leaf: ConfigLeaf) -> Any:
        uses = list(VARIABLE.finditer(leaf.value)) if isinstance(leaf.value, str) else []
        if not uses or (only is not None and leaf.path not in only):
            return leaf.value
        templates[leaf.path] = leaf.value
        unset.update({use[1]: leaf.path for use in uses if use[2] is None and use[1] not in environment})
        return VARIABLE.sub(lambda use: environment.get(use[1]) or use[2] or "", leaf.value)

    filled = map_leaves(document, fill)
    if unset:
        needs = ", ".join(f"{name} (for {key})" for name, key in unset.items())
        raise FileError(path, f"needs these environment variables, which are not set: {needs}")
    return filled, templates


def read_prompt(folder: Path, written_path: str) -> PromptVersion:
    path = folder / written_path
    text = read_text(path).replace("\r\n", "\n")
    front = _FRONT_MATTER.match(text)
    front_matter = parse_yaml(path, front[1]) if front else None
    if front is None or not isinstance(front_matter, dict):
        return PromptVersion(path=written_path, digest=digest_text(text), body=text, front_matter={})
    plain = json.loads(json.dumps(front_matter, default=str, skipkeys=True), parse_constant=str)
    return PromptVersion(path=written_path, digest=digest_text(text), body=text[front.end() :], front_matter=plain)
