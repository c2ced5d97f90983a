"""The starter kit's config file, taken as it is."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, PositiveInt

from dao.config.yaml_file import validate

_A_YEAR = 365 * 24 * 3600


class _Section(BaseModel, extra="allow", coerce_numbers_to_str=True):
    pass


class _Dataset(_Section):
    root_path: str | None = None


class _Run(_Section):
    output_dir: str | None = None
    run_id: str | None = None
    max_workers: PositiveInt | None = None
    task_timeout_seconds: float = 600


class _Kit(_Section):
    dataset: _Dataset = _Dataset()
    run: _Run = _Run()


@dataclass(frozen=True)
class KitSettings:
    """What the kit's file says about the run. Flags win over it."""

    task_root: Path | None = None
    runs_dir: Path | None = None
    run_id: str | None = None
    workers: int | None = None
    ignored_keys: list[str] = field(default_factory=list)


def is_kit_config(document: dict[Any, Any]) -> bool:
    return isinstance(document.get("agent"), dict) and "model" not in document


def split_kit_config(path: Path, agent: dict[Any, Any], rest: dict[Any, Any]) -> tuple[dict[str, Any], KitSettings]:
    """The `agent` section as an agent.yaml, and the other sections as settings. The defaults are the kit's own."""
    kit, agent = validate(path, rest, _Kit), dict(agent)
    model = {
        "name": agent.pop("model", "gpt-4.1-mini"),
        "endpoint": agent.pop("api_base", None),
        "api_key": agent.pop("api_key", None),
        "temperature": agent.pop("temperature", 0),
        # The kit never asks for tool calling, so its users' servers may not have it.
        "tool_calls": "text",
    }
    timeout = kit.run.task_timeout_seconds
    document = {
        "model": model,
        "max_steps": agent.pop("max_steps", 16),
        "task_timeout_seconds": timeout if timeout > 0 else _A_YEAR,
    }

    # The kit's paths start at its checkout, which holds configs/.
    tasks = kit.dataset.root_path or "data/public/input"
    root = next((root for root in (path.resolve().parent.parent, path.parent) if (root / tasks).is_dir()), Path())
    extras = {"": kit.model_extra, "dataset.": kit.dataset.model_extra, "agent.": agent, "run.": kit.run.model_extra}
    return document, KitSettings(
        task_root=root / tasks,
        runs_dir=root / kit.run.output_dir if kit.run.output_dir else None,
        run_id=(kit.run.run_id or "").strip() or None,
        workers=kit.run.max_workers,
        ignored_keys=[f"{section}{key}" for section, keys in extras.items() for key in keys or ()],
    )
