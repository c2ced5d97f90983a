"""What the agents share: their task, their one tool, and OpenTelemetry set up as its own manual says."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

URL = os.environ.get("SHOP_MODEL_URL")


def question():
    return json.loads(Path(os.environ["DAO_TASK_DIR"], "task.json").read_text("utf-8"))["question"]


def run_sql(sql: str) -> str:
    """Runs a query.

    Args:
        sql: The query.
    """
    with closing(sqlite3.connect(os.environ["DAO_DATABASE"])) as database:
        return str(database.execute(sql).fetchall())


def export_spans():
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    trace.set_tracer_provider(provider := TracerProvider())
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider


def export_events():
    from opentelemetry import _logs
    from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import BatchLogRecordProcessor

    _logs.set_logger_provider(provider := LoggerProvider())
    provider.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
