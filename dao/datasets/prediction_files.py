"""Reads a file of predictions, and finds the dataset's task for each."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dao.datasets.dataset import PREDICTED, Task, task_id_for
from dao.datasets.questions import DATABASE_COLUMNS, ID_COLUMNS, QUESTION, answer_in
from dao.datasets.sheets import SHEET_SUFFIXES, NoHeaderError, SheetRow, read_sheet
from dao.errors import FileError
from dao.sql.fences import unfenced
from dao.store.files import leftover_in, read_json, read_text
from dao.store.masking import one_line
from dao.wording import count

PREDICTION_SUFFIXES = (".txt", ".sql", *SHEET_SUFFIXES)
_PREDICTION_COLUMN = re.compile(f"sql|query|answer|{PREDICTED.pattern}")
_BIRD_MARK = "\t----- bird -----\t"


@dataclass
class PredictionRow:
    place: str
    query: str | None = None
    answer: tuple[list[str], list[list[str]]] | None = None
    db_id: str | None = None
    cells: dict[str, Any] = field(default_factory=dict)
    """Those of its row in a sheet."""


@dataclass
class PredictionFile:
    source_format: str
    by_task: dict[str, PredictionRow]
    unmatched: list[str] = field(default_factory=list)
    """The places of rows for which the dataset has no task."""
    is_in_order: bool = False
    """Only its position says which question a prediction is for."""


def read_predictions(path: Path, tasks: list[Task]) -> PredictionFile:
    suffix = path.suffix.lower()
    if suffix in (".txt", ".sql"):
        found = PredictionFile("a query on each line", _in_order(path, _lines(path, tasks), tasks), is_in_order=True)
    elif suffix == ".json" and (rows := _bird_rows(path)):
        found = _by_key(path, rows, tasks)
    else:
        found = _of_sheet(path, tasks)
    for task in tasks:
        if (row := found.by_task.get(task.id)) and task.db_id and row.db_id not in (None, task.db_id):
            cause = f"names the database {row.db_id[:80]} on {row.place}, but {task.id} is about {task.db_id}"
            raise FileError(path, f"{cause}; check its order, and --dataset")
    return found


def _in_order(path: Path, rows: list[PredictionRow], tasks: list[Task]) -> dict[str, PredictionRow]:
    _require_count(path, rows, tasks)
    return {task.id: row for task, row in zip(tasks, rows, strict=True)}


def _require_count(path: Path, rows: list[PredictionRow], tasks: list[Task]) -> None:
    if len(rows) != len(tasks):
        empty = sum(not (row.query or row.answer) for row in rows)
        given = count(len(rows), "prediction") + f" ({empty:,} of them empty)" * bool(empty)
        remedy = "give one for each in the same order, or use a sheet with an `id` column"
        raise FileError(path, f"has {given}, but the dataset has {count(len(tasks), 'question')}; {remedy}")


def _lines(path: Path, tasks: list[Task]) -> list[PredictionRow]:
    text = read_text(path)
    lines = re.split(r"\r\n|\r|\n", re.sub(r"(?:\r\n|\r|\n)\Z", "", text))
    while len(lines) > len(tasks) and not lines[-1].strip():
        lines.pop()
    if (leftover := leftover_in(text)) and len(lines) != len(tasks):
        raise FileError(path, leftover)
    if len(lines) != len(tasks) and path.suffix.lower() == ".sql":
        from dao.sql.tokens import split_statements

        if len(statements := split_statements(text, "")) == len(tasks):
            return [PredictionRow(f"statement {number}", query) for number, query in enumerate(statements, 1)]
    databases = {task.db_id for task in tasks}
    split = [line.rstrip().rpartition("\t") for line in lines]
    all_name_one = all(tab and re.fullmatch(r"[\w.-]+", last) for _, tab, last in split if last) and len(lines) > 1
    rows = []
    for number, (line, (query, tab, last)) in enumerate(zip(lines, split, strict=True), 1):
        names_one = tab and (last in databases or all_name_one)
        rows.append(
            PredictionRow(f"line {number}", unfenced(query if names_one else line), db_id=last if names_one else None)
        )
    return rows


def _bird_rows(path: Path) -> dict[str, PredictionRow] | None:
    """From an object that has a query for each id or position."""
    try:
        document = read_json(path, typed=True)
    except FileError:
        return None  # It may be JSON Lines, and the reader of sheets says what is wrong if it isn't.
    if not isinstance(document, dict) or any(isinstance(value, dict | list) for value in document.values()):
        return None
    rows = {}
    for key, value in document.items():
        query, _, db_id = (value if isinstance(value, str) else "").partition(_BIRD_MARK)
        rows[key.strip()] = PredictionRow(f"key {key[:40]}", unfenced(query), db_id=db_id.strip() or None)
    return rows


def _by_key(path: Path, rows: dict[str, PredictionRow], tasks: list[Task]) -> PredictionFile:
    _require_count(path, [*rows.values()], tasks)
    by_id = {task_id_for(key): row for key, row in rows.items()}
    by_position = {task.id: rows[str(number)] for number, task in enumerate(tasks) if str(number) in rows}
    ids = {task.id for task in tasks}
    if by_id.keys() != ids and by_position.keys() != ids:
        stray = next((row for task_id, row in by_id.items() if task_id not in ids), next(iter(rows.values())))
        raise FileError(path, f"has the {stray.place}, so its keys are neither the dataset's ids nor positions from 0")
    return PredictionFile(
        "BIRD's JSON",
        by_id if by_id.keys() == ids else by_position,
        is_in_order=by_id == by_position or by_id.keys() != ids,
    )


def _of_sheet(path: Path, tasks: list[Task]) -> PredictionFile:
    sheet = read_sheet(path, _PREDICTION_COLUMN, "`sql` or `answer`")
    columns = dict.fromkeys(name for row in sheet for name in row.columns)
    # A copy of the question sheet still has gold in its plain columns, so they count only if there are no others.
    chosen = [name for name in columns if PREDICTED.fullmatch(name)] or [
        n for n in ("sql", "query", "answer") if n in columns
    ]
    if not chosen:
        chats = "; to be read as conversations, it needs one on each line, or a name that ends in .json"
        raise NoHeaderError(path, "has no `sql` or `answer` in any row" + chats * ("messages" in columns))
    answers, queries = (
        [name for name in chosen if name.endswith("answer")],
        [name for name in chosen if not name.endswith("answer")],
    )
    if len(answers) > 1 or (len(queries) > 1 and queries != ["sql", "query"]):
        raise FileError(path, f"has predictions in `{'` and `'.join(chosen)}`; give each a file of its own")
    rows = []
    for row in sheet:
        try:
            answer = answer_in(row, *answers)
        except ValueError:
            raise FileError(path, f"has an answer that is no value, list or table on {row.place}") from None
        query = unfenced(row.text(*queries[:1]) or "")
        rows.append(PredictionRow(row.place, query, answer, row.text(*DATABASE_COLUMNS), row.cells))
    if not any(row.text(*ID_COLUMNS, QUESTION) for row in sheet):
        return PredictionFile("a sheet", _in_order(path, rows, tasks), is_in_order=True)
    _refuse_shifted_ids(path, sheet, tasks)
    return _matched(path, sheet, rows, tasks)


def _refuse_shifted_ids(path: Path, sheet: list[SheetRow], tasks: list[Task]) -> None:
    """Counting from 1 where the dataset counts from 0 would pair each prediction with its neighbour's question."""
    given, known = [row.text("id", "task_id") or "" for row in sheet], {task.id for task in tasks}
    if all(text.isdecimal() and len(text) < 10 for text in given) and not known.issuperset(map(task_id_for, given)):
        for shift in (-1, 1):
            if known.issuperset(f"task_{int(text) + shift}" for text in given) and len(given) > 1:
                first = f"its ids start at {min(map(int, given))}, and the dataset's tasks at {tasks[0].id}"
                raise FileError(path, f"seems to be off by one: {first}; give both files the same `id` column")


