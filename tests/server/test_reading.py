import json
import re
import shutil

import pytest
from mcp import MCPError

from dao.ask import query
from dao.reading import catalog
from dao.review.notes import add_annotation
from mcp_server.replies import QUOTED
from tests.loop import SECRET_GOLD
from tests.project import ROOT, files_under, kit_step, kit_trace, write
from tests.server.talking import in_a_loop, in_process

READING = {
    "list_runs",
    "get_run",
    "get_task",
    "get_steps",
    "search_traces",
    "query",
    "ask",
    "compare_runs",
    "get_cohort",
    "list_checkpoints",
}


def every_reading_call(run_id, task_id):
    one = {"run_id": run_id, "task_id": task_id}
    return [
        ("list_runs", {}),
        *((tool, {"run_id": run_id}) for tool in ("get_run", "get_cohort", "list_checkpoints")),
        ("get_task", one),
        ("get_steps", one | {"count": 9}),
        ("search_traces", {"text": "a", "run_id": run_id}),
        *(
            ("query", {"sql": f"SELECT * FROM {table} WHERE task_id = '{task_id}'"})
            for table in ("tasks", "steps", "tool_calls")
        ),
        *(
            ("ask", one | {"question": question})
            for question in ("why did it fail", "expected vs actual", "any notes?", "what guidance was given")
        ),
        ("compare_runs", {"baseline": "r", "run_id": run_id}),
        ("compare_runs", one | {"baseline": "r"}),
    ]


@in_a_loop
async def test_the_tool_list(project):
    async with in_process(project) as dao:
        tools = await dao.tools()
        assert {prompt.name for prompt in (await dao.client.list_prompts()).prompts} == {
            "triage_run",
            "review_checkpoint",
            "brief_judge",
        }
        assert '"night"' in (await dao.client.get_prompt("triage_run", {"run_id": "night"})).messages[0].content.text
        assert "There are no runs" in (await dao("list_runs"))["next"]
    assert {name for name, tool in tools.items() if tool.annotations.read_only_hint} == READING
    assert len(tools) == 23
    manual = (ROOT / "docs/mcp.md").read_text("utf-8")
    assert all(
        tool.description and tool.output_schema["properties"] and f"`{name}`" in manual for name, tool in tools.items()
    )
    listed = json.dumps(
        [tool.model_dump(by_alias=True, exclude_none=True, exclude={"output_schema"}) for tool in tools.values()]
    )
    # A word or a mark each is more tokens than a real tokenizer makes of it.
    assert len(re.findall(r"[A-Za-z]{1,8}|[^A-Za-z\s]{1,2}", listed)) < 6000
    configurations = [
        json.loads(block).popitem()[1]["dao"] for block in re.findall(r"```json\n(.*?)```", manual, re.DOTALL)
    ]
    assert [configuration["args"][0] for configuration in configurations] == ["mcp"] * 4


@in_a_loop
async def test_read_only_offers_and_does_nothing_that_writes(looped):
    before = files_under(looped.root)
    async with in_process(looped, read_only=True) as dao:
        assert (await dao.tools()).keys() == READING
        assert "no tool 'add_review'" in await dao.refused("add_review", run_id="r", task_id="task_1", note="x")
        for tool, arguments in every_reading_call("r-plan-1", "task_1"):
            assert (await dao(tool, **arguments))["notice"] == QUOTED
        assert "Root digest" in await dao.read("dao://runs/other/evidence_pack.md")
    assert files_under(looped.root) == before


@in_a_loop
async def test_from_worse_to_a_cited_cause_in_three_calls(looped):
    shutil.copytree(looped.runs / "other", looped.runs / "20200101T000000Z")
    async with in_process(looped) as dao:
        line = next(run for run in (await dao("list_runs"))["runs"] if "previous" in run)
        compared = await dao("compare_runs", baseline=line["previous"], run_id=line["run_id"])
        assert (compared["statistics"]["verdict"], compared["regressed"][0]["diagnosis"][:34]) == (
            "worse",
            "The answer is 0 where gold has 105",
        )
        task = await dao("get_task", run_id=line["run_id"], task_id=compared["regressed"][0]["task_id"])
        assert task["answer"] == ["columns: a", "different: 0 (gold: 105)"]
        assert json.loads(await dao.read(task["citations"][0]))["diagnosis"] == task["diagnosis"]


