"""Checks a task's guidance against its gold, from the dataset or from what an evaluation stored."""

from dao.datasets.dataset import Dataset
from dao.datasets.gold import read_gold
from dao.errors import FileError
from dao.evaluation.records import TaskEvaluation
from dao.review.leaks import leaked_values
from dao.store import names
from dao.store.links import source_of
from dao.store.records import read_record
from dao.store.reviews import read_plans
from dao.store.run import Run


def leaks_by_dataset(dataset: Dataset | None, task_id: str, guidance: str) -> list[str] | None:
    try:
        path = dataset.gold_file(task_id) if dataset else None
        if dataset is None or path is None:
            return None
        question = dataset.task(task_id).question if dataset.task_root else ""
        gold = read_gold(path, len(dataset.rules(task_id).columns) if dataset.rules_root else None).table
    except FileError:
        return None
    return leaked_values(guidance, question, (cell for column in gold.columns for cell in column))


def leaks_by_evaluation(run: Run, task_id: str, guidance: str) -> list[str] | None:
    """The stored diff holds gold's first rows. Where it was cut, finding nothing proves nothing."""
    try:
        path = run.file(names.task_evaluation(task_id))
        stored = read_record(path, TaskEvaluation) if path else None
    except FileError:
        return None
    if stored is None or (diff := stored.diff) is None:
        return None
    cells = (cell.gold.raw for row in diff.rows for cell in row.cells if cell.gold)
    gold_rows = sum(number for mark, number in diff.row_counts.items() if mark != "extra")
    is_whole = sum(row.gold_row is not None for row in diff.rows) == gold_rows
    return leaked_values(guidance, stored.question or "", cells) or ([] if is_whole else None)


def leaks_of_rerun(run: Run) -> dict[str, list[str] | None]:
    """For each task that the run got guidance for: what its plan flagged, and what its own evaluation shows."""
    origin = run.manifest.source_plan if run.manifest else None
    if origin is None or not origin.guidance:
        return {}
    source = source_of(run)
    plans = [plan for plan in (read_plans(source) if source else ()) if plan.id == origin.plan]
    flagged = {task.task_id: task.leaked_values for plan in plans for task in plan.tasks}
    return {
        task_id: merged_leaks(flagged.get(task_id), leaks_by_evaluation(run, task_id, guidance))
        for task_id, guidance in origin.guidance.items()
    }


def merged_leaks(*checks: list[str] | None) -> list[str] | None:
    made = [check for check in checks if check is not None]
    return list(dict.fromkeys(value for check in made for value in check)) if made else None
