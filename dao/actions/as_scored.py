"""The dataset and the metric that a stored score came from, for work that builds on that score."""

from collections.abc import Iterable

from dao.datasets.dataset import Dataset
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError
from dao.evaluation.stored import StoredEvaluation, dataset_for
from dao.metrics.metric import Metric
from dao.metrics.registry import recall_metric
from dao.notices import Notice
from dao.wording import listing


def dataset_as_scored(evaluation: StoredEvaluation, task_ids: Iterable[str], choice: DatasetChoice) -> Dataset:
    dataset, scored = dataset_for(evaluation.run, choice), evaluation.record.tasks
    if other := [task_id for task_id in task_ids if dataset.identity(task_id).differs_from(scored[task_id])]:
        why = f"the {evaluation.what_may_change} of {listing(other)} is not what was scored"
        raise DaoError(Notice("out_of_date", run=evaluation.run.id, why=why))
    return dataset


def metric_as_scored(evaluation: StoredEvaluation) -> Metric:
    settings = evaluation.record.settings
    metric = recall_metric(settings.metric, evaluation.run)
    if metric.version != settings.version:
        raise DaoError(Notice("out_of_date", run=evaluation.run.id, why=f"{metric.name} has been edited since"))
    return metric
