"""An OTLP/HTTP receiver on loopback. It acknowledges a request only once that has been kept."""

import threading
import zlib
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from dao.store.files import MAX_JSON_DEPTH, parse_json, to_json
from dao.traces.spans.otlp import Signal, SpanPool, from_protobuf, is_otlp

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 32 * 2**20
_SIGNALS: dict[str, Signal | None] = {"/v1/traces": "traces", "/v1/logs": "logs", "/v1/metrics": None}
_JSON, _PROTOBUF = "application/json", "application/x-protobuf"


class Receiver(ThreadingHTTPServer):
    """`keep` gets each request as OTLP's JSON, one at a time. If it raises OSError, the sender is told to try again."""

    request_queue_size = 128

    def __init__(self, port: int, keep: Callable[[dict[str, Any]], None]) -> None:
        super().__init__((HOST, port), _Handler)
        self.keep, self.lock, self.url = keep, threading.Lock(), f"http://{HOST}:{self.server_port}"
        self.is_open = True

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
        with self.lock:
            self.is_open = False

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A sender that goes away is no news."""


class _RefusalError(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        self.status, self.message = status, message


_TOO_LARGE = (
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    f"A request may have {MAX_REQUEST_BYTES >> 20} MB. Send smaller batches.",
)


class _Handler(BaseHTTPRequestHandler):
    server: Receiver
    protocol_version, timeout, disable_nagle_algorithm = "HTTP/1.1", 30, True

    def do_POST(self) -> None:
        kind = self.headers.get_content_type()
        try:
            self._require_a_program(kind)
            content = self._content()
            if signal := _SIGNALS[self._path]:
                self._keep(_document(content, kind, signal))
        except _RefusalError as refusal:
            self.close_connection = True
            self._answer(refusal.status, _JSON, to_json({"message": refusal.message}).encode())
        else:
            self._answer(HTTPStatus.OK, kind, b"{}" if kind == _JSON else b"")

    def handle_expect_100(self) -> bool:
        return self._stated_length() > MAX_REQUEST_BYTES or super().handle_expect_100()

    @property
    def _path(self) -> str:
        return self.path.partition("?")[0].rstrip("/")

    def _require_a_program(self, kind: str) -> None:
        """A browser names the page that made a request, and another site could reach this port under its own name."""
        is_from_a_page = "Origin" in self.headers or "Sec-Fetch-Site" in self.headers
        if is_from_a_page or self.headers.get("Host", "").partition(":")[0].lower() not in (HOST, "localhost"):
            raise _RefusalError(HTTPStatus.FORBIDDEN, "Only programs on this machine may send spans, and no web page.")
        if self._path not in _SIGNALS:
            raise _RefusalError(HTTPStatus.NOT_FOUND, "Send spans to /v1/traces.")
        if kind not in (_JSON, _PROTOBUF):
            raise _RefusalError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"The Content-Type must be {_PROTOBUF} or {_JSON}.")

    def _stated_length(self) -> int:
        stated = self.headers.get("Content-Length", "0").strip()
        return int(stated[:20]) if stated.isdecimal() else 0

    def _content(self) -> bytes:
        if self._stated_length() > MAX_REQUEST_BYTES:
            raise _RefusalError(*_TOO_LARGE)
        is_chunked = "chunked" in self.headers.get("Transfer-Encoding", "").lower()
        content = self._chunks() if is_chunked else self.rfile.read(self._stated_length())
        if len(content) < self._stated_length() and not is_chunked:
            raise _RefusalError(HTTPStatus.BAD_REQUEST, "The request is cut off.")
        if (encoding := self.headers.get("Content-Encoding", "identity").strip().lower()) == "identity":
            return content
        if encoding not in ("gzip", "deflate"):
            raise _RefusalError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "The Content-Encoding may be gzip or deflate.")
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # Either header.
        try:
            content = unpacker.decompress(content, MAX_REQUEST_BYTES + 1)
        except zlib.error:
            content = b""
        if len(content) > MAX_REQUEST_BYTES:
            raise _RefusalError(*_TOO_LARGE)
        if not unpacker.eof or unpacker.unused_data:
            raise _RefusalError(HTTPStatus.BAD_REQUEST, f"The request is no whole {encoding} stream.")
        return content

    def _chunks(self) -> bytes:
        """As Node's exporter sends them."""
        content = bytearray()
        try:
            while size := int(self.rfile.readline(100).partition(b";")[0], 16):
                if not 0 < size <= MAX_REQUEST_BYTES - len(content):
                    raise _RefusalError(*_TOO_LARGE)
                content += self.rfile.read(size + 2)[:size]
        except ValueError:
            raise _RefusalError(HTTPStatus.BAD_REQUEST, "The request is cut off.") from None
        self.rfile.readline(100)
        return bytes(content)

    def _keep(self, document: dict[str, Any]) -> None:
        try:
            with self.server.lock:
                if not self.server.is_open:
                    raise OSError("the receiver has stopped")
                self.server.keep(document)
        except OSError as error:
            raise _RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, f"The spans could not be kept: {error}.") from None

    def _answer(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def _document(content: bytes, kind: str, signal: Signal) -> dict[str, Any]:
    """Read once here, so that nothing is acknowledged which could not be imported."""
    try:
        document = from_protobuf(content, signal) if kind == _PROTOBUF else parse_json(content.decode(), MAX_JSON_DEPTH)
        if document != {} and not is_otlp(document):
            raise ValueError("is not OTLP")
        SpanPool().add(document)
    except ValueError as error:
        raise _RefusalError(HTTPStatus.BAD_REQUEST, f"The request can't be read: {error}.") from None
    return dict(document)
