"""The react agent against a loopback endpoint with scripted replies."""

import json
import socket
import time
from email.utils import formatdate

import pytest

from dao.config.model import ModelConfig
from dao.evaluation.stored import load_evaluation
from dao.models.chat_messages import to_messages, wire_tool
from dao.models.connection import chat_settings
from dao.models.protocol import Briefing, ToolSpec
from dao.models.retries import retry_after
from dao.store.run import RunFolder
from dao.traces.attempt import read_attempt
from tests.fake_endpoint import ANSWER, completion
from tests.project import files_under


@pytest.fixture
def solve(project, endpoint):
    def solve(*replies, **model):
        project.task(context={"t.csv": "n\n41\n", "knowledge.md": "n is a count"})
        endpoint.replies += replies
        project.agent(model=endpoint.model(**model), instructions={"inline": "Be brief."}, max_steps=3)
        project.run()
        return project.trace()

    return solve


def test_native_tool_calls(solve, endpoint, project):
    query = completion(("execute_sql", '{"sql": "SELECT n + 1 AS m FROM t"}'), content="Add one.")
    trace = solve(
        query,
        ANSWER,
        max_tokens=50,
        temperature=0,
        tool_choice="required",
        prices={"input": 100_000, "output": 500_000},
    )
    first, second = endpoint.requests
    assert [tool["function"]["name"] for tool in first["tools"]] == [
        "list_context",
        "describe_data",
        "read_doc",
        "execute_sql",
        "execute_python",
        "answer",
    ]
    assert (first["model"], first["max_tokens"], first["temperature"]) == ("asked-model", 50, 0)
    assert first["tool_choice"] == "required"
    assert first["messages"][0]["content"].endswith("Be brief.")
    assert all(part in first["messages"][1]["content"] for part in ("n BIGINT: 41", "n is a count", "What is a?"))
    assert second["messages"][-1] == {
        "role": "tool",
        "tool_call_id": "id0",
        "content": '{"columns": ["m"], "rows": [[42]]}',
    }
    assert (trace["steps"][0]["thought"], trace["steps"][0]["model"], trace["succeeded"]) == (
        "Add one.",
        "served-model",
        True,
    )
    task = project.evaluate().tasks["task_1"]
    assert (task.final_score, task.llm_calls, task.total_tokens, task.cost) == (1, 2, 24, 4)


def test_text_tool_calls(solve, endpoint):
    action = '<think>{"action": "no"}</think>Sure {thing}:\n```json\n{"thought": "t", "action": "execute_sql", "action_input": {"sql": "SELECT\nn FROM t"}}\n```'
    answer = json.dumps({"action": "answer", "action_input": {"sql": "FROM t"}})
    trace = solve(completion(content=action, usage=None), completion(content=answer), tool_calls="text")
    assert "tools" not in endpoint.requests[0]
    assert "- execute_sql:" in endpoint.requests[0]["messages"][0]["content"]
    assert endpoint.requests[1]["messages"][-1] == {
        "role": "user",
        "content": 'Observation: {"columns": ["n"], "rows": [[41]]}',
    }
    assert (trace["answer"], trace["steps"][0]["input_tokens"]) == ({"columns": ["n"], "rows": [[41]]}, None)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (completion(("execute_sq", "{}")), "Did you mean execute_sql?"),
        (completion(("execute_python", '"print(1)"')), "must be a JSON object"),
        (completion(("execute_sql", '{"query": "SELECT 1"}')), "execute_sql takes sql"),
        (completion(("answer", '{"columns": ["a"], "rows": [[1, 2]]}')), "row 1 has 2 values"),
        (completion((None, "")), "There is no tool"),
        (completion(content=None), "no tool call"),
        (completion(finish="content_filter"), "content filter"),
        (completion(("list\ud83e", '{"\\ud83e": NaN}')), "There is no tool"),
    ],
)
def test_a_malformed_call_goes_back_as_an_error(solve, endpoint, reply, error):
    trace = solve(reply, ANSWER)
    assert error in endpoint.requests[1]["messages"][-1]["content"]
    assert (trace["steps"][0]["observation"]["malformed"], trace["succeeded"]) == (True, True)


def test_an_answer_ends_the_task_at_once(solve, endpoint):
    trace = solve(
        completion(("list_context", ""), ("answer", '{"sql": "FROM t"}'), ("execute_python", '{"code": "1"}'))
    )
    (step,) = trace["steps"]
    assert [call["name"] for call in step["further_calls"]] == ["answer"]
    assert (len(endpoint.requests), step["extra"]) == (1, {"calls_after_the_answer": ["execute_python"]})


def test_rate_limits_and_server_faults_are_retried(solve, endpoint):
    assert solve((429, "{}"), (503, "busy"), ANSWER)["succeeded"]
    assert len(endpoint.requests) == 3


