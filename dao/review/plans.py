"""`dao rerun plan` and `approve`: gathers steering into a plan, which only runs as it was approved."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from dao.datasets.dataset import Dataset
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError
from dao.evaluation.cause_ranking import rank_causes
from dao.evaluation.explanations import read_explanations, still_true
from dao.evaluation.stored import load_evaluation, remembered_dataset
from dao.notices import Notice, joined
from dao.review.gold_check import leaks_by_dataset, leaks_by_evaluation, merged_leaks
from dao.review.notes import next_id
from dao.review.texts import storable_text
from dao.store import names, reviews
from dao.store.files import digest_json
from dao.store.names import natural_order
from dao.store.records import UNDER_WAY
from dao.store.reviews import Annotation, Approval, Author, PlannedTask, RerunPlan, RerunPlans
from dao.store.run import RunFolder
from dao.traces.attempt import read_attempt
from dao.wording import listing, suggest

# At four bytes a character, this still fits Linux's limit for one environment variable.
LONGEST_GUIDANCE = 30_000


@dataclass(frozen=True)
class PlanRequest:
    tasks: Sequence[str] = ()
    failed: bool = False
    everything: bool = False
    steering: str | None = None
    """For every task of the plan. The empty string takes it away."""
    without: Sequence[str] = ()
    plan_id: str | None = None
    new: bool = False
    dataset: DatasetChoice = field(default_factory=DatasetChoice)
    by: Author = "human"
    advice: bool = False
    """Adds general advice, drafted from the run's causes, to the steering for every task."""


def plan_rerun(run: RunFolder, request: PlanRequest) -> RerunPlan:
    """Edits the newest plan that has not run, or else begins one."""
    if source := run.origin:
        raise DaoError(f"{run.id} is itself a rerun. Add the steering to its source, {source.run}, and plan there.")
    if request.new and request.plan_id:
        raise DaoError("Give either a plan to edit or --new.")
    if request.advice:
        is_for_failures = request.failed or not (request.tasks or request.everything or request.plan_id)
        request = replace(
            request, failed=is_for_failures, steering="\n".join(filter(None, [request.steering, _advice(run)]))
        )
    steering = [annotation for annotation in reviews.read_annotations(run) if annotation.steering]
    for unknown in sorted(set(request.without) - {annotation.id for annotation in steering}):
        raise DaoError(Notice("unknown_steering", run=run.id, id=repr(unknown)))
    chosen, remembered = _chosen_tasks(run, request), remembered_dataset(run)
    dataset = request.dataset.open(remembered) if request.dataset else remembered

    with reviews.editing_record(run, names.RERUN_PLANS, RerunPlans) as stored:
        plan = _plan_to_edit(run, stored.plans, request)
        shared = plan.shared_steering if plan and request.steering is None else storable_text(run, request.steering)
        left_out = sorted({*request.without, *(plan.left_out if plan else ())}, key=natural_order)
        steering = [annotation for annotation in steering if annotation.id not in left_out]
        task_ids = chosen or _tasks_with_new_steering(stored.plans, plan, steering, shared)
        if not task_ids:
            raise DaoError(Notice("no_new_steering", run=run.id))
        tasks = _planned_tasks(run, task_ids, steering, shared, dataset)
        if plan is None:
            new_id = next_id("plan", (other.id for other in stored.plans))
            plan = RerunPlan(id=new_id, by=request.by, tasks=tasks, shared_steering=shared, left_out=left_out)
            stored.plans.append(plan)
        elif (tasks, shared, left_out) != (plan.tasks, plan.shared_steering, plan.left_out):
            approved_guidance = plan.guidance
            plan.tasks, plan.shared_steering, plan.left_out = tasks, shared, left_out
            if plan.guidance != approved_guidance:
                plan.status, plan.approval = "draft", None
    return plan


def _advice(run: RunFolder) -> str:
    if (stored := load_evaluation(run)) is None:
        raise DaoError(Notice("gate_unscored", run=run.id))
    explanations = still_true(read_explanations(run), stored.record, stored.tasks)
    if advice := rank_causes(list(stored.tasks.values()), explanations, 0).advice:
        return advice
    raise DaoError(f"No cause in {run.id} is one that advice to the agent could help with.")


