import asyncio

from dao.tools.jail import Jail
from dao.tools.sandbox import Sandbox
from dao.tools.toolbox import DATA_TOOLS, SubmitAnswer, Toolbox
from dao.traces.trace import ToolCall


def sql(query):
    return ToolCall(name="execute_sql", arguments={"sql": query})


def python(code):
    return ToolCall(name="execute_python", arguments={"code": code})


def tool(name, **arguments):
    return ToolCall(name=name, arguments=arguments)


def run_calls(context, *calls, jail=None, timeout=60):
    """Runs the calls in one child, and returns them with their results."""

    async def run():
        sandbox = Sandbox(jail or Jail(None), context, timeout)
        try:
            for call in calls:
                await Toolbox(sandbox).run(call, (*DATA_TOOLS, SubmitAnswer))
        finally:
            await sandbox.close()

    asyncio.run(run())
    return calls
