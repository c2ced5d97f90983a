"""ATIF files, with the files in which they go on."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from dao.errors import FileError
from dao.store.files import read_json
from dao.traces.atif import is_atif, our_part, read_atif
from dao.traces.foreign_json import JsonFields, items
from dao.traces.logs.found_task import FoundTask, ImportOrigin, as_score, parse_time


def read_trajectory(
    path: Path, document: dict[str, Any], source_format: str = "ATIF", number: int | None = None
) -> FoundTask:
    """Reads an ATIF trajectory with its continuations. `number` tells apart several from one file."""
    parts, files, lost = [document], [path], None
    while reference := parts[-1].get("continued_trajectory_ref"):
        following = _sibling_file(path, reference)
        if following is None or following in files:
            lost = f"The trajectory goes on in {str(reference)[:200]}, which was not found, so its end is unknown."
            break
        parts.append(read_json(following))
        files.append(following)
        if not is_atif(parts[-1]):
            raise FileError(following, f"should continue {path.name}, but is no ATIF trajectory")
    ours = JsonFields(our_part(parts[-1]))
    try:
        trace = read_atif(parts, ours.text("task_id") or _task_name(path) + (f"_{number}" if number else ""))
    except ValueError as error:
        raise FileError(path, str(error)) from None
    if lost:
        trace.status, trace.failure_reason, trace.answer = "failed", lost, None
    models = [JsonFields(document.get("agent")).text("model_name"), *(step.model for step in trace.steps)]
    origin = ImportOrigin(source_format, trace.agent_type or source_format, variant=models[0] or "")
    model, started = next(filter(None, models), None), parse_time(document["steps"][0].get("timestamp"))
    scores = {name: as_score(value) for name, value in JsonFields(ours.take("scores")).rest.items()}
    return FoundTask(origin, trace, files, model, started, scripted=bool(ours.flag("scripted")), scores=scores)


def files_it_refers_to(path: Path, document: dict[str, Any]) -> set[Path]:
    """The files of a trajectory's continuation and subagents, which are no tasks of their own."""
    references = [document.get("continued_trajectory_ref")]
    for step in items(document.get("steps")):
        for result in items(JsonFields(JsonFields(step).take("observation")).take("results")):
            subagents = items(JsonFields(result).take("subagent_trajectory_ref"))
            references += (JsonFields(one).take("trajectory_path") for one in subagents)
    found = (_sibling_file(path, reference) for reference in references if reference)
    return {file for file in found if file and file != path}


def _sibling_file(path: Path, reference: object) -> Path | None:
    """Only in the same folder. Files that were copied out of theirs often got one prefix."""
    name = str(reference).replace("\\", "/").rpartition("/")[2]
    prefix = path.name.rpartition(name.partition(".")[0])[0] if name.partition(".")[0] else ""
    with suppress(OSError):
        for file in (path.parent / (prefix + name), path.parent / name):
            if file.is_file() and not file.is_symlink():
                return file
    return None


def _task_name(path: Path) -> str:
    if path.stem.lower() not in ("trajectory", "trace"):
        return path.stem.removesuffix(".trajectory")
    return (path.parent.parent if path.parent.name == "agent" else path.parent).name or path.stem