def approve_rerun(run: RunFolder, plan_id: str | None = None, by: Author = "human") -> RerunPlan:
    with reviews.editing_record(run, names.RERUN_PLANS, RerunPlans) as stored:
        plan = choose_plan(run, stored.plans, plan_id, "draft")
        if plan.status == "draft":
            plan.status, plan.approval = "approved", Approval(by=by, digest=digest_json(plan.guidance))
    return plan


def choose_plan(run: RunFolder, plans: Sequence[RerunPlan], plan_id: str | None, preferred: str) -> RerunPlan:
    """A plan that has not run: the one named, or else the only one with the preferred status."""
    if not plans:
        raise DaoError(Notice("run_has_no_plan", run=run.id))
    if plan_id is None:
        fitting = [plan for plan in plans if plan.status == preferred]
        if len(fitting) > 1:
            raise DaoError(f"Several plans are {preferred}. Name one of {listing([plan.id for plan in fitting], 8)}.")
        plan = (fitting or [plan for plan in plans if plan.status != "executed"] or plans)[-1]
    else:
        by_id = {plan.id: plan for plan in plans}
        if plan_id not in by_id:
            raise DaoError(f"The run {run.id} has no plan {plan_id!r}. {suggest(plan_id, list(by_id))}")
        plan = by_id[plan_id]
    if plan.execution:
        raise DaoError(Notice("plan_has_run", plan=plan.id, rerun=plan.execution.guided_run))
    return plan


def _plan_to_edit(run: RunFolder, plans: Sequence[RerunPlan], request: PlanRequest) -> RerunPlan | None:
    if request.plan_id:
        return choose_plan(run, plans, request.plan_id, "draft")
    return None if request.new else next((plan for plan in reversed(plans) if plan.status != "executed"), None)


def _chosen_tasks(run: RunFolder, request: PlanRequest) -> list[str]:
    for task_id in request.tasks:
        run.require_task(task_id)
    chosen = [*request.tasks, *(run.task_ids if request.everything else ())]
    if request.failed:
        stored = load_evaluation(run)
        for task_id in run.task_ids:
            metrics = stored.tasks.get(task_id) if stored else None
            if metrics and metrics.final_score is not None:
                has_failed = metrics.bucket != "perfect" and metrics.status not in UNDER_WAY
            else:
                has_failed = not (attempt := read_attempt(run, task_id)).answered and attempt.status not in UNDER_WAY
            chosen += [task_id] * has_failed
        if not chosen:
            unknown = [] if stored else [Notice("failures_unknown")]
            raise DaoError(joined([f"No task of {run.id} is known to have failed.", *unknown]))
    return chosen


def _tasks_with_new_steering(
    plans: Sequence[RerunPlan], edited: RerunPlan | None, steering: Sequence[Annotation], shared: str | None
) -> list[str]:
    taken = {note for plan in plans for task in plan.tasks for note in task.annotations}
    taken |= {note for plan in plans for note in plan.left_out}
    steered = {annotation.task_id for annotation in steering}
    kept = [task.task_id for task in (edited.tasks if edited else ()) if shared or task.task_id in steered]
    return [*kept, *(annotation.task_id for annotation in steering if annotation.id not in taken)]


def _planned_tasks(
    run: RunFolder, task_ids: Sequence[str], steering: Sequence[Annotation], shared: str | None, dataset: Dataset | None
) -> list[PlannedTask]:
    by_task: dict[str, list[Annotation]] = {task_id: [] for task_id in sorted(task_ids, key=natural_order)}
    for annotation in steering:
        by_task.get(annotation.task_id, []).append(annotation)
    if not shared and (bare := [task_id for task_id, annotations in by_task.items() if not annotations]):
        raise DaoError(Notice("no_steering", tasks=listing(bare)))
    tasks = []
    for task_id, annotations in by_task.items():
        guidance = "\n".join(dict.fromkeys(filter(None, [shared, *(note.steering for note in annotations)])))
        if len(guidance) > LONGEST_GUIDANCE:
            length, limit = f"{len(guidance):,}", f"{LONGEST_GUIDANCE:,}"
            raise DaoError(Notice("long_guidance", task=task_id, length=length, limit=limit))
        leaks = merged_leaks(leaks_by_dataset(dataset, task_id, guidance), leaks_by_evaluation(run, task_id, guidance))
        ids = [note.id for note in annotations]
        tasks.append(PlannedTask(task_id=task_id, guidance=guidance, annotations=ids, leaked_values=leaks))
    return tasks
