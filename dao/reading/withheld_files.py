"""What a reader without gold gets of each artifact, in a zip or as an MCP resource."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from dao.evaluation.audit import AuditEntry, Audits
from dao.evaluation.explanations import Explanations
from dao.evaluation.records import TaskMetrics
from dao.notices import WITHHELD
from dao.reading.reader import RunReader
from dao.reading.withholding import config_without_gold, evaluation_without_gold
from dao.store import names
from dao.store.cleaning import blank_columns, cleaned, edited_json
from dao.store.files import digest_json
from dao.store.reviews import RerunPlan
from dao.traces.foreign_json import JsonFields, items

_KIT_KEYS = {"task_id", "answer", "steps", "succeeded", "failure_reason", "e2e_elapsed_seconds"}
_TRACE_KEYS = _KIT_KEYS | {"confidence", "status"}
_WITHHELD_WHOLE = (
    names.COHORT,
    names.SETTLEMENTS,
    names.EARLIER_ATTEMPTS,
    names.UNREAD_TRACE,
    names.STDOUT,
    names.STDERR,
)


def disclosed_file(reader: RunReader, name: str, content: bytes) -> bytes | None:
    """An artifact's content as this reader may see it. None where nothing of it can be kept."""
    if not reader.disclosure.hides_gold:
        return content
    (folder, _, base), secret = name.rpartition("/"), reader.secret
    told_gold = {task_id for task_id, one in secret.items() if one.values}
    if base in _WITHHELD_WHOLE or (name == names.EVENTS and (told_gold or (secret and b'"reason"' in content))):
        return None
    if folder.startswith(f"{names.DECISIONS}/") or name == names.EXTRA_METRICS:
        return None
    if base in (names.TASK_METRICS, names.TASK_RESULTS):
        return blank_columns(content, TaskMetrics.REVEALING)
    if name in (names.TRAJECTORY, names.TOOL_CALLS):
        content = blank_columns(content, ("action", "tool"), told_gold) if told_gold else content
        return blank_columns(content, ("thought", "arguments", "error"), secret) if secret else content

    def without_guidance(manifest: dict[str, Any]) -> None:
        told = (manifest.get("source_plan") or {}).get("guidance", {})
        told.update(dict.fromkeys(told.keys() & secret.keys(), WITHHELD))

    edits: dict[str, Callable[[dict[str, Any]], object]] = {
        names.ANNOTATIONS: lambda it: _fill_with(it, annotations=[*map(_document, reader.review().annotations)]),
        names.RERUN_PLANS: lambda it: _fill_with(it, plans=[*map(_reapproved, reader.review().plans)]),
        names.COMPARISONS: _figures_only,
        names.EXPLANATIONS: lambda it: _fill_with(it, **_document(Explanations(tasks=reader.explanations))),
        names.AUDIT: lambda it: _fill_with(it, **_document(Audits(audits=[AuditEntry(tasks=reader.audit.tasks)]))),
        names.RULINGS: lambda it: _fill_with(it, rulings=[*map(_document, reader.audit.rulings.values())]),
        names.MANIFEST: without_guidance,
        names.CONFIG: config_without_gold,
        names.KIT_SUMMARY: _only_outcomes,
        names.TRACE: _without_extras,
    }
    is_evaluation = folder == names.TASK_EVALUATIONS
    edit = evaluation_without_gold if is_evaluation else edits.get(base)
    result = edited_json(content, edit) if edit else content
    if result is None or (told := secret.get(base.removesuffix(".json") if is_evaluation else folder)) is None:
        return result
    if base.endswith(".json"):
        return edited_json(result, lambda it: it.update(told.withhold_in_json(it)))
    return cleaned(name, result, told.withhold_in_text)


def _document(record: BaseModel) -> dict[str, Any]:
    return record.model_dump(mode="json")


def _fill_with(document: dict[str, Any], **parts: object) -> None:
    for key in document.keys() - {"format_version"}:
        del document[key]
    document.update(parts)


def _figures_only(document: dict[str, Any]) -> None:
    """Steps, tools and steering terms may repeat the guidance."""
    entries = [JsonFields(entry).rest for entry in items(document.get("comparisons"))]
    for entry in entries:
        figures = JsonFields(entry.get("comparison")).rest
        entry.update(comparison=figures | {"steering": {}, "tools": []} if figures else None, task_comparison=None)
    _fill_with(document, comparisons=entries)


def _without_extras(trace: dict[str, Any]) -> None:
    """A team's harness may have noted the expected answer in a key of its own."""
    if trace.get("writer") == "dao":
        trace["extra"] = {}
        return
    for key in trace.keys() - _TRACE_KEYS:
        del trace[key]


def _only_outcomes(summary: dict[str, Any]) -> None:
    listed = summary.get("tasks")
    tasks = [task for task in listed if isinstance(task, dict)] if isinstance(listed, list) else []
    summary.clear()
    summary["tasks"] = [{key: task.get(key) for key in ("task_id", "succeeded", "failure_reason")} for task in tasks]


def _reapproved(record: RerunPlan) -> dict[str, Any]:
    """With the digest of the guidance that is left, or an approved plan would read as edited."""
    plan = record.model_dump(mode="json")
    if plan["approval"]:
        plan["approval"]["digest"] = digest_json(record.guidance)
    return plan | {"earlier_states": []}
