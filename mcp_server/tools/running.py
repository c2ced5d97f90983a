"""Tools that start, stop and score runs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field

from dao.errors import DaoError
from mcp_server.replies import Reply
from mcp_server.server import tool
from mcp_server.tools.group import ToolGroup, Warnings, rounded

if TYPE_CHECKING:
    from dao.store.run import RunFolder

_EXPLAIN_SECONDS = 20  # A client waits only so long for a reply.
_MOST_WARNINGS = 8
FreeQuestion = Annotated[str, Field(description="One free-form task, in place of a dataset.", max_length=20_000)]
AllTasks = Annotated[bool | None, Field(description="Count the dataset's tasks that the run lacks as 0.")]


class Started(Reply):
    run_id: str
    status: str | None = None
    tasks: int
    control_run_id: str | None = None
    warnings: list[str] | None = None


class Score(BaseModel):
    run_id: str
    scoring: str
    scored_tasks: int
    score: float | None = None
    dataset_score: float | None = None
    perfect: int


class Scored(Reply):
    runs: list[Score]
    warnings: list[str] | None = None


class Running(ToolGroup):
    @tool(writes=True, calls_models=True)
    def launch_run(
        self,
        agent: str = "",
        dataset: str = "",
        task_ids: list[str] | None = None,
        limit: Annotated[int, Field(ge=1)] | None = None,
        question: FreeQuestion = "",
        context: Annotated[list[str] | None, Field(description="The question's files or folders.")] = None,
        guided: Annotated[bool, Field(description="Pause each task for a review of its plan.")] = False,
        checkpoint_timeout: Annotated[int, Field(ge=0, description="Seconds until a plan goes on; 0 is never.")] = 600,
        idempotency_key: Annotated[str, Field(description="The same key gives the same run, not a second.")] = "",
    ) -> Started:
        """Start a run in the background, and get its id at once. It outlives this server, and is scored when it ends.
        agent and dataset are names from list_runs, needed only where there are several. Default: every task."""
        from dao.actions.detach import detach_once
        from dao.datasets.free_form import FreeFormTask
        from dao.datasets.layouts import DatasetChoice
        from dao.execution.start import RunRequest

        permissions, progress = self.settings.permissions, Warnings(self.settings)
        if question and (dataset or task_ids or limit):
            raise DaoError("Give either question, or dataset with task_ids and limit.")
        if context and not question:
            raise DaoError("context belongs to question.")
        if task_ids == []:
            raise DaoError("task_ids is empty. Leave it out to run every task.")
        timeout = checkpoint_timeout if guided else None
        arguments = {"tasks": task_ids, "limit": limit, "guided": guided, "checkpoint_timeout": timeout}
        has_dataset = not question and (dataset or permissions.datasets)
        request = RunRequest(
            agent_file=permissions.agent(agent),
            dataset=permissions.dataset(dataset) if has_dataset else DatasetChoice(),
            runs_dir=self.settings.runs_dir,
            free_form=FreeFormTask(question, permissions.context(context or [])) if question else None,
            arguments={name: value for name, value in arguments.items() if value is not None},
        )
        run = detach_once(request, idempotency_key or None, progress)
        return started_reply([run], progress, "list_checkpoints" if guided else "get_run")

    @tool(writes=True, destructive=True, idempotent=True)
    def cancel_run(self, run_id: str) -> Started:
        """Stop a live run. Its finished steps are kept, and resume_run can go on with it."""
        from dao.execution.resume import cancel_run

        return started_reply([cancel_run(self.settings.catalog.find(run_id).again())], Warnings(self.settings))

    @tool(writes=True, idempotent=True, calls_models=True)
    def resume_run(self, run_id: str, retry_errors: bool = False) -> Started:
        """Go on with a stopped run, in the background. retry_errors also redoes tasks whose model request failed."""
        from dao.actions.detach import detach
        from dao.execution.resume import ResumeRequest

        run, progress = self.settings.catalog.find(run_id).again(), Warnings(self.settings)
        self.settings.permissions.require_own_agent(run)
        request = ResumeRequest(run.path, self.settings.permissions.dataset_of(run), retry_errors=retry_errors)
        return started_reply(detach(request, progress), progress, "get_run")

    @tool(writes=True, destructive=True, idempotent=True)
    def evaluate_run(
        self,
        run_id: Annotated[str, Field(description="Several may be joined by commas.")],
        dataset: str = "",
        metric: Annotated[
            str | None, Field(description="columns, table, result, answer, spider, bird, or own.")
        ] = None,
        penalty: Annotated[float | None, Field(description="For extra columns; 0.1 by default.")] = None,
        name_rule: bool | None = None,
        all_tasks: AllTasks = None,
        keep_distinct: bool | None = None,
        tolerance: str | None = None,
    ) -> Scored:
        """Score a run and explain its failures, replacing any earlier evaluation. A setting that you leave out
        stays as it was. Runs can be compared only if they were scored alike."""
        from dao.actions.explain import ExplainOptions, explain_in_passing
        from dao.actions.score import EvaluationOptions, evaluate_run
        from dao.evaluation.stored import remembered_dataset

        reply, progress = Scored(runs=[]), Warnings(self.settings)
        for reader in self.settings.catalog.side(run_id):
            run = reader.run.again()
            permissions, kept = self.settings.permissions, None if dataset else remembered_dataset(run)
            choice = permissions.own_dataset(kept) if kept else permissions.dataset(dataset)
            options = EvaluationOptions(
                choice,
                metric,
                penalty,
                name_rule,
                all_tasks,
                keep_distinct=keep_distinct,
                tolerance=tolerance,
                keep=True,
                may_import=False,
            )
            summary = evaluate_run(run, options, progress).summary
            explain_in_passing([run], ExplainOptions(choice, run_seconds=_EXPLAIN_SECONDS), progress)
            overall = summary.overall
            scoring = f"{summary.dataset}; {summary.settings}{'; all tasks' * summary.all_tasks}"
            figures = {"scored_tasks": overall.scored_tasks, "perfect": overall.perfect_tasks}
            reply.runs.append(
                Score(
                    run_id=run.id,
                    scoring=scoring,
                    score=rounded(overall.average_score),
                    dataset_score=rounded(summary.dataset_score),
                    **figures,
                )
            )
        reply.warnings = progress.messages[:_MOST_WARNINGS] or None
        return reply


def started_reply(runs: Sequence["RunFolder"], progress: Warnings, then: str | None = None) -> Started:
    """The reply about a run and its control, if any. `then` is the tool that follows their progress."""
    return Started(
        run_id=runs[0].id,
        status=runs[0].status,
        tasks=len(runs[0].task_ids),
        control_run_id=runs[1].id if len(runs) > 1 else None,
        warnings=progress.messages[:_MOST_WARNINGS] or None,
        next=then and f"Follow it with {then} and wait_seconds.",
    )
