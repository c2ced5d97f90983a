import json
import re

import pytest

from dao.decisions.calibration import calibrate, labels_from
from dao.decisions.catalog import Catalog, open_decision
from dao.decisions.extraction import record_pdf
from dao.decisions.receipts import Receipts
from dao.decisions.sensitivity import sensitivity
from dao.decisions.variants import SensitivityPlan, plan_of
from dao.errors import DaoError
from tests.decisions.authored import answering, ask, author, check, rule, ruleset, target
from tests.project import files_under, write

LIKELY = [rule("likely", check("gte", "/value", 0.7, alias="true"), "go")]


def stated(text):
    return float(re.search(r"p=([0-9.]+)", text)[1])


def store(binding, chances, **more):
    return [ask(binding, {"text": f"p={p} #{number}"}, id=f"i{number}", **more) for number, p in enumerate(chances)]


def plan(*variants, **more):
    return SensitivityPlan.model_validate(
        {
            "apiVersion": "decision.dao/v1",
            "kind": "SensitivityPlan",
            "mode": "policy-replay",
            "variants": list(variants),
        }
        | more
    )


def tallies(report):
    return [(one.flipped, one.unchanged, one.unreplayable, one.not_evaluated) for one in report.variants]


def test_policy_replay_counts_flips_with_no_call_even_after_the_catalog_has_changed(judge, tmp_path):
    judge.replies = [answering(truth=stated)]
    store(author(tmp_path, target("jev"), aliases=["true"], rules=LIKELY), [0.6, 0.7, 0.75, 0.9])
    author(tmp_path, target("jev"), aliases=["true", "kind"])
    write(tmp_path / "rulesets/plain.json", ruleset([rule("r", check("exists", "/text"), "go")], name="plain"))
    before = files_under(tmp_path)
    variants = [{"id": str(at), "thresholds": {"likely": at}} for at in (0.8, 0.7, 0.5)] + [
        {"id": name, "ruleset": name} for name in ("rules", "plain")
    ]
    report = sensitivity(plan(*variants), Receipts(tmp_path), Catalog(tmp_path))
    assert tallies(report) == [(2, 2, 0, 0), (0, 4, 0, 0), (1, 3, 0, 0), (0, 0, 4, 0), (1, 3, 0, 0)]
    assert (report.variants[0].changes, [flip.invocation_id for flip in report.variants[0].flips]) == (
        {"go → default": 2},
        ["i1", "i2"],
    )
    assert (len(judge.requests), report.calls, report.authorising, files_under(tmp_path)) == (4, 0, False, before)
    with pytest.raises(DaoError, match="Did you mean likely"):
        sensitivity(plan_of(["likly=0.8"], []), Receipts(tmp_path), Catalog())


def test_a_confidence_can_be_replayed_unless_it_needs_a_fallback_that_was_never_asked(judge, tmp_path):
    judge.replies = [answering(confidence=stated)]
    store(
        author(tmp_path, target("jev", least=7000), target("llm-subagent", least=7000), fallback=["low-confidence"]),
        [0.6, 0.75, 0.9],
    )
    report = sensitivity(plan_of([], ["kind=0.5", "kind=0.7", "kind=0.8"]), Receipts(tmp_path), Catalog())
    assert tallies(report) == [(1, 2, 0, 0), (0, 3, 0, 0), (0, 2, 1, 0)]
    assert report.variants[0].changes == {"failure (review) → done": 1}


def test_reevaluation_needs_an_evaluator_uses_fresh_ids_and_keeps_to_its_budget(judge, tmp_path):
    judge.replies = [answering(truth=stated)]
    binding = author(tmp_path, target("jev", retries=5), aliases=["true"], rules=LIKELY)
    store(binding, [0.6, 0.9, 0.9, 0.9])
    wanted = plan(
        {"id": "gone", "input": {"/other": 1}},
        {"id": "low", "input": {"/text": "p=0.1"}},
        mode="input-reevaluation",
        callBudget=4,
    )
    with pytest.raises(DaoError, match="needs --binding"):
        sensitivity(wanted, Receipts(tmp_path), Catalog())
    judge.replies = [answering(truth=stated)] * 2 + [(500, "down")]
    report = sensitivity(wanted, Receipts(tmp_path), Catalog(), open_decision(binding))
    assert tallies(report) == [(0, 0, 4, 0), (1, 1, 0, 2)]
    assert (report.calls, len(judge.requests), len(list(Receipts(tmp_path)))) == (4, 8, 4)


