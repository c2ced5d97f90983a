import json

import pytest
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, messages_to_dict

from dao.actions.import_runs import import_runs
from dao.datasets.layouts import DatasetChoice
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import RunReader
from tests.project import write
from tests.questions import json_lines

ASKED, SQL = "What is a?", {"sql": "SELECT x"}
LANGCHAIN = [
    HumanMessage(ASKED),
    AIMessage("", tool_calls=[{"id": "c", "name": "run", "args": SQL}], usage_metadata={"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}),
    ToolMessage("no such column", tool_call_id="c", status="error"),
    AIMessage([{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "1"}], usage_metadata={"input_tokens": 20, "output_tokens": 3, "total_tokens": 23}),
]  # fmt: skip
FAMILIES = {
    "OpenAI's chat": [
        {"role": "user", "content": ASKED},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "type": "function", "function": {"name": "run", "arguments": json.dumps(SQL)}}], "usage": {"prompt_tokens": 10, "completion_tokens": 2}},
        {"role": "tool", "tool_call_id": "c", "content": "Error: no such column"},
        {"role": "assistant", "content": "<think>Hm.</think>1", "usage": {"prompt_tokens": 20, "completion_tokens": 3}},
    ],
    "OpenAI's responses": {"usage": {"input_tokens": 30, "output_tokens": 5}, "messages": [
        {"role": "user", "content": [{"type": "input_text", "text": ASKED}]},
        {"type": "function_call", "call_id": "c", "name": "run", "arguments": json.dumps(SQL)},
        {"type": "function_call_output", "call_id": "c", "output": "Error: no such column"},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "1"}]},
    ]},
    "Anthropic": [
        {"role": "user", "content": ASKED},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "run", "input": SQL}], "usage": {"input_tokens": 4, "cache_read_input_tokens": 6, "output_tokens": 2}},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "no such column", "is_error": True}]},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "1"}], "usage": {"input_tokens": 20, "output_tokens": 3}},
    ],
    "LangChain's dumpd": dumpd(LANGCHAIN),
    "LangChain's messages_to_dict": messages_to_dict(LANGCHAIN),
    "LangChain's model_dump": {"messages": [one.model_dump() for one in LANGCHAIN]},
    "pydantic-ai": [
        {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": ASKED}]},
        {"kind": "response", "parts": [{"part_kind": "tool-call", "tool_name": "run", "args": json.dumps(SQL), "tool_call_id": "c"}], "usage": {"input_tokens": 10, "output_tokens": 2}},
        {"kind": "request", "parts": [{"part_kind": "retry-prompt", "tool_name": "run", "content": "no such column", "tool_call_id": "c"}]},
        {"kind": "response", "parts": [{"part_kind": "thinking", "content": "Hm."}, {"part_kind": "text", "content": "1"}], "usage": {"input_tokens": 20, "output_tokens": 3}},
    ],
}  # fmt: skip


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_reads_the_same_as_a_trace_and_as_an_import(project, family):
    project.task()
    project.attempt(trace=json.dumps(FAMILIES[family]))
    source = json_lines(project.root / "chats.jsonl", [FAMILIES[family]])
    import_runs([source], project.runs, dataset=DatasetChoice(project.dataset).open())
    for run in ("r", "chats"):
        row = project.evaluate(run).tasks["task_1"]
        assert (row.final_score, row.trajectory_length, row.tool_calls, row.tool_failures) == (1, 2, 1, 1)
        assert (row.input_tokens, row.output_tokens) == (30, 5)
    (again,) = import_runs([source], project.runs, dataset=DatasetChoice(project.dataset).open())
    assert not again.is_new and "imported before" in again.outcome


