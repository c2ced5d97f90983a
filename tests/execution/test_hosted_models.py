"""Against a loopback stand-in that answers as each provider's documentation says. It says nothing about a model."""

import asyncio
import json
import time

import pytest

from dao.config.model import EmbeddingProvider
from dao.models.embeddings import Embedder
from dao.store.redaction import Redactor
from tests.fake_endpoint import ANSWER, completion
from tests.project import strict_json, write
from tests.questions import sqlite_file

LOOK = completion(("list_context", "{}"))


def error(status, message, **more):
    return status, json.dumps({"error": {"message": message, **more}})


def run(project, endpoint, *replies, tasks=1, **model):
    for number in range(1, tasks + 1):
        project.task(f"task_{number}")
    endpoint.replies = list(replies)
    project.agent(model=endpoint.model(**{"max_retries": 0} | model))
    return project.run(workers=1)


@pytest.mark.parametrize(
    ("refusal", "remedy"),
    [
        (error(400, "Unsupported value: only the default (1) is supported.", param="temperature"), "Leave out model.temperature"),
        (error(400, "Function tools with reasoning_effort are not supported. Use /v1/responses."), "model.api: responses"),
        (error(400, "gemma does not support tools"), "model.tool_calls: text"),
        ((400, json.dumps({"message": '"auto" tool choice requires --enable-auto-tool-choice'})), "model.tool_calls: text"),
        (error(422, "top_k: Extra inputs are not permitted"), "`top_k` in model.extra_body"),
    ],
)  # fmt: skip
def test_a_refused_setting_stops_the_run_at_once_with_its_remedy(project, endpoint, refusal, remedy):
    stopped = run(project, endpoint, refusal, tasks=3, extra_body={"top_k": 5}, reasoning_effort="none")
    assert remedy in stopped.manifest.attempts[0].detail and len(endpoint.requests) == 1
    assert (endpoint.requests[0]["top_k"], endpoint.requests[0]["reasoning_effort"]) == (5, "none")


@pytest.mark.parametrize(
    "refusal",
    [
        error(403, "Your input was flagged.", code=403, metadata={"flagged_input": "the primary key of authors"}),
        error(400, "The maximum context length is 8192 tokens. Lower max_tokens.", param="max_tokens"),
    ],
)
def test_a_refusal_of_one_tasks_content_fails_only_that(project, endpoint, refusal):
    assert run(project, endpoint, refusal, ANSWER, tasks=2).status == "finished"
    assert [project.trace(task_id)["status"] for task_id in ("task_1", "task_2")] == ["failed", "succeeded"]


@pytest.mark.parametrize(
    "reply",
    [error(529, "Overloaded"), error(200, "Down", code=502), {"choices": [{"message": {}, "finish_reason": "error"}]}],
)
def test_an_outage_stops_the_run_and_its_failures_can_be_tried_again(project, endpoint, reply):
    assert run(project, endpoint, reply, tasks=4).manifest.attempts[0].stopped_by == "refused"
    endpoint.replies = [ANSWER]
    assert "To try again: dao resume r --retry-errors" in project.dao("resume", "r").stdout
    assert "scores 1.00 on 4 tasks" in project.dao("resume", "r", "--retry-errors").stdout
    (earlier,) = strict_json((project.runs / "r/task_1/earlier_attempts.json").read_text())["attempts"]
    assert earlier["failure_kind"] == "model_error" and project.open().manifest.retried == ["task_1", "task_2"]
    assert "2 tasks had more than one attempt." in project.dao("pack", "r").stdout
    assert "earlier_attempts.json" in (project.runs / "r/evidence_pack.json").read_text()


def test_a_pause_in_the_body_and_a_tool_call_that_the_server_could_not_read(project, endpoint):
    endpoint.retry_after, times = "", []
    pause = 429, json.dumps([{"error": {"message": "Quota", "details": [{"retryDelay": "1.2s"}]}}])
    unread = error(400, "Failed to call a function.", code="tool_use_failed", failed_generation="<function=answer>")
    run(
        project,
        endpoint,
        *(lambda _, one=one: times.append(time.monotonic()) or one for one in (pause, unread, ANSWER)),
        max_retries=1,
    )
    assert times[1] - times[0] >= 1.2 and [step["ok"] for step in project.trace()["steps"]] == [False, True]
    assert [message["content"] for message in endpoint.requests[2]["messages"][2:]] == [
        "<function=answer>",
        "Observation: Error: The tool call could not be read: Failed to call a function.",
    ]


