"""The real libraries, with their real instrumentation, against a loopback model."""

import pytest

from dao.actions.run import run_and_score
from dao.datasets.layouts import DatasetChoice
from dao.execution.start import RunRequest
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import RunReader
from tests.intake.served import QUERIES, command, serve

slow = pytest.mark.thorough  # Each takes some seconds to import.
CASES = [
    pytest.param(command("langgraph"), {}, id="LangGraph with OpenInference"),
    pytest.param(command("pydantic_ai"), {}, id="pydantic-ai with its own"),
    pytest.param(command("openai"), {}, id="OpenAI with OpenTelemetry's"),
    pytest.param(command("smolagents"), {}, id="smolagents"),
    pytest.param({"type": "python", "target": "with_langgraph:graph"}, {}, id="a graph"),
    pytest.param({"type": "python", "target": "with_pydantic_ai:agent"}, {}, id="pydantic-ai's messages", marks=slow),
    pytest.param({"type": "python", "target": "with_openai:solve"}, {}, id="OpenAI's messages", marks=slow),
    pytest.param(command("openai"), {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "EVENT_ONLY"}, id="as events", marks=slow),
]  # fmt: skip


@pytest.mark.parametrize(("agent", "variables"), CASES)
def test_steps_calls_errors_and_tokens_are_what_the_model_served(project, endpoint, monkeypatch, agent, variables):
    closing_tool = "final_answer" if "smolagents" in str(agent) else None
    serve(project, endpoint, monkeypatch, closing_tool)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    choice = DatasetChoice(project.root / "questions.csv", database=str(project.root / "shop.db"))
    run_and_score(RunRequest(project.agent(**agent), choice, project.runs, "r"), project.warnings)
    reader = RunReader(project.open(), WITH_GOLD)
    (row,) = reader.rows
    trace = reader.attempt(row.task_id).trace
    assert (row.status, row.final_score, len(endpoint.requests)) == ("succeeded", 1, 2), trace.failure_reason
    assert (row.trajectory_length, row.llm_calls, row.tool_calls, row.tool_failures) == (
        2,
        2,
        2 + bool(closing_tool),
        1,
    )
    first = trace.steps[0]
    assert [(call.name, call.arguments, call.ok) for call in first.calls] == [
        ("run_sql", {"sql": sql}, ok) for sql, ok in zip(QUERIES, (False, True), strict=True)
    ]
    assert (
        first.thought == "Let me look." and "no such column: nme" in f"{first.calls[0].error} {first.calls[0].output}"
    )
    if agent.get("target") != "with_openai:solve":  # Its messages don't hold the usage.
        assert [(step.input_tokens, step.output_tokens) for step in trace.steps] == [(11, 2), (30, 5)]
        assert (row.input_tokens, row.output_tokens) == (41, 7)
    assert (first.started is not None) == (agent["type"] == "command" or "graph" in agent["target"])