@pytest.mark.parametrize(
    ("reply", "requests", "reason"),
    [
        ((500, "oops"), 2, "HTTP 500: oops"),
        ((422, "no"), 1, "HTTP 422"),
        ((403, "flagged content"), 1, "HTTP 403"),
        ((200, "<html>"), 2, "not JSON"),
        ((200, '{"choices": []}'), 2, "choices"),
    ],
)
def test_when_the_model_fails_at_step_3_two_steps_are_kept(solve, endpoint, reply, requests, reason):
    look = completion(("list_context", "{}"))
    trace = solve(look, look, reply, max_retries=1)
    assert (len(trace["steps"]), trace["failure_kind"], len(endpoint.requests) - 2) == (2, "model_error", requests)
    assert reason in trace["failure_reason"]
    assert trace["steps"][0]["observation"]["call_id"] != trace["steps"][1]["observation"]["call_id"]


def test_no_key_reaches_a_file_a_page_or_the_terminal(project, endpoint):
    secrets = {
        "key": "dummy-model-key",
        "password": "dummy-url-password",
        "token": "dummy-url-token",
        "other": "dummy-other-secret",
    }
    everything = " ".join(secrets.values())
    project.task(question=f"Is it {secrets['other']}?")
    endpoint.replies += [
        completion(("execute_python", json.dumps({"code": f"print('{everything}')"})), content=everything),
        (400, "x" * 990 + everything),
    ]
    url = endpoint.url.replace("://", f"://ann:{secrets['password']}@") + f"?token={secrets['token']}"
    project.agent(model=endpoint.model(endpoint=url, api_key="${MY_MODEL}", max_tokens=4096))

    ran = project.dao(
        "run",
        "agent.yaml",
        "--dataset",
        "bench",
        "--run-id",
        "r",
        "--sandbox",
        "off",
        "--no-eval",
        env={"MY_MODEL": secrets["key"], "OTHER_TOKEN": secrets["other"]},
    )
    project.build()
    written = b"".join(
        [*files_under(project.runs).values(), *files_under(project.site).values(), (ran.stdout + ran.stderr).encode()]
    )
    assert endpoint.requests[0]["path"] == f"/v1/chat/completions?token={secrets['token']}"
    assert b"dummy-" not in written
    assert all(kept in files_under(project.runs)["r/run_config.json"] for kept in (b"127.0.0.1", b'"max_tokens": 4096'))
    assert load_evaluation(RunFolder(project.runs / "r")) is None


@pytest.mark.parametrize(("key", "sent"), [("dummy-key", "Bearer dummy-key"), (None, "Bearer EMPTY")])
def test_only_the_configured_key_is_sent(solve, endpoint, monkeypatch, key, sent):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key-for-another-service")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer dummy-key-for-a-gateway")
    solve(ANSWER, api_key=key)
    assert endpoint.requests[0]["authorization"] == sent


def test_the_environment_cannot_switch_on_uploads(project, endpoint):
    project.task()
    endpoint.replies.append(ANSWER)
    project.agent(model=endpoint.model())
    with socket.create_server(("127.0.0.1", 0)) as collector:
        tracing = {
            "LANGSMITH_TRACING": "true",
            "LANGSMITH_API_KEY": "dummy",
            "LANGSMITH_ENDPOINT": f"http://127.0.0.1:{collector.getsockname()[1]}",
        }
        project.dao("run", "agent.yaml", "--dataset", "bench", "--sandbox", "off", env=tracing)
        collector.setblocking(False)
        with pytest.raises(BlockingIOError):
            collector.accept()


@pytest.mark.parametrize("login", ["", "ann:short@"])
def test_an_echoed_authorization_header_is_removed_in_any_spelling(solve, endpoint, login):
    def echo(_):
        return 400, json.dumps({"got": endpoint.requests[-1]["authorization"]}).replace("/", r"\/")

    trace = solve(echo, api_key="dummy/key+123", endpoint=endpoint.url.replace("://", f"://{login}"))
    assert trace["failure_reason"].endswith(f'"{"Basic" if login else "Bearer"} ***"}}')


def test_deeply_nested_arguments_leave_the_trace_readable(solve, project):
    solve(completion(("execute_sql", "[" * 199 + "]" * 199)), ANSWER)
    assert project.evaluate().tasks["task_1"].tool_failures == 1


def test_a_total_cost_with_a_part_unknown_is_unknown(project, endpoint):
    project.task("task_1")
    project.task("task_2")
    endpoint.replies += [ANSWER, ANSWER | {"usage": None}]
    project.agent(model=endpoint.model(prices={"input": 100_000, "output": 0}))
    project.run(workers=1)
    stored = project.evaluate()
    assert ([task.cost for task in stored.tasks.values()], stored.summary.overall.total_cost) == ([1, None], None)


