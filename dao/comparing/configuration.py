"""Every field in which two runs were set up differently."""

import difflib
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from dao.reading.reader import RunReader
from dao.store.files import to_json
from dao.store.masking import where_they_part

_LONGEST_LINE = 1_000
"""A change in a longer one could be cut off, or hard to find."""


class FieldChange(BaseModel):
    field: str
    a: Any
    b: Any
    """Where the runs of a side disagree, an object with each run's value."""
    lines: list[str] | None = None
    """For a text of several lines, a unified diff."""

    def __str__(self) -> str:
        return "{}: {} → {}".format(self.field, *(" ".join(text.split()) for text in self.texts()))

    def texts(self, length: int = 120) -> tuple[str, str]:
        """Of long values, the part that changed."""
        return where_they_part(value_text(self.a), value_text(self.b), length)


def value_text(value: Any) -> str:
    return "not set" if value is None else value if isinstance(value, str) else to_json(value)


def configuration_changes(a: Sequence[RunReader], b: Sequence[RunReader], with_tasks: bool = True) -> list[FieldChange]:
    """A field that only some runs record is left out, since unknown is not different."""
    runs = [*a, *b]
    with_agent, with_scoring = all(f.config for f in runs), all(f.evaluation for f in runs)
    sides = [{one.id: settings_of(one, with_agent, with_scoring, with_tasks) for one in side} for side in (a, b)]
    changes = []
    for name in dict.fromkeys(name for side in sides for settings in side.values() for name in settings):
        before, after = (_agreed({run_id: settings.get(name) for run_id, settings in side.items()}) for side in sides)
        if before != after:
            changes.append(FieldChange(field=name, a=before, b=after, lines=_changed_lines(before, after)))
    return changes


def settings_of(
    reader: RunReader, with_agent: bool = True, with_scoring: bool = True, with_tasks: bool = False
) -> dict[str, Any]:
    document: dict[str, Any] = {}
    if with_agent and reader.config and reader.run.manifest:
        metadata = reader.config.metadata
        document = metadata.agent_config | metadata.model_dump(include={"prompt_version", "git", "dao_version"})
        document["arguments"] = metadata.arguments.model_dump(exclude=None if with_tasks else {"tasks", "limit"})
        document["sandbox"] = reader.run.manifest.sandbox
    if with_scoring and reader.evaluation:
        record = reader.evaluation.record
        scoring = {"all_tasks": record.all_tasks, "scorer_version": record.scorer_version}
        document["scoring"] = record.settings.model_dump() | scoring | {"dataset": record.dataset.name}
    return _flattened(document)


def _flattened(value: Any, path: str = "") -> dict[str, Any]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return {} if value is None or value == [] else {path: value}
    parts = (_flattened(item, f"{path}.{key}" if path else str(key)) for key, item in value.items())
    return {name: leaf for part in parts for name, leaf in part.items()}


def _agreed(values: dict[str, Any]) -> Any:
    first, *others = values.values()
    return first if all(other == first for other in others) else values


def _changed_lines(before: Any, after: Any) -> list[str] | None:
    texts = [text for text in (before or "", after or "") if isinstance(text, str)]
    if len(texts) < 2 or not any("\n" in text.strip() for text in texts):
        return None
    lines = list(difflib.unified_diff(texts[0].splitlines(), texts[1].splitlines(), lineterm="", n=1))[2:]
    return lines if max(map(len, lines), default=0) <= _LONGEST_LINE else None
