"""Digests that tell tasks apart: datasets reuse ids, and gold files get reissued."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

from dao.datasets.dataset import Dataset
from dao.errors import FileError
from dao.store.files import digest_file, digest_text, to_json


class TaskIdentity(BaseModel):
    question: str | None = None
    gold: str | None = None
    rules: str | None = None


def identify_tasks(dataset: Dataset) -> dict[str, TaskIdentity]:
    return {task_id: identify_task(dataset, task_id) for task_id in dataset.task_ids}


def dataset_digest(identities: Mapping[str, TaskIdentity]) -> str:
    return digest_text(to_json([[task_id, i.question, i.gold, i.rules] for task_id, i in identities.items()]))


def identify_task(dataset: Dataset, task_id: str) -> TaskIdentity:
    identity = TaskIdentity(
        gold=_digest(dataset.gold_file(task_id)),
        rules=_digest(dataset.rules_file(task_id)) if dataset.rules_root else None,
    )
    if dataset.task_root:
        with contextlib.suppress(FileError):
            identity.question = digest_text(dataset.task(task_id).question)
    return identity


def _digest(path: Path | None) -> str | None:
    with contextlib.suppress(FileError):
        return digest_file(path) if path and path.is_file() else None
    return None
