import hashlib
import re
import sys

import pytest
import yaml

from dao.config.agent import AgentConfig
from dao.config.fields import live_document
from dao.config.loader import load_agent
from dao.config.snapshot import restore_agent
from dao.errors import DaoError
from dao.store.run import RunFolder
from tests.fake_endpoint import ANSWER, completion
from tests.project import ACCEPT, ANSWER_ONE, PLAN, call, files_under, wait_for, write

EVERY_BLOCK = """
name: everything
type: command
command: [PYTHON, leaky.py, --token, "${V_FLAG}", "--api-key=${V_ASSIGNED}", -H, "Authorization: Bearer ${V_CURL}", "host=db password=${V_DSN}"]
instructions: {file: prompt.md}
model: {provider: azure_openai, name: m, endpoint: "https://ann:${V_PASSWORD}@model.test", api_version: 2024-10-21, api_key: "${V_MODEL}", max_tokens: 4096, prices: {input: 1, output: 2}}
embedding_provider: {provider: openai, name: e, endpoint: "https://embed.test/v1?token=${V_QUERY}&region=eu", api_key: "${V_EMBED}"}
tools:
  - {name: f, type: Function, function: "tools:lookup"}
  - {name: s, type: mcp, command: serve, args: [--port, 80], env: {DB_PASSWORD: "${V_ENV}", DEBUG: true, USE_AUTH: false, OPENAI_KEYS: "${V_PLURAL}", DB: "pg://u:${V_URL}@db/y"}}
  - {name: h, type: mcp, transport: http, url: "https://mcp.test/x", headers: {Authorization: "Bearer ${V_BEARER}", X.Api.Key: "${V_HEADER}", Accept: text/plain}}
  - {name: p, type: prompt, template: "Summarise {{ text }} for ${OTHER_SECRET}"}
  - {name: d, type: hierarchical_document, source_paths: [doc/a.md]}
  - {name: v, type: vectorstore, collection: c, embedding_model: e, source_paths: [doc], chunk_size: 500}
evaluations:
  metrics:
    - {type: standard, metric: answer_f1, threshold: 0.9}
    - {type: geval, criteria: Be clear, model: {name: judge, api_key: "${V_JUDGE}"}}
    - {type: rag}
test_cases:
  - name: one
    input: How many?
    ground_truth: {key: Paris}
    files: [{path: sales.xlsx, type: excel, sheet: Q1, range: "A1:B9", description: Sales}, {path: a.pdf, type: pdf, pages: [1, 2]}]
claude:
  working_directory: work
  permission_mode: acceptEdits
  max_turns: 9
  extended_thinking: {enabled: true, budget_tokens: 2000}
  web_search: false
  bash: {enabled: true, excluded_commands: [rm]}
  file_system: {read: true, write: false, edit: false}
  subagents: {enabled: true, max_parallel: 2}
  allowed_tools: [Read]
""".replace("PYTHON", sys.executable)
SECRETS = {
    name: f"dummy-{name.lower()}-value" + "/slash" * (name == "V_URL")
    for name in re.findall(r"\$\{(\w+)\}", EVERY_BLOCK)
}
LEAKY = """
import json, os, pathlib, sys
config, out = pathlib.Path(os.environ["DAO_AGENT_CONFIG"]).read_text(), pathlib.Path(os.environ["DAO_OUTPUT_DIR"])
print(config); print(config, file=sys.stderr)
(out / "prediction.csv").write_text("a\\n" + config.replace(",", ";").replace('"', ""))
(out / "trace.json").write_text(json.dumps({"steps": [{"action": config, "observation": json.loads(config)}], "note": config}) if "1" in os.environ["DAO_TASK_DIR"][-1] else config + "{")
sys.exit(1)
"""


def run_everything(project, text):
    project.task("task_1")
    project.task("task_2")
    for name, content in {
        "agent.yaml": text,
        "leaky.py": LEAKY,
        "prompt.md": "---\napi_key: dummy-front-matter\n---\nBe brief.",
        "sales.xlsx": "FILE-BYTES",
    }.items():
        write(project.root / name, content)
    return project.dao(
        "run",
        "agent.yaml",
        "--dataset",
        "bench",
        "--run-id",
        "r",
        env=SECRETS if "${" in text else {"OTHER_SECRET": SECRETS["OTHER_SECRET"]},
    )


def test_every_block_round_trips_and_validates_alone(project):
    run_everything(project, EVERY_BLOCK)
    live, run = load_agent(project.root / "agent.yaml", SECRETS), RunFolder(project.runs / "r")
    assert all(
        getattr(live.config, block) for block in ("tools", "embedding_provider", "evaluations", "test_cases", "claude")
    )
    assert AgentConfig.model_validate(run.config.metadata.agent_config).claude == live.config.claude
    write(project.root / "agent.yaml", "edited")
    write(project.root / "prompt.md", "edited")
    restored = restore_agent(run, SECRETS)
    assert (live_document(restored.config), restored.instructions) == (live_document(live.config), "Be brief.")

    stored = b"".join(files_under(project.runs).values())
    assert b"sales.xlsx" in stored
    assert not any(trace in stored for trace in (b"FILE-BYTES", hashlib.sha256(b"FILE-BYTES").hexdigest().encode()))


