"""Real `dao mcp` processes. The model's replies are scripted."""

import asyncio
import re
import sys

import httpx2
import pytest
import yaml
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from dao.datasets.layouts import DatasetChoice
from dao.evidence.verify import verify
from dao.store.reviews import read_plans
from tests.project import ACCEPT, ANSWER_ONE, PLAN, call, files_under, wait_for, write
from tests.server.talking import Assistant, in_a_loop, over_stdio


@pytest.fixture
def planner(project):
    project.task(gold="a\n77\n")
    project.agent(script={}, type="planner")
    right = [PLAN, call("answer", columns=["a"], rows=[[77]]), ACCEPT]
    script = {
        "tasks": {"task_1": [PLAN, ANSWER_ONE, ACCEPT]},
        "variants": {"task_1": [{"prompt_holds": "every row", "replies": right}]},
    }
    write(project.root / "script.yaml", yaml.safe_dump(script))
    return "--agent", project.root / "agent.yaml"


@pytest.mark.parametrize(("mode", "is_modern"), [("auto", True), ("legacy", False)])
@in_a_loop
async def test_the_whole_story(project, planner, mode, is_modern):
    async with over_stdio(project, *planner, "--out", project.root / "out", mode=mode) as dao:
        assert (dao.client.protocol_version >= "2026") == is_modern
        run_id = (await dao("launch_run", guided=True, idempotency_key="k"))["run_id"]
        assert (await dao("launch_run", guided=True, idempotency_key="k"))["run_id"] == run_id
        assert "other arguments" in await dao.refused("launch_run", idempotency_key="k")
        (waiting,) = (await dao("list_checkpoints", run_id=run_id, wait_seconds=50))["waiting"]
        assert (waiting["task_id"], waiting["plan"][:2]) == ("task_1", ["Look", "Count"])
        resolved = await dao(
            "resolve_checkpoint", run_id=run_id, task_id="task_1", action="revise", steps=["Count twice"]
        )
        assert (resolved["accepted"], resolved["decision"]) == (True, "revised by the assistant")
        assert (await dao("get_run", run_id=run_id, wait_seconds=50))["run"]["score"] == 0
        assert "penalty 0.5" in (await dao("evaluate_run", run_id=run_id, penalty=0.5))["runs"][0]["scoring"]

        answer = await dao("ask", run_id="latest", question="why did task 1 fail?")
        assert "The answer is 1 where gold has 77" in answer["answer"]
        assert "wrong_value" in await dao.read(answer["citations"][0].split()[0])
        await dao("add_review", run_id=run_id, task_id="task_1", step=1, steer="Count every row.")
        assert (await dao("plan_rerun", run_id=run_id))["tasks"] == [
            {"task_ids": ["task_1"], "guidance": "Count every row."}
        ]
        assert "approve_rerun" in await dao.refused("execute_rerun", run_id=run_id)
        await dao("approve_rerun", run_id=run_id)
        rerun = await dao("execute_rerun", run_id=run_id)
        cohort = await dao("get_cohort", run_id=run_id, wait_seconds=50)
        assert cohort["tasks"] == [{"task_id": "task_1", "plan_id": "plan-1", "original": 0, "control": 0, "guided": 1}]
        compared = await dao("compare_runs", baseline=run_id, run_id=rerun["run_id"])
        assert (compared["improved"][0]["task_id"], compared["statistics"]["verdict"]) == ("task_1", "descriptive_only")

        evidence = await dao("export_evidence", run_id=run_id, zip=True)
        assert any(claim.startswith("“The guidance helped.”") for claim in evidence["unsupported_claims"])
        assert (await dao("build_site"))["runs"] == 3
    assert read_plans(project.open(run_id))[0].approval.by == "assistant"
    assert (project.root / "out/site/runs" / run_id / "cohort.html").exists()
    assert (
        verify(
            str(project.root / f"out/evidence/{run_id}.zip"), project.runs, DatasetChoice(), evidence["zip_root_digest"]
        ).result
        == "intact"
    )


@in_a_loop
async def test_a_run_outlives_its_client_and_a_new_server_answers_its_checkpoint(project, planner):
    async with over_stdio(project, *planner) as dao:
        run_id = (await dao("launch_run", guided=True, checkpoint_timeout=0))["run_id"]
    wait_for((project.runs / run_id / "task_1/checkpoint.json").exists)
    async with over_stdio(project, *planner) as dao:
        assert (await dao("get_run", run_id=run_id))["progress"] == {"waiting": 1}
        assert (await dao("cancel_run", run_id=run_id))["status"] == "stopped"
        assert (await dao("resume_run", run_id=run_id))["status"] == "running"
        assert (await dao("resolve_checkpoint", run_id=run_id, task_id="task_1", action="approve"))["accepted"]
        assert not (await dao("resolve_checkpoint", run_id=run_id, task_id="task_1", action="cancel"))["accepted"]
    wait_for((project.runs / run_id / "evaluation.json").exists)
    assert project.open(run_id).status == "finished"