@in_a_loop
async def test_hidden_gold_is_in_no_reply_resource_or_export(looped):
    for hide_gold in (False, True):
        async with in_process(looped, hide_gold=hide_gold) as dao:
            texts = [
                str(await dao(tool, **arguments))
                for run_id in ("r", "r-plan-1")
                for tool, arguments in every_reading_call(run_id, "task_1")
            ]
            texts.append(str(await dao("plan_rerun", run_id="r", task_ids=["task_1"])))
            for run_id in ("r", "r-plan-1", "other"):
                for name in (await dao.read(f"dao://runs/{run_id}")).split():
                    if hide_gold and not re.search(r"task_(?!1\b)\d", name):
                        try:
                            texts.append(await dao.read(f"dao://runs/{run_id}/{name}"))
                        except MCPError as error:
                            texts.append(str(error))
            assert (
                sum(SECRET_GOLD in text for text in texts) == 0
                if hide_gold
                else sum(SECRET_GOLD in text for text in texts) > 10
            )
            if hide_gold:
                assert (await dao("build_site", run_ids=["other"]))["holds_gold"] is False
                assert [
                    name
                    for name, content in files_under(looped.root / "out").items()
                    if SECRET_GOLD.encode() in content
                ] == []


@in_a_loop
async def test_every_part_of_a_500_step_trace_can_be_reached(project):
    long = 'é"\\\n\x01数' * 20_000
    steps = [
        kit_step(
            "execute_sql",
            long if n == 250 else f"out {n} " + "x" * 300,
            action_input={"sql": f"SELECT {n} " + "y" * 200},
        )
        for n in range(1, 501)
    ]
    project.attempt(trace=kit_trace(*steps, rows=[["z" * 900] * 900] * 3, columns=["c" * 900] * 900))
    for number in range(12):
        add_annotation(project.open(), "task_1", None, f"{number} " + "n" * 5000, None)
    one = {"run_id": "r", "task_id": "task_1"}
    async with in_process(project) as dao:
        pages = await dao.pages("get_task", **one)
        assert [int(line.split()[0]) for page in pages for line in page.get("outline", ())] == list(range(1, 501))
        assert sum(len(page.get("reviews", ())) for page in pages) == 12
        texts = {}
        for step in (step for page in await dao.pages("get_steps", **one, count=500) for step in page["steps"]):
            assert step.get("continued", False) == (step["step"] in texts)
            texts[step["step"]] = texts.get(step["step"], "") + step["quoted"]
        assert list(texts) == list(range(1, 501))
        assert texts[250].endswith(long)
        assert [step["step"] for step in (await dao("get_steps", **one, start=-2, count=5))["steps"]] == [499, 500]
        assert (await dao("search_traces", text="select  499 "))["hits"][0]["steps"] == [499]

        text, uri = "", "dao://runs/r/checkpoint_annotations.json"
        page = await dao.read(uri)
        while cut := re.search(r"\n\[cut: add (\S+) for more\]$", page):
            text, page = text + page[: cut.start()], await dao.read(uri + cut[1])
        assert text + page == (project.runs / "r/checkpoint_annotations.json").read_text()


