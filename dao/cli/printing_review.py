"""Notes and rerun plans as they look in a terminal."""

from dao.cli.options import CommonFlags
from dao.cli.terminal import exit_if_json, print_section, print_table, say, say_each
from dao.comparing.statistics import FEWEST_PAIRS
from dao.review.notes import ReviewListing
from dao.store.links import rerun_folders
from dao.store.masking import one_line
from dao.store.reviews import RerunPlan
from dao.store.run import RunFolder
from dao.wording import count, listing


def print_reviews(review: ReviewListing) -> None:
    if review.points:
        rows = ([p.task_id, str(p.step_index), p.kind.replace("_", " "), p.summary] for p in review.points)
        print_table(["Task", "Step", "Review point", ""], rows, wrapping=[3])
    say_each(review.missing, "yellow")
    rulings = (
        [one.task_id, f"{one.verdict.replace('_', ' ')} ({one.by})", one.state, one.reason] for one in review.rulings
    )
    print_section(["Task", "Ruling", "State", "Reason"], rulings, wrapping=[3])
    say()
    if not review.annotations:
        say("There are no notes yet.")
        return
    notes = (
        [note.id, note.task_id, str(note.step_index or ""), f"{kind} ({note.by})", text]
        for note in review.annotations
        for kind, text in (("note", note.note), ("steering", note.steering))
        if text
    )
    print_table(["Id", "Task", "Step", "Kind", "Text"], notes, wrapping=[4])


def print_plan(plan: RerunPlan) -> None:
    ran = f", as {listing(list(rerun_folders(plan).values()))}" if plan.execution else ""
    say(f"{plan.id}: {plan.status}{ran}; {count(len(plan.tasks), 'task')}", "bold")
    rows = ([task.task_id, ", ".join(task.annotations), task.guidance] for task in plan.tasks)
    print_table(["Task", "From", "Guidance"], rows, wrapping=[1, 2])
    for task in plan.tasks:
        if task.leaked_values:
            values = listing([f"“{one_line(value, 60)}”" for value in task.leaked_values])
            warning = f"Warning: the guidance for {task.task_id} gives away gold: {values}."
            say(f"{warning} A gain there proves nothing.", "yellow")
    if not plan.execution and any(task.leaked_values for task in plan.tasks):
        say("To leave a note's steering out, plan again with --without ID.", "yellow")
    if not plan.execution and len(plan.tasks) < FEWEST_PAIRS:
        say(f"It takes {FEWEST_PAIRS} tasks with a control, over all plans, to test whether guidance helped.", "dim")
    if unchecked := listing([task.task_id for task in plan.tasks if task.leaked_values is None]):
        say(f"With no gold at hand, the guidance for {unchecked} was not checked for leaked answers.", "yellow")


def report_plan(plan: RerunPlan, run: RunFolder, reference: str, common: CommonFlags) -> None:
    """Prints the plan and the command to type next, or only the plan's JSON."""
    exit_if_json(common.as_json, plan)
    print_plan(plan)
    needs_agent = ["--agent", "AGENT.yaml"] * (run.manifest is None)
    words = {
        "draft": ["rerun", "approve", reference, plan.id],
        "approved": ["rerun", "run", reference, plan.id, "--control", *needs_agent],
        "executed": ["cohort", reference],
    }
    common.suggest(*words[plan.status])
