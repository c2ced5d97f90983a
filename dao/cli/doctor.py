"""`dao doctor`"""

from pathlib import Path
from typing import Annotated

import typer

from dao.cli import options
from dao.cli.options import argument
from dao.cli.terminal import print_json, say

_STYLES = {"ok": "green", "warning": "yellow", "problem": "red", "skipped": "dim"}


def doctor(
    agent: Annotated[Path | None, argument("AGENT.yaml", "Default: agent.yaml, or the model in MODEL_NAME.")] = None,
    dataset: options.DatasetFlags = options.NO_DATASET,
    as_json: options.Json = False,
) -> None:
    """Try the model, the sandbox and the database, and say what to do about each. Exits 1 on a problem.

    It asks the model for one tool call. A server at an http:// address also gets one long prompt.
    """
    from dao.actions.doctor import examine

    checks = examine(agent, dataset.choice())
    if as_json:
        print_json(checks)
    for check in () if as_json else checks:
        say(f"{check.subject} ({check.state}): {check.said}", _STYLES[check.state])
    raise typer.Exit(int(any(check.state == "problem" for check in checks)))
