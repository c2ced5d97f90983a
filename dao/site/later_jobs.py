"""The jobs of a build that need every run's brief."""

from collections.abc import Sequence
from functools import lru_cache, partial

from dao.comparing.headline import Wishes, choose_headline
from dao.site.audit_page import write_audit_page
from dao.site.briefs import ComparisonBrief, RunBrief
from dao.site.build_cache import BuildCache, Job
from dao.site.charts import chart_library
from dao.site.comparison_pages import wanted_comparisons, write_comparison_pages
from dao.site.evidence_page import write_evidence_pages
from dao.site.index_pages import write_index_pages
from dao.site.jobs import task_shares
from dao.site.launcher_page import write_launcher_page
from dao.site.matrix_pages import task_histories, write_matrix_page, write_pages_across_runs
from dao.site.renderer import Renderer
from dao.site.run_page import write_run_page
from dao.site.tour_page import write_tour_page
from dao.store.files import digest_json, to_utf8


def write_across_runs(cache: BuildCache, briefs: Sequence[RunBrief], subject: str | None, baseline: list[str]) -> None:
    """The pages that depend on other runs too, and so may change when one is added."""
    renderer, runs = cache.renderer, list(cache.sizes)
    versions = {run.id: cache.version(run) for run in runs}
    # Each run lists those that it is part of, in the order in which they were saved.
    held = ((brief.id, one) for brief in briefs for one in brief.comparisons if one.is_saved)
    saved = [(list(one.a), list(one.b)) for holder, one in held if holder in one.b or one.b.keys().isdisjoint(versions)]
    headline = choose_headline([brief.overview for brief in briefs], Wishes(subject, baseline, saved))
    all_runs, asked = digest_json([*versions.items()]), wanted_comparisons(briefs, cache.ids, headline)
    histories = lru_cache(partial(task_histories, briefs))
    jobs = [Job(one.address, one.model_dump_json(), partial(write_comparison_pages, cache, one)) for one in asked]
    jobs += (Job(f"evidence {run.id}", str(run.path), partial(write_evidence_pages, cache, run)) for run in runs)
    jobs.append(Job("matrix", all_runs, partial(write_matrix_page, renderer, briefs, histories)))
    for share in task_shares(sum(cache.sizes.values()) // 100):
        write = partial(write_pages_across_runs, renderer, histories, share)
        jobs.append(Job(f"across runs {share.start}", all_runs, write))
    jobs.append(Job("assets", "", partial(_write_assets, renderer)))
    results = list(cache.make(jobs))[: len(asked)]
    comparisons = [*map(ComparisonBrief.model_validate_json, results)]
    everything = digest_json([all_runs, results, subject, baseline])
    jobs = [
        Job("tour", everything, partial(write_tour_page, cache, briefs, comparisons, headline)),
        Job("audit", everything, partial(write_audit_page, cache, briefs, comparisons)),
        Job("indexes", everything, partial(write_index_pages, renderer, briefs, comparisons, headline)),
        Job("launcher", all_runs, partial(write_launcher_page, renderer, briefs)),
    ]
    for run, brief in zip(runs, briefs, strict=True):
        own = [one for one in comparisons if run.id in one.run_ids]
        key = digest_json([versions[run.id], [one.model_dump_json() for one in own]])
        jobs.append(Job(f"run page {run.id}", key, partial(write_run_page, cache, run, brief, own)))
    list(cache.make(jobs))


def _write_assets(renderer: Renderer) -> None:
    scripts = {"assets/vega.js": to_utf8(chart_library()), ".nojekyll": b""}
    for name, content in (renderer.theme.assets | scripts).items():
        renderer.folder.add(name, content)
