"""The rows of a sheet as questions, each with its id and its gold."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dao.datasets.dataset import looks_like_gold, task_id_for
from dao.datasets.sheets import SheetRow
from dao.errors import FileError
from dao.sql.fences import unfenced
from dao.store.files import digest_json, parse_json
from dao.store.masking import one_line
from dao.tables.answers import written_table
from dao.tables.table import cell_text
from dao.tables.tolerance import Tolerance, read_tolerance

QUESTION, ID_COLUMNS, DATABASE_COLUMNS = "question", ("id", "task_id", "question_id"), ("db_id", "database")
_SQL_COLUMN = re.compile(r"(sql|query|gold_sql)_?[0-9]*")
_KNOWN = {QUESTION, *ID_COLUMNS, *DATABASE_COLUMNS, "answer", "difficulty", "tags", "evidence", "ordered", "tolerance"}
_YES, _NO = ("true", "yes", "y", "1", "x"), ("false", "no", "n", "0")


@dataclass
class Question:
    id: str
    text: str
    own_id: str | None = None
    """As the file spells it."""
    queries: list[str] = field(default_factory=list)
    answer: tuple[list[Any], list[list[Any]]] | None = None
    db_id: str | None = None
    difficulty: str | None = None
    evidence: str = ""
    ordered: bool | None = None
    tolerance: Tolerance | None = None
    tags: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    other_columns: dict[str, str] = field(default_factory=dict)

    @property
    def gold_digest(self) -> str | None:
        rules = [self.db_id, self.ordered, self.tolerance and str(self.tolerance)]
        return digest_json([self.queries, self.answer, rules]) if self.queries or self.answer else None

    def record(self) -> dict[str, Any]:
        """As a line of a sheet that reads back with the same gold."""
        answer = self.answer and dict(zip(("columns", "rows"), self.answer, strict=True))
        gold = {"sql": self.queries, "answer": answer, "tolerance": self.tolerance and str(self.tolerance)}
        about = {"db_id": self.db_id, "difficulty": self.difficulty, "ordered": self.ordered, "tags": self.tags}
        return {"id": self.id, QUESTION: self.text, **gold, **about, **self.other_columns}


def read_questions(path: Path, rows: list[SheetRow], by_position: bool = False) -> dict[str, Question]:
    """By id. A row that repeats an id and its question gives another right query."""
    questions: dict[str, Question] = {}
    has_ids = not by_position and any(row.text(*ID_COLUMNS) for row in rows)
    for position, row in enumerate(rows):
        try:
            question = _question(row, position, has_ids)
        except ValueError as error:
            raise FileError(path, f"has {error} on {row.place}") from None
        first = questions.setdefault(question.id.casefold(), question)
        if (first.text, first.db_id, first.answer) != (question.text, question.db_id, question.answer):
            raise FileError(path, f"gives the id {question.own_id} to a second question, on {row.place}")
        first.queries = list(dict.fromkeys([*first.queries, *question.queries]))
    return {question.id: question for question in questions.values()}


def columns_like_gold(questions: Iterable[Question]) -> list[str]:
    return [*filter(looks_like_gold, dict.fromkeys(name for one in questions for name in one.other_columns))]


def answer_in(row: SheetRow, *names: str) -> tuple[list[str], list[list[str]]] | None:
    """A value, or a list or table in JSON. Raises ValueError for any other shape."""
    value = next((row.cells[name] for name in names if name in row.cells), None)
    if value is None:
        return None
    columns, rows = written_table(_unpacked(value))
    return [*map(cell_text, columns)], [[cell_text(cell).strip() for cell in cells] for cells in rows]


def _question(row: SheetRow, position: int, has_ids: bool) -> Question:
    """Raises ValueError, with a cause that reads between `has` and the row's place."""
    text, own_id = row.text(QUESTION), row.text(*ID_COLUMNS)
    if not text or isinstance(row.cells[QUESTION], list | dict):
        raise ValueError("no `question`, as text,")
    if has_ids and not own_id:
        raise ValueError("ids, but none")
    question = Question(task_id_for(own_id if has_ids and own_id else str(position)), text, own_id, _queries(row))
    try:
        question.answer = answer_in(row, "answer")
    except ValueError:
        raise ValueError("an `answer` that is no value, list or table") from None
    question.db_id, question.evidence = row.text(*DATABASE_COLUMNS), row.text("evidence") or ""
    question.difficulty = one_line(row.text("difficulty") or "", 80).lower() or None
    question.tags, question.files = _items(row.cells.get("tags")), _items(row.cells.get("files"))
    if ordered := row.text("ordered"):
        if ordered.lower() not in _YES + _NO:
            raise ValueError(f"“{one_line(ordered, 30)}” as `ordered`, which takes yes or no,")
        question.ordered = ordered.lower() in _YES
    if tolerance := row.text("tolerance"):
        question.tolerance = read_tolerance(tolerance)
        if question.tolerance is None:
            raise ValueError(f"“{one_line(tolerance, 30)}” as `tolerance`, which takes a number like 0.5 or 1%,")
    unknown = (name for name in row.cells if name not in (*_KNOWN, "files") and not _SQL_COLUMN.fullmatch(name))
    question.other_columns = {name: one_line(row.text(name) or "", 200) for name in unknown}
    return question


def _queries(row: SheetRow) -> list[str]:
    kinds: dict[str, list[str]] = {}
    for name, value in row.cells.items():
        if column := _SQL_COLUMN.fullmatch(name):
            given = listed if isinstance(listed := _unpacked(value), list) else [value]
            if not all(isinstance(query, str) for query in given):
                raise ValueError(f"something other than a query as `{name}`")
            kinds.setdefault(column[1], []).extend(filter(None, map(unfenced, given)))
    if len({tuple(queries) for queries in kinds.values()}) > 1:
        raise ValueError(f"both `{'` and `'.join(kinds)}`, so that its gold is unclear; keep one. They differ")
    return next(iter(kinds.values()), [])


def _unpacked(value: Any) -> Any:
    """A cell of a CSV file can hold a list only as JSON."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            return parse_json(value, unique=True)
    return value


def _items(value: Any) -> list[str]:
    parts = listed if isinstance(listed := _unpacked(value), list) else re.split(r"[,;|\n]", cell_text(value))
    return list(dict.fromkeys(filter(None, (cell_text(part).strip(" \t\r'[]") for part in parts))))
