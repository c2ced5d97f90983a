"""What can be counted in a trace."""

import json
from collections import defaultdict
from itertools import pairwise

from pydantic import BaseModel

from dao.traces.trace import Trace, known_sum


class TraceFigures(BaseModel):
    agent_type: str | None = None
    execution_time: float | None = None
    trajectory_length: int | None = None
    tool_calls: int | None = None
    tool_failures: int | None = None
    tool_efficiency: float | None = None
    unique_tools_used: int | None = None
    tool_diversity: float | None = None
    llm_calls: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int | None = None
    replans: int | None = None
    recoveries: int | None = None
    repeated_calls: int | None = None
    confidence: float | None = None
    interventions: int | None = None
    explore_seconds: float | None = None
    plan_seconds: float | None = None
    review_seconds: float | None = None
    execute_seconds: float | None = None
    critic_seconds: float | None = None
    answer_seconds: float | None = None


def trace_figures(trace: Trace | None) -> TraceFigures:
    if trace is None:
        return TraceFigures()
    stated = [trace.confidence, *(step.confidence for step in reversed(trace.steps))]
    figures = TraceFigures(
        agent_type=trace.agent_type,
        execution_time=trace.seconds,
        interventions=trace.interventions,
        confidence=next((confidence for confidence in stated if confidence is not None), None),
    )
    if trace.input_tokens is not None and trace.output_tokens is not None:
        figures.input_tokens, figures.output_tokens = trace.input_tokens, trace.output_tokens
        figures.total_tokens = trace.input_tokens + trace.output_tokens
    if not trace.steps_understood:
        return figures

    calls = trace.calls
    figures.trajectory_length = len(trace.steps)
    figures.tool_calls = len(calls)
    figures.tool_failures = sum(call.ok is False for call in calls)
    figures.unique_tools_used = len({call.name for call in calls if call.name})
    if calls:
        figures.tool_efficiency = 1 - figures.tool_failures / len(calls)
        figures.tool_diversity = figures.unique_tools_used / len(calls)
    figures.recoveries = sum(before.ok is False and after.ok is True for before, after in pairwise(calls))
    requests = [(call.name, json.dumps(call.arguments, sort_keys=True)) for call in calls if call.name]
    figures.repeated_calls = len(requests) - len(set(requests))
    if plans := sum(step.phase == "plan" and not step.failed for step in trace.steps):
        figures.replans = plans - 1

    if all(step.model_call is not None for step in trace.steps):
        replies = [step for step in trace.steps if step.model_call]
        figures.llm_calls = len(replies)
        sent, received = known_sum([s.input_tokens for s in replies]), known_sum([s.output_tokens for s in replies])
        if figures.total_tokens is None and sent is not None and received is not None:
            figures.input_tokens, figures.output_tokens = int(sent), int(received)
            figures.total_tokens = int(sent + received)

    times: dict[str, list[float | None]] = defaultdict(list)
    for step in trace.steps:
        # Any other only notes a decision, or takes its time within its parent's.
        if (step.calls or step.model_call is not False) and step.parent is None:
            times[step.phase].append(step.seconds)
    for phase, seconds in times.items():
        setattr(figures, f"{phase}_seconds", known_sum(seconds))
    return figures
