"""A reader who types a page's commands into the looped project. The model's replies are scripted."""

import asyncio
import json
import re
import shutil
import signal
import subprocess
from urllib.request import urlopen

import yaml

from tests.fake_endpoint import HANG, completion
from tests.intake.served import whole
from tests.project import ACCEPT, ANSWER_ONE, PLAN, ROOT, Project, write
from tests.server.talking import in_process

FILLED_IN = {
    **dict.fromkeys(["RUN", "RUN…", "OLD", "old", "base"], "r"),
    **dict.fromkeys(["NEW", "new", "v1", "b1,b2,b3"], "other"),
    **dict.fromkeys(["DIR", "path/to/dataset", "/path/to/dataset"], "bench"),
    **dict.fromkeys(["path/to/runs", "/path/to/runs"], "runs"),
    "v2": "r-plan-1",
    "v3": "r-plan-1-control",
    "a1,a2,a3": "r,r-plan-1-control",
    "path/to/logs": "logs",
    "MY-RULESET": "my-screening",
    "$GITHUB_STEP_SUMMARY": "summary.md",
}
JFK_FLIGHTS = completion(("answer", '{"columns": ["flights"], "rows": [[256]]}'))
ASSIGNMENT = re.compile(r"[A-Z_]+=")


def program_of(command):
    return next((word for word in command.words if not ASSIGNMENT.match(word)), "export")


class Reader:
    """Without `judge`, it is a newcomer: no model, and no setting of the tests' own."""

    def __init__(self, project, judge=None):
        self.project, self.printed, self.env, self.stalling = project, "", {"MODEL_NAME": "m"}, False
        root = project.root
        shutil.copytree(ROOT / "examples", root / "examples")
        if judge is None:
            self.env = dict.fromkeys(["DAO_RUNS", "DAO_EXPLAIN_SECONDS", "DAO_AUDIT_SECONDS"], "")
            project.runs = root / "artifacts/runs"
            return
        shutil.copytree(ROOT / "tests/interchange/logs", root / "logs", ignore=shutil.ignore_patterns("*.py", "__*"))
        write(root / "input.json", {"question": "Q?", "plan": {"steps": ["Look"]}})
        write(root / "plans.yaml", yaml.safe_dump({"tasks": {"task_1": [PLAN, ANSWER_ONE, ACCEPT]}}))
        write(root / "planner.yaml", "name: p\ntype: planner\nmodel: {provider: scripted, script: plans.yaml}")
        (opinion,) = judge.replies
        judge.replies = [lambda request: self._agents_reply(request) if "tools" in request else opinion(request)]

    def _agents_reply(self, request):
        if request["tools"][0]["function"]["name"] == "run_sql":
            return whole(completion(content="256 flights left from JFK."), 1)
        return HANG if self.stalling else JFK_FLIGHTS

    def type(self, command):
        """Returns what the command printed on stdout, and on stderr."""
        program = program_of(command)
        words = [FILLED_IN.get(word, word) for word in command.words]
        start = words.index(program) if program != "export" else len(words)
        # Only dao's own variables are taken: the model's address must stay that of the scripted server.
        env = dict(word.split("=", 1) for word in words[:start] if word.startswith("DAO_"))
        words = words[start + 1 :]
        if program == "export":
            self.env |= env
        elif program == "cd":
            self.project = Project(self.project.root / words[0])
        elif program == "→":
            return json.dumps(asyncio.run(self._call(*words)), indent=2, ensure_ascii=False), ""
        elif program == "dao":
            self.printed, complaints = self._dao(words, command, self.env | env)
            return self.printed, complaints
        else:
            assert program in ("mkdir", "cat", "head", "ls"), f"The reader doesn't know how to run: {command}"
            return subprocess.check_output([program, *words], cwd=self.project.root, encoding="utf-8"), ""
        return "", ""

    async def _call(self, tool, arguments):
        async with in_process(self.project, read_only=True) as dao:
            return await dao(tool, **json.loads(arguments))

    def _dao(self, words, command, env):
        if words[0] == "serve":
            return self._browse(words, env), ""
        if words[0] == "mcp":
            return self._list_tools(words, env), ""
        if ">" in words:
            text = self.project.dao(*words[:-2], env=env).stdout
            # "Then edit it, and its id."
            write(self.project.root / words[-1], text.replace("id: plan-", "id: my-") if "show" in words else text)
            return text, ""
        if "--evaluate" in words:
            (self.project.runs / "other/evaluation.json").unlink(missing_ok=True)  # Or it would have nothing to do.
        # A background run waits for its model, so that there is something to cancel and to resume.
        self.stalling = "--detach" in words or (self.stalling and words[0] != "resume")
        done = self.project.dao(*self._as_run_here(words, command), status=command.status, env=env)
        return done.stdout, done.stderr

    def _as_run_here(self, words, command):
        if "--scheduler" in words:
            return [*words, "--help"]  # It needs a cluster, and has tests of its own. Here it is only parsed.
        if words[-1] == "sha256:…":
            return [*words[:-1], re.findall(r"sha256:\w+", self.printed)[-1]]
        if words[0] == "run":
            limit = [] if command.shows_output or "--limit" in words else ["--limit", "1"]
            return [*words, *limit, *["--checkpoint-timeout", "0.01"] * ("--guided" in words)]
        return words

    def _browse(self, words, env):
        """Saves the list of runs that the server gives, as served.html."""
        with self.project.start(*words, "--port", "0", env=env) as server:
            try:
                said = server.stdout.readline()
                address = re.search(r"http://127\.0\.0\.1:\d+", said)
                assert address, f"dao serve gave no address: {said}"
                with urlopen(f"{address[0]}/runs/index.html", timeout=60) as page:
                    write(self.project.root / "served.html", page.read())
            finally:
                server.send_signal(signal.SIGINT)
                server.communicate()
        return said

    def _list_tools(self, words, env):
        """The names of the server's tools, one a line."""
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "reader", "version": "1"}}
        messages = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/list"},
        ]
        with self.project.start(*words, env=env, stdin=subprocess.PIPE) as server:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
                if "id" in message:
                    reply = server.stdout.readline()
                    assert reply, f"dao mcp gave no reply: {server.stderr.read()}"
            server.communicate(timeout=60)
        return "\n".join(tool["name"] for tool in json.loads(reply)["result"]["tools"])
