"""OTLP, the form in which spans and log records travel, as JSON and as protobuf."""

import base64
import binascii
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from dao.traces.foreign_json import as_text

Signal = Literal["traces", "logs"]
_LAYERS = {"traces": ("resourceSpans", "scopeSpans", "spans"), "logs": ("resourceLogs", "scopeLogs", "logRecords")}
_IDS = ("traceId", "spanId", "parentSpanId")
_HEX_LENGTHS = (16, 32)
# These are long, come with every request, and say nothing of what happened.
_UNUSED = ("llm.tools.", "llm.invocation_parameters", "gen_ai.tool.definitions", "model_request_parameters", "logfire.")


@dataclass(slots=True)
class Event:
    name: str
    attributes: dict[str, Any]
    body: Any = None


@dataclass(slots=True, eq=False)
class Span:
    trace_id: str
    id: str
    parent_id: str
    name: str
    start: int
    end: int
    """Those two are in nanoseconds. A span that never ended has the end 0."""
    attributes: dict[str, Any]
    resource: dict[str, Any] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    error: str | None = None


class SpanPool:
    """Spans come late, twice and out of order, and their log records come apart from them."""

    def __init__(self) -> None:
        self._spans: dict[tuple[str, str], Span] = {}
        self._records: dict[tuple[str, str], dict[str, Event]] = {}

    @property
    def trace_ids(self) -> set[str]:
        return {trace_id for trace_id, _ in (*self._spans, *self._records)}

    def add(self, document: object) -> None:
        """Raises ValueError if it is no OTLP."""
        try:
            for resource, raw in _entries(document, "traces"):
                span = _span(raw, resource)
                self._spans[span.trace_id, span.id] = span
            for _, raw in _entries(document, "logs"):
                event = Event(as_text(_get(raw, "eventName")), _attributes(raw), _value(raw.get("body")))
                event.name = event.name or as_text(event.attributes.get("event.name"))
                key = _id(_get(raw, "traceId")), _id(_get(raw, "spanId"))
                if event.name.startswith("gen_ai."):
                    self._records.setdefault(key, {})[as_text(raw)] = event
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"is not OTLP ({type(error).__name__}: {str(error)[:100]})") from None

    def take_over(self, other: "SpanPool") -> None:
        self._spans |= other._spans
        for key, records in other._records.items():
            self._records.setdefault(key, {}).update(records)

    def spans(self) -> list[Span]:
        """Each once, in the order of their starts."""
        for key in self._records.keys() & self._spans.keys():
            self._spans[key].events += self._records.pop(key).values()
        return sorted(self._spans.values(), key=lambda span: (span.start, -span.end, span.id))


def is_otlp(document: object) -> bool:
    return isinstance(document, dict) and any(_get(document, layers[0]) is not None for layers in _LAYERS.values())


def from_protobuf(content: bytes, signal: Signal) -> dict[str, Any]:
    """The same request as OTLP's JSON, whose ids are hex where protobuf's own JSON has base64. Raises ValueError."""
    from google.protobuf.json_format import MessageToDict
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    try:
        message = (TracesData if signal == "traces" else LogsData).FromString(content)
    except DecodeError:
        raise ValueError("is not OTLP's protobuf") from None
    document: dict[str, Any] = MessageToDict(message, use_integers_for_enums=True)
    for _, entry in _entries(document, signal):
        for holder in (entry, *entry.get("links", ())):
            holder.update({key: base64.b64decode(holder[key]).hex() for key in _IDS if key in holder})
    return document


def _entries(document: Any, signal: Signal) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each span or record, with the attributes of its resource."""
    resources, scopes, entries = _LAYERS[signal]
    for resource in _get(document, resources) or ():
        attributes = _attributes(resource.get("resource") or {})
        yield from (
            (attributes, entry) for scope in _get(resource, scopes) or () for entry in _get(scope, entries) or ()
        )


_SNAKE = {
    name: "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name)
    for name in (*_LAYERS["traces"], *_LAYERS["logs"], *_IDS, "startTimeUnixNano", "endTimeUnixNano", "eventName")
}


def _get(holder: dict[str, Any], name: str) -> Any:
    """Some programs write protobuf's own names."""
    return holder.get(name, holder.get(_SNAKE[name]))


def _span(raw: dict[str, Any], resource: dict[str, Any]) -> Span:
    trace_id, span_id, parent_id = (_id(_get(raw, key)) for key in _IDS)
    if not span_id:
        raise ValueError("a span has no id")
    start, end = (int(_get(raw, key) or 0) for key in ("startTimeUnixNano", "endTimeUnixNano"))
    if not (0 <= start < 2**63 and 0 <= end < 2**63):
        raise ValueError("a span's time is out of range")
    span = Span(trace_id, span_id, parent_id, as_text(raw.get("name")), start, end, _attributes(raw), resource)
    span.events = [Event(as_text(one.get("name")), _attributes(one)) for one in raw.get("events") or ()]
    if (status := raw.get("status") or {}).get("code") in (2, "STATUS_CODE_ERROR"):
        thrown = (one.attributes.get("exception.message") for one in span.events if one.name == "exception")
        span.error = as_text(
            next(thrown, None) or status.get("message") or span.attributes.get("error.type") or "It failed."
        )
    return span


def _id(text: object) -> str:
    text = as_text(text)
    if text and len(text) not in _HEX_LENGTHS and text.endswith("="):
        with suppress(binascii.Error):
            return base64.b64decode(text).hex()
    return text.lower() if text.strip("0") else ""


def _attributes(holder: dict[str, Any]) -> dict[str, Any]:
    pairs = holder.get("attributes") or ()
    return {pair["key"]: _value(pair.get("value")) for pair in pairs if not pair["key"].startswith(_UNUSED)}


def _value(wrapped: dict[str, Any] | None) -> Any:
    if not wrapped:
        return None
    kind, value = next(iter(wrapped.items()))
    if kind.startswith("array"):
        return [_value(one) for one in value.get("values") or ()]
    if kind.startswith("kvlist"):
        return {pair["key"]: _value(pair.get("value")) for pair in value.get("values") or ()}
    return int(value) if kind.startswith("int") else value