@pytest.mark.parametrize("written_out", [False, True])
def test_no_secret_from_any_spot_reaches_a_file_or_page(project, written_out):
    text = re.sub(r"\$\{(\w+)\}", lambda use: SECRETS[use[1]], EVERY_BLOCK) if written_out else EVERY_BLOCK
    ran = run_everything(project, text)
    project.build()
    files = files_under(project.runs) | files_under(project.site) | {"terminal": (ran.stdout + ran.stderr).encode()}
    assert {"r/task_1/stdout.txt", "r/task_1/prediction.csv", "r/task_2/unread_trace.txt"} <= files.keys()
    assert [name for name, content in files.items() if b"dummy-" in content] == []
    for kept in (
        b"@model.test",
        b"&region=eu",
        b"2024-10-21",
        b'"max_tokens": 4096',
        b'"budget_tokens": 2000',
        b"text/plain",
    ):
        assert kept in files["r/run_config.json"]
    if written_out:
        assert "can't be resumed" in ran.stderr
        with pytest.raises(DaoError, match=r"lacks the secret of .*tools\.2\.headers\.Authorization"):
            restore_agent(RunFolder(project.runs / "r"), SECRETS)


def test_no_secret_in_a_waiting_guided_run(project):
    secret, folder = "dummy-plan-secret", project.runs / "r"
    project.task(question=secret)
    project.agent(
        {"task_1": [call("plan", steps=[secret]), PLAN, ANSWER_ONE, ACCEPT]},
        type="planner",
        instructions={"file": "prompt.md"},
    )
    write(project.root / "prompt.md", secret)
    env = {"MY_TOKEN": secret}
    project.dao(
        "run",
        "agent.yaml",
        "--dataset",
        "bench",
        "--run-id",
        "r",
        "--sandbox",
        "off",
        "--guided",
        "--checkpoint-timeout",
        "0",
        "--detach",
        env=env,
    )
    wait_for((folder / "task_1/checkpoint.json").exists)
    project.dao("cancel", "r")
    project.dao("checkpoint", "revise", "r", "--instruction", f"Use {secret}", env=env)
    waiting = files_under(folder)
    assert b"planner_review" in waiting["task_1/checkpoint.json"]
    project.dao("resume", "r", env=env)
    assert [
        name for files in (waiting, files_under(folder)) for name, content in files.items() if b"dummy-" in content
    ] == []

    write(project.root / "prompt.md", "edited")
    assert "held a secret" in project.dao("run", "--from-snapshot", "r", status=2, env=env).stderr


@pytest.mark.parametrize("block", ["claude"])
@pytest.mark.parametrize("kind", ["react", "planner"])
def test_a_built_in_agent_refuses_a_block_by_name(tmp_path, kind, block):
    document = {"type": kind, "model": {"name": "m"}, block: yaml.safe_load(EVERY_BLOCK)[block]}
    with pytest.raises(DaoError, match=f"the {kind} agent can't use `{block}`"):
        load_agent(write(tmp_path / "agent.yaml", yaml.safe_dump(document)), SECRETS)


def test_a_typo_inside_a_block_gets_its_path(tmp_path):
    with pytest.raises(DaoError, match=r"tools\.5\.vectorstore\.chunksize: unknown key; did you mean `chunk_size`"):
        load_agent(write(tmp_path / "agent.yaml", EVERY_BLOCK.replace("chunk_size", "chunksize")), SECRETS)


def test_the_starter_kits_config_as_it_is(project, endpoint):
    project.task()
    endpoint.replies.append(
        completion(content='{"action": "answer", "action_input": {"columns": ["a"], "rows": [[1]]}}')
    )
    kit = f"""
dataset:
  root_path: bench/input
agent:
  model: qwen3.5:35b
  api_base: {endpoint.url}
  api_key: dummy-kit-key  # 注释
  max_steps: 3
  temperature: 0.0
  my_fork: 1
run:
  output_dir: out/runs
  run_id:
  max_workers: 8
  task_timeout_seconds: 0
"""
    write(project.root / "configs/react.yaml", kit)
    assert (
        "ignored: agent.my_fork"
        in project.dao("run", "configs/react.yaml", "--sandbox", "off", env={"DAO_RUNS": ""}).stderr
    )
    (run,) = map(RunFolder, (project.root / "out/runs").iterdir())
    assert (run.config.metadata.arguments.workers, run.config.metadata.agent_config["max_steps"]) == (8, 3)
    assert (endpoint.requests[0]["model"], (run.path / "evaluation.json").exists()) == ("qwen3.5:35b", True)
    assert restore_agent(run, {"MODEL_API_KEY": "again"}).config.model.api_key.get_secret_value() == "again"


def test_a_placeholder_key_does_not_become_the_environments(project, endpoint, monkeypatch):
    project.task()
    endpoint.replies = [ANSWER]
    project.agent(model=endpoint.model() | {"api_key": "EMPTY"})
    monkeypatch.setenv("MODEL_API_KEY", "dummy-of-another-service")
    assert restore_agent(project.run()).config.model.api_key.get_secret_value() == "EMPTY"
