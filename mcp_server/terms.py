"""Notices name commands and flags. An assistant has tools and arguments instead."""

from dao.notices import worded

TERMS = {
    "`dao review add RUN TASK --steer TEXT`": "add_review",
    "`dao review add`": "add_review",
    "`dao review list`": "get_task",
    "`dao rerun plan`": "plan_rerun",
    "`dao rerun approve`": "approve_rerun",
    "`dao eval`": "evaluate_run",
    "`dao explain`": "evaluate_run",
    "`dao explain --seconds N`": "The user's dao explain --seconds N",
    "`dao explain --replay`": "The user's dao explain --replay",
    "--explain-seconds": "this call",
    "`dao report`": "the user's dao report",
    "`dao audit`": "audit_run",
    "--audit-seconds": "this call",
    "`dao show`": "get_run or get_steps",
    "`dao compare`": "compare_runs",
    "`dao cohort`": "get_cohort",
    "`dao run`": "launch_run",
    "dao cancel": "cancel_run",
    "`dao resume`": "resume_run",
    "--task, --failed or --all": "task_ids or select",
    "--instruction TEXT or --plan FILE": "instruction or steps",
    "--against RUN": "against",
    "--agent AGENT.yaml": "agent",
    "--all-tasks": "all_tasks",
    "--baseline RUN": "baseline",
    "--min-score X": "min_score",
    "--min-score": "min_score",
    "--max-regressions": "max_regressions",
    "--cohort": "cohort",
    "--control": "control",
    "--dataset PATH": "dataset",
    "--database FILE_OR_URL": "--database to dao mcp",
    "--guided": "guided",
    "--note TEXT": "note",
    "--steer TEXT": "steer",
    "--step": "step",
    "--task": "task_id",
    "--without ID": "without",
    "Give it as --metric": "The user can do so once, with dao eval --metric",
    "--show-gold": "show_gold",
}


def in_tool_terms(message: str, hide_gold: bool = True) -> str:
    """Only warnings and errors can quote gold, so only their callers need to say whether they may."""
    return worded(message, TERMS, hide_gold)
