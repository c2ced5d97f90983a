"""Checks a run folder against its evidence pack. It writes nothing there."""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from dao.comparing.cohort import gather_cohort
from dao.comparing.cohort_record import Cohort
from dao.comparing.saved import compared_run
from dao.errors import DaoError, FileError, NewerFormatError, tolerating_damage
from dao.evaluation.stored import require_landed
from dao.evidence.artifacts import ADDITIVE, digest_artifact, is_evaluation_file, list_artifacts, sha256
from dao.evidence.pack import draft_pack
from dao.evidence.records import RULES_VERSION, Artifact, EvidencePack, Finding, Verification, root_digest
from dao.evidence.rescoring import Rescoring, ScoringChoice, rescore
from dao.evidence.run_evidence import RunEvidence
from dao.evidence.text import pack_text
from dao.reading.audit import AuditFilter
from dao.reading.disclosure import WITH_GOLD, WITHOUT_GOLD
from dao.reading.reader import ReaderCache, RunReader
from dao.reading.review import read_review_record
from dao.store import names
from dao.store.files import read_bytes, read_file, to_json, to_utf8
from dao.store.records import Model, parse_record, read_record, record_text
from dao.store.reviews import read_plans
from dao.store.run import RunFolder


def verify_run(run: RunFolder, given: ScoringChoice, masked: Collection[Path] = ()) -> Verification:
    path = run.file(names.PACK)
    if path is None:
        raise DaoError(f"The run {run.id} has no {names.PACK}, so there is nothing to verify. Make it with `dao pack`.")
    report = Verification(run_id=run.id)
    pack = read_sealed(path, EvidencePack, report)
    if pack is None:
        return report
    if not 1 <= pack.rules_version <= RULES_VERSION:
        raise NewerFormatError(path, f"has rules_version {pack.rules_version}; upgrade data-agent-observatory")
    run = RunFolder(run.path, pack.run_id)
    readers = ReaderCache(WITH_GOLD, _as_packed(run, pack))
    report.root_digest, report.artifacts = pack.root_digest, len(pack.artifacts)
    report.findings += _documents(run, pack)
    for folder, packed in _by_run(pack).items():
        linked = compared_run(run, folder.rstrip("/") or ".")
        if linked is None:
            report.findings.append(Finding(kind="removed", path=folder, detail="this linked run is not there"))
            continue
        require_landed(linked)
        try:
            scoring = rescore(readers(linked), given, _masked_answers(linked, masked))
            report.findings += _files(linked, folder, packed, pack.other_files, scoring)
        except NewerFormatError as error:
            # A file that was packed had a version that we read, so it has changed.
            report.findings.append(Finding(kind="changed", path=folder + error.path.name, detail=error.cause))
            continue
        report.findings += (Finding(kind="wrong", path=folder + name, detail=why) for name, why in scoring.problems)
        report.rescored_tasks += scoring.tasks
        report.unchecked += scoring.unchecked
    if report.result != "failed":
        _recompute(run, pack, ReaderCache(WITHOUT_GOLD, readers.includes) if pack.gold_hidden else readers, report)
    else:
        report.unchecked.append("The claims were not recomputed, since the artifacts are not those that were packed.")
    return report


def read_sealed(path: Path, kind: type[Model], report: Verification) -> Model | None:
    """A pack or a bundle, with a finding if a single byte of it has changed."""

    def note_change(detail: str) -> None:
        report.findings.append(Finding(kind="changed", path=path.name, detail=detail))

    with tolerating_damage(lambda error: note_change(f"it {error.cause}")):
        content = read_file(path)
        record = parse_record(path, document := content.json(), kind)
        as_written = to_utf8(to_json(document, indent=2) + "\n")
        if document.get("root_digest") != root_digest(document) or content.data != as_written:
            note_change("it doesn't match its root digest")
        return record
    return None


def _as_packed(run: RunFolder, pack: EvidencePack) -> AuditFilter:
    """What was audited or ruled after the pack is no part of it."""
    entries = {(run.path / one.path).resolve(): one.entries for one in pack.artifacts if one.entries}
    return lambda holder, name, entry: entry in entries.get(holder.path / name, ())


