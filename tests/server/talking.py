"""A real MCP client, with calls that read like functions."""

import asyncio
import functools
import os
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from mcp_server.main import observatory
from mcp_server.replies import CAP
from mcp_server.settings import Settings
from tests.project import strict_json


def in_a_loop(test):
    return functools.wraps(test)(lambda *arguments, **named: asyncio.run(test(*arguments, **named)))


class Assistant:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        (content,) = result.content
        assert not result.is_error, content.text
        assert len(content.text) <= CAP
        read = strict_json(content.text)
        if not isinstance(read.get("output", ""), str):  # A model gets a tool's table as JSON, and not inside a string.
            assert read.pop("output") == strict_json(result.structured_content["output"])
            read["output"] = result.structured_content["output"]
        assert read == result.structured_content
        return result.structured_content

    async def refused(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        assert len(result.content[0].text) <= CAP
        return result.content[0].text

    async def pages(self, tool, **arguments):
        pages = [await self(tool, **arguments)]
        while cursor := pages[-1].get("next_cursor"):
            pages.append(await self(tool, **arguments, cursor=cursor))
        return pages

    async def read(self, uri):
        (content,) = (await self.client.read_resource(uri)).contents
        assert len(content.text) <= CAP
        return content.text

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}


@asynccontextmanager
async def in_process(project, **settings):
    async with Client(observatory(Settings(project.runs, project.root / "out", **settings))) as client:
        yield Assistant(client)


@asynccontextmanager
async def over_stdio(project, *flags, env=None, **options):
    """Started in another folder and with almost no environment, as clients do."""
    arguments = ["-m", "dao", "mcp", "--runs", str(project.runs), "--dataset", str(project.dataset), *map(str, flags)]
    environment = {"XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"]} | (env or {})
    async with Client(
        StdioServerParameters(command=sys.executable, args=arguments, env=environment, cwd="/"), **options
    ) as client:
        yield Assistant(client)
