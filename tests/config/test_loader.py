import pytest

from dao.config.agent import AgentConfig
from dao.config.loader import load_agent
from dao.config.snapshot import take_snapshot
from dao.config.yaml_file import read_yaml
from dao.errors import FileError
from dao.store.records import RunArguments
from tests.project import write

MODEL = "model: {name: m, endpoint: 'http://127.0.0.1:1/v1'}\n"


def load(folder, text, **environment):
    return load_agent(write(folder / "agent.yaml", text), environment)


def test_variables_and_defaults(tmp_path):
    text = "\ufefftype: React\r\nmax_steps: ${STEPS:-5}\r\nmodel:\r\n  name: ${NAME}-x\r\n  temperature: ${HEAT:-1}\r\n"
    config = load(tmp_path, text, NAME="a: {b", HEAT="0.5", STEPS="").config
    assert (config.name, config.type, config.max_steps) == ("agent", "react", 5)
    assert (config.model.name, config.model.temperature) == ("a: {b-x", 0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: {name: m, temprature: 0}", "model.temprature: unknown key; did you mean `temperature`?"),
        (MODEL + "Max_Steps: 3", "Max_Steps: unknown key; did you mean `max_steps`?"),
        (MODEL + "max_steps: 0", "max_steps: Input should be greater"),
        (MODEL + "max_steps: 1\nmax_steps: 2", "line 3 (`max_steps` is given twice)"),
        ("model:\n\tname: m", "indent with spaces"),
        ("model:\n  name: ${A}\n  api_key: ${B}", "A (for model.name), B (for model.api_key)"),
        ("model: {name: m, endpoint: 'localhost:8000'}", "must be an http or https URL"),
        ("model: {name: m, endpoint: 'http://h.test/v1/chat/completions'}", "must end before /chat/completions"),
        ("model: {provider: scripted}", "needs `script`"),
        ("model: {name: m, api_key: $MY_KEY}", "needs braces"),
        ("model: gpt", "model: must be a mapping"),
        ("name: x", "model: is required"),
        (MODEL + "instructions: {file: missing.md}", "missing.md: does not exist"),
        ("", "is empty"),
        ("a: &a [*a]", "limit of 1,000,000 values"),
    ],
)
def test_faults_name_the_key_and_the_remedy(tmp_path, text, message):
    with pytest.raises(FileError) as error:
        load(tmp_path, text)
    assert message in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        'model: {name: m, api_key: "dummy-key-123',
        "model: {name: m, api_key: [dummy-key-123]}",
        "model: {name: m, apikey: dummy-key-123}",
    ],
)
def test_no_error_quotes_the_key(tmp_path, text):
    with pytest.raises(FileError) as error:
        load(tmp_path, text)
    assert "dummy-key" not in str(error.value)


def test_the_snapshot_keeps_everything_but_secrets_and_validates_alone(tmp_path):
    write(tmp_path / "prompt.md", "---\nversion: 2026-01-02\n---\nBe brief.\n")
    text = "instructions: {file: prompt.md}\nmodel:\n  name: m\n  max_tokens: 99\n  endpoint: ${URL}\n  api_key: ${KEY:-fallback-key}\n"
    agent = load(tmp_path, text, URL="https://ann:pw@host.test/v1?token=t0&api-version=7")
    metadata = take_snapshot(agent, RunArguments()).metadata

    model = metadata.agent_config["model"]
    assert (model["api_key"], model["endpoint"], model["max_tokens"]) == (
        "***",
        "https://ann:***@host.test/v1?token=***&api-version=7",
        99,
    )
    assert metadata.secret_sources == {"model.api_key": "${KEY}", "model.endpoint": "${URL}"}
    assert (metadata.prompt_version.body, metadata.prompt_version.front_matter) == (
        "Be brief.\n",
        {"version": "2026-01-02"},
    )
    assert AgentConfig.model_validate(metadata.agent_config).instructions.file == "prompt.md"
    assert agent.config.model.api_key.get_secret_value() == "fallback-key"


def test_a_template_that_spells_out_a_secret_is_not_kept(tmp_path):
    agent = load(
        tmp_path,
        "model:\n  name: m\n  endpoint: https://ann:pw@${HOST}/v1\n  api_key: half-${REST}\n",
        HOST="h.test",
        REST="x",
    )
    assert take_snapshot(agent, RunArguments()).metadata.secret_sources == {"model.api_key": "${MODEL_API_KEY}"}


def test_a_secret_in_any_field_is_removed_and_its_source_kept(tmp_path):
    text = MODEL + "instructions: {inline: 'Use ${DATABASE_URL} or ${PGPASSWORD}.'}"
    metadata = take_snapshot(
        load(tmp_path, text, DATABASE_URL="pg://u:dummy-pass@h.test", PGPASSWORD="dummy-other"), {}
    ).metadata
    assert metadata.agent_config["instructions"]["inline"] == "Use pg://u:***@h.test or ***."
    assert metadata.secret_sources == {"instructions.inline": "Use ${DATABASE_URL} or ${PGPASSWORD}."}


def test_yaml_scalars_stay_as_typed(tmp_path):
    path = write(tmp_path / "a.yaml", "row: [no, 2024-03-01, 01234, 1:27, 7, -1.5, true, null]\nempty:")
    assert read_yaml(path) == {"row": ["no", "2024-03-01", "01234", "1:27", 7, -1.5, True, None], "empty": None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model:\xa0\n  name: m\nname: x", "line 1 has a no-break"),
        ("model:\n\xa0\xa0name: m", "isn't a plain one"),
        (f"```yaml\n{MODEL}```", "code fence"),
        (MODEL + 'instructions: {file: "C:\\Users\\p.md"}', "write a backslash"),
        (MODEL + "instructions: {file: prompts\\p.md}", "write paths with /"),
        (MODEL + "test_cases:\n- name: a\n  input: Who was #1 in May?", "line 4 .a # would cut"),
        (MODEL + "tools:\n# - name: a", "tools: has no value"),
        (MODEL + "name: x\x1a", "line 2 .it holds a control"),
        (MODEL + "name: !!bool x", "!!tag"),
        (MODEL + "name: !!timestamp x", "!!tag"),
        ("model: {name: m, api_key: '%MY_KEY%'}", "needs braces"),
        ("model:\n  name: m\n  api_key: ${{ secrets.KEY }}", "needs braces"),
        ("type: command\ncommand: [a, true]", "command.1: must be text, so quote it"),
    ],
)
def test_a_slip_of_pasting_or_typing_is_named(tmp_path, text, message):
    with pytest.raises(FileError, match=message):
        load(tmp_path, text)


def test_a_number_keeps_its_spelling_where_text_is_wanted(tmp_path):
    text = "type: command\ncommand: [uv, --python, 3.10]\nmax_steps: 5 #10\ntask_timeout_seconds: 1.50\n"
    config = load(tmp_path, text + "test_cases: [{name: 1.10, input: q, ground_truth: 2.50}]").config
    assert (config.command[2], config.test_cases[0].name) == ("3.10", "1.10")
    assert [repr(config.task_timeout_seconds), str(config.test_cases[0].ground_truth)] == ["1.5", "2.5"]
