"""`duplicate_question`: one question, on the same data, has golds that differ."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress

from dao.databases.files import digest_of
from dao.datasets.dataset import Dataset
from dao.errors import FileError
from dao.explaining.tables.likeness import preview
from dao.tables.table import Table


def same_questions(dataset: Dataset) -> Iterator[list[str]]:
    """Letter case, spacing and the closing mark don't count."""
    by_text: dict[Hashable, list[str]] = defaultdict(list)
    for task_id in dataset.task_ids if dataset.task_root else ():
        with suppress(FileError):
            task = dataset.task(task_id)
            text = " ".join(task.question.casefold().split()).rstrip("?.! ")
            by_text[text, task.evidence, task.db_id].append(task_id)
    for task_ids in (some for some in by_text.values() if len(some) > 1):
        by_data: dict[Hashable, list[str]] = defaultdict(list)
        for task_id in task_ids:
            with suppress(FileError):
                by_data[tuple(map(digest_of, dataset.databases(task_id)))].append(task_id)
        yield from (some for some in by_data.values() if len(some) > 1)


def duplicate_sentence(own: Table, other_id: str, other: Table) -> str:
    ours, theirs = (preview(table) if table.height else "no rows" for table in (own, other))
    golds = f"its gold is {theirs}, and this one's is {ours}" if ours != theirs else "its gold has other values"
    return f"{other_id} asks the same question of the same data, but {golds}."
