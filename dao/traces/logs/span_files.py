"""Files of OTLP: JSON, JSON Lines or protobuf, perhaps gzipped."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dao.errors import FileError
from dao.store.files import MAX_FILE_BYTES
from dao.traces.foreign_json import as_text
from dao.traces.logs.found_task import FoundTask, ImportOrigin, run_name
from dao.traces.logs.json_lines import opened
from dao.traces.spans.otlp import SpanPool, from_protobuf, is_otlp
from dao.traces.spans.steps import DIALECT, trace_of
from dao.traces.spans.tree import forest_of
from dao.traces.spans.tries import Identify, tries_in

PROTOBUF_SUFFIXES = (".pb", ".binpb", ".protobuf", ".otlp", ".bin")


class SpanFiles:
    """A trace may be spread over files. Those that were named together, or that share a trace, become one run."""

    def __init__(self) -> None:
        self._pools: dict[Path, tuple[SpanPool, list[Path]]] = {}
        self._homes: dict[str, Path] = {}

    def add(self, path: Path, entries: Iterable[tuple[int, Any]], named: Path) -> None:
        pool = SpanPool()
        for number, document in entries:
            try:
                if not is_otlp(document) and not (isinstance(document, dict) and {*document} <= {"resourceMetrics"}):
                    raise ValueError("is not OTLP")
                pool.add(document)
            except ValueError as error:
                raise FileError(path, f"{error}, in its entry {number}") from None
        trace_ids = pool.trace_ids
        home = (
            named
            if named in self._pools
            else next((self._homes[one] for one in trace_ids if one in self._homes), named)
        )
        self._homes |= dict.fromkeys(trace_ids, home)
        whole, files = self._pools.setdefault(home, (SpanPool(), []))
        whole.take_over(pool)
        files.append(path)

    def tasks(self, identify: Identify, warn: Callable[[str], None]) -> Iterator[FoundTask]:
        while self._pools:
            pool, files = self._pools.pop(home := next(iter(self._pools)))
            origin, spans = ImportOrigin(DIALECT, run_name(home), home, may_repeat=True), pool.spans()
            tries = tries_in(forest_of(spans), identify)
            if not tries:
                warn(f"None of the {len(spans):,} spans in {home.name} is of a model, a tool or an agent.")
            for one in tries:
                first, trace = one.roots[0].span, trace_of(one.roots, one.task_id or "")
                service = as_text(first.resource.get("service.name"))
                trace.question = next(iter(one.prompts), None)
                trace.agent_type = None if service.startswith("unknown_service") else service or None
                task = FoundTask(origin, trace, files[:3], has_id=bool(one.task_id), prompts=one.prompts)
                task.other_ids, task.full_id = one.session_ids, None if one.task_id or one.prompts else first.trace_id
                task.model = next((step.model for step in trace.steps if step.model), None)
                task.started = datetime.fromtimestamp(first.start / 1e9, UTC) if first.start else None
                yield task


def protobuf_entries(path: Path) -> Iterator[tuple[int, Any]]:
    """One request, or several that each follow their length in four bytes, as the Collector writes them."""
    try:
        with opened(path) as file:
            start, number = file.read(4), 0
            is_framed = start[:1] != b"\n"
            while start:
                size = int.from_bytes(start) if is_framed else MAX_FILE_BYTES - 4
                content = file.read(size) if size <= MAX_FILE_BYTES else b""
                if len(content) < size if is_framed else file.read(1):
                    raise ValueError(f"is cut off, is no OTLP, or has a request past {MAX_FILE_BYTES >> 20} MB")
                yield (number := number + 1), _request(content if is_framed else start + content)
                start = file.read(4)
    except ValueError as error:
        raise FileError(path, str(error)) from None
    except (OSError, EOFError, zlib.error) as error:
        raise FileError(path, f"can't be read ({error})") from None


def _request(content: bytes) -> dict[str, Any]:
    """Nothing in the bytes says which of the two it is, but only a span has an id in that place."""
    try:
        SpanPool().add(document := from_protobuf(content, "traces"))
        return document
    except ValueError:
        return from_protobuf(content, "logs")
