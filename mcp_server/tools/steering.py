"""Tools that answer checkpoints, add reviews, and plan and execute guided reruns."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, Field

from dao.errors import DaoError
from dao.store.masking import excerpt
from dao.store.records import now
from mcp_server.replies import Cursor, Page, Reply, paged
from mcp_server.server import tool
from mcp_server.tools.group import ToolGroup, Wait, Warnings, wait_until
from mcp_server.tools.running import Started, started_reply

if TYPE_CHECKING:
    from dao.reading.reader import RunReader

PlanId = Annotated[str, Field(description="Needed only if several plans are open.")]
Steer = Annotated[str, Field(description="What a rerun's agent is told. Name the method, never a gold value.")]
Control = Annotated[bool, Field(description="Also rerun with no guidance. Without it a gain proves nothing.")]


class Waiting(BaseModel):
    task_id: str
    question: str
    plan: list[str]
    seconds_left: int | None = None
    screening: str | None = None


class Checkpoints(Page):
    status: str | None = None
    waiting: list[Waiting] | None = None
    decided: list[str] | None = None


class Resolved(Reply):
    task_id: str
    accepted: bool
    decision: str


class Added(Reply):
    id: str


class Guidance(BaseModel):
    task_ids: list[str]
    guidance: str
    leaks_gold: bool | None = None


class PlanReport(Page):
    plan_id: str
    status: str
    size: int
    warnings: list[str] | None = None
    tasks: list[Guidance] | None = None


class Steering(ToolGroup):
    @tool()
    def list_checkpoints(self, run_id: str, wait_seconds: Wait = 0, cursor: Cursor = "") -> Checkpoints:
        """Get the plan that waits for review in a guided run, and the earlier decisions. wait_seconds waits for the
        next plan, or for the run to end."""
        from dao.execution.checkpoints import list_checkpoints
        from dao.reading.waiting import needs_no_waiting

        found = self.settings.catalog.find(run_id)
        wait_until(lambda: needs_no_waiting(found.again()), wait_seconds)
        run = found.again()
        reviews = list_checkpoints(run)
        open_ones = [review.checkpoint for review in reviews if review.intervention is None]
        decided = [f"{one.checkpoint.task_id}: {one.intervention}" for one in reversed(reviews) if one.intervention]

        def waiting(checkpoint: Any) -> Waiting:
            left = checkpoint.timeout_seconds - (now() - checkpoint.opened).total_seconds()
            return Waiting(
                task_id=checkpoint.task_id,
                question=excerpt(checkpoint.question, 2000),
                plan=checkpoint.plan.lines(),
                screening=checkpoint.screening and str(checkpoint.screening),
                seconds_left=max(0, round(left)) if checkpoint.timeout_seconds and run.status == "running" else None,
            )

        reply = Checkpoints(status=run.status)
        if open_ones or run.status == "running":
            reply.next = "Answer with resolve_checkpoint." if open_ones else "No plan waits yet."
        return paged(reply, cursor, 20, waiting=(open_ones, waiting), decided=(decided, str))

    @tool(writes=True, destructive=True, idempotent=True)
    def resolve_checkpoint(
        self,
        run_id: str,
        task_id: str,
        action: Literal["approve", "revise", "cancel"],
        instruction: Annotated[str, Field(description="To revise: the agent plans again under this.")] = "",
        steps: Annotated[list[str] | None, Field(description="To revise: your own plan.")] = None,
    ) -> Resolved:
        """Answer a waiting plan. cancel ends that task for good. Only the first answer counts."""
        from dao.execution.checkpoints import answer_checkpoint
        from dao.store.checkpoints import Intervention, Plan

        if action != "revise" and (instruction or steps):
            raise DaoError('instruction and steps belong to the action "revise".')
        plan = Plan(steps=steps) if steps else None
        answer = Intervention(action=action, by="assistant", instruction=instruction or None, plan=plan)
        result = answer_checkpoint(self.settings.catalog.find(run_id).again(), task_id, answer)
        is_live = result.run_is_live
        then = "Wait for the next with list_checkpoints." if is_live else "The run is not live: see resume_run."
        return Resolved(task_id=result.task_id, accepted=result.won, decision=str(result.decision), next=then)

    @tool(writes=True)
    def add_review(
        self,
        run_id: str,
        task_id: str,
        note: Annotated[str, Field(description="For the record.")] = "",
        steer: Steer = "",
        step: int | None = None,
        ruling: Annotated[
            Literal["gold_ok", "gold_wrong"] | None, Field(description="With note as its reason.")
        ] = None,
    ) -> Added:
        """Add a note, steering or a ruling on gold to a task of a finished run. It can't be removed."""
        from dao.review.notes import add_annotation
        from dao.review.rulings import add_ruling, require_only_a_ruling

        if ruling:
            if self.settings.hide_gold:
                raise DaoError("Gold is hidden on this server, so it can't be ruled on.")
            require_only_a_ruling(step, steer)
            run, runs = self.settings.catalog.find(run_id).again(), self.settings.catalog.runs()
            return Added(id=add_ruling(run, task_id, ruling, note, runs, "assistant")[0].id)
        added = add_annotation(self.settings.catalog.find(run_id), task_id, step, note, steer, "assistant")
        return Added(id=added.id, next="plan_rerun gathers all steering." if added.steering else None)

    @tool(writes=True, destructive=True)
    def plan_rerun(
        self,
        run_id: str,
        task_ids: list[str] | None = None,
        select: Literal["failed", "all"] | None = None,
        steer: Annotated[str | None, Field(description="Told to every task of the plan.")] = None,
        without: Annotated[list[str] | None, Field(description="Ids of notes to leave out.")] = None,
        plan_id: PlanId = "",
        cursor: Cursor = "",
        advice: Annotated[bool, Field(description="Add gold-free advice from the run's causes.")] = False,
    ) -> PlanReport:
        """Draft a guided rerun, or edit the plan that has not run, which voids its approval. By default it takes the
        tasks with new steering from add_review."""
        from dao.review.plans import PlanRequest, choose_plan, plan_rerun
        from dao.store.reviews import read_plans

        run = self.settings.catalog.find(run_id)
        if cursor:  # A later page changes nothing.
            plan = choose_plan(run, read_plans(run), plan_id or None, "draft")
        else:
            tasks = task_ids or (), select == "failed", select == "all"
            plan = plan_rerun(
                run, PlanRequest(*tasks, steer, without or (), plan_id or None, by="assistant", advice=advice)
            )
        return _plan_report(self.settings.catalog(run), plan.id, cursor)

    @tool(writes=True, idempotent=True)
    def approve_rerun(self, run_id: str, plan_id: PlanId = "") -> PlanReport:
        """Approve a draft plan as it stands. This is recorded as the assistant's approval, so show the user the plan
        first."""
        from dao.review.plans import approve_rerun

        plan = approve_rerun(self.settings.catalog.find(run_id), plan_id or None, "assistant")
        return PlanReport(plan_id=plan.id, status=plan.status, size=len(plan.tasks), next="execute_rerun runs it.")

    @tool(writes=True, calls_models=True)
    def execute_rerun(
        self,
        run_id: str,
        plan_id: PlanId = "",
        control: Control = True,
        agent: Annotated[str, Field(description="Only for a run that dao didn't launch.")] = "",
    ) -> Started:
        """Run an approved plan, once, as new runs in the background. The source run doesn't change."""
        from dao.actions.detach import detach
        from dao.execution.rerun import RerunRequest, has_own_agent

        run = self.settings.catalog.find(run_id).again()
        permissions, progress = self.settings.permissions, Warnings(self.settings)
        if run.path == self.settings.runs_dir:
            remedy = "Serve the folder above it."
            raise DaoError(f"A rerun goes beside its source, which is outside the runs folder. {remedy}")
        if has_own_agent(run):
            permissions.require_own_agent(run, resuming=False)
        agent_file, dataset = None if has_own_agent(run) else permissions.agent(agent), permissions.dataset_of(run)
        request = RerunRequest(run.path, plan_id or None, control, agent_file, dataset, by="assistant")
        return started_reply(detach(request, progress), progress, "get_cohort")


