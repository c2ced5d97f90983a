"""The entry point, and the one place where errors become messages and exit statuses."""

import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from dao import __version__
from dao.cli import (
    auditing,
    checkpoints,
    comparing,
    deciding,
    doctor,
    evidence,
    explaining,
    gate_and_triage,
    import_and_export,
    inspecting,
    mcp,
    rerunning,
    running,
    score_and_build,
)
from dao.cli.options import flag, with_flag_groups
from dao.cli.terminal import print_error
from dao.errors import DaoError

_JOBS = {
    "Start here": ("demo", "report", "run", "build"),
    "See why tasks failed": ("runs", "show", "explain", "audit", "ask", "serve", "mcp"),
    "Tell whether a change helped, and prove it": ("compare", "gate", "pack", "verify"),
    "Set up, and manage runs": ("init", "doctor", "dataset", "eval", "resume", "cancel"),
    "Work with other tools' traces": ("import", "collect", "export"),
    "Steer an agent, and try again": ("review", "rerun", "cohort", "checkpoint"),
    "Have a model judge": ("triage", "decide"),
}


class _GroupedByJob(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        in_order = [name for names in _JOBS.values() for name in names]
        return [*in_order, *(name for name in self.commands if name not in in_order)]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for job, names in _JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(f"{name:10}", self.commands[name].get_short_help_str(200)) for name in names])


app = typer.Typer(
    cls=_GroupedByJob,
    help="Score a text-to-SQL or data-analysis agent, and find why each task failed.",
    epilog="New here? Try: dao demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _add_commands(group: typer.Typer, **commands: Callable[..., None]) -> None:
    for name, command in commands.items():
        group.command(name.removesuffix("_"))(with_flag_groups(command))


def _add_group(name: str, about: str) -> typer.Typer:
    group = typer.Typer(help=about, no_args_is_help=True)
    app.add_typer(group, name=name)
    return group


_add_commands(app, demo=score_and_build.demo, report=score_and_build.report, init=import_and_export.init)
_add_commands(app, run=running.run, resume=running.resume, cancel=running.cancel, eval=score_and_build.evaluate)
app.command("eval-baseline", hidden=True)(with_flag_groups(score_and_build.evaluate))
_add_commands(app, build=score_and_build.build, serve=score_and_build.serve, runs=inspecting.runs, show=inspecting.show)
_add_commands(app, explain=explaining.explain, audit=auditing.audit)
_add_commands(app, compare=comparing.compare, cohort=comparing.cohort, ask=comparing.ask)
_add_commands(app, pack=evidence.pack, verify=evidence.verify, gate=gate_and_triage.gate, triage=gate_and_triage.triage)
_add_commands(app, doctor=doctor.doctor)
_add_commands(app, import_=import_and_export.import_, collect=import_and_export.collect)
_add_commands(app, export=import_and_export.export, mcp=mcp.mcp)

_checkpoint = _add_group("checkpoint", "Review the plans of a guided run.")
_add_commands(_checkpoint, list=checkpoints.list_)
_add_commands(_checkpoint, approve=checkpoints.approve, revise=checkpoints.revise, cancel=checkpoints.cancel)
_review = _add_group("review", "Add notes, steering and rulings on gold to a finished run.")
_add_commands(_review, add=rerunning.add_review, list=rerunning.list_review)
_rerun = _add_group("rerun", "Run tasks again with a reviewer's steering.")
_add_commands(_rerun, plan=rerunning.plan, approve=rerunning.approve, run=rerunning.run_plan, list=rerunning.list_plans)
_decide = _add_group("decide", "Write and run your own questions for a judging model.")
_add_commands(_decide, list=deciding.list_, show=deciding.show, bind=deciding.bind, pin=deciding.pin)
_add_commands(_decide, validate=deciding.validate, run=deciding.run)
_add_commands(_decide, sensitivity=deciding.sensitivity, calibrate=deciding.calibrate)
_add_commands(_add_group("dataset", "Check a dataset's questions and gold."), check=inspecting.check)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"dao {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
    debug: Annotated[bool, flag("--debug", "Show tracebacks. It may stand anywhere on the line.")] = False,
) -> None:
    pass


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Arguments and file names are decoded before we start, so only a restart makes them UTF-8.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "dao", *sys.argv[1:]])
    if sys.argv[1:2] in (
        ["build"],
        ["serve"],
        ["report"],
    ):  # They fork for each core, where the threads of NumPy would only spin.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # The default spends a seventh of the start-up on looking for garbage among imports.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if asked := [command for command in app.registered_commands if [command.name] == sys.argv[1:2]]:
        app.registered_commands, app.registered_groups = asked, []  # Typer would otherwise prepare every command.
    try:
        app([argument for argument in sys.argv[1:] if argument != "--debug"], prog_name="dao")
    except Exception as error:
        if "--debug" in sys.argv:
            raise
        if isinstance(error, DaoError):
            print_error(str(error))
        elif isinstance(error, OSError):
            print_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        else:
            print_error(f"dao itself failed with {type(error).__name__}: {error}. Add --debug for the traceback.")
        sys.exit(2)
    finally:
        gc.freeze()  # Or Python would search every object for garbage as it exits.