def test_reasoning_goes_back_and_cached_tokens_have_their_own_price(project, endpoint):
    thinking = json.loads(json.dumps(LOOK))
    thinking["choices"][0]["message"]["reasoning"] = "Look first."
    thinking["usage"]["prompt_tokens_details"] = {"cached_tokens": 8}
    run(project, endpoint, thinking, ANSWER, prices={"input": 1e6, "cached_input": 1e5, "output": 0})
    assert endpoint.requests[1]["messages"][2]["reasoning"] == "Look first."
    assert project.evaluate().tasks["task_1"].cost == pytest.approx(12 + 0.8)


def test_the_responses_api(project, endpoint):
    from openai.types.responses import Response

    def response(*output):
        usage = {
            "input_tokens": 9,
            "output_tokens": 4,
            "total_tokens": 13,
            "output_tokens_details": {"reasoning_tokens": 1},
        }
        usage["input_tokens_details"] = {"cached_tokens": 2, "cache_write_tokens": 0}
        whole = {
            "id": "r",
            "object": "response",
            "created_at": 1,
            "model": "m",
            "output": output,
            "usage": usage,
            "error": None,
        }
        Response.model_validate(whole := whole | {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []})
        return whole

    thought = {
        "type": "reasoning",
        "id": "rs",
        "summary": [{"type": "summary_text", "text": "Hm."}],
        "encrypted_content": "e",
    }
    look = {"type": "function_call", "call_id": "c1", "name": "list_context", "arguments": "{}"}
    answer = look | {"call_id": "c2", "name": "answer", "arguments": '{"columns": ["a"], "rows": [[1]]}'}
    run(
        project,
        endpoint,
        response(thought, look),
        response(answer),
        api="responses",
        reasoning_effort="high",
        max_tokens=99,
    )
    last, row = endpoint.requests[1], project.evaluate().tasks["task_1"]
    assert (row.final_score, row.input_tokens, row.output_tokens, project.trace()["steps"][0]["thought"]) == (
        1,
        18,
        8,
        "Hm.",
    )
    assert (last["path"], last["store"], last["reasoning"], last["max_output_tokens"]) == (
        "/v1/responses",
        False,
        {"effort": "high"},
        99,
    )
    assert last["input"][2:4] == [thought, look] and last["input"][4]["type"] == "function_call_output"
    assert all(tool["name"] and tool["strict"] is False for tool in last["tools"]) and "messages" not in last


def test_a_server_that_cuts_the_prompt_is_noticed(project, endpoint):
    long = completion(("execute_python", json.dumps({"code": "print('word ' * 900)"})), usage=(4096, 2))
    run(project, endpoint, long, ANSWER | {"usage": long["usage"]})
    assert "OLLAMA_CONTEXT_LENGTH" in project.trace()["notices"][0]


def test_a_batch_of_embeddings_that_is_too_large_is_halved(endpoint):
    def reply(request):
        vectors = [{"index": n, "embedding": [float(text)]} for n, text in enumerate(request["input"])]
        return {"data": vectors} if len(vectors) <= 10 else error(400, "batch size is invalid")

    endpoint.replies = [reply]
    embedder = Embedder(EmbeddingProvider(name="e", endpoint=endpoint.url), None, Redactor([]))

    async def embed():
        try:
            return await embedder.embed([*map(str, range(32))])
        finally:
            await embedder.close()

    assert asyncio.run(embed()) == [[n] for n in range(32)]
    assert [len(request["input"]) for request in endpoint.requests] == [32, 16, 8, 8, 8, 8]


def test_the_doctor_says_what_to_do_about_each_part(project, endpoint):
    project.agent(model=endpoint.model(temperature=0))
    write(project.root / "q.csv", "question,sql\nHow many?,SELECT 1\n")
    sqlite_file(project.root / "shop.db")

    def examined(database, status):
        told = project.dao("doctor", "--dataset", "q.csv", "--database", database, "--json", status=status).stdout
        return {check["subject"]: f"{check['state']}: {check['said']}" for check in strict_json(told)}

    endpoint.replies = [error(400, "No.", param="temperature")]
    found = examined("gone.db", 1)
    assert "Leave out model.temperature" in found["Model"] and found["Data"].startswith("problem") and found["Sandbox"]
    endpoint.replies = [completion(("answer", '{"number": 7}'), usage=(4096, 2))]
    found = examined("shop.db", 1)
    assert found["Model"].startswith("ok") and "OLLAMA" in found["Context"] and "2 tables" in found["Database"]
    endpoint.replies = [completion(("answer", '{"number": 7}'), usage=(9500, 2))]
    assert examined("shop.db", 0)["Context"].startswith("ok")
