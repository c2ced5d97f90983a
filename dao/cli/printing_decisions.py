"""Decisions as they look in a terminal."""

from typing import TYPE_CHECKING, Any

import yaml

from dao.cli.terminal import print_table, say
from dao.store.files import to_json
from dao.store.judgments import Triage
from dao.wording import UNKNOWN, count, listing, number, percent, score

if TYPE_CHECKING:
    from dao.decisions.engine import Decided
    from dao.decisions.profiles import Profiles
    from dao.decisions.variants import SensitivityReport


def print_document(content: dict[str, Any], as_json: bool) -> None:
    text = (
        to_json(content, indent=2)
        if as_json
        else yaml.safe_dump(content, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)
    )
    print(text.rstrip())


def print_decided(decided: "Decided") -> None:
    result = decided.result.spec
    outcome = "" if result.status in ("error", "cancelled") else f"{to_json(result.outcome)}: "
    why = f"by {listing(result.matched_rules, 8)}" if result.reason == "none" else result.reason
    say(f"{outcome}{result.status}, {why}", "bold")
    rows = [
        [
            alias,
            UNKNOWN if one.value is None else str(one.value),
            score(one.uncertainty.confidence if one.uncertainty else None),
            one.status if one.reason == "none" else one.reason,
            one.served_model or UNKNOWN,
        ]
        for alias, one in ((alias, one.spec) for alias, one in result.evaluations.items())
    ]
    if rows:
        print_table(["Evaluation", "Value", "Confidence", "Status", "Model"], rows)
    calls = "replayed, with no call" if decided.replayed else count(decided.calls, "call")
    say(f"Invocation {result.invocation_id}: {calls}.", "dim")


def print_triage(triage: Triage) -> None:
    top = f"Closeness, of {len(triage.levels) - 1}" if triage.levels else "Closeness"
    rows = (
        [
            "" if position else f"{cause or 'not sorted'} ({len(tasks)})",
            task.task_id,
            number(task.closeness),
            percent(task.guidance_helps),
            task.problem or " ".join(filter(None, [task.action, task.plan_id and f"({task.plan_id})"])),
        ]
        for cause, tasks in triage.groups()
        for position, task in enumerate(tasks)
    )
    print_table(["Cause", "Task", top, "Guidance helps", "Next"], rows, wrapping=[4])


def print_sensitivity(report: "SensitivityReport") -> None:
    say(f"{count(report.results, 'stored result')} of {report.ruleset}; {count(report.calls, 'call')} made.", "bold")
    rows = (
        [
            one.id,
            *(f"{figure:,}" for figure in (one.flipped, one.unchanged, one.unreplayable, one.not_evaluated)),
            "; ".join(f"{times:,} × {change}" for change, times in one.changes.items()),
        ]
        for one in report.variants
    )
    print_table(["Variant", "Flipped", "Unchanged", "Unreplayable", "Not evaluated", "Changes"], rows, wrapping=[5])
    say("This shows association, and authorises nothing.", "dim")


def print_profiles(report: "Profiles") -> None:
    from dao.decisions.profiles import FEWEST_LABELS

    rows = [
        [
            str(one.decision),
            one.served_model or UNKNOWN,
            f"{one.n:,}",
            score(one.brier, 3),
            score(one.calibration_error, 3),
        ]
        for one in report.profiles
    ]
    if rows:
        print_table(["Definition", "Served model", "n", "Brier", "Calibration error"], rows)
    else:
        say("No stored answer has a label. A run gets them from its scores, and for triage from its guided reruns.")
    say(f"Left out for lack of a label or a stated chance: {count(report.unlabelled, 'answer')}.", "dim")
    if any(one.n < FEWEST_LABELS for one in report.profiles):
        say(f"A profile of fewer than {FEWEST_LABELS} makes no confidence `measured`.", "dim")
