"""What SmolLM2-135M behind llama.cpp's server really sent the react agent, replayed from a loopback endpoint."""

import json

import pytest

from tests.fake_endpoint import ANSWER, completion


def run(project, endpoint, *replies, **model):
    project.task()
    endpoint.replies += replies
    project.agent(model=endpoint.model(**model), max_steps=2)
    project.run()
    return project.trace()


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (completion(content="There are 4 flights scheduled to leave from JFK."), "The reply has no tool call"),
        (
            completion(content="$ tool call airports\nAirports (json/airports.json; 78 rows)", finish="length"),
            "cut off at the token limit",
        ),
        (completion(("answer", "{}"), content=""), "give either `sql`, or both `columns` and `rows`"),
        (completion(("execute_python", '{"code": ""}'), content=""), "code: is empty"),
    ],
)
def test_native_mode(project, endpoint, reply, error):
    trace = run(project, endpoint, reply, ANSWER)
    assert error in endpoint.requests[1]["messages"][-1]["content"]
    assert (trace["steps"][0]["observation"]["malformed"], trace["succeeded"]) == (True, True)


def test_one_call_five_times_and_a_sixth_cut_off(project, endpoint):
    trace = run(project, endpoint, completion(*[("answer", "{}")] * 5, ("answer", "{"), finish="length"), ANSWER)
    assistant, first, second = endpoint.requests[1]["messages"][-3:]
    assert [json.loads(call["function"]["arguments"]) for call in assistant["tool_calls"]] == [{}, {}]
    assert [call["id"] for call in assistant["tool_calls"]] == [first["tool_call_id"], second["tool_call_id"]]
    assert "cut off at the token limit" in second["content"]
    assert trace["steps"][0]["extra"] == {"duplicate_calls_dropped": 4}


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("The answer is: 6", "no JSON object with an `action`"),
        (
            'Here it is:\n{"thought": "why", "action": "tool name", "action_input": {"argument": "value"}}',
            "There is no tool 'tool name'",
        ),
    ],
)
def test_text_mode(project, endpoint, text, error):
    run(project, endpoint, completion(content=text), tool_calls="text")
    assert error in endpoint.requests[1]["messages"][-1]["content"]
    assert project.evaluate().tasks["task_1"].root_cause == "malformed_action"


def test_a_context_overflow(project, endpoint):
    message = "request (18827 tokens) exceeds the available context size (8192 tokens), try increasing it"
    run(
        project,
        endpoint,
        (400, json.dumps({"error": {"code": 400, "message": message, "type": "exceed_context_size_error"}})),
    )
    assert "outgrew the model's context (HTTP 400)" in project.evaluate().task_evaluation("task_1").diagnosis
    assert len(endpoint.requests) == 1