def _masked_answers(run: RunFolder, masked: Collection[Path]) -> set[str]:
    """The tasks whose answer was masked, and so may score differently."""
    own = (file for file in masked if file.parent.parent == run.path)
    answers = (names.PREDICTION, names.QUERY)
    return {f.parent.name for f in own if f.name in answers or not any(f.with_name(name).exists() for name in answers)}


def _documents(run: RunFolder, pack: EvidencePack) -> Iterator[Finding]:
    has_our_wording = pack.rules_version == RULES_VERSION
    charts = {f"{names.PACK_CHARTS}/{path.name}" for path in (run.path / names.PACK_CHARTS).glob("[!.]*")}
    for name in sorted({*pack.documents, *charts, *[names.PACK_TEXT] * (run.path / names.PACK_TEXT).exists()}):
        if (path := run.file(name)) is None:
            yield Finding(kind="removed", path=name)
        elif name not in pack.documents:
            yield Finding(kind="added", path=name)
        elif sha256(path) != pack.documents[name]:
            yield Finding(kind="changed", path=name, detail=f"it doesn't match its digest in {names.PACK}")
        elif name == names.PACK_TEXT and has_our_wording and read_bytes(path) != to_utf8(pack_text(pack)):
            yield Finding(kind="wrong", path=name, detail=f"it doesn't say what {names.PACK} says")


def _by_run(pack: EvidencePack) -> dict[str, dict[str, Artifact]]:
    runs: dict[str, dict[str, Artifact]] = {folder: {} for folder in ("", *pack.linked_runs)}
    for artifact in pack.artifacts:
        folder = next((folder for folder in pack.linked_runs if artifact.path.startswith(folder)), "")
        runs[folder][artifact.path.removeprefix(folder)] = artifact
    return runs


def _files(
    run: RunFolder, folder: str, packed: dict[str, Artifact], others: list[str], scoring: Rescoring
) -> Iterator[Finding]:
    levels, other_files = list_artifacts(run, with_review=not folder)
    known = set(others)  # An earlier release may have listed a file there that is an artifact now.
    present = {n: digest_artifact(run, folder, n, level) for n, level in levels.items() if folder + n not in known}
    differing = [name for name in packed | present if packed.get(name) != present.get(name)]
    if was_rescored := _is_later_evaluation(set(filter(is_evaluation_file, differing)), present, scoring):
        differing = [name for name in differing if not is_evaluation_file(name)]
        yield Finding(kind="stale", path=folder + names.EVALUATION, detail="the run was validly scored again")
    for name in differing:
        if name not in present:
            yield Finding(kind="removed", path=folder + name)
        elif name in ADDITIVE:
            yield from _entries(run, folder, name, packed.get(name), present[name])
        elif name.startswith(f"{names.DECISIONS}/") and (
            name not in packed or _was_decided_again(name, differing, packed, was_rescored)
        ):
            yield Finding(kind="newer", path=name, detail="it was decided after the pack; no claim rests on it")
        elif name == names.EXPLANATIONS and (was_rescored or _has_only_grown(packed.get(name), present[name])):
            yield Finding(
                kind="newer", path=folder + name, detail="it was explained after the pack; no claim rests on it"
            )
        elif name == names.COHORT and _is_later_cohort(run, plans_moved=names.RERUN_PLANS in differing):
            yield Finding(kind="newer", path=name, detail="the cohort was saved again")
        else:
            yield Finding(kind="changed" if name in packed else "added", path=folder + name)
    yield from (Finding(kind="added", path=folder + name) for name in other_files if folder + name not in known)


def _is_later_evaluation(differing: set[str], present: Collection[str], scoring: Rescoring) -> bool:
    """Every file must be what scoring gives today. Only the record of where and by what it was made may differ."""
    excused = {names.EVALUATION} if len(differing) > 1 else set()
    files = set(filter(is_evaluation_file, present))
    return names.EVALUATION in differing and bool(scoring.reproduced) and files - excused <= scoring.reproduced


