"""Everything that a user's program may rely on, a line for each."""

import asyncio
import dataclasses
import inspect
import json
import runpy
from pathlib import Path

from mcp import Client
from mcp.server import MCPServer

import dao
from dao.config.editor_schema import agent_schema
from mcp_server.main import observatory
from mcp_server.settings import Settings
from mcp_server.solving import solver
from tests.project import ROOT

REFERENCE = runpy.run_path(str(ROOT / "docs/make_commands.py"))


def command_line():
    for name, command in REFERENCE["commands"]():
        yield name
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        for number, one in enumerate(arguments, 1):
            yield f"{name}: argument {number}{' required' * one.required}{' repeated' * (one.nargs == -1)}"
        for one in command.params:
            for flag in (*one.opts, *one.secondary_opts) if one not in arguments else ():
                yield f"{name} {flag}{' VALUE' * (not one.is_flag)}{' required' * one.required}"


def fields(schema):
    for kind, part in {"": schema, **schema.get("$defs", {})}.items():
        for name, about in part.get("properties", {}).items():
            yield f"{kind}.{name}".lstrip("."), name in part.get("required", ()), about


async def mcp(prefix, server):
    lines = []
    # A client is told only each reply's own keys.
    replies = {tool.name: tool.output_schema for tool in await MCPServer.list_tools(server)}
    async with Client(server) as client:
        for tool in (await client.list_tools()).tools:
            lines.append(f"{prefix} {tool.name}")
            for name, required, about in fields(tool.input_schema):
                default = f" = {json.dumps(about['default'])}" if "default" in about else ""
                lines.append(f"{prefix} {tool.name} takes {name}{default}{' required' * required}")
            lines += (f"{prefix} {tool.name} gives {name}" for name, _, _ in fields(replies[tool.name] or {}))
        lines += (f"{prefix} resource {one.uri}" for one in (await client.list_resources()).resources)
        templates = (await client.list_resource_templates()).resource_templates
        lines += (f"{prefix} resource {one.uri_template}" for one in templates)
        for prompt in (await client.list_prompts()).prompts:
            lines.append(f"{prefix} prompt {prompt.name}({', '.join(one.name for one in prompt.arguments or ())})")
    return lines


def python(name, thing):
    yield f"python {name}"
    if inspect.isfunction(thing):
        parameters = (one for one in inspect.signature(thing).parameters.values() if one.name != "self")
        for number, one in enumerate(parameters, 1):
            place = "keyword" if one.kind == one.KEYWORD_ONLY else f"argument {number}"
            yield f"python {name}: {place} {one.name}{'' if one.default is one.empty else f' = {one.default!r}'}"
    elif dataclasses.is_dataclass(thing):
        members = dict.fromkeys(one.name for one in dataclasses.fields(thing)) | dict(vars(thing))
        for member, value in members.items():
            yield from python(f"{name}.{member}", value) if not member.startswith("_") else ()


def interface(runs: Path):
    settings = Settings(runs, runs.parent / "out", [ROOT / "examples/nycflights"])
    return sorted(
        {
            *command_line(),
            *asyncio.run(mcp("mcp", observatory(settings))),
            *asyncio.run(mcp("mcp --solve", solver(settings))),
            *(line for name in dao.__all__ for line in python(name, getattr(dao, name))),
            *(f"agent.yaml {name}{' required' * required}" for name, required, _ in fields(agent_schema())),
        }
    )
