"""A loopback model's part in one task. The replies are scripted, and say nothing about any model."""

import json
import sys
from pathlib import Path

from tests.fake_endpoint import completion
from tests.project import write
from tests.questions import sqlite_file

AGENTS = Path(__file__).with_name("agents")
QUESTION = "How many items are fruit?"
QUERIES = ["SELECT nme FROM items", "SELECT count(*) FROM items WHERE kind = 'fruit'"]


def whole(reply, number):
    """With the fields that OpenAI's own client needs."""
    reply["usage"] |= {"total_tokens": sum(reply["usage"].values()), "prompt_tokens_details": {"cached_tokens": 4}}
    reply["choices"][0]["index"] = 0
    for call in reply["choices"][0]["message"]["tool_calls"] or ():
        call["id"] += f"_{number}"
    return reply | {"id": f"reply{number}", "object": "chat.completion", "created": 1}


def serve(project, endpoint, monkeypatch, closing_tool=None):
    """Two calls at once, of which the first fails, and then the answer."""
    calls = [("run_sql", json.dumps({"sql": sql})) for sql in QUERIES]
    last = {"content": "There are 2 items of fruit."} if closing_tool is None else {"finish": "tool_calls"}
    replies = [
        completion(*calls, content="Let me look.", finish="tool_calls", usage=(11, 2)),
        completion(*[(closing_tool, '{"answer": "2"}')] * bool(closing_tool), usage=(30, 5), **last),
    ]
    endpoint.replies = [whole(reply, number) for number, reply in enumerate(replies)]
    monkeypatch.setenv("SHOP_MODEL_URL", endpoint.url)
    monkeypatch.setenv("PYTHONPATH", str(AGENTS), prepend=":")
    sqlite_file(project.root / "shop.db")
    write(project.root / "questions.csv", f"id,question,answer\nfruit,{QUESTION},2\n")


def command(name):
    return {"type": "command", "command": [sys.executable, str(AGENTS / f"with_{name}.py")]}
