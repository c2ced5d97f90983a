"""An ordinary LangGraph agent, which knows nothing of dao. It needs `pip install langchain-openai`."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from pydantic import SecretStr

DATABASE = Path(__file__).resolve().parents[1] / "sql/flights.sqlite"


def run_sql(sql: str) -> str:
    """Runs a SQLite query on the tables flights, airlines, airports, planes and weather."""
    with closing(sqlite3.connect(f"{DATABASE.as_uri()}?mode=ro", uri=True)) as database:
        return str(database.execute(sql).fetchmany(50))


def ask_the_model(state: MessagesState) -> dict[str, Any]:
    url, key = os.environ["MODEL_API_URL"], SecretStr(os.environ.get("MODEL_API_KEY", "EMPTY"))
    model = ChatOpenAI(model=os.environ["MODEL_NAME"], base_url=url, api_key=key).bind_tools([run_sql])
    return {"messages": [model.invoke(state["messages"])]}


builder = StateGraph(MessagesState)
builder.add_node("model", ask_the_model)
builder.add_node("tools", ToolNode([run_sql], handle_tool_errors=True))
builder.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
graph = builder.compile()