def _matched(path: Path, sheet: list[SheetRow], rows: list[PredictionRow], tasks: list[Task]) -> PredictionFile:
    """Where tasks share a key, as two pairs of BIRD's do, its rows take them in turn."""
    waiting: dict[tuple[str | None, ...], deque[Task]] = defaultdict(deque)
    for task in tasks:
        own_id, question = task_id_for(task.own_id or task.id).casefold(), _plain(task.question)
        keys = ("id", task.id.casefold()), ("own", own_id), ("text", question, task.db_id), ("text", question, None)
        for key in dict.fromkeys(keys):
            waiting[key].append(task)
    found, questions = PredictionFile("a sheet", {}), {_plain(task.question) for task in tasks}
    for cells, row in zip(sheet, rows, strict=True):
        given, asked = cells.text(*ID_COLUMNS), _plain(cells.text(QUESTION) or "")
        kind = "id" if cells.text("id", "task_id") else "own"
        by_text = waiting.get(("text", asked, row.db_id)) or waiting.get(("text", asked, None))
        by_id = waiting.get((kind, task_id_for(given).casefold())) if given else None
        if not (candidates := by_id or by_text):
            found.unmatched.append(row.place)
            continue
        while len(candidates) > 1 and candidates[0].id in found.by_task:
            candidates.popleft()
        task = candidates[0]
        if asked in questions and asked != _plain(task.question):
            cause = f"has the id {given} on {row.place}, but the question there is not that of {task.id}"
            raise FileError(path, f"{cause}; mend the ids, or delete their column")
        if (first := found.by_task.setdefault(task.id, row)) is not row:
            raise FileError(path, f"has two predictions for {task.id}, on {first.place} and {row.place}; keep one")
    if not found.by_task:
        example = one_line(sheet[0].text(*ID_COLUMNS, QUESTION) or "", 60)
        raise FileError(path, f"has no id or question of the dataset: its first is “{example}”; check --dataset")
    return found


def _plain(question: str) -> str:
    return " ".join(question.casefold().split())
