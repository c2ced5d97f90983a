"""`--detach`: the same run in a process of its own, which outlives its caller and the terminal."""

import contextlib
import json
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from dao.errors import DaoError
from dao.execution.resume import ResumeRequest
from dao.execution.watcher import Watcher
from dao.progress import Progress
from dao.store import names
from dao.store.records import now
from dao.store.run import Run
from dao.workflows.run_and_score import Request, run_and_score


def detach(request: Request, progress: Progress) -> list[Run]:
    """Returns once the new process owns the runs, so that a refusal still reaches the caller."""
    process = subprocess.Popen(
        [sys.executable, "-X", "utf8", "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    with process.stdin:
        pickle.dump(request, process.stdin)
    with process.stdout:
        for kind, content in map(json.loads, process.stdout):
            if kind == "started":
                return [Run(Path(folder)) for folder in content]
            if kind == "error":
                raise DaoError(content)
            progress.warn(content)
    raise DaoError("The detached process ended before the run began. Run it without --detach to see why.")


class _Reporter(Watcher):
    """Speaks to the caller until the runs have started, and to their log from then on."""

    def __init__(self) -> None:
        self._logs: list[Path] = []

    def started(self, runs: Sequence[Run]) -> None:
        if not self._logs:
            self.tell("started", [str(run.path) for run in runs])
            self._logs = [run.path / names.LOG for run in runs]
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def advance(self, activity: str, done: int, total: int, note: str = "") -> None:
        if self._logs and (note or not done):
            self.tell("progress", f"[{done}/{total}] {note or activity}")

    def warn(self, message: str) -> None:
        self.tell("warning", message)

    def tell(self, kind: str, content: object) -> None:
        # A caller that has gone, or a log that can't be written, must not end the run.
        with contextlib.suppress(OSError):
            if not self._logs:
                print(json.dumps([kind, content]), flush=True)
            for path in self._logs:
                with path.open("a", encoding="utf-8", errors="replace") as log:
                    log.write(f"{now():%Y-%m-%d %H:%M:%S} {kind}: {content}\n")


def _main() -> None:
    request, reporter = pickle.load(sys.stdin.buffer), _Reporter()
    try:
        for run in run_and_score(request, reporter, reporter):
            if run.stop_reason:
                reporter.tell("stopped", f"{run.run_id}: {run.stop_reason}")
    except Exception as error:  # There is no terminal for a traceback.
        reporter.tell("error", str(error) if isinstance(error, DaoError) else f"{type(error).__name__}: {error}")
    else:
        if isinstance(request, ResumeRequest):  # It may have had nothing left to do.
            reporter.started([Run(request.folder)])


if __name__ == "__main__":
    _main()