def test_only_a_large_enough_profile_of_the_same_model_makes_a_confidence_measured(judge, tmp_path):
    judge.replies = [answering(truth=stated)]
    binding = author(tmp_path, target("jev"), aliases=["true"])
    store(binding, [0.9] * 10 + [0.2] * 11)
    before = files_under(tmp_path / "runs")

    def profiles(labels):
        path = write(tmp_path / "labels.json", {f"i{number}": {"true": label} for number, label in enumerate(labels)})
        return calibrate([(Receipts(tmp_path), labels_from(path))])

    labels = [True] * 6 + [False] * 12 + [True] * 2
    report = profiles(labels)
    (profile,) = report.profiles
    assert (profile.n, profile.served_model, report.unlabelled) == (20, "jev-1.13.0", 1)
    assert (profile.brier, profile.calibration_error) == pytest.approx(
        ((6 * 0.01 + 4 * 0.81 + 8 * 0.04 + 2 * 0.64) / 20, 0.15)
    )
    assert files_under(tmp_path / "runs") == before
    few = profiles(labels[:19])
    with pytest.raises(DaoError, match="is none of true, false"):
        profiles(["yes"])

    def calibration(path, given):
        found = ask(path, {"text": "p=0.9"}, profiles=given).result.spec.evaluations["true"].spec
        return found.value, found.uncertainty.calibration, found.uncertainty.calibration_ref

    assert calibration(binding, report) == (0.9, "measured", report.digest)
    assert calibration(binding, few) == (0.9, "vendor-claimed", None)
    assert calibration(author(tmp_path, target("llm-subagent"), aliases=["true"]), report) == (
        0.9,
        "uncalibrated",
        None,
    )


def recorded(folder, pages=("Première page.", "数据"), origins=("loopback",)):
    record_pdf(folder / "doc.json", "doc.pdf", write(folder / "doc.pdf", b"%PDF"), "a tool", pages, str, list(origins))
    return folder / "doc.json"


def test_the_host_inserts_checked_text_and_the_result_holds_only_digests(judge, tmp_path):
    decided = ask(author(tmp_path / "c", target("jev")), evidence=[recorded(tmp_path)])
    assert [(one["page"], one["text"]) for one in judge.requests[0]["state"]["evidence"]] == [
        (1, "Première page."),
        (2, "数据"),
    ]
    assert (decided.result.api_version, decided.result.spec.preprocessing_lineage.verdict) == (
        "decision.dao/v1",
        "allowed",
    )
    assert not any("数据".encode() in content for content in files_under(tmp_path / "c").values())


def edit(path, change):
    document = json.loads(path.read_bytes())
    change(document["spec"])
    write(path, document)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: write(path.with_suffix(".txt"), "Other text."), "doc.txt has changed"),
        (lambda path: write(path.with_suffix(".pdf"), "%PDF-2"), "not the file that was read"),
        (lambda path: path.with_suffix(".txt").unlink(), "does not exist"),
        (
            lambda path: edit(path, lambda spec: spec["steps"][0].update(inputDigest=spec["text"]["digest"])),
            "step 1 doesn't begin",
        ),
        (lambda path: edit(path, lambda spec: spec["segments"][1].update(end=20)), "page 2 doesn't match"),
        (lambda path: edit(path, lambda spec: spec["text"].update(file="../doc.txt")), "beside it"),
        (
            lambda path: recorded(path.parent, origins=["https://example.com"]),
            "doesn't allow its text to go to loopback",
        ),
    ],
)
def test_broken_lineage_or_a_forbidden_destination_is_denied_before_any_call(judge, tmp_path, damage, cause):
    damage(manifest := recorded(tmp_path))
    decided = ask(author(tmp_path / "c", target("llm-subagent")), evidence=[manifest])
    assert (decided.result.spec.reason, decided.result.spec.preprocessing_lineage.verdict, judge.requests) == (
        "data-boundary-denied",
        "denied",
        [],
    )
    assert cause in decided.causes[0]


@pytest.mark.parametrize(
    ("pages", "flag"),
    [(["é" * 100_001], "truncated"), (["Text.", " "], "low-quality"), (["a\ufffd\x01b"], "low-quality")],
)
def test_cut_or_poor_text_goes_to_review(judge, tmp_path, pages, flag):
    result = ask(author(tmp_path / "c", target("jev")), evidence=[recorded(tmp_path, pages)]).result.spec
    assert (result.status, result.outcome, result.preprocessing_lineage.evidence[0].flags, judge.requests) == (
        "review",
        "failure",
        [flag],
        [],
    )