@in_a_loop
async def test_long_lists_come_whole_through_their_cursors(project):
    ids = [f"task_{n}" for n in range(260)]
    for number, task_id in enumerate(ids):
        project.task(task_id)
        project.attempt(task_id, f"a\n{number % 2}\n", kit_trace(kit_step("needle")))
    project.evaluate()
    async with in_process(project) as dao:
        pages = await dao.pages("get_run", run_id="r")
        listed = [task["task_id"] for page in pages for task in page.get("tasks", ())] + " ".join(
            line for page in pages for line in page.get("perfect", ())
        ).split()
        assert sorted(listed) == sorted(ids)
        assert [
            row[0]
            for page in await dao.pages("query", sql="SELECT task_id, repeat('x', 200) FROM tasks")
            for row in page["rows"]
        ] == ids
        assert [row[0] for page in await dao.pages("query", sql="FROM range(400)") for row in page["rows"]] == list(
            range(400)
        )
        assert [
            hit["task_id"] for page in await dao.pages("search_traces", text="NEEDLE") for hit in page["hits"]
        ] == ids
        assert "cut to fit" in (await dao("query", sql="SELECT " + ", ".join(["repeat('x', 999)"] * 200)))["next"]


@in_a_loop
async def test_bad_calls_say_what_to_do(looped):
    outside = looped.root / "outside"
    shutil.copytree(looped.runs / "other", outside)
    (looped.runs / "link").symlink_to(outside)
    one = {"run_id": "r", "task_id": "task_1"}
    async with in_process(looped) as dao:
        for run_id in ("nope", "", "../outside", str(outside), "link", "r/../../outside", ".", "r\0", "x" * 50_000):
            assert "list_runs gives the ids" in await dao.refused("get_run", run_id=run_id)
        for tool, arguments, words in [
            ("get_task", one | {"task_id": "../other/task_1"}, "has no task"),
            ("get_task", one | {"task_id": "1"}, "Did you mean task_1?"),
            ("get_task", {"run_id": "r"}, "task_id\n  Field required"),
            ("get_run", {"run": "r"}, "It takes: run_id, wait_seconds, cursor."),
            ("get_steps", one | {"start": 9}, "has the steps 1 to 1"),
            ("ask", {"run_id": "r", "question": "is it better than link"}, None),
            ("compare_runs", {"baseline": "r,other", "run_id": "r", "task_id": "task_1"}, "two single runs"),
            (
                "plan_rerun",
                {"run_id": "other"},
                "Add some with add_review, or choose tasks with task_ids or select and give steer.",
            ),
            ("resolve_checkpoint", one | {"action": "revise"}, "either instruction or steps"),
            *(
                (tool, arguments | {"cursor": cursor}, "next_cursor")
                for cursor in ("x", "-1", "99999", "1.2.3", "99.0")
                for tool, arguments in (
                    ("get_task", one),
                    ("get_steps", one),
                    ("list_runs", {}),
                    ("search_traces", {"text": "a"}),
                )
            ),
        ]:
            if words:
                assert words in await dao.refused(tool, **arguments)
            else:
                assert "intent" not in await dao(tool, **arguments)
        for uri in (
            "r/..%2Fother%2Ftask_1%2Ftrace.json",
            "link/task_1/trace.json",
            "..%2Foutside/task_1/trace.json",
            "r/.run.lock",
            "r/%2Fetc%2Fhostname",
            "r/task_1/trace.json?cursor=x",
        ):
            with pytest.raises(MCPError):
                await dao.read(f"dao://runs/{uri}")


