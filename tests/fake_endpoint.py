"""A loopback chat completions server with scripted replies. It tests our client and says nothing about a model."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG, DROP = object(), object()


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


def place_of(request):
    """The question, and how many replies the model has given to it."""
    messages = request["messages"]
    return messages[1]["content"].partition("# Question\n")[2].split()[0], sum(
        m["role"] == "assistant" for m in messages
    )


class FakeEndpoint(ThreadingHTTPServer):
    """A reply is a completion, (status, body), HANG, DROP, or a function of the request that gives one of those."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.closing = [], [], threading.Event()
        self.retry_after, self.headers = "0.01", {}
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError | json.JSONDecodeError):  # Tests kill clients on purpose.
            super().handle_error(request, client_address)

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
        self.server.requests.append(
            request
            | {"path": self.path, "authorization": self.headers["Authorization"], "api-key": self.headers["api-key"]}
        )
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(request) if callable(reply) else reply
        if reply is HANG:
            self.server.closing.wait()
            return
        if reply is DROP:
            return
        status, body = reply if isinstance(reply, tuple) else (200, json.dumps(reply))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body.encode())))
        for name, value in {"Retry-After": self.server.retry_after, **self.server.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
