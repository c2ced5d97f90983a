"""The planner agent, with scripted replies."""

import pytest

from tests.fake_endpoint import ANSWER, completion
from tests.project import ACCEPT, ANSWER_ONE, PLAN, call

LOOK, WRONG = call("list_context"), call("answer", columns=["a"], rows=[[2]])
REJECT = call("verdict", accept=False, confidence=0.2, problems="Off by one.")


def solve(project, *replies, **settings):
    project.task()
    project.agent({"task_1": list(replies)}, type="planner", **settings)
    project.run()
    return project.trace(), project.evaluate()


def test_phases_agents_and_figures(project):
    trace, stored = solve(project, LOOK, PLAN, call("read_doc", path="x"), WRONG, REJECT, PLAN, ANSWER_ONE, ACCEPT)
    assert [(step["phase"], step["agent"], step["confidence"]) for step in trace["steps"]] == [
        ("explore", "explorer", None),
        ("plan", "planner", 0.6),
        ("execute", "executor", None),
        ("execute", "executor", None),
        ("critic", "critic", 0.2),
        ("plan", "planner", 0.6),
        ("execute", "executor", None),
        ("critic", "critic", 0.9),
        ("answer", "critic", 0.9),
    ]
    task, overall = stored.tasks["task_1"], stored.summary.overall
    assert (task.agent_type, task.final_score, task.llm_calls, task.confidence) == ("langgraph_agent", 1, 8, 0.9)
    assert (overall.average_replans, overall.average_recoveries, overall.intervention_rate) == (1, 1, None)
    assert list(overall.average_phase_seconds) == ["explore", "plan", "execute", "critic"]
    assert not (project.runs / "r/task_1/checkpoint.json").exists()


def test_replans_are_bounded(project):
    trace, stored = solve(project, *[PLAN, WRONG, REJECT] * 3, max_replans=1)
    assert (len(trace["steps"]), stored.tasks["task_1"].replans, trace["answer"]["rows"]) == (7, 1, [[2]])
    assert stored.tasks["task_1"].confidence == 0.2


@pytest.mark.parametrize(("dropped", "columns"), [(["b", "unknown"], ["a"]), (["a", "b"], ["a", "b"])])
def test_the_critic_drops_surplus_columns_but_never_all(project, dropped, columns):
    wide = call("answer", columns=["a", "b"], rows=[[1, 2]])
    solve(project, PLAN, wide, call("verdict", accept=True, confidence=1, drop_columns=dropped))
    assert (project.runs / "r/task_1/prediction.csv").read_text("utf-8").splitlines()[0] == ",".join(columns)


@pytest.mark.parametrize(
    ("after", "settings"),
    [
        ([], {"max_steps": 2}),
        ([{"text": "fine"}] * 2, {}),
        ([{"error": "HTTP 500"}], {}),
        ([ACCEPT | {"delay_seconds": 600}], {"task_timeout_seconds": 3}),
    ],
    ids=["no steps left", "garbled critic", "model error", "timeout"],
)
def test_a_draft_is_never_lost(project, after, settings):
    trace, stored = solve(project, PLAN, ANSWER_ONE, *after, **settings)
    assert (trace["succeeded"], stored.tasks["task_1"].final_score) == (True, 1)
    assert "no verdict" in trace["steps"][-1]["thought"] or "latest draft was submitted" in trace["notices"][0]


def test_no_answer_before_a_plan_and_no_endless_exploring(project):
    trace, stored = solve(project, ANSWER_ONE, LOOK, LOOK, PLAN, LOOK, LOOK, max_steps=6)
    assert [step["ok"] for step in trace["steps"]] == [False, True, False, True, True, True]
    assert (trace["steps"][2]["directive"], stored.tasks["task_1"].root_cause) == (
        "You have seen enough. Call `plan` now.",
        "insufficient_steps",
    )


def test_each_phase_gets_its_own_tools_and_directive(project, endpoint):
    project.task()
    plan, verdict = (
        ("plan", '{"steps": ["Count"]}'),
        ("verdict", '{"accept": false, "confidence": 0, "problems": "Wrong unit."}'),
    )
    endpoint.replies += [completion(plan), ANSWER, completion(verdict), completion(plan), ANSWER, completion(verdict)]
    project.agent(model=endpoint.model(), type="planner", max_replans=1)
    project.run()
    explore, execute, critic, replan = endpoint.requests[:4]
    assert [request["tools"][-1]["function"]["name"] for request in (explore, execute, critic, replan)] == [
        "plan",
        "answer",
        "verdict",
        "plan",
    ]
    assert [message["role"] for message in explore["messages"]] == ["system", "user"]
    assert '["Count"]' in execute["messages"][-1]["content"]
    assert '["a"]\n[1]' in critic["messages"][-1]["content"]
    assert "Wrong unit." in replan["messages"][-1]["content"]
    assert replan["messages"][: len(critic["messages"])] == critic["messages"]
    assert project.evaluate().tasks["task_1"].total_tokens == 6 * 12


def test_langchains_former_tracing_switches_crash_no_task(project, monkeypatch):
    monkeypatch.setenv("LANGCHAIN_TRACING", "true")
    monkeypatch.setenv("LANGCHAIN_HANDLER", "langchain")
    assert solve(project, PLAN, ANSWER_ONE, ACCEPT)[0]["failure_reason"] is None
