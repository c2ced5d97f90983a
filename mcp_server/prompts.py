"""Ready requests that a client offers its user."""

from dao.store.files import to_json
from mcp_server.server import Server


def add_prompts(server: Server, read_only: bool) -> None:
    @server.prompt(description="Find out why a run's tasks failed, and what to fix first.")
    def triage_run(run_id: str = "latest") -> str:
        return (
            f"Triage the run {to_json(run_id)}. Call get_run, and for each of its costliest causes read one task with "
            "get_task, and with get_steps where the diagnosis isn't enough. Then give the causes by score lost, "
            "each with its tasks, the step where it went wrong, a citation and one concrete fix. Propose steering that "
            "names no gold value, and change nothing until I agree."
        )

    @server.prompt(description="Write a short, honest brief of a run for a judge.")
    def brief_judge(run_id: str = "latest") -> str:
        claims = "get_run and get_cohort" if read_only else "export_evidence"
        return (
            f"Brief a judge on the run {to_json(run_id)} in under 250 words. Call {claims}. State only what the "
            "evidence allows, with its figures, intervals and citations. Then say what it doesn't show, and how "
            "the judge can check it with `dao verify`."
        )

    def review_checkpoint(run_id: str = "latest") -> str:
        return (
            f"Review the plan that waits in the run {to_json(run_id)}. Call list_checkpoints with wait_seconds. "
            "Check that it covers each part of the question, uses its definitions, keeps ties, and returns only "
            "the columns that are asked for. Tell me whether you would approve, revise or cancel it, and why; "
            "once I agree, call resolve_checkpoint."
        )

    if not read_only:
        server.prompt(description="Check the plan that waits at a checkpoint.")(review_checkpoint)
