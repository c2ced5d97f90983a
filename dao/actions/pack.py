"""`dao pack`: writes a run's evidence pack, and bundles it with its artifacts and the site."""

import shutil
import zipfile
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel

from dao.errors import DaoError, FileError
from dao.evaluation.stored import EVALUATIONS, require_landed
from dao.evidence.artifacts import ADDITIVE, sha256
from dao.evidence.pack import make_pack
from dao.evidence.records import Bundle, Claims, EvidencePack, root_digest
from dao.evidence.run_evidence import RunEvidence
from dao.evidence.single_artifact import is_evidence_zip
from dao.evidence.staging import ZipStaging
from dao.evidence.text import chart_path, pack_text
from dao.notices import TextOrNotice, joined
from dao.processes import scratch_folder
from dao.progress import SILENT, Progress
from dao.reading.disclosure import WITH_GOLD, Disclosure
from dao.reading.reader import RunReader
from dao.site.build import SiteOptions, build_site
from dao.site.charts import can_draw, static_svg
from dao.site.evidence_page import figure_chart
from dao.store import names
from dao.store.files import digest_text, keeping_large_json, write_atomically, write_together
from dao.store.records import read_record, record_text, write_record
from dao.store.reviews import locked
from dao.store.run import RunFolder

_README = """\
Evidence from Data Agent Observatory

site/index.html  opens in a browser, with no server or network
{run}/{text}  says what the evidence allows, and what it doesn't
{bundle}  has every file's SHA-256, and lists what was masked or withheld

To check all of it: dao verify THIS.zip, or in the unpacked folder: dao verify .
"""


class ExportedZip(BaseModel):
    path: Path
    root_digest: str
    holds_gold: bool
    masked: list[str]
    withheld: list[str]


class ExportedPack(BaseModel):
    run_id: str
    pack: Path
    text: Path
    root_digest: str
    artifacts: int
    claims: Claims
    missing: list[TextOrNotice]
    zip: ExportedZip | None


def export_pack(
    run: RunFolder, disclosure: Disclosure, zip_file: Path | None = None, progress: Progress = SILENT
) -> ExportedPack:
    """With a zip, `disclosure` is for the zip alone, so that the run's own pack keeps the digest that was published."""
    with ExitStack() as locks, keeping_large_json():
        # A note or a score that came in halfway would be in the digests but not in the story.
        for name in (*ADDITIVE, EVALUATIONS.name):
            locks.enter_context(locked(run, name))
        # By its folder's name, so that the pack doesn't depend on how the run was referred to.
        run = RunFolder(run.path)
        evidence = RunEvidence(RunReader(run, WITH_GOLD if zip_file else disclosure))
        _require_exportable(evidence, zip_file)
        earlier = _earlier_root(run)
        pack = _write_pack(evidence)
        if earlier not in (None, pack.root_digest):
            progress.warn(f"This replaces the pack of {run.id} with the root digest {earlier}.")
        bundle = _write_zip(RunEvidence(RunReader(run, disclosure)), zip_file, progress) if zip_file else None
    return ExportedPack(
        run_id=run.id,
        pack=run.path / names.PACK,
        text=run.path / names.PACK_TEXT,
        root_digest=pack.root_digest,
        artifacts=len(pack.artifacts),
        claims=pack.claims,
        missing=pack.missing,
        zip=bundle,
    )


def _earlier_root(run: RunFolder) -> str | None:
    with suppress(FileError):
        return read_record(run.path / names.PACK, EvidencePack).root_digest
    return None


def _require_exportable(evidence: RunEvidence, zip_file: Path | None) -> None:
    for reader in evidence.runs.values():
        require_landed(reader.run)
        if reader.run.status == "running":
            remedy = "Wait, or cancel it."
            raise DaoError(f"{reader.id} is still running, so its files would change under the pack. {remedy}")
        if zip_file and zip_file.resolve().is_relative_to(reader.run.path):
            raise DaoError(f"{zip_file} is inside the run {reader.id}, which it would change. Put the zip elsewhere.")
    if evidence.outdated:
        raise DaoError(joined([evidence.outdated, "A pack would vouch for the old score."]))
    if zip_file and zip_file.exists() and not is_evidence_zip(zip_file):
        raise FileError(zip_file, "is not a zip that dao pack made, so it is left as it is; give another --zip")


def _write_pack(evidence: RunEvidence) -> EvidencePack:
    pack, folder = make_pack(evidence), evidence.reader.run.path
    drawn = pack.figures if can_draw() else []
    documents = {chart_path(figure): static_svg(spec) for figure in drawn if (spec := figure_chart(figure))}
    pack.documents = dict.fromkeys(documents, "")
    documents[names.PACK_TEXT] = pack_text(pack)
    if (folder / names.PACK_CHARTS).is_symlink():
        raise FileError(folder / names.PACK_CHARTS, "is a link, and is not followed; remove it")
    pack.documents |= {name: digest_text(text).removeprefix("sha256:") for name, text in documents.items()}
    # New text beside the old digests would read as tampering.
    write_together({folder / name: text for name, text in (documents | {names.PACK: record_text(pack)}).items()})
    for chart in (folder / names.PACK_CHARTS).glob("*.svg"):
        if f"{names.PACK_CHARTS}/{chart.name}" not in documents:
            chart.unlink()
    return pack


def _write_zip(evidence: RunEvidence, target: Path, progress: Progress) -> ExportedZip:
    with scratch_folder() as root:
        disclosure = evidence.reader.disclosure
        stage = ZipStaging(root, evidence)
        runs = stage.copy_runs()
        _write_pack(RunEvidence(RunReader(runs[0], disclosure)))
        title, run_id = f"Evidence for {runs[0].id}", runs[0].id
        build_site(runs, SiteOptions(root / "site", title, disclosure, root / "runs", zipped_run=run_id), progress)
        stage.copy_gold()
        place = runs[0].path.relative_to(root).as_posix()
        write_atomically(root / "README.txt", _README.format(run=place, text=names.PACK_TEXT, bundle=names.BUNDLE))
        files = sorted(path.relative_to(root).as_posix() for path in root.rglob("[!.]*") if path.is_file())
        bundle = Bundle(
            run=place,
            gold_hidden=disclosure.hides_gold,
            masked=stage.masked,
            rewritten=stage.rewritten,
            withheld=stage.withheld,
            files={name: sha256(root / name) for name in files},
        )
        bundle.root_digest = root_digest(bundle.model_dump(mode="json"))
        write_record(root / names.BUNDLE, bundle)
        write_atomically(target, partial(_zip, root, [names.BUNDLE, *files]))
    scored = (row for reader in evidence.runs.values() for row in reader.stored.values() if row.final_score is not None)
    listed = bundle.model_dump(include={"root_digest", "masked", "withheld"})
    return ExportedZip(path=target, holds_gold=not disclosure.hides_gold and any(scored), **listed)


def _zip(root: Path, files: list[str], content: BinaryIO) -> None:
    with zipfile.ZipFile(content, "w") as archive:
        for name in files:
            member = zipfile.ZipInfo(name)  # Its date is a constant, so the same files give the same zip.
            member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
            with (root / name).open("rb") as source, archive.open(member, "w") as packed:
                shutil.copyfileobj(source, packed)
