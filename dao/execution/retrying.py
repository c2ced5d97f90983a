"""`dao resume --retry-errors`: a task that the model's endpoint failed starts over, and its earlier trace is kept."""

import shutil
from pathlib import Path

from dao.store import names
from dao.store.files import read_json, to_json, write_atomically
from dao.store.run import RunFolder
from dao.traces.attempt import read_attempt

RETRIED = f"This is a later attempt, after a model error. The earlier ones are in {names.EARLIER_ATTEMPTS}."


def failed_by_the_model(run: RunFolder) -> list[str]:
    """Also those that ran out of time while a request was being tried again."""
    attempts = (read_attempt(run, task_id) for task_id in run.task_ids)
    failed = (one for one in attempts if one.status == "failed" and one.trace and not one.answered)
    return [
        one.task_id for one in failed if one.failure_kind == "model_error" or (one.trace and one.trace.last_setback)
    ]


def start_over(folder: Path) -> None:
    """The trace goes last, so that a kill leaves the task as failed as it was."""
    kept, trace = folder / names.EARLIER_ATTEMPTS, read_json(folder / names.TRACE)
    earlier = read_json(kept)["attempts"] if kept.exists() else []
    attempts = [*(one for one in earlier if one != trace), trace]
    write_atomically(kept, to_json({"format_version": 1, "attempts": attempts}) + "\n")
    for path in sorted(folder.glob("[!.]*"), key=lambda path: path.name == names.TRACE):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path != kept:
            path.unlink()
