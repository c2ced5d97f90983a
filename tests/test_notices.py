"""Each face words a notice itself, and leaves users' text alone."""

import ast
import asyncio
import pickle
import re

from dao.notices import Notice, joined, quoting_gold, worded
from dao.sentences import SENTENCES
from mcp_server.terms import TERMS
from tests.project import ROOT, kit_step, kit_trace
from tests.server.talking import in_process


def test_every_term_has_a_wording_for_assistants_and_no_wording_is_unused():
    assert {term for sentence in SENTENCES.values() for term in re.findall(r"<([^<>]+)>", sentence)} == TERMS.keys()


def test_every_notice_gives_its_sentence_the_arguments_that_it_needs():
    nodes = (node for path in (ROOT / "dao").rglob("*.py") for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Notice"]
    given = [
        (call.args[0].value, {one.arg for one in call.keywords})
        for call in calls
        if isinstance(call.args[0], ast.Constant)
    ]
    assert len(given) > 50
    needed = {code: set(re.findall(r"{(\w+)}", sentence)) for code, sentence in SENTENCES.items()}
    # The site puts `run` into the command that a notice advises.
    assert [
        code for code, names in given if code != "joined" and names not in (needed[code], {*needed[code], "run"})
    ] == []


def test_only_the_sentence_is_reworded_also_after_a_trip_to_another_process():
    message = joined([Notice("no_plan", run="<--task> {run} `dao eval`"), "--task", quoting_gold("7")])
    assert message == "<--task> {run} `dao eval` has no rerun plan. Make one with `dao rerun plan`. --task 7"
    assert worded(pickle.loads(pickle.dumps(message)), TERMS, hide_gold=True) == (
        "<--task> {run} `dao eval` has no rerun plan. Make one with plan_rerun. --task [withheld: it could reveal gold]"
    )


def test_an_agents_sql_reaches_an_assistant_as_it_was_written(project):
    sql = "SELECT 1 --task\n--control group"
    project.attempt(trace=kit_trace(kit_step("execute_sql", action_input={"sql": sql}), rows=[[1]]))

    async def replies():
        async with in_process(project) as assistant:
            asked = await assistant("ask", run_id="r", task_id="task_1", question="what SQL did it run?")
            return asked["answer"], (await assistant("export_evidence", run_id="r"))["missing"]

    answer, missing = asyncio.run(replies())
    assert sql in answer and "r has no evaluation, so its scores are unknown. Run evaluate_run." in missing
