"""Writes the reference in commands.md from the command line's own help. `make docs` runs it."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import typer

from dao.cli.main import app

PAGE = Path(__file__).with_name("commands.md")
MARK = "<!-- make_commands.py writes the rest. -->\n"
SHARED = ("--runs", "--dataset", "--task-root", "--gold-root", "--json")


def commands(name: str = "dao", command: Any = None) -> Iterator[tuple[str, Any]]:
    command = command or typer.main.get_command(app)
    if not hasattr(command, "commands"):
        yield name, command
    for child, inner in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {child}", inner)


def spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        name = parameter.metavar + "..." * (parameter.nargs == -1)
        return str(name if parameter.required else f"[{name}]")
    value = parameter.metavar or "|".join(get_args(parameter.type_descriptor.annotation))
    return f"{', '.join([*parameter.opts, *parameter.secondary_opts])} {value}".strip()


def meaning(parameter: Any) -> str:
    has_default = parameter.default not in (None, False, Path()) and not parameter.required
    return str(parameter.help + f" Default: {parameter.default}." * has_default)


def in_markdown(text: str) -> str:
    return re.sub(r"(?<![`\w])--[a-z-]+", r"`\g<0>`", text)


def section(name: str, command: Any) -> str:
    shown = [parameter for parameter in command.params if not parameter.hidden]
    shared = [one for one in shown if one.opts[0] in SHARED and not one.multiple]
    usage = [spelling(one) for one in shown if one.param_type_name == "argument" or one.required]
    rows = [
        f"| `{spelling(one).replace('|', ' or ')}` | {in_markdown(meaning(one))} |"
        for one in shown
        if one not in shared
    ]
    parts = [
        f"## {name}",
        f"`{' '.join([name, *usage])}`" * bool(usage),
        in_markdown(inspect.cleandoc(command.help)),
        "\n".join(["| Argument | Meaning |", "|---|---|", *rows]) * bool(rows),
        f"Shared flags: {', '.join(f'`{one.opts[0]}`' for one in shared)}." * bool(shared),
    ]
    return "\n\n".join(filter(None, parts))


def page() -> str:
    sections = [section(name, command) for name, command in commands() if not command.hidden]
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
