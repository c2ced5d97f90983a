"""summary_metrics.json, computed from task rows alone, whether fresh or loaded."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import fsum
from typing import get_args

from pydantic import BaseModel, Field

from dao.datasets.dataset import difficulty_order
from dao.evaluation.intervals import wilson
from dao.evaluation.records import BUCKETS, Evaluation, TaskMetrics
from dao.metrics.metric import MetricSettings
from dao.store.records import Record
from dao.traces.trace import Phase, known_sum
from dao.wording import count, score


class Figures(BaseModel):
    total_tasks: int
    scored_tasks: int
    successful_tasks: int
    """Tasks for which an answer was submitted, right or not."""
    perfect_tasks: int
    success_rate: float | None
    perfect_rate: float | None
    perfect_rate_ci95: tuple[float, float] | None
    average_score: float | None
    average_score_ci95: tuple[float, float] | None
    average_trajectory_length: float | None
    average_tool_calls: float | None
    average_execution_time: float | None
    average_tokens: float | None
    average_phase_seconds: dict[str, float]
    """Each over the tasks that had the phase."""
    average_replans: float | None
    average_recoveries: float | None
    intervention_rate: float | None
    """Among the tasks that offered a checkpoint, the share whose plan was revised or cancelled."""
    total_cost: float | None
    tool_error_rate: float | None
    timeout_rate: float | None
    execution_failure_rate: float | None


class Loss(BaseModel):
    root_cause: str
    tasks: int
    score_lost: float
    """By how much the average score would rise if these tasks were perfect."""


class FailureAnalysis(BaseModel):
    failure_categories: dict[str, int]
    failure_stages: dict[str, int]
    root_causes: dict[str, int]
    score_lost: list[Loss]

    @property
    def metric_errors(self) -> int:
        return self.root_causes.get("metric_error", 0)

    @property
    def gold_errors(self) -> int:
        return self.root_causes.get("gold_error", 0)


class Summary(Record):
    run_id: str
    dataset: str
    settings: MetricSettings
    all_tasks: bool
    dataset_tasks: int
    absent_tasks: int
    overall: Figures
    by_difficulty: dict[str, Figures]
    failure_analysis: FailureAnalysis
    bucket_distribution: dict[str, int]
    soft_f1: float | None = Field(default=None, exclude_if=lambda mean: mean is None)
    """The mean, under the bird metric."""
    official_score: float | None = Field(default=None, exclude_if=lambda mean: mean is None)
    """The mean if each task whose gold fails counts as 0. None if there is no such task."""
    dataset_score: float | None = Field(default=None, exclude_if=lambda mean: mean is None)
    """The mean if each task that the run lacks counts as 0. None if that is its score anyway."""
    own_score: float | None = Field(default=None, exclude_if=lambda mean: mean is None)
    """The mean without the tasks that the run lacks. None if that is its score anyway."""
    settled_answers: int = Field(default=0, exclude_if=lambda number: not number)

    @property
    def settling(self) -> str:
        return f"A reviewer or a judge decided {count(self.settled_answers, 'answer')}." * bool(self.settled_answers)

    @property
    def other_mean(self) -> str:
        """A sentence for a run that lacks tasks."""
        lacks = f"The run lacks {self.absent_tasks:,} of the dataset's {self.dataset_tasks:,} tasks."
        if self.dataset_score is not None:
            return f"{lacks} With those as 0, as a benchmark counts them, the score is {score(self.dataset_score, 3)}."
        return (
            "" if self.own_score is None else f"{lacks} They count as 0; without them it is {score(self.own_score, 3)}."
        )

    @property
    def besides(self) -> list[str]:
        """A sentence for each figure that belongs beside the score."""
        sentences = [] if self.soft_f1 is None else [f"Soft F1 is {score(self.soft_f1, 3)}."]
        if self.official_score is not None:
            failing = f"Gold's own query fails in {count(self.failure_analysis.gold_errors, 'task')}, left unscored."
            sentences.append(
                f"{failing} Counted as 0, as the official figure does, the score is {score(self.official_score, 3)}."
            )
        return [*filter(None, [self.other_mean, self.settling]), *sentences]


def summarise(run_id: str, evaluation: Evaluation, tasks: Sequence[TaskMetrics]) -> Summary:
    levels = defaultdict(list)
    for task in tasks:
        levels[task.difficulty].append(task)
    buckets = Counter(task.bucket for task in tasks)
    with_gold_errors = [0.0 if task.root_cause == "gold_error" else task.final_score for task in tasks]
    scores = [task.final_score for task in tasks if task.final_score is not None]
    own = [task.final_score for task in tasks if task.status != "absent"]
    leaves_some_out = (
        evaluation.absent_tasks and not evaluation.all_tasks and evaluation.scorable_tasks > len(scores) > 0
    )
    return Summary(
        dataset_score=fsum(scores) / evaluation.scorable_tasks if leaves_some_out else None,
        settled_answers=sum(bool(task.settled_by) for task in evaluation.tasks.values()),
        own_score=_mean(own) if len(own) < len(tasks) else None,
        run_id=run_id,
        dataset=evaluation.dataset.name,
        settings=evaluation.settings,
        all_tasks=evaluation.all_tasks,
        dataset_tasks=evaluation.dataset_tasks,
        absent_tasks=evaluation.absent_tasks,
        overall=figures_of(tasks),
        by_difficulty={level.capitalize(): figures_of(levels[level]) for level in sorted(levels, key=difficulty_order)},
        failure_analysis=FailureAnalysis(
            failure_categories=_tally(task.failure_category for task in tasks),
            failure_stages=_tally(task.failure_stage for task in tasks),
            root_causes=_tally(task.root_cause for task in tasks),
            score_lost=losses_of(tasks),
        ),
        bucket_distribution={bucket: buckets[bucket] for bucket in BUCKETS if buckets[bucket]},
        soft_f1=_mean(task.soft_f1 for task in tasks),
        official_score=_mean(with_gold_errors) if any(task.root_cause == "gold_error" for task in tasks) else None,
    )


def figures_of(tasks: Sequence[TaskMetrics]) -> Figures:
    scores = [task.final_score for task in tasks if task.final_score is not None]
    perfect = sum(task.bucket == "perfect" for task in tasks)
    calls = sum(task.tool_calls or 0 for task in tasks)
    phases = {phase: _mean(getattr(task, f"{phase}_seconds") for task in tasks) for phase in get_args(Phase)}
    return Figures(
        total_tasks=len(tasks),
        scored_tasks=len(scores),
        successful_tasks=sum(task.execution_success for task in tasks),
        perfect_tasks=perfect,
        success_rate=_mean(task.execution_success for task in tasks),
        perfect_rate=perfect / len(scores) if scores else None,
        perfect_rate_ci95=wilson(perfect, len(scores)),
        average_score=_mean(scores),
        average_score_ci95=wilson(fsum(scores), len(scores)),
        average_trajectory_length=_mean(task.trajectory_length for task in tasks),
        average_tool_calls=_mean(task.tool_calls for task in tasks),
        average_execution_time=_mean(task.execution_time for task in tasks),
        average_tokens=_mean(task.total_tokens for task in tasks),
        average_phase_seconds={phase: seconds for phase, seconds in phases.items() if seconds is not None},
        average_replans=_mean(task.replans for task in tasks),
        average_recoveries=_mean(task.recoveries for task in tasks),
        intervention_rate=_mean(task.interventions for task in tasks),
        total_cost=known_sum([task.cost for task in tasks if task.status != "absent"]),
        tool_error_rate=sum(task.tool_failures or 0 for task in tasks) / calls if calls else None,
        timeout_rate=_mean(task.timeout_occurred for task in tasks),
        execution_failure_rate=_mean(task.failure_stage == "execution" for task in tasks),
    )


def losses_of(tasks: Sequence[TaskMetrics]) -> list[Loss]:
    scored = sum(task.final_score is not None for task in tasks)
    lost = defaultdict(list)
    for task in tasks:
        if task.root_cause and task.final_score is not None:
            lost[task.root_cause].append(1 - task.final_score)
    losses = [Loss(root_cause=cause, tasks=len(some), score_lost=fsum(some) / scored) for cause, some in lost.items()]
    return sorted(losses, key=lambda loss: (-loss.score_lost, loss.root_cause))


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fsum(known) / len(known) if known else None


def _tally(values: Iterable[str | None]) -> dict[str, int]:
    return dict(Counter(filter(None, values)).most_common())
