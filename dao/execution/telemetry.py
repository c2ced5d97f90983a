"""The spans that an instrumented agent sends during one task."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from dao.traces.spans.otlp import SpanPool
from dao.traces.spans.receiver import HOST, Receiver
from dao.traces.spans.steps import trace_of
from dao.traces.spans.tree import forest_of
from dao.traces.trace import Trace

_OTLP = "OTEL_EXPORTER_OTLP_"
_DEFAULTS = {
    # A batch that waits the usual five seconds is lost when the task times out.
    "OTEL_BSP_SCHEDULE_DELAY": "200",
    "OTEL_BLRP_SCHEDULE_DELAY": "200",
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "SPAN_ONLY",
    "OTEL_SEMCONV_STABILITY_OPT_IN": "gen_ai_latest_experimental",
}


@contextmanager
def receiving_spans(pool: SpanPool, environment: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Gives the environment that sends them here. Settings for another backend, such as its key, are left out."""
    with Receiver(0, pool.add) as receiver:
        kept = {name: value for name, value in environment.items() if not name.startswith(_OTLP)}
        direct = ",".join(filter(None, [kept.get("no_proxy") or kept.get("NO_PROXY"), HOST]))
        ours = {f"{_OTLP}ENDPOINT": receiver.url, f"{_OTLP}PROTOCOL": "http/protobuf", "no_proxy": direct}
        ours |= {f"{_OTLP}{signal.upper()}_ENDPOINT": f"{receiver.url}/v1/{signal}" for signal in ("traces", "logs")}
        yield _DEFAULTS | kept | ours


def trace_in(pool: SpanPool, task_id: str) -> Trace | None:
    """None if no span is of a model or a tool."""
    trace = trace_of(roots, task_id) if (roots := forest_of(pool.spans())) else None
    return trace if trace and trace.steps else None