def _entries(run: RunFolder, folder: str, name: str, packed: Artifact | None, present: Artifact) -> Iterator[Finding]:
    then, now = (packed.entries if packed else None) or {}, present.entries or {}
    moved_on: dict[str, list[str]] = {}
    with suppress(FileError):
        moved_on = {plan.id: plan.earlier_states for plan in read_plans(run) if name == names.RERUN_PLANS}
    differing = [entry for entry in then | now if then.get(entry) != now.get(entry)]
    for entry in differing:
        if entry not in now:
            yield Finding(kind="removed", path=folder + name, detail=f"its entry {entry}")
        elif entry not in then or then[entry] in moved_on.get(entry, ()):
            yield Finding(kind="newer", path=folder + name, detail=f"its entry {entry} came or moved on after the pack")
        else:
            yield Finding(kind="changed", path=folder + name, detail=f"its entry {entry}")
    if not differing:
        yield Finding(kind="changed" if packed else "added", path=folder + name)


def _has_only_grown(packed: Artifact | None, present: Artifact) -> bool:
    return packed is None or (packed.entries or {}).items() < (present.entries or {}).items()


def _was_decided_again(name: str, differing: Collection[str], packed: Collection[str], was_rescored: bool) -> bool:
    """Receipts never change, and each summary changes only together with what it is made from."""
    has_new_receipt = any(other.startswith(f"{names.DECISIONS}/") and other not in packed for other in differing)
    return {
        names.TRIAGE: has_new_receipt or names.RERUN_PLANS in differing,
        names.JUDGED_METRICS: has_new_receipt or names.EXTRA_METRICS in differing,
        names.EXTRA_METRICS: was_rescored or names.JUDGED_METRICS in differing,
    }.get(name, False)


def _is_later_cohort(run: RunFolder, plans_moved: bool) -> bool:
    """Whether `dao cohort --save` could have written it, perhaps before the latest plans."""
    with suppress(FileError):
        saved, record = read_record(run.path / names.COHORT, Cohort), read_review_record(run, WITH_GOLD)
        if plans_moved:
            record.plans = [plan for plan in record.plans if plan.id in saved.plans]
        again = gather_cohort(RunReader(RunFolder(run.path, saved.run_id), WITH_GOLD), record)
        again.missing = saved.missing if plans_moved else again.missing
        is_ours = saved.run_id.rpartition("/")[2] in (run.id, run.path.name)
        return is_ours and read_bytes(run.path / names.COHORT) == to_utf8(record_text(again))
    return False


def _recompute(run: RunFolder, pack: EvidencePack, readers: ReaderCache, report: Verification) -> None:
    then = {artifact.path: artifact.entries or {} for artifact in pack.artifacts if artifact.path in ADDITIVE}
    now = {name: digest_artifact(run, "", name, "derived").entries or {} for name in then}

    def was_packed(name: str, entry: str) -> bool:
        return entry in then.get(name, ()) and then[name][entry] == now[name].get(entry)

    again = draft_pack(RunEvidence(readers(run), was_packed))
    allowed = {claim.id: claim for claim in again.claims.allowed}
    if unlisted := set(again.linked_runs) - set(pack.linked_runs):
        report.findings.append(Finding(kind="wrong", path=names.PACK, detail=f"it leaves out the run {min(unlisted)}"))
    same_rules = pack.rules_version == RULES_VERSION
    is_stale, wrong = report.result == "stale", []
    for claim in pack.claims.allowed:
        if (fresh := allowed.get(claim.id)) is None:
            wrong.append(f"the artifacts don't allow the claim {claim.id}")
        elif not math.isclose(claim.figure, fresh.figure, abs_tol=1e-9):
            wrong.append(f"the claim {claim.id} has the figure {claim.figure}, but the artifacts give {fresh.figure}")
        elif same_rules and claim.statement != fresh.statement:
            wrong.append(f"the claim {claim.id} should read: {fresh.statement}")
    report.recomputed_claims = len(pack.claims.allowed)

    # A plan that has moved on can't be read as it was, and neither can what was told of it.
    is_whole = all(was_packed(name, entry) for name, entries in then.items() for entry in entries)
    parts = ["claims", "readiness", "limitations", "figures", *["story", "missing"] * is_whole]
    if same_rules and not wrong and not is_stale:
        differing = (part for part in parts if getattr(pack, part) != getattr(again, part))
        wrong += (f"its {part} can't be made from the artifacts" for part in differing)
    if not same_rules or not is_whole:
        report.unchecked.append("The pack's story was not compared, since its plans or our wording have moved on.")
    report.findings += (Finding(kind="stale" if is_stale else "wrong", path=names.PACK, detail=why) for why in wrong)
