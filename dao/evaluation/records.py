"""The shape of every evaluation file."""

from typing import ClassVar, Literal, get_args

from pydantic import AwareDatetime, BaseModel, Field

from dao.metrics.metric import MetricSettings
from dao.store.records import DatasetLocation, Record, TaskStatus
from dao.tables.diff import Diff
from dao.traces.figures import TraceFigures
from dao.traces.trace import Phase

SCORER_VERSION = 1
"""Raised whenever the same files could get another score."""

Bucket = Literal[
    "perfect", "partial_correct", "wrong_col_count", "mostly_wrong", "wrong_row_count", "completely_wrong", "no_gold"
]
BUCKETS: tuple[Bucket, ...] = get_args(Bucket)
FailureCategory = Literal["timeout", "planning", "execution", "wrong_answer"]

TASK_RESULT_COLUMNS = (
    *("run_id", "task_id", "agent_type", "difficulty", "execution_success", "execution_time", "final_score"),
    *("answer_f1", "column_f1", "row_f1", "trajectory_length", "tool_calls", "tool_failures", "tool_efficiency"),
    *("unique_tools_used", "tool_diversity", "total_tokens", "llm_calls", "timeout_occurred", "failure_category"),
    *("failure_stage", "root_cause", "bucket", "pred_rows", "pred_cols", "gold_rows", "gold_cols"),
)


def _is_none(value: object) -> bool:
    return value is None


class TaskMetrics(TraceFigures):
    """A row of task_metrics.csv."""

    run_id: str
    task_id: str
    status: TaskStatus | Literal["absent"]
    difficulty: str
    execution_success: bool
    bucket: Bucket
    final_score: float | None = None
    answer_precision: float | None = None
    answer_recall: float | None = None
    answer_f1: float | None = None
    column_precision: float | None = None
    column_recall: float | None = None
    column_f1: float | None = None
    row_precision: float | None = None
    row_recall: float | None = None
    row_f1: float | None = None
    pred_rows: int | None = None
    pred_cols: int | None = None
    gold_rows: int | None = None
    gold_cols: int | None = None
    timeout_occurred: bool | None = None
    failure_category: FailureCategory | None = None
    failure_stage: Literal["execution", "answer_generation"] | None = None
    root_cause: str | None = None
    recoverable: bool | None = None
    rows_mispaired: bool | None = None
    right_values_at_step: int | None = None
    cost: float | None = None
    soft_f1: float | None = None
    db_id: str | None = None
    tags: str | None = None
    gold_uses: str | None = None
    """These two are lists, joined by a comma and a space."""
    other_columns: str | None = None
    """Those of its sheet that we don't know, as a JSON object."""

    REVEALING: ClassVar = (
        *("gold_rows", "gold_cols", "right_values_at_step", "soft_f1", "gold_uses", "other_columns"),
        *(f"{level}_{figure}" for level in ("answer", "column", "row") for figure in ("precision", "recall", "f1")),
    )
    """Figures from which gold could be worked out."""


TASK_METRIC_COLUMNS = tuple(dict.fromkeys([*TASK_RESULT_COLUMNS, *TaskMetrics.model_fields]))


class StepRow(BaseModel):
    """A row of trajectory.csv."""

    run_id: str
    task_id: str
    step_index: int
    phase: Phase
    agent: str | None = None
    action: str = ""
    ok: bool
    tool_calls: int
    llm_seconds: float | None = None
    tool_seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    thought: str = ""


class CallRow(BaseModel):
    """A row of tool_calls.csv."""

    run_id: str
    task_id: str
    step_index: int
    tool: str | None = None
    ok: bool | None = None
    malformed: bool
    seconds: float | None = None
    arguments: str = ""
    error: str | None = None


class TouchedTable(BaseModel):
    name: str
    columns: dict[str, str]
    references: list[str]
    in_answer: bool
    in_gold: bool


class QueryEvaluation(BaseModel):
    """What running a task's queries showed."""

    dialect: str
    database: str
    gold_sql: str | None = None
    tables: list[TouchedTable] = Field(default_factory=list)
    result: list[list[str]] | None = None
    """The header and the first rows that the predicted query gave."""


class TaskEvaluation(Record):
    """evaluation/<task>.json"""

    task_id: str
    question: str | None = None
    diagnosis: str
    diagnosis_reveals_gold: bool = True
    notes: list[str] = Field(default_factory=list)
    """Any of them may reveal gold."""
    diff: Diff | None = None
    query: QueryEvaluation | None = Field(default=None, exclude_if=_is_none)


class TaskDigests(BaseModel):
    """What was scored, and against what."""

    prediction: str | None = None
    trace: str | None = None
    question: str | None = None
    gold: str | None = None
    rules: str | None = None
    query: str | None = None
    data: str | None = Field(default=None, exclude_if=_is_none)
    result: str | None = Field(default=None, exclude_if=_is_none)
    """Of what gold's query gave."""
    settled_by: str | None = Field(default=None, exclude_if=_is_none)


class Evaluation(Record):
    """evaluation.json"""

    writer: Literal["dao"] = "dao"
    scorer_version: int = SCORER_VERSION
    dao_version: str
    settings: MetricSettings
    all_tasks: bool
    baseline_elsewhere: bool
    """--output-dir took baseline_evaluation/'s files."""
    dataset: DatasetLocation
    dataset_digest: str
    dataset_tasks: int
    scorable_tasks: int
    """The dataset's tasks that have usable gold, in this run or not."""
    absent_tasks: int
    """The dataset's tasks that this run lacks."""
    queried_at: AwareDatetime | None = Field(default=None, exclude_if=_is_none)
    """When gold ran on a server, whose data has no digest."""
    tasks: dict[str, TaskDigests]
