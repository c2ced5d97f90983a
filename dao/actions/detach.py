"""`--detach`: the same run in a process of its own, which outlives its caller and the terminal."""

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from dao.actions.run import Request, run_and_score
from dao.errors import DaoError
from dao.execution.hooks import RunHooks
from dao.execution.resume import ResumeRequest
from dao.execution.start import RunRequest
from dao.progress import Progress
from dao.store import names
from dao.store.files import digest_text
from dao.store.records import Record, now, read_record, write_record
from dao.store.run import RUN_ID_TIME, RunFolder

# Windows has no sessions. A hidden console of its own keeps it, and the programs that it starts, from the caller's.
_OWN_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


def detach(request: Request, progress: Progress) -> list[RunFolder]:
    """Returns once the new process owns the runs, so that a refusal still reaches the caller."""
    process = subprocess.Popen(
        [sys.executable, "-X", "utf8", "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_OWN_CONSOLE,
    )
    assert process.stdin and process.stdout
    with process.stdin:
        pickle.dump(request, process.stdin)
    with process.stdout, contextlib.suppress(EOFError):
        while True:
            kind, content = pickle.load(process.stdout)
            if kind == "started":
                return [RunFolder(Path(folder)) for folder in content]
            if kind == "error":
                raise DaoError(content)
            progress.warn(content)
    raise DaoError("The detached process ended before the run began. Run it without --detach to see why.")


class _Launched(Record):
    request: str
    run_id: str


def detach_once(request: RunRequest, key: str | None, progress: Progress) -> RunFolder:
    """A caller that never got its reply may ask again with the same key, and gets the same run."""
    if key is None:
        return detach(request, progress)[0]
    runs_dir, digest = request.runs_dir or names.DEFAULT_RUNS, digest_text(key)[-24:]
    note = runs_dir / names.LAUNCHES / f"{digest}.json"
    note.parent.mkdir(parents=True, exist_ok=True)
    wanted = _Launched(request=digest_text(repr(request)), run_id=f"{now():{RUN_ID_TIME}}-{digest[:4]}")
    with FileLock(note.with_suffix(".lock")):
        earlier = read_record(note, _Launched) if note.exists() else None
        if earlier and names.is_folder_name(earlier.run_id) and (runs_dir / earlier.run_id).is_dir():
            if earlier.request != wanted.request:
                remedy = "Give a new key for a new run."
                raise DaoError(f"That key launched {earlier.run_id}, with other arguments. {remedy}")
            progress.warn("This key was used before, so no new run was started.")
            return RunFolder(runs_dir / earlier.run_id)
        # Noted first, so that a crash just after the launch can't lead to a second.
        write_record(note, wanted)
        return detach(replace(request, run_id=wanted.run_id), progress)[0]


class _Reporter(RunHooks):
    """Speaks to the caller until the runs have started, and to their log from then on."""

    def __init__(self) -> None:
        self._logs: list[Path] = []
        self._caller = os.dup(sys.stdout.fileno())
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # A user's tool may print.

    def started(self, runs: Sequence[RunFolder]) -> None:
        if not self._logs:
            self.tell("started", [str(run.path) for run in runs])
            self._logs = [run.path / names.LOG for run in runs]

    def advance(self, activity: str, done: int, total: int, note: str = "") -> None:
        if self._logs and (note or not done):
            self.tell("progress", f"[{done}/{total}] {note or activity}")

    def warn(self, message: str) -> None:
        self.tell("warning", message)

    def tell(self, kind: str, content: object) -> None:
        # A caller that has gone, or a log that can't be written, must not end the run.
        with contextlib.suppress(OSError):
            if not self._logs:
                os.write(self._caller, pickle.dumps((kind, content)))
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
            reporter.started([RunFolder(request.folder)])


if __name__ == "__main__":
    _main()
