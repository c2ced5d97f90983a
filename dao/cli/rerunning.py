"""`dao review` and `dao rerun`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dao.cli import options, running
from dao.cli.options import COMMON, CommonFlags, argument, flag, option
from dao.cli.terminal import exit_if_json, say
from dao.commands import command_line
from dao.errors import DaoError
from dao.wording import listing

if TYPE_CHECKING:
    from dao.store.run import RunFolder

PlanId = Annotated[str | None, argument("PLAN", "Default: the plan that has not run yet.")]


def add_review(
    reference: options.RunReference,
    task_id: Annotated[str, argument("TASK", "A task's id.")],
    step: Annotated[int | None, option("N", "The step that it is about, from 1.")] = None,
    note: Annotated[str | None, option("TEXT", "For the record. No agent sees it.")] = None,
    steer: Annotated[str | None, option("TEXT", "What to tell the agent in a rerun.")] = None,
    gold_ok: Annotated[bool, flag("--gold-ok", "Rule that its gold is right. --note gives the reason.")] = False,
    gold_wrong: Annotated[bool, flag("--gold-wrong", "Rule that its gold is wrong. --note gives the reason.")] = False,
    answer_right: Annotated[
        bool, flag("--answer-right", "Settle that its sentence is right, and score again.")
    ] = False,
    answer_wrong: Annotated[
        bool, flag("--answer-wrong", "Settle that its sentence is wrong, and score again.")
    ] = False,
    common: CommonFlags = COMMON,
) -> None:
    """Add a note or steering to a task or one of its steps, rule on its gold, or settle its answer.

    A ruling holds for every run on that gold, until the gold changes. It changes no score.
    """
    from dao.review.notes import add_annotation
    from dao.review.rulings import add_ruling, require_only_a_ruling
    from dao.store.runs import find_runs

    if gold_ok + gold_wrong + answer_right + answer_wrong > 1:
        raise DaoError("Give only one of --gold-ok, --gold-wrong, --answer-right and --answer-wrong.")
    if answer_right or answer_wrong:
        if note or steer:
            add_annotation(common.open_run(reference), task_id, step, note, steer)
        _settle(common.open_run(reference), task_id, answer_right, common)
        return
    if gold_ok or gold_wrong:
        require_only_a_ruling(step, steer)
        run, runs = common.open_run(reference), find_runs(common.runs_dir)
        ruling, others = add_ruling(run, task_id, "gold_ok" if gold_ok else "gold_wrong", note, runs, "human")
        exit_if_json(common.as_json, ruling)
        effect = "no longer counts as doubtful" if gold_ok else "counts as doubtful"
        say(f"Ruled: the gold of {task_id} {effect} in {listing([run.id, *others], 5)}, until it changes.")
        common.suggest("show", reference)
        return
    added = add_annotation(common.open_run(reference), task_id, step, note, steer)
    exit_if_json(common.as_json, added)
    words = ("rerun", "plan") if added.steering else ("review", "list")
    say(f"Added {added.id} to {task_id}.\n\nNext: {command_line(common.runs_dir, *words, reference)}")


def _settle(run: "RunFolder", task_id: str, is_right: bool, common: CommonFlags) -> None:
    from dao.actions.score import EvaluationOptions, evaluate_run
    from dao.actions.settle import settle_by_hand
    from dao.wording import score

    settlement = settle_by_hand(run, task_id, is_right, "human")
    summary = evaluate_run(run, EvaluationOptions(keep=True)).summary
    exit_if_json(common.as_json, settlement)
    verdict = "right" if is_right else "wrong"
    say(f"Settled: the answer to {task_id} is {verdict}. {run.id} now scores {score(summary.overall.average_score)}.")


@options.for_each_repeat
def list_review(
    reference: options.RunReference,
    task_id: Annotated[str | None, argument("TASK", "Default: every task.")] = None,
    common: CommonFlags = COMMON,
) -> None:
    """Show the steps that are worth a look, and the notes and rulings so far."""
    from dao.cli import printing_review
    from dao.review.notes import list_reviews

    review = list_reviews(common.open_run(reference), task_id)
    exit_if_json(common.as_json, review)
    printing_review.print_reviews(review)
    common.suggest("review", "add", reference, task_id or "TASK", "--steer", "TEXT")


def plan(
    reference: options.RunReference,
    plan_id: PlanId = None,
    task: Annotated[list[str] | None, option("ID", "This task; may be repeated.")] = None,
    failed: Annotated[bool, flag("--failed", "Every task that isn't perfect.")] = False,
    everything: Annotated[bool, flag("--all", "Every task.")] = False,
    steer: Annotated[str | None, option("TEXT", "Tell this to all of the plan's tasks.")] = None,
    advice: Annotated[bool, flag("--advice", "Tell them general advice, drafted from the run's causes.")] = False,
    without: Annotated[list[str] | None, option("ID", "Leave out this note's steering.")] = None,
    new: Annotated[bool, flag("--new", "Begin another plan, though one has not run yet.")] = False,
    dataset: options.DatasetFlags = options.NO_DATASET,
    common: CommonFlags = COMMON,
) -> None:
    """Gather steering into a draft plan, or edit the plan. By default it takes the tasks that have new steering."""
    from dao.cli import printing_review
    from dao.review.plans import PlanRequest, plan_rerun

    run = common.open_run(reference)
    request = PlanRequest(
        task or (), failed, everything, steer, without or (), plan_id, new, dataset.choice(), advice=advice
    )
    printing_review.report_plan(plan_rerun(run, request), run, reference, common)


def approve(reference: options.RunReference, plan_id: PlanId = None, common: CommonFlags = COMMON) -> None:
    """Let a plan run as it now stands."""
    from dao.cli import printing_review
    from dao.review.plans import approve_rerun

    run = common.open_run(reference)
    printing_review.report_plan(approve_rerun(run, plan_id), run, reference, common)


def run_plan(
    reference: options.RunReference,
    plan_id: PlanId = None,
    control: Annotated[bool, flag("--control", "Also rerun the tasks with no guidance.")] = False,
    agent: Annotated[Path | None, option("AGENT.yaml", "For a run that dao didn't make.")] = None,
    workers: running.Workers = None,
    sandbox: running.Sandbox = None,
    detach: running.Detach = False,
    dataset: options.DatasetFlags = options.NO_DATASET,
    common: CommonFlags = COMMON,
) -> None:
    """Execute an approved plan as a new run, and score it."""
    from dao.execution.rerun import RerunRequest

    given = {name: value for name, value in (("workers", workers), ("sandbox", sandbox)) if value}
    request = RerunRequest(common.open_run(reference).path, plan_id, control, agent, dataset.choice(), given)
    running.run_and_report(request, detach, common.as_json)


def list_plans(reference: options.RunReference, common: CommonFlags = COMMON) -> None:
    """Show a run's plans."""
    from dao.cli import printing_review
    from dao.reading.review import list_plans

    run = common.open_run(reference)
    plans = list_plans(run)
    exit_if_json(common.as_json, plans)
    for earlier in plans[:-1]:
        printing_review.print_plan(earlier)
        say()
    if plans:
        printing_review.report_plan(plans[-1], run, reference, common)
    else:
        say(f"{run.id} has no rerun plan.\n\nNext: {command_line(common.runs_dir, 'rerun', 'plan', reference)}")
