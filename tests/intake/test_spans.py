import gzip
import http.client
import json
import random
import re
import signal

import pytest

from dao.actions.import_runs import import_runs
from dao.datasets.layouts import DatasetChoice
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import RunReader
from tests.questions import json_lines

JSON = {"Content-Type": "application/json"}


def span(trace, number, parent, start, end, **attributes):
    pairs = [
        {"key": key.replace("__", "."), "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
        for key, value in attributes.items()
    ]
    ids = {"traceId": f"{trace:032x}", "spanId": f"{number:016x}", "parentSpanId": f"{parent:016x}" if parent else ""}
    return ids | {"startTimeUnixNano": str(start * 10**9), "endTimeUnixNano": str(end * 10**9), "attributes": pairs}


def request(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def task_spans(number):
    """The agent's span repeats its children's tokens, and the client under the framework repeats the request."""
    chat = {"gen_ai__operation__name": "chat", "gen_ai__usage__input_tokens": 10, "gen_ai__usage__output_tokens": 2}
    reply = json.dumps([{"role": "assistant", "parts": [{"type": "text", "content": "1"}]}])
    whole = chat | {"gen_ai__operation__name": "invoke_agent", "task_id": f"task_{number}"}
    return [
        span(number, 1, None, 1, 9, **whole),
        span(number, 2, 1, 2, 3, gen_ai__operation__name="execute_tool", gen_ai__tool__name="look"),
        span(number, 3, 1, 4, 8, **chat, gen_ai__output__messages=reply),
        span(number, 4, 3, 5, 7, **chat),
    ]


def figures(run):
    rows = RunReader(run, WITH_GOLD).rows
    return {
        row.task_id: (row.trajectory_length, row.tool_calls, row.total_tokens, row.execution_success) for row in rows
    }


@pytest.mark.parametrize("seed", range(5))
def test_spans_that_come_late_twice_and_out_of_order_count_once(project, seed):
    chance, spans = random.Random(seed), [one for number in (1, 2, 3) for one in task_spans(number)]
    spans += chance.sample(spans, 5)
    chance.shuffle(spans)
    project.task()
    source = json_lines(project.root / "spans.jsonl", map(request, spans))
    (imported,) = import_runs([source], project.runs, dataset=DatasetChoice(project.dataset).open())
    assert figures(imported.run) == {f"task_{number}": (2, 1, 12, True) for number in (1, 2, 3)}
    assert imported.run.imported.unmatched == ["task_2", "task_3"]


def collecting(project):
    process = project.start("collect", "--port", "0", env={"PYTHONUNBUFFERED": "1"})
    return process, int(re.search(r"127\.0\.0\.1:([0-9]+)", process.stdout.readline())[1])


def post(port, body, headers=JSON, path="/v1/traces"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=20)
    try:
        connection.request("POST", path, body if isinstance(body, bytes) else json.dumps(body), headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_collect_keeps_what_it_acknowledged_through_a_kill_and_refuses_the_rest(project):
    process, port = collecting(project)
    with process:
        try:
            zipped, other = JSON | {"Content-Encoding": "gzip"}, request(*task_spans(9))
            assert post(port, gzip.compress(json.dumps(request(*task_spans(1))).encode()), zipped) == 200
            # No body follows, so an answer shows that none was waited for.
            assert post(port, b"", JSON | {"Content-Length": str(2**40)}) == 413
            assert post(port, gzip.compress(b" " * 2**26, 1), zipped) == 413
            assert post(port, other, JSON | {"Origin": "https://example.org"}) == 403
            assert post(port, other, JSON | {"Host": "example.org"}) == 403
            assert post(port, other, {"Content-Type": "text/plain"}) == 415
            assert [post(port, b"{"), post(port, other, path="/")] == [400, 404]
            assert post(port, request(*task_spans(2))) == 200
        finally:
            process.kill()
    with next(project.runs.glob(".*/collected.jsonl")).open("a") as file:
        file.write('{"resourceSpans": [{"sco')
    process, port = collecting(project)
    with process:
        try:
            assert post(port, request(*task_spans(3))) == 200
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    assert figures(project.open("collected")) == {f"task_{number}": (2, 1, 12, True) for number in (1, 2, 3)}


def test_a_sub_agents_reply_is_no_answer_when_its_caller_died(project):
    def request_with(number, parent, part):
        reply = json.dumps([{"role": "assistant", "parts": [part]}])
        return span(
            1, number, parent, number, number + 1, gen_ai__operation__name="chat", gen_ai__output__messages=reply
        )

    spans = (
        request_with(2, 1, {"type": "tool_call", "id": "c", "name": "look"}),
        request_with(5, 4, {"type": "text", "content": "1"}),
    )
    (imported,) = import_runs([json_lines(project.root / "spans.jsonl", [request(*spans)])], project.runs)
    assert [*figures(imported.run).values()] == [(2, 1, None, False)]
