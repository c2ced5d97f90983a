"""The pages that span runs: the Overview, the lists of runs and tasks, and each task across runs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dao import wording
from dao.analysis.ranking import Place, rank_runs
from dao.analysis.runs import RunOverview
from dao.analysis.tasks import TaskLine, costliest_first
from dao.evaluation.summary import Loss
from dao.site import addresses
from dao.site.charts import Bar, bar_chart
from dao.site.comparison_pages import ComparisonPage
from dao.site.renderer import Renderer
from dao.store.names import natural_order


@dataclass
class TaskHistory:
    """One question in every run that has it. Datasets reuse ids, so an id may have several."""

    task_id: str
    question: str | None
    attempts: list[tuple[RunOverview, TaskLine]] = field(default_factory=list)

    @property
    def unaided(self) -> list[TaskLine]:
        """Reruns were picked for failing, and may have had help."""
        return [line for run, line in self.attempts if not run.rerun_of]

    @property
    def scored(self) -> int:
        return sum(line.score is not None for line in self.unaided)

    @property
    def perfect(self) -> int:
        return sum(line.bucket == "perfect" for line in self.unaided)

    @property
    def usual_cause(self) -> str | None:
        causes = Counter(line.root_cause for line in self.unaided if line.root_cause)
        return causes.most_common(1)[0][0] if causes else None


def write_index_pages(
    renderer: Renderer,
    runs: Sequence[RunOverview],
    tasks: Mapping[str, Sequence[TaskLine]],
    comparisons: Sequence[ComparisonPage],
) -> None:
    rankings = rank_runs(runs)
    lead, lead_is_newest = _lead(rankings)
    failures = costliest_first(tasks[lead.run.run_id], lead.run.summary) if lead else []
    first_of_each_cause = {task.root_cause: task for task in reversed(failures) if task.root_cause}
    renderer.page(
        "overview",
        addresses.OVERVIEW,
        "Overview",
        runs=runs,
        lead=lead,
        lead_is_newest=lead_is_newest,
        costs=_costs(lead)[:3] if lead else [],
        examples=first_of_each_cause,
        rankings=[
            (places, bar_chart([*map(_bar, places)], "Score, with 95% interval", is_score=True)) for places in rankings
        ],
        unranked=[run for run in runs if run.standing is None and not run.rerun_of],
        comparisons=[page for page in comparisons if not page.result.involves_rerun],
    )
    renderer.page("run_list", addresses.RUN_LIST, "Run Intelligence", runs=runs)

    histories: dict[str, dict[str | None, TaskHistory]] = defaultdict(dict)
    for run in runs:
        for line in tasks[run.run_id]:
            if line.status != "absent":
                history = histories[line.task_id].setdefault(line.question, TaskHistory(line.task_id, line.question))
                history.attempts.append((run, line))
    for task_id, by_question in histories.items():
        address = addresses.task_across_runs(task_id)
        renderer.page("task_across_runs", address, task_id, task_id=task_id, histories=list(by_question.values()))
    hardest_first = sorted(
        (history for by_question in histories.values() for history in by_question.values()),
        key=lambda h: (h.perfect / h.scored if h.scored else 2, -h.scored, natural_order(h.task_id)),
    )
    renderer.page("task_list", addresses.TASK_LIST, "Task Intelligence", histories=hardest_first)


def _lead(rankings: list[list[Place]]) -> tuple[Place | None, bool]:
    """The newest ranked run if they all say when they ran, or else the best one."""
    places = [place for ranking in rankings for place in ranking]
    dated = {place.run.started: place for place in places if place.run.started}
    if places and all(place.run.started for place in places):
        return dated[max(dated)], True
    return (places[0] if places else None), False


def _costs(place: Place) -> list[Loss]:
    """The run's losses as its rank sees them, where a task that it lacks costs a whole point."""
    summary, standing = place.run.summary, place.standing
    assert summary is not None
    losses = list(summary.failure_analysis.score_lost)
    if not summary.all_tasks and (lacking := standing.scorable_tasks - standing.covered_tasks):
        losses.append(Loss(root_cause="not_run", tasks=lacking, score_lost=lacking / standing.covered_tasks))
    return sorted(losses, key=lambda loss: -loss.score_lost)


def _bar(place: Place) -> Bar:
    return Bar(
        place.run.run_id, place.standing.score, wording.score(place.standing.score, 3), interval=place.standing.ci95
    )
