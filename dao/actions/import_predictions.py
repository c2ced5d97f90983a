"""A file of predictions, as the tasks that the importer writes."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dao.datasets.dataset import Dataset, Task
from dao.datasets.prediction_files import PredictionRow, read_predictions
from dao.datasets.questions import QUESTION
from dao.errors import DaoError
from dao.progress import Progress
from dao.store.files import digest_text, parse_json
from dao.traces.chat.conversation import messages_in, steps_of
from dao.traces.logs.found_task import FoundTask, ImportOrigin, as_score, run_name
from dao.traces.stored import WRITER
from dao.traces.trace import AnswerTable, Trace
from dao.wording import count, listing

_SCORE_COLUMNS = ("reward", "score")


def predicted_tasks(path: Path, dataset: Dataset, progress: Progress) -> Iterator[FoundTask]:
    if dataset.task_root is None:
        raise DaoError("Predictions are matched with the questions, so give --dataset and not only --gold-root.")
    tasks = [*map(dataset.task, dataset.task_ids)]
    file = read_predictions(path, tasks)
    if file.unmatched:
        progress.warn(f"{path.name}: the dataset has no question for {listing(file.unmatched, 5)}, which is left out.")
    if len(file.by_task) > 1 and all(_copies_gold(row, dataset, task_id) for task_id, row in file.by_task.items()):
        remedy = "If another column has the predictions, name it predicted_sql or predicted_answer."
        progress.warn(f"{path.name}: every prediction is a copy of gold. {remedy}")
    origin = ImportOrigin(file.source_format, run_name(path), path, file.is_in_order)
    found = [_found(origin, path, task, file.by_task[task.id]) for task in tasks if task.id in file.by_task]
    if empty := [task.trace.task_id for task in found if task.trace.status == "failed"]:
        progress.warn(f"{path.name}: {count(len(empty), 'prediction')} left empty, for {listing(empty)}.")
    if absent := [task.id for task in tasks if task.id not in file.by_task]:
        progress.warn(f"{path.name} has no prediction for {listing(absent, 5)}.")
    return iter(found)


def _copies_gold(row: PredictionRow, dataset: Dataset, task_id: str) -> bool:
    """A right answer alone is no sign of a copy, so its row must have the question too."""
    if not row.cells or (gold := dataset.gold(task_id, False)) is None:
        return False
    if row.query or not row.answer:
        return row.query in gold.queries
    return QUESTION in row.cells and row.answer[1] == [*map(list, gold.table.rows())]


def _found(origin: ImportOrigin, path: Path, task: Task, row: PredictionRow) -> FoundTask:
    trace = Trace(task_id=task.id, dialect=WRITER, agent_type=None, status="succeeded", steps_understood=False)
    trace.question, trace.question_digest = task.question, digest_text(task.question)
    if row.answer:
        trace.answer = AnswerTable(columns=row.answer[0], rows=row.answer[1])
    elif not row.query:
        trace.status, trace.failure_reason = "failed", f"The prediction on {row.place} of {path.name} is empty."
    messages = row.cells.get("messages")
    with suppress(ValueError):
        messages = parse_json(messages) if isinstance(messages, str) else messages
    if conversation := messages_in(messages):
        trace.steps, trace.steps_understood = steps_of(conversation), True
    elif messages:
        trace.notices.append("The `messages` are in no known format, so they are shown as they are.")
        trace.extra["messages"] = messages
    scores = {name: as_score(row.cells[name]) for name in _SCORE_COLUMNS if name in row.cells}
    has_trace = bool(messages or row.answer or not row.query)
    return FoundTask(
        origin, trace, [path], scores=scores, query=row.query or None, has_trace=has_trace, is_matched=True
    )
