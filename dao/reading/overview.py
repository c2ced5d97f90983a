"""A run at a glance: for `dao runs`, `dao show` and the site."""

from datetime import datetime
from math import fsum

from pydantic import BaseModel, Field

from dao import wording
from dao.evaluation.cause_ranking import CauseRanking
from dao.evaluation.intervals import wilson
from dao.evaluation.stored import StoredEvaluation
from dao.evaluation.summary import Summary
from dao.metrics.metric import MetricSettings
from dao.reading.audit import AuditSummary
from dao.store.imports import StatedScore
from dao.store.records import ASSISTANT_AGENT, UNDER_WAY, Arm, GitState, RunStatus, StopCause
from dao.store.run import RunFolder

_STOP_REASONS = {
    "ctrl_c": "Ctrl-C was pressed.",
    "cancelled": "it was told to stop.",
    "refused": "the model's endpoint can't be used.",
    "error": "an error ended it.",
}


class DatasetScore(BaseModel):
    """A run's score over all of its dataset's tasks, those that it lacks as 0. Only such scores can be ranked."""

    dataset: str
    dataset_digest: str
    settings: MetricSettings
    scorer_version: int
    score: float
    ci95: tuple[float, float] | None
    covered_tasks: int
    scorable_tasks: int


class RerunOf(BaseModel):
    run: str
    plan: str
    arm: Arm

    def __str__(self) -> str:
        return f"{self.arm} rerun of {self.run}"


class RunOverview(BaseModel):
    run_id: str
    status: RunStatus | None
    stopped_by: StopCause | None
    stop_reason: str | None
    started: datetime | None
    agent: str | None
    model: str | None
    scripted: bool
    sandbox: str | None
    tasks: int
    summary: Summary | None
    standing: DatasetScore | None
    """A rerun has none, since its tasks were picked. Nor has a run whose reviewer gave gold away."""
    rerun_of: RerunOf | None
    stale: str | None
    """Why the evaluation no longer describes the run."""
    damage: list[str]
    causes: CauseRanking = CauseRanking()
    audit: AuditSummary | None = None
    imported_from: str | None = None
    imported_scores: dict[str, float | None] = Field(default_factory=dict)
    """The mean of each score that its source gave."""
    stated_scores: dict[str, StatedScore] = Field(default_factory=dict)
    """Its source's own figures."""
    git: GitState | None = None
    """Of the agent's folder, when the run began."""
    cut_short: str | None = None
    """Completes “its source …”, for an import that is not a whole run."""
    by_an_assistant: bool = False
    """Through `dao mcp --solve`."""
    repeat_of: str | None = None
    """The name that stands for all the repeats of its group."""
    source_version: tuple[str, int] | None = Field(default=None, exclude_if=lambda version: version is None)
    """The name of the file that it was imported from, and how often that had been imported by then."""

    @property
    def flaw(self) -> str | None:
        """Completes “it …”, if its score is not that of a whole run as it is now."""
        if self.status not in (None, "finished"):
            return "is still running" if self.status == "running" else "was stopped before its end"
        return "is not a whole run" if self.cut_short else "has a score that is out of date" if self.stale else None

    @property
    def why_unranked(self) -> str:
        if self.summary is None:
            return self.imported_scores_in_words or "It has not been evaluated."
        if self.rerun_of:
            return "It is a rerun, whose tasks a reviewer picked."
        if self.status not in (None, "finished"):
            return f"It {self.flaw}."
        if self.summary.overall.scored_tasks:
            return "A reviewer's guidance holds gold values."
        has_failed = self.summary.failure_analysis.metric_errors
        return "Its metric failed." if has_failed else "None of its tasks has usable gold."

    @property
    def imported_scores_in_words(self) -> str:
        figures, reasons = [], []
        for name, mean in self.imported_scores.items():
            stated = self.stated_scores.get(name)
            figures.append(f"{name} {wording.score(stated.value if stated else mean)}")
            if stated and wording.score(stated.value) != wording.score(mean):
                own = f"the plain mean of this run's tasks is {wording.score(mean)}"
                reasons.append(f"That figure for {name} is its {stated.how}; {own}.")
        scored = "Its source scored it" if not self.cut_short else "Over those alone"
        sentences = [f"This is not a whole run: its source {self.cut_short}."] * bool(self.cut_short)
        return " ".join([*sentences, *[f"{scored}: {wording.listing(figures, 5)}."] * bool(figures), *reasons[:3]])


def describe_run(
    run: RunFolder,
    evaluation: StoredEvaluation | None,
    damage: list[str],
    was_told_gold: bool,
    causes: CauseRanking,
    audit: AuditSummary | None,
) -> RunOverview:
    manifest, origin = run.manifest, run.origin
    attempt = manifest.attempts[-1] if manifest else None
    scores = run.imported.scores if run.imported else {}
    stopped_by = attempt.stopped_by if attempt else None
    return RunOverview(
        run_id=run.id,
        status=run.status,
        stopped_by=stopped_by,
        stop_reason=f"{_STOP_REASONS[stopped_by]} {attempt.detail or ''}".strip() if attempt and stopped_by else None,
        started=run.started,
        agent=run.made_by.agent if run.made_by else None,
        model=run.made_by.model if run.made_by else None,
        scripted=run.is_scripted,
        sandbox=manifest.sandbox if manifest else None,
        tasks=len(run.task_ids),
        summary=evaluation.summary if evaluation else None,
        git=run.config.metadata.git if run.config else None,
        standing=_dataset_score(evaluation) if evaluation and not origin and not was_told_gold else None,
        rerun_of=RerunOf(run=origin.run, plan=origin.plan, arm=origin.arm) if origin else None,
        stale=None,
        damage=damage,
        causes=causes,
        audit=audit,
        stated_scores={name: one.stated for name, one in scores.items() if one.stated},
        cut_short=run.imported.cut_short if run.imported else None,
        by_an_assistant=bool(run.config and run.config.metadata.agent_config.get("type") == ASSISTANT_AGENT),
        repeat_of=run.id.rpartition("-r")[0] or None if run.made_by and run.made_by.repeat else None,
        source_version=(run.imported.name, run.imported.version or 1) if run.imported and run.imported.name else None,
        imported_from=run.imported.source_format if run.imported else None,
        imported_scores={name: one.mean for name, one in scores.items()},
    )


def _dataset_score(evaluation: StoredEvaluation) -> DatasetScore | None:
    record = evaluation.record
    ended = (task for task in evaluation.tasks.values() if task.status not in ("absent", *UNDER_WAY))
    scores = [task.final_score for task in ended if task.final_score is not None]
    if not scores or not record.scorable_tasks:
        return None
    return DatasetScore(
        dataset=record.dataset.name,
        dataset_digest=record.dataset_digest,
        settings=record.settings,
        scorer_version=record.scorer_version,
        score=fsum(scores) / record.scorable_tasks,
        ci95=wilson(fsum(scores), record.scorable_tasks),
        covered_tasks=len(scores),
        scorable_tasks=record.scorable_tasks,
    )