def test_azure(solve, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer dummy-key-for-a-gateway")
    base = endpoint.url.removesuffix("/v1")
    assert solve(
        ANSWER, provider="azure_openai", endpoint=base, api_version="2024-10-21", api_key="dummy-key", max_tokens=9
    )["succeeded"]
    (request,) = endpoint.requests
    assert request["path"] == "/openai/deployments/asked-model/chat/completions?api-version=2024-10-21"
    assert (request["api-key"], request["authorization"], request["max_completion_tokens"]) == ("dummy-key", None, 9)


def test_retry_after_in_each_spelling():
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    assert retry_after({"retry-after": in_a_minute}) == pytest.approx(60, abs=20)
    assert [
        retry_after(h)
        for h in ({"retry-after": "7"}, {"retry-after-ms": "250", "retry-after": "1"}, {"retry-after": "soon"}, {})
    ] == [7, 0.25, None, None]


def thinking(reply, **fields):
    reply["choices"][0]["message"] |= fields
    return reply


@pytest.mark.parametrize(("reasoning", "text"), [("Look.\n\n", None), ("Look.", "Look."), ("", "So.")])
def test_reasoning_goes_back_as_it_came_also_after_a_resume(project, endpoint, reasoning, text):
    fields = {"reasoning_content": reasoning, "reasoning_details": [{"type": "reasoning.encrypted", "data": "abc"}]}
    look = thinking(completion(("list_context", "{}"), content=text), **fields)
    look["choices"][0]["message"]["tool_calls"][0]["extra_content"] = signature = {"google": {"thought_signature": "s"}}
    prose = thinking(completion(content="Hm."), reasoning_content="Why?")
    endpoint.replies += [look, prose, (401, "no"), ANSWER]
    project.task()
    project.agent(model=endpoint.model())
    project.run()
    steps = read_attempt(RunFolder(project.runs / "r"), "task_1").trace.steps
    history = to_messages(Briefing("task_1", "", ""), steps, native=True)[2:]
    assert history == endpoint.requests[2]["messages"][2:]
    assert history[0].pop("tool_calls")[0]["extra_content"] == signature
    assert history[0] == {"role": "assistant", "content": text or "", **fields}
    assert history[2] == {"role": "assistant", "content": "Hm.", "reasoning_content": "Why?"}


def test_reasoning_under_its_newer_name_is_the_thought(solve, endpoint):
    trace = solve(thinking(completion(("list_context", "{}")), reasoning="Look first."), ANSWER)
    assert trace["steps"][0]["thought"] == "Look first."
    assert endpoint.requests[1]["messages"][2]["reasoning"] == "Look first."


@pytest.mark.parametrize(("total", "output"), [(12, 2), (102, 92), (0, 2)])
def test_reasoning_that_only_the_total_counts_is_output(solve, total, output):
    trace = solve(ANSWER | {"usage": ANSWER["usage"] | {"total_tokens": total}})
    assert trace["steps"][0]["output_tokens"] == output


def test_a_reply_that_the_server_broke_off_costs_no_step(solve, endpoint):
    trace = solve(completion(content="I will", finish="error"), ANSWER)
    assert ([step["action"] for step in trace["steps"]], len(endpoint.requests)) == (["answer"], 2)


def test_a_repeated_call_id_is_replaced_by_nine_letters_and_digits(solve, endpoint):
    solve(*[completion(("list_context", "{}"))] * 2, ANSWER)
    assert endpoint.requests[2]["messages"][-1]["tool_call_id"] == "call00201"


@pytest.mark.parametrize(
    ("url", "name"),
    [
        (None, "max_completion_tokens"),
        ("https://eu.api.openai.com/v1", "max_completion_tokens"),
        ("https://mine.openai.azure.com/openai/v1/", "max_completion_tokens"),
        ("https://api.openai.com.example/v1", "max_tokens"),
    ],
)
def test_the_token_limit_has_the_name_that_the_host_takes(url, name):
    assert chat_settings(ModelConfig(name="m", endpoint=url, max_tokens=9)) == {"model": "m", name: 9}


def test_a_schema_gets_the_keys_that_openai_insists_on():
    def sent(schema):
        return wire_tool(ToolSpec("t", "", schema))["function"]["parameters"]

    pair = {"type": "array", "prefixItems": [{"type": "integer"}] * 2}
    assert sent({"type": "object"}) == {"type": "object", "properties": {}}
    assert sent({"properties": {"a": {"anyOf": [pair]}}}) == {"properties": {"a": {"anyOf": [pair | {"items": {}}]}}}
