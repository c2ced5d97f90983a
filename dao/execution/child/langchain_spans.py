"""Writes LangChain's requests and tool calls as OTLP spans, as they start and as they end."""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers.context import register_configure_hook


def record_into(path: Path, plain: Callable[[Any], Any]) -> None:
    """From now on, for every chain of this process."""
    recorder = _Recorder(path, plain)  # As the default, it reaches threads that copy no context.
    register_configure_hook(ContextVar("dao", default=recorder), inheritable=True)


class _Recorder(BaseCallbackHandler):
    run_inline = True

    def __init__(self, path: Path, plain: Callable[[Any], Any]) -> None:
        self._path, self._plain, self._lock = path, plain, threading.Lock()
        self._open: dict[UUID, dict[str, Any]] = {}

    def on_chain_start(self, serialized: Any, inputs: Any, **about: Any) -> None:
        self._start("chain", about, {})

    def on_chat_model_start(self, serialized: Any, messages: Any, **about: Any) -> None:
        # Earlier messages are in earlier spans.
        last_reply = max((n for n, one in enumerate(messages[0]) if one.type == "ai"), default=0)
        model = (about.get("metadata") or {}).get("ls_model_name")
        self._start("chat", about, {"gen_ai.input.messages": messages[0][last_reply:], "gen_ai.request.model": model})

    def on_tool_start(self, serialized: Any, input_str: str, **about: Any) -> None:
        call = {"gen_ai.tool.name": serialized.get("name"), "gen_ai.tool.call.id": about.get("tool_call_id")}
        self._start("execute_tool", about, {**call, "gen_ai.tool.call.arguments": about.get("inputs") or input_str})

    def on_chain_end(self, outputs: Any, **about: Any) -> None:
        self._end(about, {})

    def on_llm_end(self, response: Any, **about: Any) -> None:
        if reply := getattr(response.generations[0][0], "message", None):
            usage = reply.usage_metadata or {}
            found = {
                "gen_ai.output.messages": [reply],
                "gen_ai.response.model": reply.response_metadata.get("model_name"),
                "gen_ai.usage.input_tokens": usage.get("input_tokens"),
                "gen_ai.usage.output_tokens": usage.get("output_tokens"),
                "gen_ai.usage.cache_read.input_tokens": usage.get("input_token_details", {}).get("cache_read"),
            }
            self._end(about, found)

    def on_tool_end(self, output: Any, **about: Any) -> None:
        self._end(about, {"gen_ai.tool.call.result": output})

    def on_chain_error(self, error: BaseException, **about: Any) -> None:
        self._end(about, {}, error)

    def on_llm_error(self, error: BaseException, **about: Any) -> None:
        self._end(about, {}, error)

    def on_tool_error(self, error: BaseException, **about: Any) -> None:
        self._end(about, {}, error)

    def _start(self, operation: str, about: dict[str, Any], attributes: dict[str, Any]) -> None:
        parent = about.get("parent_run_id")
        span = {
            "traceId": "1" * 32,
            "spanId": about["run_id"].hex[16:],
            "parentSpanId": parent.hex[16:] if parent else "",
        }
        self._open[about["run_id"]] = span = {**span, "startTimeUnixNano": time.time_ns(), "attributes": []}
        self._write(span, {"gen_ai.operation.name": operation, **attributes})

    def _end(self, about: dict[str, Any], attributes: dict[str, Any], error: BaseException | None = None) -> None:
        if span := self._open.pop(about["run_id"], None):
            status = {"code": 2, "message": f"{type(error).__name__}: {error}"} if error else {}
            self._write({**span, "endTimeUnixNano": time.time_ns(), "status": status}, attributes)

    def _write(self, span: dict[str, Any], attributes: dict[str, Any]) -> None:
        for key, value in attributes.items():
            if value is not None:
                text = value if isinstance(value, str) else json.dumps(self._plain(value))
                span["attributes"].append(
                    {"key": key, "value": {"intValue" if type(value) is int else "stringValue": text}}
                )
        with self._lock, self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}) + "\n")
