"""What MCP allows a peer, beyond what the Python SDK's own server and client do."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from mcp import MCPError
from mcp.types import INVALID_PARAMS

from tests.project import ANSWER_ONE, call
from tests.server.talking import in_a_loop, in_process

DRAFT_7 = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "type": "object",
    "properties": {"kind": {"type": "string", "pattern": r"^\p{L}+$"}, "pair": {"type": "array", "items": [{}, {}]}},
    "required": ["kind"],
}
CONTENT = {
    "file": {"type": "resource", "resource": {"uri": "file:///a.md", "text": "The rate is 7."}},
    "link": {"type": "resource_link", "uri": "file:///a.md", "name": "a.md"},
    "long": {"type": "text", "text": "x" * 2**21},
}
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "s", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "get", "inputSchema": DRAFT_7}]},
}


class OlderServer(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        kind = request.get("params", {}).get("arguments", {}).get("kind")
        if kind == "drop":
            return
        self.send_response(200 if "id" in request else 202)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        if "id" in request:
            result = {"content": [CONTENT[kind]]} if kind else RESULTS.get(request["method"])
            outcome = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown method"}}
            self.wfile.write(f"data: {json.dumps({'jsonrpc': '2.0', 'id': request['id']} | outcome)}\n\n".encode())


@pytest.fixture
def url():
    with ThreadingHTTPServer(("127.0.0.1", 0), OlderServer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/mcp"
        server.shutdown()


def test_an_older_schema_a_dropped_connection_resources_and_a_long_result(project, url):
    calls = [call("get", kind=kind, pair=[1, 2]) for kind in ("drop", "file", "link", "long")]
    project.task()
    project.agent(
        {"task_1": [*calls, call("get"), ANSWER_ONE]},
        tools=[{"name": "s", "type": "mcp", "transport": "http", "url": url}],
    )
    project.run()
    dropped, file, link, long, wrong, _ = (step["observation"] for step in project.trace()["steps"])
    assert (dropped["ok"], file["content"], link["content"]) == (False, "The rate is 7.", "[a.md: file:///a.md]")
    assert ("[cut: " in long["content"], wrong["malformed"]) == (True, True)


@in_a_loop
async def test_a_missing_resource_is_the_callers_mistake(project):
    async with in_process(project) as dao:
        with pytest.raises(MCPError) as refusal:
            await dao.read("dao://runs/gone")
    assert refusal.value.code == INVALID_PARAMS
