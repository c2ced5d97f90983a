import pytest

from dao.errors import DaoError
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import RunReader
from tests.project import write
from tests.questions import sqlite_file

FUNCTIONS = """
import asyncio, sys, time

def by_task(text, task_id, context):
    assert context.name == "context" and text == "What is a?"
    if task_id == "task_5":
        time.sleep(60)
    return {
        "task_1": lambda: 1,
        "task_2": lambda: {"columns": ["a"], "rows": [[1]]},
        "task_3": lambda: None,
        "task_4": lambda: 1 / 0,
        "task_6": lambda: [{"role": "user", "content": text}, {"role": "assistant", "content": "1"}],
        "task_7": lambda: {"messages": [{"role": "assistant", "content": "1"}], "result": "[(9,)]"},
        "task_8": lambda: {"error": "1"},
    }[task_id]()

async def query(question, *, evidence, database):
    await asyncio.sleep(0)
    return {"sql": f"SELECT count(*) FROM items WHERE kind = '{evidence}'", "reasoning": database}

def needs_more(question, key):
    pass

number = 3
"""
GRAPH = """
import time
from typing import TypedDict
import pandas
from langchain_core.language_models import FakeListChatModel
from langchain_core.tools import tool
from langgraph.graph import START, StateGraph

class State(TypedDict):
    question: str
    answer: object

@tool
def helper(text: str) -> str:
    "Asks a model of its own."
    time.sleep(0.2)
    return FakeListChatModel(responses=["From <b>inside</b>."]).invoke(text).content

async def work(state):
    await helper.abatch([state["question"], "And b?"])
    return {"answer": pandas.DataFrame({"k": ["x", "x"], "a": [0.25, 0.75]}).groupby("k").sum()}

graph = StateGraph(State).add_node(work).add_edge(START, "work").compile()
"""


def test_a_function_is_a_command_like_any_other(project):
    for number in range(1, 9):
        project.task(f"task_{number}")
    write(project.root / "src/mine.py", FUNCTIONS)
    project.agent(type="python", target="src/mine.py:by_task", task_timeout_seconds=3)
    project.run(workers=6)
    assert [row.final_score for row in project.evaluate().tasks.values()] == [1, 1, 0, 0, 0, 1, 1, 0]
    assert [project.trace(f"task_{number}")["failure_reason"] for number in (3, 4, 5)] == [
        "src/mine.py:by_task returned no answer.",
        "The command exited with status 1: ZeroDivisionError: division by zero",
        "Task timed out after 3 seconds.",
    ]


def test_an_async_function_takes_what_it_names_and_may_answer_with_a_query(project):
    write(project.root / "mine.py", FUNCTIONS)
    write(project.root / "q.csv", "question,evidence,sql\nHow many?,veg,SELECT 2\n")
    project.agent(type="python", target="mine:query")
    told = project.dao(
        "run", "agent.yaml", "--dataset", "q.csv", "--database", sqlite_file(project.root / "s.db"), "--run-id", "r"
    )
    assert "kind = 'veg'" in (project.runs / "r/task_0/prediction.sql").read_text() and "Score 1.00" in told.stdout


@pytest.mark.parametrize(
    ("target", "cause"),
    [("mine:gone", "has no attribute 'gone'"), ("mine:number", "no function"), ("mine:needs_more", "needs `key`")],
)
def test_a_target_that_no_task_could_use_stops_the_run(project, target, cause):
    project.task()
    write(project.root / "mine.py", FUNCTIONS)
    project.agent(type="python", target=target)
    with pytest.raises(DaoError, match=cause):
        project.run()


def test_a_graphs_nested_and_parallel_steps_reach_its_page(project, browser):
    project.task(gold="k,a\nx,1\n")
    write(project.root / "mine.py", GRAPH)
    project.agent(type="python", target="mine:graph")
    project.run()
    assert project.evaluate().tasks["task_1"].final_score == 1
    steps = RunReader(project.open(), WITH_GOLD).attempt("task_1").trace.steps
    assert [(step.raw_action, step.parent) for step in steps] == [
        ("helper", None),
        ("message", 1),
        ("helper", None),
        ("message", 3),
    ]
    project.build()

    def look(chromium):
        page = chromium.new_page()
        page.goto((project.site / "runs/r/tasks/task_1.html").as_uri())
        boxes = [page.locator(f"#step-{number}").bounding_box() for number in (1, 2)]
        first, second = (page.locator(f".dao-timeline a[href='#step-{n}'] rect").bounding_box() for n in (1, 3))
        assert boxes[1]["x"] > boxes[0]["x"] and "From <b>inside</b>." in page.inner_text("#step-2")
        assert second["x"] < first["x"] + first["width"] and first["y"] != second["y"]
        page.close()

    browser(look)
