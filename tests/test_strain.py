"""A disk that is really full, a runs folder that is really read-only, and a build while a run is writing."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.fake_endpoint import ANSWER, completion
from tests.project import ANSWER_ONE, ROOT, Project, call, files_under, strict_json, wait_for
from tests.server.talking import Assistant, in_a_loop
from tests.server.test_reading import every_reading_call

PAGE = os.sysconf("SC_PAGE_SIZE")
TASKS = ("task_1", "task_2", "task_3")
RUN = ("run", "agent.yaml", "--dataset", "bench", "--run-id", "r", "--sandbox", "off", "--workers", "1")

# One interpreter takes every command, since a start costs seconds.
OBEY_COMMANDS = """
import contextlib, io, json, os, sys
from dao.cli.main import app, main

everything = app.registered_commands, app.registered_groups
print(os.getpid(), flush=True)
for line in sys.stdin:
    folder, *sys.argv[1:] = json.loads(line)
    os.chdir(folder)
    app.registered_commands, app.registered_groups = everything  # A start keeps only the command that it runs.
    said = io.StringIO()
    try:
        with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
            main()
    except SystemExit as ending:
        print(json.dumps([ending.code, said.getvalue()]), flush=True)
"""


class Mounts:
    """`small` is a tmpfs, and `frozen` is a read-only view of `source`. Only one process has these mounts."""

    def __init__(self, program, root):
        self.small, self.source, self.frozen = root / "small", root / "source", root / "frozen"
        for folder in (self.small, self.source, self.frozen):
            folder.mkdir()
        self.bubblewrap = [program, "--die-with-parent", "--dev-bind", "/", "/"]
        self.bubblewrap += ["--size", str(16 * 2**20), "--tmpfs", str(self.small)]
        self.bubblewrap += ["--ro-bind", str(self.source), str(self.frozen)]
        self.process = subprocess.Popen(
            [*self.bubblewrap, sys.executable, "-c", OBEY_COMMANDS],
            cwd=ROOT,
            env=os.environ | {"DAO_RUNS": "runs"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.project = Project(Path(f"/proc/{int(self.process.stdout.readline())}/root{self.small}"))

    def dao(self, *arguments, folder=None):
        print(json.dumps([str(folder or self.small), *map(str, arguments)]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def succeed(self, *arguments, folder=None):
        status, said = self.dao(*arguments, folder=folder)
        assert status == 0, said
        return said

    def with_room_for(self, pages, *arguments):
        ballast = self.project.root / "ballast"
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(self.project.root).free - pages * PAGE)
        try:
            return self.dao(*arguments)
        finally:
            ballast.unlink()

    def run_out_of_room(self, pages, *arguments):
        status, said = self.with_room_for(pages, *arguments)
        assert (status, "No space left on device" in said, "dao itself" in said) == (2, True, False), said
        return said

    def files(self):
        return {name: data for name, data in files_under(self.project.root).items() if not name.endswith(".lock")}


@pytest.fixture(scope="module")
def mounts(bubblewrap, tmp_path_factory):
    mounts = Mounts(bubblewrap.bubblewrap, tmp_path_factory.mktemp("mounts"))
    with mounts.process:
        yield mounts


@pytest.fixture
def disk(mounts):
    """The small disk, with a dataset and an agent on it. Each trace grows by a page or more at its first step."""
    for entry in mounts.project.root.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    for task_id in TASKS:
        mounts.project.task(task_id)
    mounts.project.agent({task_id: [call("list_context") | {"thought": "x" * PAGE}, ANSWER_ONE] for task_id in TASKS})
    return mounts


@pytest.fixture
def scored(disk):
    disk.succeed(*RUN)
    disk.succeed("review", "add", "r", "task_1", "--steer", "Look again.")
    return disk


def test_a_run_that_fills_the_disk_resumes_and_no_task_fails_for_it(disk):
    def ended():
        return {name: data for name, data in disk.files().items() if b'"succeeded": true' in data}

    disk.run_out_of_room(11, *RUN)
    before = ended()
    assert 0 < len(before) < len(TASKS)
    disk.run_out_of_room(0, "resume", "r")
    disk.succeed("resume", "r")
    (run,) = strict_json(disk.succeed("runs", "--json"))
    assert (run["status"], run["summary"]["overall"]["perfect_tasks"], run["damage"]) == ("finished", len(TASKS), [])
    assert before.items() <= ended().items()
    assert [name for name in disk.files() if "draft" in name] == []


@pytest.mark.parametrize("pages", [0, 2])
def test_a_run_that_could_not_begin_leaves_its_id_free(disk, pages):
    disk.run_out_of_room(pages, *RUN)
    disk.succeed(*RUN)


@pytest.mark.parametrize("pages", [4, 6], ids=["at the control", "at the plan"])
def test_a_rerun_that_could_not_begin_leaves_no_run_behind(scored, pages):
    scored.succeed("rerun", "plan", "r")
    scored.succeed("rerun", "approve", "r")
    before = scored.files()
    scored.run_out_of_room(pages, "rerun", "run", "r", "--control")
    assert scored.files().keys() == before.keys()
    assert "plan-1: approved" in scored.succeed("rerun", "list", "r")


@pytest.mark.parametrize(
    "command",
    [("eval", "r", "--penalty", "0.5"), ("review", "add", "r", "task_2", "--note", "Odd."), ("rerun", "plan", "r")],
    ids=["eval", "review", "plan"],
)
def test_wherever_the_room_ends_nothing_changes(scored, command):
    before = scored.files()
    scored.run_out_of_room(0, *command)
    for pages in range(1, 30):
        assert scored.files() == before
        if scored.with_room_for(pages, *command)[0] == 0:
            break
    assert scored.files() != before


def test_a_pack_that_finds_no_room_leaves_the_earlier_one_intact(scored):
    scored.succeed("pack", "r")
    for number in range(4, 64):  # So that the digests, which are written last, need the most room.
        scored.project.attempt(f"task_{number}", "a\n1\n")
    before = scored.files()
    for pages in range(30):
        assert scored.files() == before
        if scored.with_room_for(pages, "pack", "r")[0] == 0:
            break
    assert pages > 1
    assert "Intact" in scored.succeed("verify", "r")


def test_a_site_and_a_zip_that_find_no_room_stay_as_they_were(scored):
    commands = ("build", "--out", "site", "--title"), ("pack", "r", "--zip", "proof.zip")
    scored.succeed(*commands[0], "Old")
    scored.succeed(*commands[1])
    before = scored.files()
    scored.run_out_of_room(10, *commands[0], "New")
    assert "proof.zip" in scored.run_out_of_room(20, *commands[1])
    assert scored.files() == before


@pytest.fixture(scope="module")
def frozen(mounts, _looped):
    shutil.copytree(_looped.root, mounts.source, dirs_exist_ok=True)
    return mounts


@pytest.mark.parametrize(
    "command",
    [
        "runs",
        "show r",
        "show r task_1",
        "compare r other",
        "compare r other --task task_5",
        "cohort r",
        "ask why did task_1 fail --run r",
        "review list r",
        "rerun list r",
        "checkpoint list r",
        "verify r",
        "dataset check bench",
    ],
)
def test_a_read_only_folder_reads_as_any_other(frozen, command):
    read_only, writable = (frozen.succeed(*command.split(), folder=place) for place in (frozen.frozen, frozen.source))
    assert read_only.replace(str(frozen.frozen), str(frozen.source)) == writable


def test_the_gate_judges_a_read_only_run(frozen):
    assert frozen.dao("gate", "other", "--baseline", "r", folder=frozen.frozen)[0] == 0
    assert frozen.dao("gate", "r", "--baseline", "other", folder=frozen.frozen)[0] == 1


def test_a_read_only_run_is_built_and_exported(frozen, project):
    frozen.succeed("build", "other", "--evaluate", "--out", project.site, folder=frozen.frozen)
    assert "The answer matches gold" in project.page("task_5", "other")
    frozen.succeed("export", "other", "--out", project.root / "atif", folder=frozen.frozen)
    assert (project.root / "atif/task_5.json").exists()


@pytest.mark.parametrize("command", ["eval r", "review add r task_1 --note x", "pack r", "compare r other --save"])
def test_writing_to_a_read_only_run_is_refused_with_the_cause(frozen, command):
    status, said = frozen.dao(*command.split(), folder=frozen.frozen)
    assert (status, "Read-only file system" in said, "dao itself" in said) == (2, True, False), said


@in_a_loop
async def test_the_mcp_server_reads_a_read_only_folder(frozen):
    program, *options = frozen.bubblewrap
    server = StdioServerParameters(
        command=program,
        args=[*options, sys.executable, "-m", "dao", "mcp", "--runs", str(frozen.frozen / "runs")],
        env={"XDG_CACHE_HOME": str(frozen.frozen / "cache")},
        cwd=ROOT,
    )
    async with Client(server) as client:
        dao = Assistant(client)
        for tool, arguments in every_reading_call("r-plan-1", "task_1"):
            await dao(tool, **arguments)
        assert "Read-only file system" in await dao.refused("add_review", run_id="r", task_id="task_1", note="x")


def test_builds_while_a_run_writes_see_no_damage_and_end_as_a_first_build_would(project, endpoint):
    for task_id in TASKS:
        project.task(task_id)
    enough = threading.Event()
    endpoint.replies = [lambda _: ANSWER if enough.wait(0.03) else completion(("list_context", "{}"))]
    project.agent(model=endpoint.model(), max_steps=10_000)
    with project.start(*RUN) as run:
        try:
            for _ in range(2):
                asked = len(endpoint.requests)
                wait_for(lambda asked=asked: len(endpoint.requests) > asked + 2, run)
                assert (project.build().unreadable_tasks, project.warnings) == ([], [])
            assert "Running" in (project.site / "runs/r/index.html").read_text("utf-8")
        finally:
            enough.set()
        assert (project.build().unreadable_tasks, project.warnings) == ([], [])
    assert (run.returncode, project.build().unscored_runs) == (0, [])
    rebuilt, project.site = files_under(project.site), project.root / "first"
    project.build()
    assert files_under(project.site) == rebuilt
