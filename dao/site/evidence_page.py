"""A run's evidence pack, as a page and as downloads."""

from collections import Counter
from functools import partial
from typing import Any

from dao.evidence.pack import make_pack
from dao.evidence.records import Figure
from dao.evidence.run_evidence import RunEvidence
from dao.evidence.text import pack_text
from dao.site import addresses
from dao.site.build_cache import BuildCache
from dao.site.citation_links import CitationLinks
from dao.site.comparison_pages import score_chart, write_cohort_page
from dao.site.run_contents import open_evidence
from dao.store import names
from dao.store.files import digest_text
from dao.store.masking import mask
from dao.store.records import record_text
from dao.store.run import RunFolder

_SHOWN_ARTIFACTS = 300


def write_evidence_pages(cache: BuildCache, run: RunFolder) -> None:
    """The pack, and the cohort if there is one."""
    evidence, renderer, run_id = open_evidence(cache, run), cache.renderer, run.id
    write_cohort_page(renderer, evidence, cache.ids)
    page = partial(renderer.page, "evidence", addresses.evidence_page(run_id), f"Evidence for {run_id}", run_id=run_id)
    if evidence.outdated:
        page(outdated=evidence.outdated, figures=[])
        return
    # A pack goes by its folder's name, as that of `dao pack` does.
    pack = make_pack(evidence if run.id == run.path.name else RunEvidence(evidence.reader.open(RunFolder(run.path))))
    text = pack_text(pack)
    pack.documents = {names.PACK_TEXT: digest_text(text).removeprefix("sha256:")}
    # The pack's prose is masked already, but a file's name can't be without breaking the root digest.
    paths = "\n".join([*(artifact.path for artifact in pack.artifacts), *pack.other_files])
    downloads = {names.PACK_TEXT: text} | ({names.PACK: record_text(pack)} if mask(paths) == paths else {})
    for name, content in downloads.items():
        renderer.download(addresses.beside_run(run_id, name), content)
    page(
        outdated=None,
        cited=CitationLinks(evidence.reader, cache.ids),
        can_be_packed=all(reader.run.status != "running" for reader in evidence.runs.values()),
        pack=pack,
        downloads=list(downloads),
        figures=[(figure, figure_chart(figure)) for figure in pack.figures],
        levels=Counter(artifact.level for artifact in pack.artifacts),
        artifacts=pack.artifacts[:_SHOWN_ARTIFACTS],
    )


def figure_chart(figure: Figure) -> dict[str, Any] | None:
    return score_chart([(measure.label, measure.tasks, measure.score) for measure in figure.measures])
