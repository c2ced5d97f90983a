"""`dao verify`: a run folder, a zip, or a zip that was unpacked."""

import re
import shutil
import zipfile
import zlib
from collections import Counter
from pathlib import Path

from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError, FileError
from dao.evidence.artifacts import sha256
from dao.evidence.records import Bundle, Finding, Verification
from dao.evidence.rescoring import ScoringChoice
from dao.evidence.verify_run import read_sealed, verify_run
from dao.metrics.registry import find_metric
from dao.processes import scratch_folder
from dao.store import names
from dao.store.run import RunFolder
from dao.store.runs import open_run

LARGEST_BUNDLE = 16 * 2**30
_LEFT_BY_FILE_MANAGERS = {"__MACOSX", ".DS_Store", "Thumbs.db"}


def verify(
    reference: str, runs_dir: Path, choice: DatasetChoice, expected: str | None = None, metric: str | None = None
) -> Verification:
    digits = expected and expected.strip().lower().removeprefix("sha256:")
    if digits is not None and not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise DaoError("--expect takes a whole root digest: 64 hexadecimal digits, with or without `sha256:`.")
    path, given = Path(reference), ScoringChoice(choice, find_metric(metric) if metric else None)
    if path.name in (names.PACK, names.PACK_TEXT, names.BUNDLE):
        path = path.parent
    if path.is_file() or path.suffix.lower() == ".zip":
        report = _verify_zip(path, given)
    elif (path / names.BUNDLE).is_file():
        report = _verify_bundle(path.resolve(), given, Verification())
    else:
        run = RunFolder(path) if (path / names.PACK).is_file() else open_run(reference, runs_dir)
        root = _unpacked_zip_of(run)
        report = _verify_bundle(root, given, Verification()) if root else verify_run(run, given)
    if digits and report.pack_digest == f"sha256:{digits}":
        report.unchecked.append("That digest is the pack's. It covers the runs' files, but not the zip's site or gold.")
    elif digits and (report.root_digest or "").removeprefix("sha256:") != digits:
        report.findings.append(Finding(kind="wrong", path=path.name, detail="its root digest is not the one expected"))
    return report


def _unpacked_zip_of(run: RunFolder) -> Path | None:
    """Only the zip knows which of the run's files were masked. A linked run has no pack of its own there."""
    homes = (folder.parent for folder in run.path.parents[:3] if folder.name == "runs")
    return next((home for home in homes if (home / names.BUNDLE).is_file()), None)


def _verify_zip(path: Path, given: ScoringChoice) -> Verification:
    report = Verification()
    try:
        with zipfile.ZipFile(path) as archive, scratch_folder() as temporary:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if sum(member.file_size for member in members) > min(LARGEST_BUNDLE, shutil.disk_usage(temporary).free):
                limit = f"the limit of {LARGEST_BUNDLE // 2**30} GB"
                raise FileError(path, f"unpacks to more than {limit}, or the free space")
            twice = [name for name, uses in Counter(member.filename for member in members).items() if uses > 1]
            report.findings += (Finding(kind="added", path=name, detail="the zip has it twice") for name in twice)
            for member in members:
                try:
                    archive.extract(member, temporary)
                except (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, RuntimeError):
                    report.findings.append(Finding(kind="changed", path=member.filename, detail="it can't be unpacked"))
            # Whoever zips a folder again often puts that folder in.
            found = [*Path(temporary).glob(names.BUNDLE), *Path(temporary).glob(f"*/{names.BUNDLE}")]
            if not found:
                raise FileError(path, f"has no {names.BUNDLE}, so `dao pack --zip` did not make it")
            root = found[0].parent
            outside = (one.filename for one in members if not Path(temporary, one.filename).is_relative_to(root))
            report.findings += (Finding(kind="added", path=name) for name in outside if _matters(Path(name)))
            return _verify_bundle(root.resolve(), given, report)
    except (zipfile.BadZipFile, NotImplementedError):
        raise FileError(path, "is not a zip, or is cut off. Give a run, or a zip from `dao pack --zip`") from None


def _verify_bundle(root: Path, given: ScoringChoice, report: Verification) -> Verification:
    bundle = read_sealed(root / names.BUNDLE, Bundle, report)
    if bundle is None:
        return report
    found = (path.relative_to(root) for path in root.rglob("*") if not path.is_dir())
    present = {path.as_posix() for path in found if _matters(path)} - {names.BUNDLE}
    for name in sorted(present | bundle.files.keys()):
        if name not in present or name not in bundle.files:
            report.findings.append(Finding(kind="added" if name in present else "removed", path=name))
        elif not (root / name).is_file() or sha256(root / name) != bundle.files[name]:
            report.findings.append(Finding(kind="changed", path=name))
    report.root_digest, report.artifacts = bundle.root_digest, len(bundle.files)
    if f"{bundle.run}/{names.PACK}" not in present:
        report.findings.append(Finding(kind="removed", path=f"{bundle.run}/{names.PACK}"))
    if report.result == "failed":
        report.unchecked.append("Nothing was rescored or recomputed, since the files are not those that were zipped.")
        return report
    inner = verify_run(RunFolder(root / bundle.run), given, [root / name for name in bundle.masked])
    for finding in inner.findings:
        # A zip is made in one go, so nothing in it can be later than its pack.
        kind = finding.kind if finding.is_problem else "changed"
        report.findings.append(Finding(kind=kind, path=f"{bundle.run}/{finding.path}", detail=finding.detail))
    of_the_run = inner.model_dump(include={"run_id", "rescored_tasks", "recomputed_claims", "unchecked"})
    return report.model_copy(update=of_the_run | {"pack_digest": inner.root_digest})


def _matters(path: Path) -> bool:
    return _LEFT_BY_FILE_MANAGERS.isdisjoint(path.parts)