def as_atif(turns):
    steps = [{"source": "user", "message": ASKED}]
    for said, name, arguments in turns:
        calls = [{"tool_call_id": "c", "function_name": name, "arguments": arguments}] * bool(name)
        steps.append(
            {"source": "agent", "message": said, "reasoning_content": "I should count the rows.", "tool_calls": calls}
        )
    steps = [{"step_id": number, **step} for number, step in enumerate(steps, 1)]
    return {"schema_version": "ATIF-v1.6", "agent": {"name": "a", "version": "1"}, "steps": steps}


def as_messages(turns, function):
    replies = (
        {"role": "assistant", "content": said, "tool_calls": [{"id": "c", **function(name, arguments)}] * bool(name)}
        for said, name, arguments in turns
    )
    return [{"role": "user", "content": ASKED}, *replies]


def as_chat(turns):
    return as_messages(turns, lambda name, arguments: {"function": {"name": name, "arguments": json.dumps(arguments)}})


def as_inspect(turns):
    messages = as_messages(turns, lambda name, arguments: {"function": name, "arguments": arguments})
    output = {"choices": [{"message": messages[-1]}]}
    return {"version": 2, "eval": {}, "samples": [{"id": 1, "input": ASKED, "messages": messages, "output": output}]}


@pytest.mark.parametrize("written", [as_atif, as_chat, as_inspect])
def test_one_rule_finds_the_answer_in_every_format(project, written):
    cases = [
        ([("42", None, None)], [["42"]]),
        ([("", "finish", {"message": "42"})], [["42"]]),
        ([("I have it now.", None, None), ("Submitting.", "submit", {"answer": "42"})], [["42"]]),
        ([("```csv\na\n42\n43\n```", "finish", {})], [["42"], ["43"]]),
        ([("It may be 42.", "get_completed_orders", {"answer": "42"})], None),
    ]
    for number, (turns, rows) in enumerate(cases):
        (imported,) = import_runs([write(project.root / f"{number}.json", json.dumps(written(turns)))], project.runs)
        answer = RunReader(imported.run, WITH_GOLD).attempt(imported.run.task_ids[0]).trace.answer
        assert (answer and [[*map(str, row)] for row in answer.rows]) == rows or (rows, written) == (None, as_inspect)


def test_a_conversation_is_matched_by_its_id_then_by_its_question_and_else_is_listed(project):
    for number in (1, 2):
        project.task(f"task_{number}", question=f"What is thing {number}?")

    def chat(prompt, **more):
        return {"messages": [{"role": "user", "content": prompt}, {"role": "assistant", "content": "1"}]} | more

    json_lines(
        project.root / "c.jsonl", [chat("Go.", task_id="task_2"), chat("Be brief. What is thing 1?"), chat("Why?")]
    )
    told = project.dao("import", "c.jsonl", "--dataset", "bench")
    (other,) = project.open("c").imported.unmatched
    assert (
        sorted(project.open("c").task_ids) == sorted(["task_1", "task_2", other]) and other in told.stdout + told.stderr
    )


def test_real_runs_on_spider_get_their_steps_and_the_step_of_a_fault(project, reference):
    spider = reference / "spider"
    first, *_ = runs = [
        one.run for one in import_runs([spider / "agent-runs"], project.runs, dataset=DatasetChoice(spider).open())
    ]
    assert sorted(sum(value == 1 for value in run.imported.scores["reward"].tasks.values()) for run in runs) == [
        378,
        484,
    ]
    for folder in [first.path / task_id for task_id in first.task_ids[40:]]:
        folder.rename(project.root / folder.name)
    project.dao("eval", first.id)
    explained = json.loads(project.dao("explain", first.id, "--json").stdout)
    named = [one for one in explained["tasks"] if one["status"] in ("confirmed", "matches")]
    assert named and all(one["step"] for one in named)


def test_a_question_that_got_no_reply_has_no_answer(project):
    turns = [("user", "How many cats?"), ("assistant", "1"), ("user", "What is a?")]
    project.task()
    project.attempt(trace=json.dumps([{"role": role, "content": text} for role, text in turns]))
    assert project.evaluate().tasks["task_1"].root_cause == "no_answer"
