"""A task's gold together with the metric that scores against it."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from dao.datasets.dataset import Dataset
from dao.datasets.gold import read_gold
from dao.errors import DaoError, FileError
from dao.scoring.columns_metric import DEFAULT_PENALTY, ColumnsMetric
from dao.scoring.table import Table
from dao.scoring.table_metric import TableMetric
from dao.scoring.verdict import Metric

MetricName = Literal["columns", "table"]


class MetricSettings(BaseModel, frozen=True):
    metric: MetricName
    penalty: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    name_rule: bool | None = None

    @model_validator(mode="after")
    def _needs_penalty(self) -> Self:
        if self.metric == "columns" and self.penalty is None:
            raise ValueError("the columns metric needs `penalty`")
        return self

    @classmethod
    def choose(
        cls, dataset: Dataset, metric: MetricName | None = None, penalty: float | None = None, name_rule: bool = True
    ) -> "MetricSettings":
        if (metric or ("table" if dataset.rules_root else "columns")) == "columns":
            if penalty is not None and not 0 <= penalty <= 1:
                raise DaoError(f"--penalty must be between 0 and 1, not {penalty}. Teams use 0.1 or 0.5.")
            return cls(metric="columns", penalty=DEFAULT_PENALTY if penalty is None else penalty, name_rule=name_rule)
        if dataset.rules_root is None:
            raise DaoError("The table metric needs the dataset's evaluation/configs/ folder. Use --metric columns.")
        if penalty is not None or not name_rule:
            raise DaoError("--penalty and --no-name-rule belong to the columns metric. Add --metric columns.")
        return cls(metric="table")

    def __str__(self) -> str:
        if self.metric == "table":
            return "table metric"
        return f"columns metric, penalty {self.penalty:g}, name rule {'on' if self.name_rule else 'off'}"


@dataclass(frozen=True)
class AnswerKey:
    gold: Table
    metric: Metric
    doubts: list[str]


def read_answer_key(dataset: Dataset, task_id: str, settings: MetricSettings) -> AnswerKey | None:
    """None if the task has no gold; FileError if what it has is unusable."""
    path = dataset.gold_file(task_id)
    if path is None:
        return None
    if settings.metric == "columns":
        gold = read_gold(path)
        return AnswerKey(gold.table, ColumnsMetric(settings.penalty or 0.0, bool(settings.name_rule)), gold.doubts)
    metric = TableMetric(dataset.rules(task_id))
    gold = read_gold(path, len(metric.rules.columns))
    if problem := metric.problem_with_gold(gold.table):
        raise FileError(path, problem)
    return AnswerKey(gold.table, metric, gold.doubts)
