import hashlib
import json

import jsonschema
import pytest
import yaml

from dao.decisions.authoring import refresh_pins, validate_catalog
from dao.decisions.catalog import READY, Catalog, open_decision
from dao.decisions.documents import read_document
from dao.decisions.engine import Invocation, decide_sync
from dao.decisions.receipts import Receipts
from dao.decisions.results import RulesetResult
from dao.errors import FileError
from tests.decisions.authored import answering, ask, author, check, rule, ruleset, target
from tests.project import ROOT, strict_json, write


def test_upstreams_examples_load_and_our_results_fit_its_schemas(reference, judge, tmp_path):
    examples = reference / "decisions/examples"
    assert validate_catalog(examples).model_dump() == {"artifacts": 11, "problems": []}
    stored = read_document(examples / "ruleset-result.json")
    assert stored.read_as(RulesetResult).document() == stored.content
    schema, given = (
        json.loads((reference / "decisions" / name).read_bytes())
        for name in ("schemas/RulesetResult.schema.json", "examples/input.json")
    )
    outcomes = []
    for name in ("jev", "llm-subagent", "fallback"):
        for replies in ([answering()], [(503, "busy"), answering()], [(200, "{}")]):
            judge.replies = replies
            result = decide_sync(
                Invocation(open_decision(examples / f"binding-{name}.json"), given), Receipts(tmp_path)
            ).result.document()
            jsonschema.validate(result, schema)
            outcomes.append(result["spec"]["outcome"])
    assert outcomes == [
        *["docs-review", "manual-review", "manual-review"] * 2,
        "docs-review",
        "docs-review",
        "manual-review",
    ]


def test_a_result_with_no_binding_has_our_version_and_fits_the_schema_that_we_ship(project):
    write(project.root / "rules.json", ruleset([rule("r", check("gt", "/n", 1), None)]))
    write(project.root / "in.yaml", "n: 2")
    result = strict_json(project.dao("decide", "run", "--ruleset", "rules.json", "--input", "in.yaml", "--json").stdout)
    assert (result["apiVersion"], result["spec"]["outcome"], "binding" in result["spec"]) == (
        "decision.dao/v1",
        None,
        False,
    )
    shipped = json.loads((READY.parent / "formats/RulesetResult.v1.schema.json").read_bytes())
    jsonschema.validate(result, shipped)
    # The shipped file keeps the names of its definitions, since a user's schema may refer to them.
    current = json.dumps(RulesetResult.model_json_schema())
    for ours, published in (
        ("RulesetResultSpec", "Composed"),
        ("DecisionResultSpec", "Answered"),
        ("CallAttempt", "Attempt"),
    ):
        current = current.replace(ours, published)
    assert shipped.pop("$schema") and shipped == json.loads(current)


def test_the_ready_artifacts_keep_their_digests_since_users_bindings_pin_them():
    pins = {
        one.pin.id: one.pin.digest[7:19]
        for one in Catalog().require_sound().documents
        if one.kind != "DecisionDefinition"
    }
    assert pins == {
        "answer": "f15618a174bf",
        "geval": "917e83fb334f",
        "plan-screening": "78a5e4701c62",
        "rag": "974534ca0bef",
        "triage": "04da35612d03",
        "decision-worker": "d7b00cf21984",
    }
    assert validate_catalog(ROOT / "examples/decisions").problems == []


