"""A user's folder with a dataset, runs and agents, made of real files."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import yaml

from dao.actions.run import run_and_score
from dao.actions.score import EvaluationOptions, evaluate_run
from dao.datasets.layouts import DatasetChoice
from dao.evaluation.stored import load_evaluation
from dao.execution.rerun import RerunRequest
from dao.execution.resume import ResumeRequest, resume_run
from dao.execution.start import RunRequest, start_runs
from dao.reading.disclosure import Disclosure
from dao.review.plans import PlanRequest, approve_rerun, plan_rerun
from dao.site.build import SiteOptions, build_site
from dao.store.run import RunFolder
from dao.store.runs import find_runs
from tests.forked import Forked

ROOT = Path(__file__).resolve().parents[1]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict | list):
        content = json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def files_under(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def copy_runs(source, target):
    shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for folder in [target, *target.rglob("*/")]:
        folder.chmod(0o755)


def kit_step(action, content=None, ok=True, **more):
    return {
        "thought": "",
        "action": action,
        "action_input": {},
        "observation": {"ok": ok, "content": content},
        "ok": ok,
    } | more


def kit_trace(*steps, rows=None, columns=("a",), **more):
    answer = None if rows is None else {"columns": list(columns), "rows": rows}
    return {"answer": answer, "steps": list(steps), "succeeded": rows is not None, "failure_reason": None} | more


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def wait_for(condition, process=None):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        assert process is None or process.poll() is None, process.communicate()
        time.sleep(0.01)


PLAN = call("plan", steps=["Look", "Count"], columns=["a"], confidence=0.6)
ACCEPT = call("verdict", accept=True, confidence=0.9)
ANSWER_ONE = call("answer", columns=["a"], rows=[[1]])


class Warnings(list):
    def advance(self, *_):
        pass

    def warn(self, message):
        self.append(message)


class Project:
    def __init__(self, root):
        self.root, self.dataset, self.runs, self.site = root, root / "bench", root / "runs", root / "site"
        self.warnings = Warnings()

    def task(self, task_id="task_1", gold="a\n1\n", question="What is a?", context=None, **about):
        write(self.dataset / "input" / task_id / "task.json", {"task_id": task_id, "question": question} | about)
        if gold is not None:
            write(self.dataset / "output" / task_id / "gold.csv", gold)
        for name, content in (context or {}).items():
            write(self.dataset / "input" / task_id / "context" / name, content)

    def attempt(self, task_id="task_1", prediction=None, trace=None, run="r"):
        for name, content in (("prediction.csv", prediction), ("trace.json", trace)):
            if content is not None:
                write(self.runs / run / task_id / name, content)

    def evaluate(self, run="r", **options):
        evaluate_run(
            RunFolder(self.runs / run), EvaluationOptions(DatasetChoice(self.dataset), **options), self.warnings
        )
        return load_evaluation(RunFolder(self.runs / run))

    def build(self, title=None, hide_gold=False, baseline=None):
        options = SiteOptions(self.site, title, Disclosure.of(hide_gold), self.runs, baseline)
        return build_site(find_runs(self.runs), options, self.warnings)

    def page(self, task_id="task_1", run="r"):
        return (self.site / "runs" / run / "tasks" / f"{task_id}.html").read_text("utf-8")

    def agent(self, script=None, model=None, **settings):
        if script is not None:
            write(self.root / "script.yaml", yaml.safe_dump({"tasks": script}))
            model = {"provider": "scripted", "script": "script.yaml"}
        return write(self.root / "agent.yaml", yaml.safe_dump({"name": "tester", "model": model} | settings))

    def run(self, sandbox="off", **arguments):
        dataset, arguments = DatasetChoice(self.dataset), arguments | {"sandbox": sandbox}
        return start_runs(
            RunRequest(self.root / "agent.yaml", dataset, self.runs, "r", arguments=arguments), self.warnings
        )[0]

    def open(self, run="r"):
        return RunFolder(self.runs / run)

    def rerun(self, run="r", control=False, agent=None, **plan):
        """Plans, approves, executes and scores."""
        approve_rerun(self.open(run), plan_rerun(self.open(run), PlanRequest(**plan)).id)
        request = RerunRequest(self.runs / run, None, control, agent, arguments={"sandbox": "off"})
        return run_and_score(request, self.warnings)

    def resume(self, run="r"):
        return resume_run(ResumeRequest(self.runs / run), self.warnings)

    def trace(self, task_id="task_1", run="r"):
        return strict_json((self.runs / run / task_id / "trace.json").read_text("utf-8"))

    def start(self, *arguments, env=None, **options):
        """With any options of Popen, or variables that Python reads as it starts, it is a new interpreter."""
        environment = os.environ | {"DAO_RUNS": "runs"} | (env or {})
        if not options and not any(name.startswith(("PYTHON", "LC_", "LANG")) for name in env or ()):
            return Forked([*map(str, arguments)], self.root, environment)
        return subprocess.Popen(
            [sys.executable, "-m", "dao", *map(str, arguments)],
            cwd=self.root,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )

    def dao(self, *arguments, status=0, **options):
        with self.start(*arguments, **options) as process:
            out, err = process.communicate(timeout=300)
        assert process.returncode == status, out + err
        return subprocess.CompletedProcess(arguments, status, out, err)
