"""A loopback chat completions server with scripted replies. It tests our client and says nothing about a model."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()


def completion(*calls, content=None, finish="stop", usage=(10, 2)):
    """Each call is (name, arguments as text)."""
    wire = [
        {"id": f"id{number}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for number, (name, arguments) in enumerate(calls)
    ]
    return {
        "model": "served-model",
        "choices": [
            {"finish_reason": finish, "message": {"role": "assistant", "content": content, "tool_calls": wire or None}}
        ],
        "usage": usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]},
    }


ANSWER = completion(("answer", '{"columns": ["a"], "rows": [[1]]}'))


class FakeEndpoint(ThreadingHTTPServer):
    """A reply is a completion, (status, body), HANG, or a function of the request that gives one of those."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.closing = [], [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def model(self, **settings):
        return {"name": "asked-model", "endpoint": self.url} | settings

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"path": self.path, "authorization": self.headers["Authorization"]})
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(request) if callable(reply) else reply
        if reply is HANG:
            self.server.closing.wait()
            return
        status, body = reply if isinstance(reply, tuple) else (200, json.dumps(reply))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body.encode())))
        self.send_header("Retry-After", "0.01")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
