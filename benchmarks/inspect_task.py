"""executor_speed.py's job as an Inspect AI task: the plain tool loop, which is Inspect's lightest."""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool


@tool
def list_context():
    async def execute() -> str:
        """List the task's files."""
        return "[]"

    return execute


@task
def four_steps(tasks: int) -> Task:
    samples = [Sample(input=f"Question {number}?", target="1") for number in range(tasks)]
    return Task(dataset=samples, solver=[use_tools(list_context()), generate()], scorer=includes())
