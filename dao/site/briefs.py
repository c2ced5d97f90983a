"""What one part of the site tells the others. It is kept between builds, so that no run has to be read for it."""

from pathlib import Path

from pydantic import BaseModel, Field

from dao.comparing.statistics import PairedStatistics
from dao.comparing.without_doubtful import WithoutDoubtful
from dao.evaluation.cause_ranking import RankedCause
from dao.evidence.health import Check
from dao.reading.overview import RunOverview
from dao.reading.task_views import TaskBrief
from dao.store.checkpoints import Checkpoint


class WantedComparison(BaseModel):
    address: str
    a: dict[str, Path]
    b: dict[str, Path]
    """Each side's runs, by id."""
    holm_p: float | None = None
    all_tasks: bool = False
    is_saved: bool = False
    named_tasks: list[str] = Field(default_factory=list)
    """These three say which tasks get a page of their own. Of a saved comparison, those that changed do."""


class ComparisonBrief(BaseModel):
    address: str
    a: str
    b: str
    sides: tuple[list[str], list[str]]
    result: PairedStatistics
    summary: str
    involves_rerun: bool
    agent_changes: list[str]
    is_stale: bool
    without_doubtful: WithoutDoubtful | None

    @property
    def run_ids(self) -> list[str]:
        return [*self.sides[0], *self.sides[1]]


class TaskBriefs(BaseModel):
    tasks: list[TaskBrief] = Field(default_factory=list)
    waiting: list[Checkpoint] = Field(default_factory=list)


class RunBrief(TaskBriefs):
    overview: RunOverview
    coverage: list[Check]
    has_cohort: bool
    can_be_repeated: bool
    """From its snapshot."""
    makes_plans: bool
    was_guided: bool
    has_picked_tasks: bool
    comparisons: list[WantedComparison]

    @property
    def id(self) -> str:
        return self.overview.run_id


def leading_causes(brief: RunBrief) -> list[tuple[RankedCause, TaskBrief | None]]:
    """The three costliest, each with the task that shows it best."""
    tasks = {task.task_id: task for task in brief.tasks}
    return [(one, tasks.get(one.tasks[0]) if one.tasks else None) for one in brief.overview.causes.causes[:3]]
