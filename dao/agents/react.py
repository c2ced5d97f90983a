"""The react agent: a loop of model and tools, until a valid answer or the step limit."""

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from dao.agents.workspace import GraphState, Workspace, ask_model, use_tools
from dao.tools.toolbox import DATA_TOOLS, SubmitAnswer, Tool

_TOOLS: tuple[type[Tool], ...] = (*DATA_TOOLS, SubmitAnswer)


async def _model(state: GraphState, runtime: Runtime[Workspace]) -> GraphState:
    step = await ask_model(runtime.context, _TOOLS)
    await runtime.context.journal.begin_step(step)
    return {"steps": step.index}


async def _tools(state: GraphState, runtime: Runtime[Workspace]) -> None:
    await use_tools(runtime.context, _TOOLS)


async def _route(state: GraphState, runtime: Runtime[Workspace]) -> str:
    work = runtime.context
    if work.has_open_calls:
        return "tools"
    return END if work.journal.answer or work.replies_left <= 0 else "model"


def react_graph() -> StateGraph[GraphState, Workspace]:
    return (
        StateGraph(GraphState, context_schema=Workspace)
        .add_node("model", _model)
        .add_node("tools", _tools)
        .add_conditional_edges(START, _route)
        .add_edge("model", "tools")
        .add_conditional_edges("tools", _route)
    )