def test_a_pin_is_the_same_however_the_file_is_spelled(tmp_path):
    spellings = {
        "a.json": '{"metadata": {"id": "é", "version": "1.0.0"}, "n": 1.0, "small": 1e-7}',
        "b.JSON": '\ufeff{\r\n\t"small": 0.0000001, "n": 1, "metadata": {"version": "1.0.0", "id": "\\u00e9"}}',
        "c.yml": "# A comment\nn: 1\nsmall: 1.0e-7\nmetadata: {id: é, version: 1.0.0}\n",
    }
    expected = hashlib.sha256('{"metadata":{"id":"é","version":"1.0.0"},"n":1,"small":1e-7}'.encode()).hexdigest()
    assert {read_document(write(tmp_path / name, text)).pin.digest for name, text in spellings.items()} == {
        f"sha256:{expected}"
    }


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("definitions/kind.json", "Which kind?", "Which one?", "digest-mismatch: it pins kind 1.0.0"),
        ("rulesets/rules.json", '"priority": 1', '"priority": 2', "digest-mismatch: it pins rules 1.0.0"),
        (
            "bindings/binding.json",
            '"concurrency": 1',
            '"concurrency": 1, "concurrency": 2',
            "`concurrency` is given twice",
        ),
        ("bindings/binding.json", '"concurrency": 1', '"concurrency": true', "spec.concurrency"),
        ("bindings/binding.json", '"concurrency": 1', '"concurrency": NaN', "can't state exactly"),
        ("bindings/binding.json", '"maxAttempts"', '"max_attempts"', "did you mean `maxAttempts`"),
        ("bindings/binding.json", '"kind": {', '"other": {', "exactly the aliases"),
        ("bindings/binding.json", '"id": "rules"', '"id": "gone"', "gone 1.0.0, which is not in the catalog"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause_before_any_call(judge, tmp_path, file, old, new, cause):
    binding = author(tmp_path, target("jev"))
    write(tmp_path / file, (tmp_path / file).read_text().replace(old, new))
    with pytest.raises(FileError, match=cause):
        ask(binding)
    assert any(cause in problem for problem in validate_catalog(tmp_path).problems)
    assert judge.requests == []


def test_one_id_and_version_with_two_digests_is_refused(tmp_path):
    binding = author(tmp_path, target("jev"))
    write(tmp_path / "definitions/copy.json", (tmp_path / "definitions/kind.json").read_text().replace("Which", "What"))
    with pytest.raises(FileError, match="with another digest"):
        open_decision(binding)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "pin",
    [
        " {id: kind, version: 1.0.0}",
        "\n      id: kind\n      version: 1.0.0",
        "\n      id: kind\n      digest: old  # stale\n      version: 1.0.0",
    ],
)
def test_refreshing_pins_keeps_the_comments_of_yaml(tmp_path, pin, newline):
    binding = author(tmp_path, target("jev"))
    content = json.loads((tmp_path / "rulesets/rules.json").read_bytes())
    (tmp_path / "rulesets/rules.json").unlink()
    content["spec"]["evaluations"][0]["decision"] = "PIN"
    path = write(
        tmp_path / "rulesets/rules.yaml",
        ("# Mine, é.\n" + yaml.safe_dump(content).replace(" PIN", pin)).replace("\n", newline),
    )
    assert refresh_pins(tmp_path) == [path]
    assert path.read_text("utf-8").count("#") == 1 + pin.count("#")
    assert list(open_decision(binding).questions) == ["kind"]
    assert refresh_pins(tmp_path) == []


def test_a_schema_is_never_fetched(judge, tmp_path):
    path = write(
        tmp_path / "rulesets/r.json",
        ruleset([rule("r", check("exists", ""), 1)], inputSchema={"$ref": f"{judge.url}/schema"}),
    )
    assert "which is not inside it" in ask(path).causes[0]


@pytest.mark.parametrize("old", [">-\n      sha256:00", "''", "", "sha256:00  # old"])
def test_a_digest_is_refreshed_however_it_was_written(tmp_path, old):
    text = (ROOT / "examples/decisions/bindings/screening-llm.yaml").read_text()
    binding = yaml.safe_load(text)
    pin = binding["spec"].pop("ruleset")
    written = f"spec:\n  ruleset:\n    digest: {old}\n    id: {pin['id']}\n    version: {pin['version']}\n"
    path = write(tmp_path / "b.yaml", yaml.safe_dump(binding).replace("spec:\n", written))
    refresh_pins(path)
    assert yaml.safe_load(path.read_text()) == yaml.safe_load(text)


def test_validate_names_a_file_at_the_top_that_is_not_utf8(tmp_path):
    write(tmp_path / "mine.yaml", "kind: DecisionRuleset".encode("utf-16"))
    assert "mine.yaml: is not UTF-8" in validate_catalog(tmp_path).problems[-1]


def test_a_misspelt_pointer_is_named_and_a_projects_own_workers_are_left_alone(tmp_path):
    write(tmp_path / "workers/config.yaml", "queue: jobs")
    binding = author(tmp_path, target("jev"), rules=[rule("typo", check("eq", "/valeu", "a", alias="kind"), "x")])
    assert open_decision(binding).binding.id == "binding"
    (problem,) = validate_catalog(tmp_path).problems
    assert "reads /valeu" in problem and "value" in problem