@in_a_loop
async def test_query_reads_no_file_and_writes_nothing(looped, monkeypatch):
    monkeypatch.chdir(looped.root)
    monkeypatch.setattr(query, "SECONDS", 0.3)
    secret, before = write(looped.root / "secret.csv", "a\nhunter2\n"), files_under(looped.root)
    async with in_process(looped) as dao:
        description = (await dao.tools())["query"].description
        for table, columns in re.findall(r"(\w+)\((run_id, [^);]+)", description):
            assert (await dao("query", sql=f"SELECT {columns} FROM {table} LIMIT 1"))["rows"]
        rows = (
            await dao(
                "query",
                sql="select run_id, count(*) filter (bucket = 'perfect'), 'nan'::double from tasks group by 1 order by 1;",
            )
        )["rows"]
        assert rows == [["other", 20, "nan"], ["r", 2, "nan"], ["r-plan-1", 11, "nan"], ["r-plan-1-control", 2, "nan"]]
        for sql in (
            *(
                f"SELECT * FROM {source}"
                for source in (
                    f"'{secret}'",
                    f"read_csv('{secret}')",
                    f"read_text('{secret}')",
                    "glob('*')",
                    f"query('FROM ''{secret}''')",
                    "secret.csv",
                    "frames",
                )
            ),
            *(
                "COPY tasks TO 'out.csv'",
                "ATTACH 'new.db'",
                "EXPORT DATABASE 'x'",
                "SET enable_external_access = true",
                "DROP VIEW tasks",
                "SELECT 1; SELECT 2",
                "",
                "SELEC",
                "SELECT nope FROM tasks",
            ),
        ):
            message = await dao.refused("query", sql=sql)
            assert "hunter2" not in message
            assert "SELECT" in message or "tool_calls" in message
        assert "Filter or aggregate" in await dao.refused(
            "query", sql="SELECT count(*) FROM range(100000000000) a WHERE a.range % 7 = 3"
        )
    assert files_under(looped.root) == before


@in_a_loop
async def test_secrets_are_in_no_reply(project, monkeypatch):
    key = "sk-" + "A1b2" * 8
    monkeypatch.setenv("MY_PASSWORD", "correct horse")
    project.task()
    project.attempt(
        trace=kit_trace(
            kit_step("run", f"{key} \ud83e", thought=f"{key} correct horse /home/ann/x", ok=False), failure_reason=key
        )
    )
    project.evaluate()
    async with in_process(project) as dao:
        texts = [str(await dao(tool, **arguments)) for tool, arguments in every_reading_call("r", "task_1")]
        texts += [
            await dao.read("dao://runs/r/task_1/trace.json"),
            str(await dao("query", sql="SELECT reverse(thought), thought[4:] FROM steps")),
        ]
        assert [
            text for text in texts if any(word in text for word in ("A1b2", "2b1A", "correct horse", "esroh", "/ann/"))
        ] == []
        assert [(await dao("search_traces", text=text))["hits"] for text in ("sk-A1", "correct hor")] == [[], []]


@in_a_loop
async def test_changes_on_disk_show(project, monkeypatch):
    project.task()
    project.attempt(prediction="a\n0\n")
    async with in_process(project, datasets=[project.dataset]) as dao:
        assert "score" not in await dao("get_task", run_id="r", task_id="task_1")
        project.attempt(trace=kit_trace(kit_step("x"), e2e_elapsed_seconds=3))
        assert "3.0 s" in (await dao("ask", run_id="r", question="how long did it take"))["answer"]
        await dao("evaluate_run", run_id="r")
        assert (await dao("query", sql="SELECT final_score FROM tasks"))["rows"] == [[0]]
        project.attempt(prediction="a\n1\n")
        monkeypatch.setattr(catalog, "_RECHECK_SECONDS", 0)
        assert "out of date" in (await dao("get_run", run_id="r"))["run"]["notes"]
        project.evaluate()
        assert (await dao("query", sql="SELECT final_score FROM tasks"))["rows"] == [[1]]
        project.task(gold="a\n2\n")
        assert "gold of task_1 changed" in (await dao("get_run", run_id="r"))["run"]["notes"]
        await dao("evaluate_run", run_id="r", name_rule=False, all_tasks=True)
        assert (await dao("evaluate_run", run_id="r", name_rule=True))["runs"][0]["scoring"].endswith(
            "name rule on; all tasks"
        )
        shutil.rmtree(project.runs / "r")
        assert "no run 'r'" in await dao.refused("get_run", run_id="r")


def test_query_is_in_utc_and_may_end_in_a_comment():
    sql = "-- größer;\nSELECT 'é;', current_setting('TimeZone'); -- the end"
    assert query.select([], sql, 0, 9).rows == [["é;", "UTC"]]
