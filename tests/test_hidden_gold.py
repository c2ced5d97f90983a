"""Gold is planted wherever a run can hold it, and must show nowhere once it is hidden. The model's replies are scripted.

Commands, MCP tools, resources and Ask's intents are taken from their registries, so a new one is walked by default.
"""

import asyncio
import io
import itertools
import re
import shutil
import signal
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from mcp import MCPError

import dao
from dao.ask.answering import answer_intent
from dao.ask.intents import all_intents
from dao.ask.query import TABLES
from dao.execution.checkpoints import answer_checkpoint
from dao.reading.disclosure import Disclosure
from dao.reading.reader import ReaderCache
from dao.review.notes import add_annotation
from dao.store.checkpoints import Intervention
from tests.project import ACCEPT, ANSWER_ONE, PLAN, Project, call, files_under, kit_step, kit_trace, wait_for, write
from tests.questions import SHOP, score, sqlite_file
from tests.released.interface import REFERENCE
from tests.server.talking import in_process

NUMBER, NAME = 8675309, "Zanzibar"
MARK = re.compile(rb"(?i)8,?675,?309|8\.675309e|zanzibar")
RUNS = ("r", "r-plan-1", "guided", "theirs", "cases", "own", "queries")
TASKS = ("task_1", "task_2", "task_3", "task_4")
METRIC = """
def tell(gold):
    value = gold.table.columns[0][0]
    if not value.isdigit():
        raise ValueError(value)
    return 0.5, f"It should have been {value}."
"""
# These are for someone who has the dataset, or show nothing of a run. Any other must take --hide-gold.
LOCAL_COMMANDS = {
    *("demo", "init", "run", "resume", "cancel", "eval", "eval-baseline", "runs", "show", "compare", "cohort", "ask"),
    *("verify", "gate", "triage", "import", "export", "checkpoint", "review", "rerun", "decide", "dataset"),
    *("explain", "audit", "collect", "doctor"),
}


def repeating(value):
    """An agent that repeats what it was told, in its own words and spellings."""
    query = call("execute_sql", sql=f"SELECT {value} AS a") | {"thought": f"I hear that it is {value:,}.\nLet me see."}
    return [
        query,
        call("no_such_tool", guess=float(value)),
        call(f"try_{value}"),
        call("answer", columns=["a"], rows=[[value]]),
    ]


@pytest.fixture(scope="module")
def _planted(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("planted"))
    project.task("task_1", f"a\n{NUMBER}\n")
    project.task("task_2", f"city\n{NAME}\n")
    project.task("task_3", f'a\n"${NUMBER:,}"\n')  # A warning quotes it.
    project.task("task_4", f"{NAME}\na,b\n1,2\n")  # An error quotes it.
    told = [{"prompt_holds": str(NUMBER), "replies": repeating(NUMBER)}]
    named = [{"prompt_holds": NAME, "replies": [ANSWER_ONE | {"thought": f"So it is {NAME.upper()}, I gather."}]}]
    project.agent({})
    script = {"tasks": {task_id: [ANSWER_ONE] for task_id in TASKS}, "variants": {"task_1": told, "task_2": named}}
    write(project.root / "script.yaml", yaml.safe_dump(script))
    project.run()
    project.evaluate()
    add_annotation(project.open(), "task_1", 1, f"Gold has {NUMBER}.", f"It should come to {NUMBER}.")
    add_annotation(project.open(), "task_2", None, None, f"Try {NAME}.")
    project.rerun(control=True, everything=True, steering="Look twice.")

    replan = call("plan", steps=[f"Submit {NUMBER:,}"], columns=["a"], confidence=0.6)
    project.agent({"task_1": [PLAN, replan, *repeating(NUMBER), ACCEPT]}, type="planner")
    with ThreadPoolExecutor() as pool:
        words = "run agent.yaml --dataset bench --task task_1 --run-id guided --guided --sandbox off"
        running = pool.submit(project.dao, *words.split())
        wait_for((project.runs / "guided/task_1/checkpoint.json").exists)
        revision = Intervention(action="revise", by="human", instruction=f"The answer is {NUMBER}.")
        answer_checkpoint(project.open("guided"), None, revision)
        running.result()

    project.agent({"task_1": [ANSWER_ONE]}, test_cases=[{"name": "task_1", "input": "Where?", "ground_truth": NAME}])
    project.dao("run", "agent.yaml", "--run-id", "cases", "--sandbox", "off")
    for run, task_id in itertools.product(("theirs", "own"), TASKS):
        project.attempt(task_id, trace=kit_trace(kit_step("answer"), rows=[[1]], expected=NUMBER), run=run)
    write(project.runs / "theirs/summary.json", {"tasks": [{"task_id": "task_1", "gold": NUMBER}]})
    project.evaluate("theirs")
    write(project.root / "telling.py", METRIC)
    project.dao("eval", "own", "--dataset", "bench", "--metric", "telling:tell")
    # Its gold is in a query, in a table that only gold reads, in an error, and in a column of the sheet.
    sqlite_file(project.root / "shop.db", [*SHOP, f"CREATE TABLE {NAME} AS SELECT {NUMBER} AS a"])
    golds = [f"SELECT a FROM {NAME}", f"SELECT {NUMBER}", f"SELECT {NAME} FROM items", f"SELECT '{NAME}'"]
    given = ["SELECT a FROM items", "SELECT 1", "SELECT min(id) FROM items", "SELECT 'Z'"]  # Their repairs hold gold.
    # Only their audit holds gold: in a witness, and in the condition that finds nothing.
    golds += [f"SELECT id FROM items WHERE name <> '{NAME}'", f"SELECT id FROM items WHERE price > {NUMBER}"]
    given += ["SELECT id FROM items", "SELECT id FROM items WHERE id < 0"]
    cases = [(gold, given[n - 1], {"id": n, "note": NAME * (n % 2)}) for n, gold in enumerate(golds, 1)]
    score(project, [(gold, {"id": more["id"], "sql": sql}, more) for gold, sql, more in cases], run="queries")
    for run in RUNS:
        project.dao("explain", run)
    assert len(MARK.findall((project.runs / "queries/explanations.json").read_bytes())) > 3
    project.dao("audit", "r", "theirs", "queries")
    project.dao("review", "add", "queries", "task_2", "--gold-wrong", "--note", f"It isn't {NUMBER}.")
    assert len(MARK.findall((project.runs / "queries/audit.json").read_bytes())) > 3
    for other in RUNS[1:]:
        project.dao("compare", "r", other, "--save")
    project.dao("compare", "r", "r-plan-1", "--task", "task_1", "--save")
    project.dao("cohort", "r", "--save")
    return project