def _plan_report(reader: "RunReader", plan_id: str, cursor: str) -> PlanReport:
    from dao.comparing.statistics import FEWEST_PAIRS

    plan = next(plan for plan in reader.review().plans if plan.id == plan_id)
    groups: dict[tuple[str, bool | None], list[str]] = {}
    for task in plan.tasks:
        leaks = None if task.leaked_values is None else bool(task.leaked_values)
        groups.setdefault((task.guidance, leaks), []).append(task.task_id)
    checks, is_small = {leaks for _, leaks in groups}, len(plan.tasks) < FEWEST_PAIRS
    warnings = {
        "Some guidance holds gold values, so a gain there proves nothing. Leave it out with `without`.": True in checks,
        "With no gold at hand, some guidance was not checked for leaked answers.": None in checks,
        f"It takes {FEWEST_PAIRS} tasks with a control, over all plans, to test whether guidance helped.": is_small,
    }
    lines = [
        Guidance(task_ids=ids[start : start + 200], guidance=excerpt(text, 4000), leaks_gold=leaks or None)
        for (text, leaks), ids in groups.items()
        for start in range(0, len(ids), 200)
    ]
    reply = PlanReport(plan_id=plan.id, status=plan.status, size=len(plan.tasks))
    reply.warnings = [text for text, applies in warnings.items() if applies] or None
    reply.next = "approve_rerun lets it run." if plan.status == "draft" else "execute_rerun runs it."
    return paged(reply, cursor, tasks=(lines, lambda line: line))
