"""The pages that set runs side by side: comparisons, their tasks, and a run's cohort."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dao import wording
from dao.comparing.comparison import compare_sides
from dao.comparing.headline import Headline, Sides
from dao.comparing.ranking import name_of, neighbours, rank_runs
from dao.comparing.saved import compared_run
from dao.comparing.statistics import PairedStatistics
from dao.comparing.task_comparison import compare_task
from dao.evaluation.intervals import wilson
from dao.evidence.run_evidence import RunEvidence
from dao.site import addresses
from dao.site.blocks import BlockMaker
from dao.site.briefs import ComparisonBrief, RunBrief, WantedComparison
from dao.site.build_cache import BuildCache
from dao.site.charts import Bar, bar_chart
from dao.site.query_panel import query_panel
from dao.site.renderer import Renderer
from dao.store.run import RunFolder

_NOT_THE_AGENT = ("arguments.", "scoring.", "git.", "dao_version", "sandbox", "prompt_version.digest")


def ask_for(a: Sequence[RunFolder], b: Sequence[RunFolder], ids: Mapping[Path, str], **more: Any) -> WantedComparison:
    """Asks for the pages that compare these two sides."""
    sides = [{ids.get(run.path, run.id): run.path for run in side} for side in (a, b)]
    home = next(ids[run.path] for run in (*b, *a) if run.path in ids)
    address = addresses.comparison_page(home, ",".join(sides[0]), ",".join(sides[1]))
    return WantedComparison(address=address, a=sides[0], b=sides[1], **more)


def comparisons_of(evidence: RunEvidence, ids: Mapping[Path, str]) -> list[WantedComparison]:
    """Those that were saved, and each rerun against its source."""
    run = evidence.reader.run
    found = [ask_for([run], [rerun.run], ids, all_tasks=True) for rerun in evidence.reruns]
    for one in evidence.comparisons:
        a, b = ([reader.run for reader in side] for side in (one.a, one.b))
        if any(compared.path in ids for compared in (*a, *b)):
            found.append(ask_for(a, b, ids, holm_p=one.result.holm_p, is_saved=True))
    for entry in evidence.saved:
        pair = [other for folder in (*entry.a, *entry.b) if (other := compared_run(run, folder))]
        if entry.task_comparison and len(pair) == 2 and any(compared.path in ids for compared in pair):
            found.append(ask_for(pair[:1], pair[1:], ids, named_tasks=[entry.task_comparison.task_id]))
    return found


def wanted_comparisons(
    briefs: Sequence[RunBrief], ids: Mapping[Path, str], headline: Headline | None
) -> list[WantedComparison]:
    """What the runs ask for, each ranked run against its neighbour, and the headline's."""
    runs = {run_id: RunFolder(path, run_id) for path, run_id in ids.items()}
    asked = [one for brief in briefs for one in brief.comparisons]
    rankings = rank_runs(brief.overview for brief in briefs)
    pairs: list[Sides] = [(a.ids, b.ids) for ranking in rankings for a, b in neighbours(ranking)]
    pairs += [headline.comparison] if headline and headline.comparison else []
    for a, b in (pair for pair in pairs if runs.keys() >= {*pair[0], *pair[1]}):
        asked.append(ask_for([runs[one] for one in a], [runs[one] for one in b], ids))
    merged: dict[str, WantedComparison] = {}
    for one in asked:
        first = merged.setdefault(one.address, one.model_copy(deep=True))
        first.all_tasks |= one.all_tasks
        first.is_saved |= one.is_saved
        first.named_tasks = sorted({*first.named_tasks, *one.named_tasks})
        first.holm_p = max(first.holm_p or 0, one.holm_p or 0) or None
    return list(merged.values())


def write_comparison_pages(cache: BuildCache, asked: WantedComparison) -> ComparisonBrief:
    a, b = ([cache.reader(RunFolder(path, run_id)) for run_id, path in side.items()] for side in (asked.a, asked.b))
    result = compare_sides(a, b)
    if asked.holm_p is not None:
        result.correct(asked.holm_p)
    task_ids = a[0].run.task_id_set & b[0].run.task_id_set if len(a) == len(b) == 1 else set()
    if not asked.all_tasks:
        task_ids &= {*asked.named_tasks, *(pair.task_id for pair in result.tasks if pair.delta and asked.is_saved)}
    on_site = {reader.id for reader in (*a, *b) if reader.run.path in cache.ids}
    single = [side[0].id if len(side) == 1 and side[0].id in on_site else None for side in (a, b)]
    result.a.name, result.b.name = (name_of([reader.heading for reader in side]) for side in (a, b))
    result.conclude()
    stale = [reader.out_of_date for reader in (*a, *b) if reader.out_of_date]
    page = {"address": asked.address, "task_ids": task_ids, "a": a, "b": b, "stale": stale}
    title = f"{result.b.name} against {result.a.name}"
    sides = [(result.a.name, result.pairs, result.mean_a), (result.b.name, result.pairs, result.mean_b)]
    chart = score_chart(sides, [run_id and f"../../{addresses.run_page(run_id)}#tasks" for run_id in single])
    cache.renderer.page(
        "comparison", asked.address, title, page=page, result=result, on_site=on_site, single=single, chart=chart
    )
    for task_id in sorted(task_ids):
        task = compare_task(a[0], b[0], task_id)
        address = addresses.task_comparison_page(asked.address, task_id)
        queries = query_panel(task.b.sql, task.a.sql, "", BlockMaker(cache.renderer, address))
        cache.renderer.page(
            "task_comparison", address, f"{task_id}: {title}", page=page, task=task, single=single, queries=queries
        )
    return ComparisonBrief(
        address=asked.address,
        a=result.a.name,
        b=result.b.name,
        sides=([*asked.a], [*asked.b]),
        result=PairedStatistics(**{name: getattr(result, name) for name in PairedStatistics.model_fields}),
        summary=result.summary,
        without_doubtful=result.without_doubtful,
        is_stale=bool(stale),
        involves_rerun=result.involves_rerun,
        agent_changes=[change.field for change in result.configuration if not change.field.startswith(_NOT_THE_AGENT)],
    )


def rerun_comparisons(evidence: RunEvidence, ids: Mapping[Path, str]) -> dict[str, str]:
    """The address of each rerun's comparison with its source, by the rerun's folder."""
    return {rerun.run.path.name: ask_for([evidence.reader.run], [rerun.run], ids).address for rerun in evidence.reruns}


def write_cohort_page(renderer: Renderer, evidence: RunEvidence, ids: Mapping[Path, str]) -> None:
    if cohort := evidence.cohort:
        address, title = addresses.cohort_page(cohort.run_id), f"Guided reruns of {cohort.run_id}"
        chart = score_chart([*cohort.arms().values()], ["#tasks"] * len(cohort.arms()))
        known, pages = evidence.reader.run.task_id_set, rerun_comparisons(evidence, ids)
        renderer.page("cohort", address, title, cohort=cohort, pages=pages, known=known, chart=chart)


def score_chart(
    scores: Sequence[tuple[str, int, float | None]], links: Sequence[str | None] = ()
) -> dict[str, Any] | None:
    bars = [
        Bar(label, score, wording.score(score, 3), interval=wilson(score * tasks, tasks), link=link)
        for (label, tasks, score), link in zip(scores, links or [None] * len(scores), strict=True)
        if score is not None
    ]
    return bar_chart(bars, "Average score, with 95% interval", is_score=True)