@pytest.fixture
def planted(_planted, tmp_path):
    shutil.copytree(_planted.root, tmp_path, dirs_exist_ok=True)
    return Project(tmp_path)


def contents(name, content):
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return {name: content}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {f"{name}/{inner}": archive.read(inner) for inner in archive.namelist()}


def published(folder):
    found = {}
    for name, content in files_under(folder).items():
        found |= contents(name, content)
    return found


def by_the_command_line(project, hide):
    flags, seen = ["--hide-gold"] * hide, {}
    for name, command in REFERENCE["commands"]():
        words, options = name.split()[1:], {flag for one in command.params for flag in one.opts}
        if "--hide-gold" not in options:
            assert words[0] in LOCAL_COMMANDS, f"{name} takes no --hide-gold."
        elif "--solve" in options:  # It is the MCP server.
            continue
        elif "--port" in options:
            with project.start(*words, *flags, "--port", "0", "--out", f"out/{words[0]}") as server:
                address = re.search(r"http://\S+", server.stdout.readline())[0]
                with urllib.request.urlopen(f"{address}runs/r/tasks/task_1.html") as page:
                    seen[name] = page.read()
                server.send_signal(signal.SIGINT)
        else:
            takes_all = any(one.nargs == -1 for one in command.params)
            for run in ([("queries",)] if name == "dao report" else [()]) if takes_all else zip(RUNS):
                place = "-".join(["out/all", *words, *run])
                more = {"--out": [place], "--zip": [f"{place}.zip"], "--evaluate": ["--query-timeout", "9"]}
                more |= {"--query-timeout": ["8"]} if name == "dao report" else {}
                given = [word for flag, values in more.items() if flag in options for word in (flag, *values)]
                result = project.dao(*words, *run, *flags, *given)
                seen[f"{name} {run}"] = (result.stdout + result.stderr).encode()
    for run in RUNS:
        project.dao("pack", run, *flags)
        seen |= {f"{run}/{path.name}": path.read_bytes() for path in (project.runs / run).glob("evidence_pack.*")}
    return seen | published(project.root / "out")


def by_python(project, hide):
    dao.build(dao.list_runs(project.runs), project.root / "out", hide_gold=hide)
    return published(project.root / "out")


def by_ask(project, hide):
    read, seen = ReaderCache(Disclosure.of(hide)), {}
    for run, intent, tasks, baseline in itertools.product(RUNS, all_intents(), [(), *zip(TASKS)], (None, "r")):
        reader, other = read(project.open(run)), baseline and read(project.open(baseline))
        if set(tasks) <= reader.tasks.keys():
            answer = answer_intent(reader, intent.name, list(tasks), other)
            seen[f"{intent.name} of {run} {tasks} {baseline}"] = answer.model_dump_json().encode()
    return seen


ARGUMENTS = {
    "run_id": RUNS,
    "task_id": TASKS,
    "baseline": ["r"],
    "question": ["why did it fail?", "what did the agent do?", "expected vs actual", "what is the configuration?"],
    "sql": [f"SELECT * FROM {table}" for table in TABLES],
    "text": ["a", "867"],
    "use": ["gate"],
    "action": ["approve"],
    "count": [99],
    "zip": [True],
    "note": ["Seen."],
    "select": ["all"],
    "steer": ["Look again."],
}


