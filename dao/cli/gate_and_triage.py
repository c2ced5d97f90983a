"""`dao gate` and `dao triage`"""

from pathlib import Path
from typing import Annotated

import typer

from dao.cli import options
from dao.cli.options import COMMON, CommonFlags, flag, option
from dao.cli.terminal import LogProgress, exit_if_json, print_error, print_json, say, show_progress
from dao.commands import command_line
from dao.wording import count, listing


def gate(
    reference: options.RunReference,
    baseline: Annotated[str | None, option("RUN", "Compare with it; or several, joined by commas.")] = None,
    min_score: Annotated[float | None, option("X", "Fail below this mean score.")] = None,
    max_regressions: Annotated[
        int | None, option("N", "Fail if more tasks got worse. Default: fail if significantly worse.", min=0)
    ] = None,
    ruleset: Annotated[Path | None, option("FILE", "Your own rules, in place of those two.")] = None,
    summary: Annotated[Path | None, option("FILE", "Also add the Markdown to this file.")] = None,
    common: CommonFlags = COMMON,
) -> None:
    """Judge a run for CI. It passes (exit 0), fails (1) or asks for review (3), from measured figures alone."""
    from dao.actions import gate as gating
    from dao.actions.compare import open_sides
    from dao.actions.gate_summary import gate_summary

    judged, *others = open_sides([reference, *([] if baseline is None else [baseline])], common.runs_dir)
    limits = gating.GateLimits(min_score, max_regressions, ruleset)
    report = gating.gate(judged[0], others[0] if others else [], limits, LogProgress(with_notes=False), judged[1:])
    if summary:
        summary.parent.mkdir(parents=True, exist_ok=True)
        with summary.open("a", encoding="utf-8", errors="replace") as file:
            file.write(gate_summary(report) + "\n")
    status = {"pass": 0, "fail": 1, "review": 3}[report.outcome]
    exit_if_json(common.as_json, report, status)
    say(gate_summary(report).rstrip())
    raise typer.Exit(status)


@options.for_each_repeat
def triage(
    reference: options.RunReference,
    binding: Annotated[Path | None, option("FILE", "Says which models answer.")] = None,
    model: Annotated[str | None, option("NAME", "In place of a binding: this model, at MODEL_API_URL.")] = None,
    catalog: Annotated[Path | None, option("DIR", "Your own definitions. Default: around the binding.")] = None,
    task: Annotated[list[str] | None, option("ID", "Only this task; may be repeated.")] = None,
    workers: Annotated[int, option("N", "Tasks to ask about at a time.", min=1, max=64)] = 4,
    no_plans: Annotated[bool, flag("--no-plans", "Draft no rerun plans.")] = False,
    again: Annotated[bool, flag("--again", "Ask again where a kill left it uncertain.")] = False,
    common: CommonFlags = COMMON,
) -> None:
    """Have a model sort a run's failures by cause. It sees no gold. Rerun plans are drafted from its answers."""
    from dao.actions import triage as triaging
    from dao.cli import printing_decisions
    from dao.decisions.batch import BatchOptions

    request = triaging.TriageRequest(binding, model, catalog, task or (), not no_plans, BatchOptions(workers, again))
    with show_progress() as progress:
        result = triaging.triage(common.open_run(reference), request, progress)
    if common.as_json:
        print_json(result)
    elif not result.tasks:
        say(f"{result.run_id} has no failure to triage{' among those tasks' * bool(task)}.")
    else:
        printing_decisions.print_triage(result)
        say(f"\nMade {count(result.calls, 'call')}. These are a model's opinions, not measurements.", "dim")
        if result.is_uncertain:
            say("Add --again to ask about the uncertain ones again.")
        plans = list(dict.fromkeys(one.plan_id for one in result.tasks if one.plan_id))
        words = ("rerun", "list", reference) if plans else ("build",)
        say(f"{f'Rerun plans: {listing(plans, 8)}. ' * bool(plans)}Next: {command_line(common.runs_dir, *words)}")
    if result.stopped_because:
        left = count(len(result.not_reached), "task")
        print_error(f"Triage stopped with {left} left. {result.stopped_because}. The same command goes on from here.")
        raise typer.Exit(2)
    raise typer.Exit(3 if any(one.status not in ("completed", "defaulted") for one in result.tasks) else 0)
