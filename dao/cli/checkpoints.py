"""`dao checkpoint`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from dao.cli import options
from dao.cli.options import COMMON, CommonFlags, argument, option
from dao.cli.terminal import exit_if_json, say, say_each
from dao.commands import command_line

TaskId = Annotated[str | None, argument("TASK", "Default: the task that is waiting.")]
Instruction = Annotated[str | None, option("TEXT", "Have the agent plan again, under this.")]


def list_(reference: options.RunReference, task_id: TaskId = None, common: CommonFlags = COMMON) -> None:
    """Show the plan that waits, and the answers to the others."""
    from dao.cli import printing
    from dao.execution.checkpoints import list_checkpoints

    run = common.open_live_run(reference)
    reviews = list_checkpoints(run, task_id)
    exit_if_json(common.as_json, reviews)
    waiting = [review.checkpoint for review in reviews if review.intervention is None]
    say_each(f"{review.checkpoint.task_id}: {review.intervention}" for review in reviews if review.intervention)
    for checkpoint in waiting:
        printing.print_plan(checkpoint)
        approve = command_line(common.runs_dir, "checkpoint", "approve", run.id, checkpoint.task_id)
        say(f"\nNext: {approve}, or revise or cancel in place of approve")
    if not waiting:
        say(f"No plan is waiting{f'; the run is {run.status}' if run.status else ''}.")


def approve(reference: options.RunReference, task_id: TaskId = None, common: CommonFlags = COMMON) -> None:
    """Let the task go on with its plan."""
    _answer(reference, task_id, common, action="approve")


def revise(
    reference: options.RunReference,
    task_id: TaskId = None,
    instruction: Instruction = None,
    plan: Annotated[Path | None, option("FILE", "Your own plan, with a step on each line.")] = None,
    common: CommonFlags = COMMON,
) -> None:
    """Correct the plan."""
    from dao.execution.checkpoints import read_plan

    _answer(reference, task_id, common, action="revise", instruction=instruction, plan=plan and read_plan(plan))


def cancel(reference: options.RunReference, task_id: TaskId = None, common: CommonFlags = COMMON) -> None:
    """End this task. The run goes on."""
    _answer(reference, task_id, common, action="cancel")


def _answer(reference: str, task_id: str | None, common: CommonFlags, **answer: Any) -> None:
    from dao.execution.checkpoints import answer_checkpoint
    from dao.store.checkpoints import Intervention

    run = common.open_live_run(reference)
    result = answer_checkpoint(run, task_id, Intervention(by="human", **answer))
    exit_if_json(common.as_json, result, 0 if result.won else 1)
    if not result.won:
        say(f"Too late: the plan of {result.task_id} was already {result.decision}.")
        raise typer.Exit(1)
    say(f"{result.task_id}: {result.decision}.")
    common.suggest(*(("checkpoint", "list") if result.run_is_live else ("resume",)), run.id)
