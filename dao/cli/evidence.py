"""`dao pack` and `dao verify`"""

from pathlib import Path
from typing import Annotated

import typer

from dao.cli import options
from dao.cli.options import COMMON, CommonFlags, argument, flag, option
from dao.cli.terminal import exit_if_json, say, say_each, show_progress
from dao.commands import as_typed, command_line
from dao.reading.disclosure import Disclosure
from dao.wording import count, listing

_RESULTS = {
    "intact": "Intact: nothing has changed since the pack was made.",
    "newer": "Intact, with later additions that the pack doesn't cover. `dao pack` would take them in.",
    "stale": "Stale: the pack is not of the present evaluation, so don't rely on its claims. Run `dao pack` again.",
    "failed": "Failed: the evidence is not what was packed.",
}


@options.for_each_repeat
def pack(
    reference: options.RunReference,
    zip_file: Annotated[Path | None, option("--zip FILE", "Also bundle it with the artifacts and the site.")] = None,
    hide_gold: Annotated[bool, flag("--hide-gold", "Leave out gold and what could reveal it.")] = False,
    common: CommonFlags = COMMON,
) -> None:
    """Write a run's evidence pack. It has what may be claimed, what may not, and every file's digest."""
    from dao.actions.pack import export_pack

    with show_progress() as progress:
        result = export_pack(common.open_run(reference), Disclosure.of(hide_gold), zip_file, progress)
    exit_if_json(common.as_json, result)
    for title, lines in (
        ("The evidence allows", [claim.statement for claim in result.claims.allowed]),
        ("It doesn't allow", [f"“{claim.statement}” {claim.reason}" for claim in result.claims.unsupported]),
        ("Missing", result.missing),
    ):
        if lines:
            say(title, "bold")
            say("".join(f"- {line}\n" for line in lines))
    say(f"Wrote {as_typed(result.text)} and its JSON, over {count(result.artifacts, 'artifact')}.")
    say(f"Root digest: {result.root_digest}")
    if bundle := result.zip:
        gold = " It holds gold; --hide-gold leaves that out." * bundle.holds_gold
        say(f"\nWrote {bundle.path}.{gold}")
        say(f"Root digest of the zip, to publish with it: {bundle.root_digest}")
        withheld = [line.split(": ")[0] for line in bundle.withheld]
        for label, files in (("Masked", bundle.masked), ("Withheld", withheld)):
            if files:
                say(f"{label}, in whole or part: {listing(files)}; bundle.json lists them.")
    check = (
        command_line(None, "verify", str(zip_file)) if zip_file else command_line(common.runs_dir, "verify", reference)
    )
    say(f"\nNext: {check}")


def verify(
    reference: Annotated[str, argument("PATH", "A run, or a zip from dao pack, unpacked or not.")],
    expect: Annotated[str | None, option("DIGEST", "The root digest that you were told.")] = None,
    dataset: options.DatasetFlags = options.NO_DATASET,
    metric: Annotated[str | None, option("NAME", "The module:function that scored it.")] = None,
    common: CommonFlags = COMMON,
) -> None:
    """Check an evidence pack. It recomputes the digests, the scores and the claims, and exits 1 if any is wrong."""
    from dao.evidence import verify as verification

    report = verification.verify(reference, common.runs_dir, dataset.choice(), expect, metric)
    status = 1 if report.result == "failed" else 0
    exit_if_json(common.as_json, report, status)
    for finding in report.findings:
        detail = f": {finding.detail}" * bool(finding.detail)
        say(f"{finding.kind}: {finding.path}{detail}", "red" if finding.is_problem else "yellow")
    say(_RESULTS[report.result], "bold")
    digests, tasks = count(report.artifacts, "digest"), count(report.rescored_tasks, "task")
    say(f"Checked {digests}, rescored {tasks} and recomputed {count(report.recomputed_claims, 'claim')}.")
    say_each(report.unchecked, "yellow")
    if report.root_digest:
        say(f"Root digest: {report.root_digest}")
    say(report.cannot_show, "dim")
    raise typer.Exit(status)
