"""`consensus`: different agents give one answer, and none gives gold's."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from dao.evaluation.records import TaskMetrics
from dao.evaluation.stored import StoredEvaluation
from dao.explaining.tables.likeness import preview
from dao.tables.cells import normalise, parse_number
from dao.tables.table import Table
from dao.tables.verdict import PERFECT
from dao.wording import count, listing

FEWEST_AGENTS = 3
AnswerOf = Callable[[StoredEvaluation], Table | None]


def consensus(task_id: str, agents: Sequence[Sequence[StoredEvaluation]], answer_of: AnswerOf) -> str | None:
    tries = [
        (agent, run, row)
        for agent, runs in enumerate(agents)
        for run in runs
        if (row := run.tasks.get(task_id)) and row.final_score is not None
    ]
    if any(_has_golds_values(row) for _, _, row in tries):
        return None
    by_shape: dict[Hashable, set[int]] = defaultdict(set)
    for agent, _, row in tries:
        by_shape[row.pred_rows, row.pred_cols].add(agent)
    voices: dict[Hashable, dict[int, tuple[str, Table]]] = defaultdict(dict)
    for agent, run, row in tries:
        is_shared = row.pred_rows and len(by_shape[row.pred_rows, row.pred_cols]) >= FEWEST_AGENTS
        if is_shared and (answer := answer_of(run)) and (values := _values(answer, run.record.settings.metric)):
            voices[values].setdefault(agent, (run.run.id, answer))
    agreeing = list(max(voices.values(), key=len, default={}).values())
    if len(agreeing) < FEWEST_AGENTS:
        return None
    who = f"{count(len(agreeing), 'different agent')} ({listing([run_id for run_id, _ in agreeing], 5)})"
    return f"{who} give the same answer, {preview(agreeing[0][1])}, and no run gives gold's."


def _has_golds_values(row: TaskMetrics) -> bool:
    """An answer with a column too many still bears gold out."""
    has_more = row.column_recall == 1 and (row.pred_cols or 0) > (row.gold_cols or 0)
    return has_more or (row.final_score or 0) >= PERFECT


def _values(answer: Table, metric: str) -> Hashable | None:
    """Names and order don't count. None for an answer of nothing, on which any two mistakes agree."""
    columns = [answer.normalised(column, normalise) for column in range(answer.width)]
    if all(not cell or parse_number(cell) == 0 for column in columns for cell in column):
        return None
    # The columns metric doesn't look at which values share a row.
    groups = columns if metric == "columns" else zip(*columns, strict=True)
    return tuple(sorted(tuple(sorted(group)) for group in groups))