def calls_of(tool):
    """With its required arguments alone, and with every argument that we have values for."""
    schema = tool.input_schema
    for names in {tuple(schema.get("required", ())), tuple(name for name in schema["properties"] if name in ARGUMENTS)}:
        for values in itertools.product(*(ARGUMENTS[name] for name in names)):
            yield dict(zip(names, values, strict=True))


def over_mcp(project, hide):
    async def walk():
        async with in_process(project, hide_gold=hide, datasets=[project.dataset]) as assistant:
            for run in RUNS:
                for name in (await assistant.read(f"dao://runs/{run}")).split():
                    try:
                        seen[f"{run}/{name}"] = await assistant.read(f"dao://runs/{run}/{name}")
                    except MCPError as error:
                        seen[f"{run}/{name}"] = str(error)
            for tool in (await assistant.tools()).values():
                for arguments in calls_of(tool):
                    cursor = {}
                    while cursor is not None:
                        result = await assistant.client.call_tool(tool.name, arguments | cursor)
                        seen[f"{tool.name} {arguments | cursor}"] = result.content[0].text
                        answered.update([] if result.is_error else [tool.name])
                        more = (result.structured_content or {}).get("next_cursor")
                        cursor = {"cursor": more} if more else None
            return await assistant.tools()

    seen, answered = {}, set()
    # These need a live run or an agent, which this server lacks, so only their refusals are seen.
    assert asyncio.run(walk()).keys() - answered <= {"launch_run", "cancel_run", "resume_run", "execute_rerun"}
    return {name: text.encode() for name, text in seen.items()} | published(project.root / "out")


def marked(seen):
    return {
        name: content[max(0, found.start() - 80) : found.end() + 20]
        for name, content in seen.items()
        if (found := MARK.search(content))
    }


@pytest.mark.parametrize("face", [by_the_command_line, by_python, by_ask, over_mcp])
def test_hidden_gold_shows_nowhere(planted, face):
    assert marked(seen := face(planted, True)) == {}
    assert sum(b"withheld: it could reveal gold" in content for content in seen.values()) > 5


@pytest.mark.parametrize(
    ("face", "places"),
    [
        (
            by_python,
            ["runs/cases/index.html", *(f"runs/{run}/tasks/task_1.html" for run in RUNS), "runs/own/tasks/task_2.html"],
        ),
        (
            by_ask,
            [
                "steps of r-plan-1",
                "plan of guided",
                "notes of r",
                "why_failed of own",
                "sql of r-plan-1",
                "answer_vs_gold of queries",
                "by_group of queries",
            ],
        ),
    ],
)
def test_the_same_walk_finds_gold_that_is_not_hidden(planted, face, places):
    found = marked(face(planted, False))
    assert [place for place in places if not any(name.startswith(place) for name in found)] == []


def test_only_the_lines_that_repeat_gold_are_withheld(planted):
    planted.build(hide_gold=True)
    page = planted.page("task_1", "r-plan-1")
    assert "[withheld: it could reveal gold]\nLet me see." in page and "no_such_tool" in page
    planted.dao("pack", "r", "--zip", "proof.zip", "--hide-gold")
    assert "Intact" in planted.dao("verify", "proof.zip", "--dataset", "bench").stdout


def test_a_warning_about_gold_keeps_its_place_and_loses_its_quote(planted):
    async def warnings(hide):
        async with in_process(planted, hide_gold=hide) as assistant:
            return (await assistant("evaluate_run", run_id="r"))["warnings"]

    assert "“$8,675,309”" in asyncio.run(warnings(False))[0]
    assert asyncio.run(warnings(True))[0] == "r: task_3/gold.csv: [withheld: it could reveal gold]"


def test_nothing_puts_gold_back_into_a_site_unasked(planted):
    def has_gold():
        return bool(marked(files_under(planted.site)))

    with planted.start("serve", "--port", "0", "--out", "site") as server:
        try:
            assert "Serving" in server.stdout.readline() and has_gold()
            planted.dao("build", "--out", "site", "--hide-gold")
            planted.attempt("task_9", "a\n1\n", run="theirs")
            wait_for((planted.site / "runs/theirs/tasks/task_9.html").exists)
        finally:
            server.send_signal(signal.SIGINT)
        assert "was built without gold, and stays so" in server.communicate()[1]
    assert not has_gold()
    # The first release's sites had no field for it.
    marker = planted.site / ".dao-site.json"
    write(marker, re.sub(r',\s*"gold_hidden": true', "", marker.read_text()))
    assert "--show-gold puts it back" in planted.dao("build", "--out", "site").stderr and not has_gold()
    assert "both" in planted.dao("build", "--out", "site", "--hide-gold", "--show-gold", status=2).stderr
    assert "holds gold" in planted.dao("build", "--out", "site", "--show-gold").stdout and has_gold()
    assert "without gold" not in planted.dao("build", "--out", "site").stderr and has_gold()
