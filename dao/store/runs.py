"""The folder of runs: finding runs in it, and claiming a place for a new one."""

import itertools
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from dao.errors import DaoError, FileError, NewerFormatError
from dao.progress import SILENT, Progress
from dao.store import names
from dao.store.files import file_stamp
from dao.store.records import now
from dao.store.run import RUN_ID_TIME, RunFolder, is_numbered_task, is_task_folder, subfolder_names, subfolders
from dao.wording import listing, suggest

SEARCH_DEPTH = 3
_WHAT_A_RUN_IS = f"A run is a folder with <task>/{names.TRACE}, {names.PREDICTION} or {names.QUERY}."


def is_run(folder: Path) -> bool:
    has_run_files = os.path.lexists(folder / names.MANIFEST) or any(map(is_task_folder, subfolders(folder)))
    return has_run_files or bool(RunFolder(folder).kit_summary)


def find_runs(runs_dir: Path, progress: Progress = SILENT) -> list[RunFolder]:
    """Every run in the folder or in its groups of runs. A run's id is its folder's name, unless two share one."""
    folders = _run_folders(runs_dir, SEARCH_DEPTH)
    uses = Counter(folder.name for folder in folders)
    runs = []
    for folder in folders:
        run = RunFolder(folder, folder.relative_to(runs_dir).as_posix() if uses[folder.name] > 1 else None)
        try:
            _ = run.made_by, run.config
            runs.append(run)
        except NewerFormatError as error:
            progress.warn(f"Left out: {error}")
    return sorted(runs, key=lambda run: names.natural_order(run.id))


def _run_folders(folder: Path, depth: int) -> list[Path]:
    if os.path.lexists(folder / names.MANIFEST):
        return [folder]
    tasks: list[str] = []
    inner = []
    for name in subfolder_names(folder):
        # Once one numbered task shows that this is a run, its thousands of others need no look.
        if (tasks and is_numbered_task(tasks[-1]) and is_numbered_task(name)) or is_task_folder(folder / name):
            tasks.append(name)
        elif depth:
            inner += _run_folders(folder / name, depth - 1)
    # Beside real runs, a stray logs/trace.json must not make their folder a run too.
    is_stray = len(tasks) <= len(inner) and not any(name.startswith("task") for name in tasks)
    return [folder, *inner] if (tasks or is_run(folder)) and not (inner and is_stray) else inner


def open_run(reference: str, runs_dir: Path) -> RunFolder:
    """`reference` is an id, a path to a run folder, or `latest`."""
    for folder in (runs_dir / reference, Path(reference)):
        if reference and is_run(folder):
            return RunFolder(folder)
    runs = _require_runs(runs_dir, SILENT) if reference == "latest" else find_runs(runs_dir)
    if reference == "latest":
        return max(runs, key=recency)
    for run in runs:
        if run.id == reference:
            return run
    if repeats := [run.id for run in repeats_named(reference, runs)]:
        raise DaoError(f"{reference} has the repeats {listing(repeats)}, and this takes one run. Name one of them.")
    if os.path.exists(reference):  # Path.exists raises for a long list of ids, which no file name could hold.
        inner = [str(folder) for folder in _run_folders(Path(reference), SEARCH_DEPTH)]
        found = f"It holds the runs {listing(inner)}: name those, or give it as --runs." if inner else _WHAT_A_RUN_IS
        raise DaoError(f"{reference} is not a run. {found}")
    ids = [run.id for run in runs]
    remedy = suggest(reference, ids) if ids else "Give --runs, or the path of a run folder."
    raise DaoError(f"There is no run {reference!r} in {runs_dir}. {remedy}")


def select_runs(references: Sequence[str], runs_dir: Path, progress: Progress = SILENT) -> list[RunFolder]:
    """The runs that are named, or else all of them. No two have the same id."""
    if not references:
        return _require_runs(runs_dir, progress)
    return distinct_ids([run for reference in references for run in open_group(reference, runs_dir)])


def open_group(reference: str, runs_dir: Path) -> list[RunFolder]:
    """One run, several joined by commas, or the id that `--repeats` gave to a set of siblings."""
    try:
        return [open_run(reference, runs_dir)]
    except DaoError:
        if "," in reference and (parts := [part.strip() for part in reference.split(",") if part.strip()]):
            return [run for part in parts for run in open_group(part, runs_dir)]
        if siblings := repeats_named(reference, find_runs(runs_dir)):
            return siblings
        raise


def repeats_named(group: str, runs: Sequence[RunFolder]) -> list[RunFolder]:
    repeats = (run for run in runs if run.made_by and run.made_by.repeat)
    return [run for run in repeats if run.path.name.rpartition("-r")[0] == group]


def distinct_ids(named: Sequence[RunFolder]) -> list[RunFolder]:
    """Each run once, and no two with the same id."""
    runs = list({run.path: run for run in named}.values())
    uses = Counter(run.id for run in runs)
    shared = os.path.commonpath([run.path for run in runs])
    return [RunFolder(run.path, run.path.relative_to(shared).as_posix()) if uses[run.id] > 1 else run for run in runs]


def _require_runs(runs_dir: Path, progress: Progress) -> list[RunFolder]:
    if runs := find_runs(runs_dir, progress):
        return runs
    raise DaoError(why_no_runs(runs_dir))


def why_no_runs(runs_dir: Path) -> str:
    absence = "" if runs_dir.is_dir() else ", which does not exist"
    return f"There are no runs in {runs_dir}{absence}. {_WHAT_A_RUN_IS} Point --runs at yours, or try `dao demo`."


def recency(run: RunFolder) -> float:
    """A sort key: when the run started, or else when a task last changed."""
    if run.started:
        return run.started.timestamp()
    # The run folder's own time would change with every evaluation.
    stamps = (file_stamp(task) for task in subfolders(run.path) if is_task_folder(task))
    return max((stamp[1] / 1e9 for stamp in stamps if stamp), default=0.0)


def require_run_id(run_id: str | None) -> None:
    if run_id is not None and (run_id == "latest" or not names.is_folder_name(run_id)):
        raise DaoError(f"{run_id!r} can't be a run id: use a plain folder name other than `latest`.")


def create_run_folders(runs_dir: Path, run_id: str | None, repeats: int = 1) -> tuple[str, list[Path]]:
    """Claim a new id, and a folder for each repeat."""
    require_run_id(run_id)
    suffixes = [""] if repeats == 1 else [f"-r{number}" for number in range(1, repeats + 1)]
    return claim_folders(runs_dir, run_id or now().strftime(RUN_ID_TIME), suffixes, exactly=run_id is not None)


def claim_folders(runs_dir: Path, first: str, suffixes: Sequence[str], exactly: bool = False) -> tuple[str, list[Path]]:
    """A new id, and a folder for each suffix. mkdir is atomic, so two runs that want one id get different ones."""
    made: list[Path] = []
    try:
        runs_dir.mkdir(parents=True, exist_ok=True)
        for attempt in itertools.count(1):
            group = first if attempt == 1 else f"{first}-{attempt}"
            try:
                for suffix in suffixes:
                    (runs_dir / f"{group}{suffix}").mkdir()
                    made.append((runs_dir / f"{group}{suffix}").resolve())
                break
            except FileExistsError as clash:
                while made:
                    made.pop().rmdir()
                if exactly:
                    cause = "already exists, and runs are never overwritten; change --run-id, or go on with dao resume"
                    raise FileError(Path(clash.filename), cause) from None
    except OSError as error:
        raise FileError(runs_dir, f"can't hold a new run ({error.strerror}); change --runs") from error
    return group, made
