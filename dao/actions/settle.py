"""Settles answers that the `answer` metric can't be sure of: by a reviewer's word, or by a model as the judge."""

import os
from itertools import islice
from typing import Literal

from dao.config.agent import AgentConfig
from dao.config.snapshot import restore_agent
from dao.datasets.dataset import Dataset
from dao.errors import DaoError
from dao.evaluation.changed_sheet import out_of_date
from dao.evaluation.gold_results import gold_results
from dao.evaluation.query_trial import query_limits
from dao.evaluation.stored import StoredEvaluation, load_evaluation
from dao.metrics.answer import METRIC as ANSWER
from dao.metrics.metric import MetricSettings
from dao.notices import Notice
from dao.progress import Progress
from dao.store import names
from dao.store.masking import masker
from dao.store.reviews import editing_record
from dao.store.run import RunFolder
from dao.store.settlements import Settlement, Settlements, settled_digest
from dao.tables.results import result_table
from dao.tables.verdict import NEEDS_A_LOOK
from dao.traces.attempt import read_attempt
from dao.wording import count

_SURE = 0.8
_MOST_GOLD_ROWS = 100


def settle_by_hand(run: RunFolder, task_id: str, is_right: bool, by: Literal["human", "assistant"]) -> Settlement:
    """It counts from the next scoring."""
    run.require_task(task_id)
    if (evaluation := load_evaluation(run)) is None or task_id not in evaluation.tasks:
        raise DaoError(Notice("gate_unscored", run=run.id))
    if stale := out_of_date(evaluation):
        raise DaoError(stale)
    row = evaluation.tasks[task_id]
    if (
        evaluation.record.settings.metric != ANSWER.name
        or (row.pred_rows, row.pred_cols) != (1, 1)
        or read_attempt(run, task_id).read_query()
    ):
        raise DaoError(
            f"Only a sentence or a single value that the answer metric scored can be settled. {task_id} is none."
        )
    settlement = Settlement(task_id=task_id, of=_digest(evaluation, task_id), is_right=is_right, by=by)
    with editing_record(run, names.SETTLEMENTS, Settlements) as stored:
        stored.settlements.append(settlement)
    return settlement


def settle_by_judge(run: RunFolder, dataset: Dataset, config: AgentConfig | None, progress: Progress) -> bool:
    """Returns whether any was settled. One that the judge is not sure of still needs a look."""
    from dao.decisions.authoring import bind_to_model
    from dao.decisions.batch import BatchOptions, decide_each
    from dao.decisions.catalog import Catalog
    from dao.decisions.engine import Invocation
    from dao.decisions.receipts import Receipts

    evaluation = load_evaluation(run.again())
    assert evaluation is not None
    if not (task_ids := [task_id for task_id, row in evaluation.tasks.items() if row.root_cause == NEEDS_A_LOOK]):
        return False
    config = config or (restore_agent(run).config if run.config else None)
    model = config.model if config else None
    if model is None or model.provider == "scripted":
        raise DaoError(f"{run.id} is scored, but --judge needs a model. Give --agent AGENT.yaml, with a `model` block.")
    decision, clean = bind_to_model(Catalog(), "answer@1.0.0", model.name or ""), masker(os.environ)

    def invocation_for(task_id: str) -> Invocation:
        prediction = read_attempt(run, task_id).read_prediction()
        assert prediction is not None
        case = {
            "question": dataset.task(task_id).question,
            "gold": _gold_rows(dataset, task_id),
            "reply": clean(prediction.table.columns[0][0]),
        }
        return Invocation(decision, case, f"answer-{names.slug(task_id)[:40]}", run.id)

    receipts, asking = Receipts(run.path / names.DECISIONS), BatchOptions(retry_uncertain=True, model=model)
    answers = decide_each(task_ids, invocation_for, receipts, asking, "Judging answers", progress)
    chances = {task_id: one.result.spec.value("judged") for task_id, one in answers.decided.items()}
    settled = [
        Settlement(
            task_id=task_id, of=_digest(evaluation, task_id), is_right=float(chance) > 0.5, by="judge", model=model.name
        )
        for task_id, chance in chances.items()
        if chance is not None and max(float(chance), 1 - float(chance)) >= _SURE
    ]
    with editing_record(run, names.SETTLEMENTS, Settlements) as stored:
        stored.settlements += settled
    if left := len(task_ids) - len(settled):
        cause = next((cause for one in answers.decided.values() for cause in one.causes), "it was not sure")
        progress.warn(f"The judge left {count(left, 'answer')} unsettled ({cause}).")
    return bool(settled)


def _gold_rows(dataset: Dataset, task_id: str) -> list[list[str]]:
    gold = dataset.gold(task_id, False)
    assert gold is not None
    table = gold.table
    if gold.queries:
        with gold_results() as results:
            found = results.of(
                dataset.databases(task_id)[0], gold.queries[0], query_limits(ANSWER, MetricSettings(metric=ANSWER.name))
            )
        table = result_table(*found.result[:2])
    return [*map(list, islice(table.rows(), _MOST_GOLD_ROWS))]


def _digest(evaluation: StoredEvaluation, task_id: str) -> str:
    scored, prediction = evaluation.record.tasks[task_id], read_attempt(evaluation.run, task_id).read_prediction()
    return settled_digest(scored.question, scored.gold, prediction.text if prediction else "")
