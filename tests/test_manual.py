"""The README and the manual agree with the product."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.project import ACCEPT, ANSWER_ONE, PLAN, ROOT, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = runpy.run_path(str(ROOT / "docs/make_commands.py"))
# What a reader would fill in, for the looped project.
FILLED_IN = {
    **dict.fromkeys(["RUN", "RUN…", "OLD", "old", "base"], "r"),
    **dict.fromkeys(["NEW", "new", "v1", "b1,b2,b3"], "other"),
    **dict.fromkeys(["DIR", "path/to/dataset"], "bench"),
    "v2": "r-plan-1",
    "v3": "r-plan-1-control",
    "a1,a2,a3": "r,r-plan-1-control",
    "path/to/runs": "runs",
    "path/to/logs": "logs",
    "MY-RULESET": "my-screening",
    "$GITHUB_STEP_SUMMARY": "summary.md",
}
# These go on until they are stopped, or need a cluster, and have tests of their own. Here they are only parsed.
PARSED_ONLY = re.compile(r"dao (serve|mcp)|--scheduler")


def commands_of(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    lines = [part.strip() for block in blocks for line in block.splitlines() for part in line.split("&&")]
    return [shlex.split(line, comments=True) for line in lines if line.startswith(("dao ", "mkdir "))]


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page_run_in_order(page, looped, judge, monkeypatch):
    """The model's replies are scripted."""
    monkeypatch.setenv("MODEL_NAME", "m")
    shutil.copytree(ROOT / "examples", looped.root / "examples")
    shutil.copytree(ROOT / "tests/interchange/logs", looped.root / "logs", ignore=shutil.ignore_patterns("*.py", "__*"))
    write(looped.root / "input.json", {"question": "Q?", "plan": {"steps": ["Look"]}})
    write(looped.root / "plans.yaml", yaml.safe_dump({"tasks": {"task_1": [PLAN, ANSWER_ONE, ACCEPT]}}))
    write(looped.root / "planner.yaml", "name: p\ntype: planner\nmodel: {provider: scripted, script: plans.yaml}")
    printed = ""
    for program, *words in commands_of(page):
        words = [FILLED_IN.get(word, word) for word in words]  # noqa: PLW2901
        if program != "dao":
            subprocess.run([program, *words], cwd=looped.root, check=True)
        elif PARSED_ONLY.search(" ".join([program, *words])):
            looped.dao(*words, "--help")
        elif ">" in words:
            # "Then edit it, and its id."
            text = looped.dao(*words[:-2]).stdout
            write(looped.root / words[-1], text.replace("metadata: {id: plan-", "metadata: {id: my-"))
        else:
            printed = looped.dao(*as_run_here(words, printed)).stdout


def as_run_here(words, printed):
    if words[-1] == "sha256:…":
        return [*words[:-1], re.findall(r"sha256:\w+", printed)[-1]]
    if words[0] == "run":
        return [*words, "--limit", "1", *["--checkpoint-timeout", "0.01"] * ("--guided" in words)]
    return words


def test_every_command_and_flag_in_the_prose_exists():
    commands = dict(REFERENCE["commands"]())
    for page in PAGES:
        for quoted in re.findall(r"`(dao [a-z][^`]*)`", page.read_text("utf-8")):
            words = quoted.split()
            named = [
                one for name, one in commands.items() if words[: name.count(" ") + 1] == name.split()[: len(words)]
            ]
            known = {flag for one in named for parameter in one.params for flag in parameter.opts}
            assert named and {word for word in words if word.startswith("--")} <= known, (page.name, quoted)


def test_the_reference_is_current():
    assert REFERENCE["PAGE"].read_text("utf-8") == REFERENCE["page"](), "Run: make docs"


def test_the_manual_builds_in_strict_mode(tmp_path):
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict", "-q", "-d", tmp_path], cwd=ROOT, check=True)
    assert {page.stem for page in tmp_path.glob("*.html")} == {"404", *(page.stem for page in PAGES[1:])}
    assert all(f"docs/{page.name}" in PAGES[0].read_text("utf-8") for page in PAGES[1:] if page.stem != "index")
