"""Harbor's job folders. A trial's folder ends in a random suffix, so its task and reward come from its result.json."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from dao.errors import FileError
from dao.store.files import Stamp, file_stamp, read_json
from dao.traces.atif import is_atif
from dao.traces.foreign_json import JsonFields, as_text, items
from dao.traces.logs.found_task import FoundTask, ImportOrigin, SourceFacts, as_score, parse_time
from dao.traces.logs.trajectories import read_trajectory
from dao.traces.trace import Trace

HARBOR = "Harbor"
_RESULT, _TRAJECTORY = "result.json", "agent/trajectory.json"
_SUFFIXED = re.compile(r"(.+)__[A-Za-z0-9]{7}")


def trial_of(file: Path) -> Path | None:
    """The folder of the trial whose result or trajectory this is."""
    if file.name == _RESULT:
        return file.parent if "task_name" in _object_at(file) else None
    trial = file.parent.parent
    is_trial = file.match(_TRAJECTORY) and (_SUFFIXED.fullmatch(trial.name) or trial_of(trial / _RESULT))
    return trial if is_trial else None


def read_trial(folder: Path) -> FoundTask:
    has_ended = (folder / _RESULT).exists()
    result = JsonFields(read_json(folder / _RESULT) if has_ended else None)
    about = JsonFields(result.take("agent_info"))
    name = result.text("task_name") or (found[1] if (found := _SUFFIXED.fullmatch(folder.name)) else folder.name)
    stages = [folder / "steps" / JsonFields(one).text("step_name") for one in items(result.take("step_results"))]
    files = [
        file
        for place in (folder, *stages)
        if (file := place / _TRAJECTORY).is_file() and ".." not in file.parts[len(folder.parts) :]
    ]
    task = _joined(files) if files else _without_steps(folder, JsonFields(result.take("agent_result")))
    trace = task.trace
    trace.task_id, trace.agent_type = name.rpartition("/")[2], about.text("name") or trace.agent_type
    if fault := JsonFields(result.take("exception_info")).rest:
        reason = f"{as_text(fault.get('exception_type'))}: {as_text(fault.get('exception_message'))}"
        trace.status, trace.failure_reason, trace.answer = "failed", reason, None
    elif not has_ended:
        trace.notices.append(f"The trial has no {_RESULT}, so it may not have ended.")
    rewards = JsonFields(JsonFields(result.take("verifier_result")).take("rewards")).rest
    # Harbor's mean counts a trial that ended with no reward as 0.
    scores = {key: as_score(value) for key, value in rewards.items()} or {"reward": 0.0 if has_ended else None}
    model = JsonFields(about.take("model_info")).text("name") or task.model
    job = folder.resolve().parent
    variant = "-".join(filter(None, [trace.agent_type, model and model.rpartition("/")[2]]))
    return replace(
        task,
        origin=ImportOrigin(HARBOR, job.name, job, variant=variant, may_repeat=True),
        files=[folder / _RESULT if has_ended else files[0]],
        model=model,
        started=parse_time(result.take("started_at")) or task.started,
        scores=scores,
        source=_job_facts(job, file_stamp(job / _RESULT)),
        full_id=name,
        # Its prompt holds the state of a terminal, which differs from trial to trial.
        version=result.text("task_checksum") or name,
    )


def _joined(files: list[Path]) -> FoundTask:
    """A trial of several stages has a trajectory for each."""
    tasks = []
    for file in files:
        if not is_atif(document := read_json(file)):
            raise FileError(file, "is no ATIF trajectory")
        tasks.append(read_trajectory(file, document))
    trace = tasks[0].trace
    for later in (task.trace for task in tasks[1:]):
        trace.steps += (
            step.model_copy(update={"index": n}) for n, step in enumerate(later.steps, len(trace.steps) + 1)
        )
        trace.answer, trace.input_tokens, trace.output_tokens, trace.seconds = later.answer, None, None, None
    return tasks[0]


def _without_steps(folder: Path, spent: JsonFields) -> FoundTask:
    trace = Trace(task_id="", dialect=HARBOR, agent_type=None, status="succeeded", steps_understood=False)
    trace.input_tokens, trace.output_tokens = (
        spent.whole_number("n_input_tokens"),
        spent.whole_number("n_output_tokens"),
    )
    return FoundTask(ImportOrigin(HARBOR, folder.name), trace, [])


@lru_cache(maxsize=4)
def _job_facts(job: Path, stamp: Stamp) -> SourceFacts:
    """`stamp` is only part of the cache's key."""
    result = _object_at(job / _RESULT)
    is_open = "n_total_trials" in result and "finished_at" in result and not result["finished_at"]
    return SourceFacts(ending="has not ended" if is_open else None)


def _object_at(path: Path) -> dict[str, Any]:
    with suppress(FileError):
        return document if isinstance(document := read_json(path), dict) else {}
    return {}
