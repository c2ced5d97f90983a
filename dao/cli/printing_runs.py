"""The table of runs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dao.cli.terminal import print_section, print_table, say
from dao.reading.overview import RunOverview
from dao.wording import UNKNOWN, interval, listing, score

if TYPE_CHECKING:
    from dao.comparing.repeats import RepeatedRun


def print_runs(runs: Sequence[RunOverview]) -> None:
    scored_on = [run.summary and f"{run.summary.dataset}; {run.summary.settings}" for run in runs]
    scorings = list(dict.fromkeys(filter(None, scored_on)))
    rows, has_audit = [], any(run.audit for run in runs)
    for run, scoring in zip(runs, scored_on, strict=True):
        overall = run.summary.overall if run.summary else None
        footnote = f" [{scorings.index(scoring) + 1}]" if scoring and len(scorings) > 1 else ""
        figures = [f"{overall.perfect_tasks:,}", score(overall.average_score) + footnote] if overall else [UNKNOWN] * 2
        standing = f"{score(run.standing.score)} over {run.standing.scorable_tasks:,}" if run.standing else UNKNOWN
        audited = [score(run.audit.score_without_doubtful if run.audit else None)] * has_audit
        rows.append([run.run_id, f"{run.tasks:,}", *figures, *audited, standing, _remarks(run)])
    header = ["Run", "Tasks", "Perfect", "Score", *["Without doubtful"] * has_audit, "Whole dataset", "Notes"]
    print_table(header, rows, wrapping=[0, len(header) - 1])
    for number, scoring in enumerate(scorings, 1):
        say(f"[{number}] {scoring}" if len(scorings) > 1 else f"Scored on {scoring}.", "dim")


def print_repeats(run: "RepeatedRun") -> None:
    say(f"\n{run.in_words}", "bold")
    rows = ([str(it.k), score(it.pass_at_k), interval(it.pass_at_k_ci95), score(it.pass_all_k)] for it in run.chances)
    print_section(["Tries, k", "pass@k", "95% interval", "pass^k"], rows)
    if run.chances:
        say("pass@k is the chance that one of k tries at a task is perfect, and pass^k that all are.", "dim")
        say(f"Perfect only in some repeats: {listing(run.flaky_tasks, 12) or 'no task'}.")


def _remarks(run: RunOverview) -> str:
    remarks = {
        str(run.status): run.status not in (None, "finished"),
        str(run.rerun_of): run.rerun_of,
        "not a whole run": run.cut_short,
        "scripted": run.scripted,
        f"from {run.imported_from}": run.imported_from,
        "score out of date": run.stale,
        "damaged": run.damage,
        "not scored": not run.summary,
    }
    return ", ".join(remark for remark, applies in remarks.items() if applies)
