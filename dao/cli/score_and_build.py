"""Commands that write: demo, report, eval, build and serve. Each imports only what it uses, for a quick start."""

from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Annotated

from dao.cli import options
from dao.cli.options import COMMON, DEFAULT_RUNS, RUN_HELP, CommonFlags, argument, flag, option
from dao.cli.terminal import LogProgress, exit_if_json, say, say_each, show_progress
from dao.commands import command_line
from dao.errors import DaoError
from dao.reading.disclosure import WITH_GOLD, Disclosure
from dao.wording import count, listing

References = Annotated[list[str] | None, argument("RUN", "Default: every run.")]
Out = Annotated[Path, option("DIR", "The site's folder.")]
Baseline = Annotated[str | None, option("RUN", "The run that the Overview holds the newest one against.")]
Title = Annotated[str | None, option("TEXT", "The site's name.")]
HideGold = Annotated[bool, flag("--hide-gold", "Leave out gold, diffs and what quotes them.")]
ShowGold = Annotated[bool, flag("--show-gold", "Put gold back into a site that was built without.")]
_AUDIT_HELP = "For finding doubtful gold and lucky passes, in all. Default: 60; 0 skips that."
AuditSeconds = Annotated[float | None, option("S", _AUDIT_HELP, min=0, max=86_400, envvar="DAO_AUDIT_SECONDS")]


def demo(
    out: Annotated[Path, option("DIR", "Gets runs/, site/, sql/ and a copy of examples/.")] = Path("artifacts/demo"),
    as_json: options.Json = False,
) -> None:
    """Run, score and publish the examples, with no key or network.

    A second demo replaces the files of the first, and keeps runs that you added.
    """
    from dao.actions.demo import run_demo
    from dao.cli import printing_runs

    with show_progress(with_notes=False) as progress:
        result = run_demo(out, progress)
    exit_if_json(as_json, result)
    printing_runs.print_runs(result.runs)
    say(f"\nSee why each task failed: {command_line(result.runs_dir, 'show', result.runs[0].run_id)}")
    say(f"See whether guidance helped: {command_line(result.runs_dir, 'cohort', result.runs[0].run_id)}")
    say(f"See queries with planted mistakes, scored against gold SQL: {result.sql.page.resolve().as_uri()}")
    say(f"See a run that a real model made: {result.recorded.page.resolve().as_uri()}")
    say(f"Open {result.site.index.resolve().as_uri()}")


def report(
    paths: Annotated[list[Path], argument("PATH", "Predictions, anything else that dao import takes, or runs.")],
    scoring: options.ScoringFlags = options.NO_SCORING,
    out: Out = Path("artifacts/site"),
    title: Title = None,
    hide_gold: HideGold = False,
    show_gold: ShowGold = False,
    explain_seconds: options.ExplainSeconds = None,
    audit_seconds: AuditSeconds = None,
    common: CommonFlags = COMMON,
) -> None:
    """Import, score, explain, audit and build in one go, and say what cost each run the most.

    The same file again changes nothing, and a changed file makes a new run. The site has the earlier runs too.
    """
    from dao.actions.report import report
    from dao.cli import printing
    from dao.site.build import SiteOptions
    from dao.store.records import AUDIT_SECONDS, EXPLAIN_SECONDS

    site = SiteOptions(out, title, Disclosure.asked(hide_gold, show_gold))
    seconds = EXPLAIN_SECONDS if explain_seconds is None else explain_seconds
    auditing = AUDIT_SECONDS if audit_seconds is None else audit_seconds
    with show_progress() as progress:
        made = report(paths, common.runs_dir, site, scoring.evaluation(), progress, seconds, auditing)
    exit_if_json(common.as_json, made)
    say_each([*made.imports, *made.updates])
    for run in made.runs:
        say()
        if run.summary:
            printing.print_summary(run.summary, run, run.scripted, most_causes=3)
        else:
            say(f"{run.run_id} has no gold, and is not scored. {run.imported_scores_in_words}".strip())
    ids = [run.run_id for run in made.runs]
    if len(ids) == 1 and ids[0] in made.earlier:
        ids.insert(0, made.earlier[ids[0]])
    common.suggest("compare" if len(ids) > 1 else "show", *ids)
    say(f"Open {made.page.resolve().as_uri()}")


