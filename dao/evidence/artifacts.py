"""Which files of a run are evidence, at what level, and their digests."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dao.errors import FileError
from dao.evaluation.explanations import read_explanations
from dao.evaluation.stored import BASELINE_FILES, RUN_SHEETS
from dao.evidence.records import Artifact, Level
from dao.store import names
from dao.store.files import digest_file, digest_json, read_json, to_utf8
from dao.store.run import RunFolder

EVALUATION_FILES = (names.EVALUATION, *RUN_SHEETS, *(f"{names.BASELINE}/{name}" for name in BASELINE_FILES))
ADDITIVE = {
    names.ANNOTATIONS: "annotations",
    names.RERUN_PLANS: "plans",
    names.COMPARISONS: "comparisons",
    names.AUDIT: "audits",
    names.RULINGS: "rulings",
    names.SETTLEMENTS: "settlements",
}
"""Each with the key of its list."""
_OF_THE_AUDIT = (names.AUDIT, names.RULINGS)
"""A comparison rests on these in a linked run too."""
_PRIMARY = (names.MANIFEST, names.CONFIG, names.EVENTS, names.KIT_SUMMARY, names.IMPORT, *EVALUATION_FILES)
_OF_A_TASK = (
    *(names.TRACE, names.PREDICTION, names.QUERY, names.CHECKPOINT, names.INTERVENTION, names.PLAN_DELTA),
    *(names.STDOUT, names.STDERR, names.UNREAD_TRACE, names.EARLIER_ATTEMPTS),
)
_LATER: dict[str, Level] = {
    names.EXPLANATIONS: "derived",
    names.ANNOTATIONS: "derived",
    names.RERUN_PLANS: "derived",
    names.COMPARISONS: "comparison",
    names.COHORT: "aggregate",
}
_DECISION_FOLDERS = (names.DECISIONS, f"{names.DECISIONS}/runs", f"{names.DECISIONS}/runs/pinned")
_NEVER_LISTED = (names.PACK, names.PACK_TEXT, names.PACK_CHARTS, names.LOG, "Thumbs.db", "desktop.ini")


def list_artifacts(run: RunFolder, with_review: bool) -> tuple[dict[str, Level], list[str]]:
    """The run's artifacts, and the names of whatever else lies among them. A linked run's review is its own affair."""
    found: dict[str, Level] = {}
    others = []
    tasks = set(run.task_ids)
    lineages = {f"{task_id}/{names.PREPROCESSED}" for task_id in tasks}
    entered = {*tasks, *lineages, *_DECISION_FOLDERS, names.TASK_EVALUATIONS, names.BASELINE}
    for name, is_file in _entries(run.path, run.path, entered):
        folder, _, base = name.rpartition("/")
        is_of_a_task = folder in lineages or (folder in tasks and base in _OF_A_TASK)
        if name.partition("/")[0] == names.DECISIONS:
            found |= {name: "derived"} if with_review and is_file else {}
        elif name in (*_OF_THE_AUDIT, names.SETTLEMENTS) and is_file:
            found[name] = "derived"
        elif name in _LATER and is_file:
            found |= {name: _LATER[name]} if with_review else {}
        elif is_file and (name in _PRIMARY or is_evaluation_file(name) or is_of_a_task):
            found[name] = "primary"
        elif name not in _NEVER_LISTED:
            others.append(to_utf8(name).decode())
    return found, others


def is_evaluation_file(name: str) -> bool:
    return name in EVALUATION_FILES or (name.startswith(f"{names.TASK_EVALUATIONS}/") and name.endswith(".json"))


def digest_artifact(run: RunFolder, folder: str, name: str, level: Level) -> Artifact:
    entries = entry_digests(run.path / name, ADDITIVE[name]) if name in ADDITIVE else None
    entries = _settled_explanations(run) if name == names.EXPLANATIONS else entries
    digest = (run.digests.get(name) or digest_file(run.path / name)).removeprefix("sha256:")
    return Artifact(path=folder + name, level=level, sha256=digest, entries=entries)


def _settled_explanations(run: RunFolder) -> dict[str, str]:
    """Those that no later search would change, by task."""
    with suppress(FileError):
        tasks = read_explanations(run).tasks
        return {task_id: digest_json(one.model_dump()) for task_id, one in tasks.items() if not one.needs}
    return {}


def sha256(path: Path) -> str:
    return digest_file(path).removeprefix("sha256:")


def entry_digests(path: Path, key: str) -> dict[str, str]:
    """By id, or by position where entries have none."""
    with suppress(FileError):
        document = read_json(path)
        if isinstance(document, dict) and isinstance(entries := document.get(key), list):
            return {
                str(entry.get("id", position) if isinstance(entry, dict) else position): digest_json(entry)
                for position, entry in enumerate(entries, 1)
            }
    return {}


def _entries(root: Path, folder: Path, entered: set[str], prefix: str = "") -> Iterator[tuple[str, bool]]:
    entries = []
    with suppress(FileNotFoundError), os.scandir(folder) as listing:  # It may have gone since it was listed.
        entries = sorted(listing, key=lambda entry: names.natural_order(entry.name))
    for entry in entries:
        if prefix + entry.name in entered and entry.is_dir(follow_symlinks=False):
            yield from _entries(root, Path(entry.path), entered, f"{prefix}{entry.name}/")
        elif not entry.name.startswith("."):
            stays_inside = not entry.is_symlink() or Path(entry.path).resolve().is_relative_to(root)
            yield prefix + entry.name, entry.is_file() and stays_inside
