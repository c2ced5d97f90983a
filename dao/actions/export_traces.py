"""`dao export`: a run as ATIF, a file for each task. Status, answer and score go in `extra`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from dao.errors import FileError
from dao.progress import SILENT, Progress
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import RunReader, prediction_table
from dao.store import names
from dao.store.files import read_json, to_json, write_atomically
from dao.store.masking import masker
from dao.store.redaction import map_texts
from dao.store.run import RunFolder
from dao.traces.atif import OURS, our_part
from dao.traces.attempt import Attempt
from dao.traces.figures import trace_figures
from dao.traces.foreign_json import as_text
from dao.traces.trace import Step, ToolCall


class ExportedTraces(BaseModel):
    folder: Path
    files: list[str]


def export_atif(run: RunFolder, out: Path, progress: Progress = SILENT) -> ExportedTraces:
    reader, clean = RunReader(run, WITH_GOLD), masker(os.environ)
    targets = {task_id: out / f"{names.slug(task_id)}.json" for task_id in run.task_ids}
    _require_free(out, run, set(targets.values()))
    overview = reader.overview
    version = run.config.metadata.dao_version if run.config else "unknown"
    agent = _non_null(name=overview.agent or run.id, version=version, model_name=overview.model)
    for done, (task_id, target) in enumerate(targets.items()):
        progress.advance(f"Exporting {run.id}", done, len(targets))
        trajectory = _trajectory(reader, reader.attempt(task_id), agent)
        write_atomically(target, to_json(map_texts(trajectory, clean), indent=2) + "\n")
    return ExportedTraces(folder=out, files=[target.name for target in targets.values()])


def _require_free(out: Path, run: RunFolder, targets: set[Path]) -> None:
    """Two runs in one folder would be imported as one."""
    for path in sorted(out.glob("*.json")):
        document = None
        with suppress(FileError):
            document = read_json(path)
        if not our_part(document) and path in targets:
            raise FileError(path, "was not exported by dao, so it is left as it is; give another --out")
        if our_part(document) and document and not str(document.get("session_id")).startswith(f"{run.id}/"):
            raise FileError(path, "was exported from another run; give another --out")


def _trajectory(reader: RunReader, attempt: Attempt, agent: dict[str, Any]) -> dict[str, Any]:
    trace, task_id, imported = attempt.trace, attempt.task_id, reader.run.imported
    steps = [_step(step) for step in trace.steps] if trace else []
    if not steps or steps[0]["source"] != "user":
        # ATIF needs at least one step, and has no other place for the question.
        steps.insert(0, {"source": "user", "message": reader.question(task_id), "extra": {OURS: {"is_question": True}}})
    imported_scores = imported.scores if imported else {}
    scores = {name: one.tasks[task_id] for name, one in imported_scores.items() if task_id in one.tasks}
    figures = trace_figures(trace)
    tokens = _non_null(total_prompt_tokens=figures.input_tokens, total_completion_tokens=figures.output_tokens)
    ours = _non_null(
        task_id=task_id,
        status=attempt.status,
        failure_reason=attempt.failure_reason or attempt.damage,
        failure_kind=trace and trace.failure_kind,
        question_digest=trace and trace.question_digest,
        steps_understood=bool(trace and trace.steps_understood),
        seconds=trace and trace.seconds,
        confidence=trace and trace.confidence,
        interventions=trace and trace.interventions,
        scripted=reader.scripted,
        scores=scores | _non_null(dao_final_score=reader.tasks[task_id].final_score),
    )
    return {
        "schema_version": "ATIF-v1.7",
        "session_id": f"{reader.id}/{task_id}",
        "agent": agent,
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": tokens | {"total_steps": len(steps)},
        "extra": {OURS: ours | {"answer": _answer(attempt)}},
    }


def _step(step: Step) -> dict[str, Any]:
    source = step.agent if step.raw_action == f"{step.agent} message" and step.agent in ("user", "system") else "agent"
    ids = [f"call_{step.index}_{number}" for number in range(1, len(step.calls) + 1)]
    results = [_result(call, call_id) for call, call_id in zip(step.calls, ids, strict=True) if call.ok is not None]
    if step.detail is not None and len(results) == len(ids):
        results.append({"content": as_text(step.detail), "source_call_id": None})
    ours = _non_null(phase=step.phase, action=step.raw_action, llm_seconds=step.llm_seconds, confidence=step.confidence)
    ours |= _non_null(directive=step.directive or None, started=step.started, parent=step.parent)
    fields = _non_null(source=source, message=step.thought, observation={"results": results} if results else None)
    if source == "agent":
        tokens = _non_null(
            prompt_tokens=step.input_tokens, completion_tokens=step.output_tokens, cached_tokens=step.cached_tokens
        )
        ours |= {"unknown_requests": True} if step.model_call is None else {}
        fields |= _non_null(
            model_name=step.model,
            tool_calls=[*map(_call, step.calls, ids)] or None,
            metrics=tokens if tokens and step.model_call is not False else None,
            llm_call_count=None if step.model_call is None else int(step.model_call),
        )
    return fields | {"extra": {OURS: ours}}


def _call(call: ToolCall, call_id: str) -> dict[str, Any]:
    """ATIF needs a name and an object, which a malformed call may lack."""
    is_object = isinstance(call.arguments, dict)
    ours = ({} if is_object else {"arguments": call.arguments}) | ({} if call.name else {"unnamed": True})
    name, arguments = call.name or "unknown", call.arguments if is_object else {}
    return _non_null(
        tool_call_id=call_id, function_name=name, arguments=arguments, extra={OURS: ours} if ours else None
    )


def _result(call: ToolCall, call_id: str) -> dict[str, Any]:
    ours = _non_null(
        ok=call.ok, error=call.error, malformed=call.malformed or None, seconds=call.seconds, started=call.started
    )
    content = call.error if call.output is None else as_text(call.output)
    return _non_null(source_call_id=call_id, content=content, extra={OURS: ours})


def _answer(attempt: Attempt) -> dict[str, Any] | None:
    with suppress(FileError):
        if table := prediction_table(attempt):
            return {"columns": table.header, "rows": [*map(list, zip(*table.columns, strict=True))]}
    return None


def _non_null(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}