def evaluate(
    references: Annotated[list[str], argument("RUN", RUN_HELP)],
    scoring: options.ScoringFlags = options.NO_SCORING,
    judge: Annotated[bool, flag("--judge", "Call a model for unclear sentences, and geval and rag metrics.")] = False,
    agent: Annotated[Path | None, option("AGENT.yaml", "Take the metrics and the judge from this file.")] = None,
    common: CommonFlags = COMMON,
) -> None:
    """Score runs, and diagnose every task that isn't perfect.

    Each call starts from the default settings, not an earlier call's. --json prints summary_metrics.json, or a list of
    them. A run whose questions are not the dataset's keeps its earlier evaluation. `dao eval-baseline` is the same.
    """
    from dao.actions.score import evaluate_runs
    from dao.cli import printing
    from dao.config.loader import load_agent
    from dao.reading.reader import RunReader
    from dao.store.runs import select_runs

    runs, config = select_runs(references, common.runs_dir), load_agent(agent).config if agent else None
    with show_progress() as progress:
        scored, errors = evaluate_runs(runs, replace(scoring.evaluation(), judge=judge, agent=config), progress)
    if errors:
        others = [f"The others were scored: {listing([one.summary.run_id for one in scored])}."] * bool(scored)
        raise DaoError("\n".join([*map(str, errors.values()), *others]))
    exit_if_json(
        common.as_json, scored[0].summary if len(references) == len(runs) == 1 else [one.summary for one in scored]
    )
    for run, (summary, metrics) in zip(runs, scored, strict=True):
        printing.print_summary(summary, RunReader(run.again(), WITH_GOLD).heading, run.is_scripted)
        printing.print_metrics(metrics)
        say()
    show, explain = (command_line(common.runs_dir, word, references[0]) for word in ("show", "explain"))
    say(f"Next: {explain}, {show}, or {command_line(common.runs_dir, 'build', *references)}")


def build(
    references: References = None,
    out: Out = Path("artifacts/site"),
    title: Title = None,
    hide_gold: HideGold = False,
    show_gold: ShowGold = False,
    baseline: Baseline = None,
    evaluate: Annotated[bool, flag("--evaluate", "First score the runs that are unscored or out of date.")] = False,
    scoring: options.ScoringFlags = options.NO_SCORING,
    common: CommonFlags = COMMON,
) -> None:
    """Compile runs into a static site.

    The dataset and scoring flags belong to --evaluate. Without any, a run that is scored again keeps its earlier
    settings; with any, the others take their defaults. A run that can't be scored is built as it is, with a warning.
    """
    from dao.actions.build import publish
    from dao.site.build import SiteOptions
    from dao.store.runs import select_runs

    evaluation = scoring.evaluation() if evaluate else None
    if not evaluate and (any(astuple(scoring)) or scoring.penalty is not None):
        raise DaoError("A build alone scores nothing, so the dataset and scoring flags need --evaluate.")
    site_options = SiteOptions(out, title, Disclosure.asked(hide_gold, show_gold), common.runs_dir, baseline)
    with show_progress() as progress:
        runs = select_runs(references or (), common.runs_dir, progress)
        site = publish(runs, site_options, evaluation, progress)
    exit_if_json(common.as_json, site)
    holds_gold = not site.gold_hidden and len(site.unscored_runs) < site.runs
    gold = " The site holds gold; --hide-gold leaves that out." * holds_gold
    say(f"Built {count(site.runs, 'run')} and {count(site.tasks, 'task')}.{gold}")
    remedy = (
        "" if evaluate else " If there is gold, add --evaluate, and --dataset PATH for runs that don't know theirs."
    )
    for label, ids, hint in (
        ("Not scored", site.unscored_runs, remedy),
        ("Scores out of date", site.stale_runs, remedy),
        ("Unreadable", site.unreadable_tasks, " Their pages say why."),
    ):
        if ids:
            say(f"{label}: {listing(ids, 5)}.{hint}")
    say(f"Open {site.index.resolve().as_uri()}")


def serve(
    references: References = None,
    port: Annotated[int, option("N", "On 127.0.0.1; 0 picks one.", min=0, max=65535)] = 8000,
    out: Out = Path("artifacts/site"),
    title: Title = None,
    hide_gold: HideGold = False,
    show_gold: ShowGold = False,
    baseline: Baseline = None,
    runs_dir: options.RunsDir = DEFAULT_RUNS,
) -> None:
    """Serve the site, and keep it up to date as the runs go on."""
    from dao.actions.serve import serve
    from dao.site.build import SiteOptions

    def ready(address: str) -> None:
        say(f"Serving {address} until Ctrl-C.")

    site = SiteOptions(out, title, Disclosure.asked(hide_gold, show_gold), runs_dir, baseline)
    with suppress(KeyboardInterrupt):
        serve(references or (), runs_dir, site, port, LogProgress(with_notes=True), ready)
