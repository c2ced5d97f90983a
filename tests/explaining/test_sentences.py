"""An agent runs a query, and answers in a sentence."""

import json

import pytest

from dao.actions.report import report
from dao.actions.score import EvaluationOptions
from dao.datasets.layouts import DatasetChoice
from dao.evaluation.explanations import read_explanations
from dao.site.build import SiteOptions
from dao.store.run import RunFolder
from tests.project import ROOT, write

JFK, MEAN = "SELECT count(*) FROM flights WHERE origin = ", "SELECT origin, avg(distance) FROM flights WHERE origin = "
CASES = {
    "misspelt": ("How many flights left JFK?", "256", f"{JFK}'jfk'", "There were 0 flights from JFK."),
    "rounded": ("What is the mean distance from JFK?", "1273.0", f"{MEAN}'LGA'", "It is about 729.9 miles."),
    "miscopied": ("How many flights left JFK?", "256", f"{JFK}'JFK'", "265 flights left JFK."),
    "unrelated": ("How many flights left JFK?", "256", f"{JFK}'jfk'", "I think that 300 flights left JFK."),
    "hedged": ("How many flights left JFK?", "256", f"{JFK}'JFK'", "Either 256 or 300 flights."),
}


@pytest.fixture(scope="module")
def explanations(tmp_path_factory):
    folder, questions, chats = tmp_path_factory.mktemp("sentences"), [], []
    for name, (question, gold, sql, sentence) in CASES.items():
        call = {"id": "1", "type": "function", "function": {"name": "sql", "arguments": json.dumps({"sql": sql})}}
        messages = [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "A table."},
            {"role": "assistant", "content": sentence},
        ]
        questions.append({"id": name, "question": question, "answer": gold})
        chats.append(json.dumps({"task_id": name, "messages": messages}))
    dataset = DatasetChoice(write(folder / "q.json", questions), database=str(ROOT / "examples/sql/flights.sqlite"))
    source, site = write(folder / "chats.jsonl", "\n".join(chats)), SiteOptions(folder / "site")
    made = report([source], folder / "runs", site, EvaluationOptions(dataset), audit_seconds=0)
    return read_explanations(RunFolder(made.folders[0])).tasks


def test_the_query_that_the_sentence_reports_is_repaired(explanations):
    assert (explanations["misspelt"].repaired_sql, explanations["misspelt"].step) == (f"{JFK}'JFK'", 1)
    assert explanations["rounded"].repaired_sql == f"{MEAN}'JFK'"
    assert explanations["miscopied"].cause == "miscopied_result"


def test_no_other_query_is_blamed(explanations):
    assert [(explanations[name].status, explanations[name].cause) for name in ("unrelated", "hedged")] == [
        ("unexplained", "wrong_value"),
        ("unexplained", "needs_a_look"),
    ]