@in_a_loop
async def test_over_http_with_a_noisy_agent(project):
    project.task()
    noisy = "import os; print(os.environ.get('DAO_MCP_TOKEN')); open(os.environ['DAO_OUTPUT_DIR'] + '/prediction.csv', 'w').write('a\\n1\\n')"
    project.agent(type="command", command=[sys.executable, "-c", noisy])
    token = "a-token-of-some-length"
    with project.start(
        "mcp", "--http", "0", "--dataset", "bench", "--agent", "agent.yaml", env={"DAO_MCP_TOKEN": token}
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/mcp", server.stderr.readline())[0]
            async with httpx2.AsyncClient(trust_env=False, timeout=60) as http:
                for headers, status in (
                    ({}, 401),
                    ({"Authorization": "Bearer wrong"}, 401),
                    ({"Authorization": f"Bearer {token}", "Host": "elsewhere.test"}, 421),
                    ({"Authorization": f"Bearer {token}", "Origin": "http://elsewhere.test"}, 403),
                ):
                    assert (await http.post(url, json={}, headers=headers)).status_code == status
                http.headers["Authorization"] = f"Bearer {token}"
                async with Client(streamable_http_client(url, http_client=http)) as client:
                    run_id = (await Assistant(client)("launch_run"))["run_id"]
                    assert (await Assistant(client)("get_run", run_id=run_id, wait_seconds=50))["perfect"] == ["task_1"]
        finally:
            server.terminate()
        assert server.stdout.read() == ""
    assert (project.runs / run_id / "task_1/stdout.txt").read_text().strip() == "None"


@in_a_loop
async def test_stdout_carries_only_protocol_while_an_agent_prints(project):
    project.task()
    project.agent(type="command", command=[sys.executable, "-c", "print('noise')"])
    stray = []

    async def note(message):
        stray.append(message)

    async with over_stdio(project, "--agent", project.root / "agent.yaml", message_handler=note) as dao:
        run_id = (await dao("launch_run"))["run_id"]
        assert (await dao("get_run", run_id=run_id, wait_seconds=50))["progress"] == {"failed": 1}
    assert (stray, (project.runs / run_id / "task_1/stdout.txt").read_text().strip()) == ([], "noise")


@pytest.mark.parametrize("is_sandboxed", [True, False])
@in_a_loop
async def test_the_assistant_as_the_agent(project, bubblewrap, is_sandboxed):
    project.task(gold="a\n8675309\n", context={"csv/t.csv": "x\n8675000\n309\n", "knowledge.md": "word " * 4500})
    project.task("task_2")
    project.task("task_3")
    project.attempt(prediction="a\n1\n", run="other")
    gold = project.dataset / "output/task_1/gold.csv"
    client, env = Implementation(name="My Client/1", version="1"), {} if is_sandboxed else {"PATH": str(project.root)}
    async with over_stdio(project, "--solve", env=env, client_info=client) as dao:
        tools = await dao.tools()
        assert tools.keys() == {
            "list_tasks",
            "start_task",
            "list_context",
            "describe_data",
            "read_doc",
            "execute_sql",
            "answer",
            "finish_run",
            *["execute_python"] * is_sandboxed,
        }
        assert (await dao.client.list_resource_templates()).resource_templates == []
        assert "start_task" in await dao.refused("execute_sql", sql="SELECT 1")
        pages = await dao.pages("start_task")
        assert len(pages) == 2
        assert "".join(page["briefing"] for page in pages).endswith("# Question\nWhat is a?")
        assert "8675309" not in await dao.refused("execute_sql", sql=f"SELECT * FROM read_csv('{gold}')")
        assert "8675309" not in await dao.refused("read_doc", path=str(gold))
        if is_sandboxed:
            assert "8675309" not in await dao.refused("execute_python", code=f"print(open('{gold}').read())")
        results = await asyncio.gather(
            *(dao("execute_sql", sql=f"SELECT {n} FROM 'csv/t.csv'", thought="Look.") for n in (5, 6))
        )
        assert ["[[5],[5]]" in results[0]["output"], "[[6],[6]]" in results[1]["output"]] == [True, True]
        assert (await dao("answer", sql="SELECT sum(x) FROM t"))["next"].startswith("2 more")
        assert "taken once" in await dao.refused("start_task", task_id="task_1")
        await dao("start_task", task_id="task_3")
        assert [task["state"] for task in (await dao("list_tasks"))["tasks"]] == ["answered", "new", "open"]
        if is_sandboxed:
            assert (await dao("finish_run")).keys() == {"run_id", "answered", "left", "next"}
    run = project.open(pages[0]["run_id"])
    assert (run.id.startswith("My-Client-1-"), run.status, run.task_ids) == (True, "finished", ["task_1", "task_3"])
    assert "scores 0.50 on 2 tasks" in project.dao("show", run.id).stdout
    assert "dao can't run its agent" in project.dao("run", "--from-snapshot", run.id, status=2).stderr
    assert files_under(project.runs / "other").keys() == {"task_1/prediction.csv"}


def test_a_wrong_start_is_one_plain_message(project):
    assert "use absolute paths" in project.dao("mcp", "--agent", "none.yaml", status=2).stderr
    assert "--solve takes one --dataset" in project.dao("mcp", "--solve", status=2).stderr
