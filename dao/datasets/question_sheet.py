"""The layout of Spider, BIRD and a user's own sheet: one file of questions, and a database beside it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from dao.databases.files import databases_of, digest_of
from dao.databases.protocol import DatabaseAddress
from dao.databases.source import DatabaseSource
from dao.datasets import benchmarks
from dao.datasets.dataset import UNKNOWN_DIFFICULTY, Problem, Task, TaskIdentity, name_of_folder
from dao.datasets.questions import QUESTION, Question, columns_like_gold, read_questions
from dao.datasets.sheets import SHEET_SUFFIXES, SheetRow, read_sheet
from dao.errors import FileError
from dao.store.database_secrets import VARIABLE
from dao.store.files import Stamp, digest_json, digest_text, file_stamp, to_json, to_utf8
from dao.tables.answers import DatasetGold
from dao.tables.table import Table

_PORTABLE = "questions.jsonl"


class _Content(NamedTuple):
    questions: dict[str, Question]
    benchmark: benchmarks.Benchmark | None


@lru_cache(maxsize=4)
def _read(path: Path, stamp: Stamp) -> _Content:
    """`stamp` is only part of the cache's key."""
    rows = read_sheet(path, re.compile(QUESTION), f"`{QUESTION}`")
    if benchmark := benchmarks.benchmark_of(path, rows[0]):
        rows = [
            SheetRow(place, {name: cells[name] for name in benchmark.columns if name in cells})
            for place, cells, _ in rows
        ]
    # BIRD repeats two of its ids, and its evaluator pairs by position.
    return _Content(read_questions(path, rows, by_position=benchmark is not None), benchmark)


@dataclass(frozen=True)
class QuestionSheet:
    task_root: Path
    named_database: DatabaseSource | None = None
    _data_digests: dict[object, str | None] = field(default_factory=dict, compare=False, repr=False)
    _addresses: dict[str | None, list[DatabaseAddress]] = field(default_factory=dict, compare=False, repr=False)

    rules_root = None
    portable_roots = (_PORTABLE, _PORTABLE)

    @classmethod
    def find(cls, path: Path, database: DatabaseSource | None) -> Self | None:
        file = benchmarks.questions_in(path, database.dialect if database else None) if path.is_dir() else path
        return cls.at(file, file, database)

    @classmethod
    def at(cls, task_root: Path | None, gold_root: Path | None, database: DatabaseSource | None) -> Self | None:
        is_sheet = task_root and task_root.suffix.lower() in SHEET_SUFFIXES and os.path.isfile(task_root)
        return cls(task_root.resolve(), database) if task_root and is_sheet and task_root == gold_root else None

    @property
    def gold_root(self) -> Path:
        return self.task_root

    @property
    def name(self) -> str:
        is_usual = self._content.benchmark and self.task_root.stem == "dev"
        return name_of_folder(self.task_root.parent) if is_usual else self.task_root.stem

    @property
    def task_ids(self) -> list[str]:
        return list(self._content.questions)

    @property
    def default_metric(self) -> str:
        if self._content.benchmark:
            return self._content.benchmark.metric
        return "answer" if any(one.answer and not one.queries for one in self._content.questions.values()) else "result"

    @cached_property
    def database(self) -> DatabaseSource | None:
        """What was named, then a benchmark's own folder, then the environment's."""
        if self.named_database:
            return self.named_database
        with suppress(FileError):
            if (benchmark := self._content.benchmark) and (
                own := benchmarks.database_folder(self.task_root, benchmark)
            ):
                return DatabaseSource(str(own))
        return DatabaseSource.named(os.environ[VARIABLE]) if os.environ.get(VARIABLE) else None

    def task(self, task_id: str) -> Task:
        question, difficulty = self._question(task_id), self._question(task_id).difficulty
        if self._content.benchmark is benchmarks.SPIDER and question.queries and not difficulty:
            from dao.sql.spider_difficulty import spider_difficulty

            difficulty = spider_difficulty(question.queries[0])
        return Task(
            task_id,
            question.text,
            difficulty or UNKNOWN_DIFFICULTY,
            context=None,
            extra=question.other_columns,
            own_id=question.own_id,
            db_id=question.db_id,
            tags=question.tags,
            evidence=question.evidence,
            files=self._files(question),
        )

    def databases(self, task_id: str) -> list[DatabaseAddress]:
        question = self._question(task_id)
        if self.database is None:
            return databases_of(self._files(question), "the question's files")
        if question.db_id not in self._addresses:
            self._addresses[question.db_id] = self.database.addresses(question.db_id, self.task_root)
        return self._addresses[question.db_id]

    def gold(self, task_id: str, with_rules: bool) -> DatasetGold | None:
        question = self._question(task_id)
        if question.gold_digest is None:
            return None
        return DatasetGold(
            Table.from_rows(*question.answer or ([], [])),
            digest=question.gold_digest,
            queries=tuple(question.queries),
            ordered=question.ordered,
            tolerance=question.tolerance,
        )

    def identity(self, task_id: str) -> TaskIdentity:
        identity = TaskIdentity()
        with suppress(FileError):
            question = self._question(task_id)
            identity.question, identity.gold = digest_text(question.text), question.gold_digest
            identity.data = self._data_digest(question)
        return identity

    def files(self, task_id: str) -> dict[str, Path]:
        files = dict.fromkeys(("question", "gold"), self.task_root)
        with suppress(FileError):
            addresses = self.databases(task_id)[:1] if self._is_on_disk else []
            files |= {str(file): file for address in addresses for file in address.files}
        return files

    def portable_files(self, task_id: str) -> dict[str, bytes]:
        record = self._question(task_id).record() | {"difficulty": self.task(task_id).difficulty}
        return {_PORTABLE: to_utf8(to_json(record) + "\n")}

    def stray_gold(self, keys: Sequence[str]) -> str:
        return f"has `{'` and `'.join(keys[:3])}`, which looks like gold and is not read; name it `sql` or `answer`"

    def refuse_unread_gold(self) -> None:
        """Scoring on a sheet whose only gold is under another name would replace scores with none."""
        questions = self._content.questions.values()
        if not any(one.gold_digest for one in questions) and (stray := columns_like_gold(questions)):
            raise FileError(self.task_root, self.stray_gold(stray))

    def problems(self) -> Iterator[Problem]:
        questions = self._content.questions.values()
        if stray := columns_like_gold(questions):
            yield Problem(severity="warning", task_id=None, path=str(self.task_root), message=self.stray_gold(stray))
        for question in questions:
            for file in (file for file in self._files(question) if not file.is_file()):
                yield Problem(severity="error", task_id=question.id, path=str(file), message="is not a file")

    @cached_property
    def _content(self) -> _Content:
        return _read(self.task_root, file_stamp(self.task_root))

    @property
    def _is_on_disk(self) -> bool:
        return self.database is None or self.database.path is not None

    def _question(self, task_id: str) -> Question:
        if task_id not in self._content.questions:
            raise FileError(self.task_root, f"has no question {task_id}")
        return self._content.questions[task_id]

    def _files(self, question: Question) -> list[Path]:
        paths = (Path(os.path.realpath(self.task_root.parent / name.replace("\0", ""))) for name in question.files)
        return [path for path in paths if path != self.task_root]

    def _data_digest(self, question: Question) -> str | None:
        if (key := (question.db_id, *question.files)) not in self._data_digests:
            digests = [*map(digest_of, self.databases(question.id))] if self._is_on_disk else []
            self._data_digests[key] = digest_json(sorted(filter(None, digests))) if digests else None
        return self._data_digests[key]
