"""`dao build`, with the scoring that --evaluate puts first."""

from collections.abc import Sequence

from dao.errors import DaoError
from dao.evaluation.evaluate import EvaluationOptions, evaluate_if_needed
from dao.progress import SILENT, Progress
from dao.site.build import BuiltSite, SiteOptions, build_site
from dao.site.folder import require_replaceable
from dao.store.run import Run


def publish(
    runs: Sequence[Run], site: SiteOptions, evaluation: EvaluationOptions | None, progress: Progress = SILENT
) -> BuiltSite:
    require_replaceable(site.out)
    if evaluation:
        from dao.workflows.judge import apply_metrics

        evaluation.check()
        for run in runs:
            try:
                if evaluate_if_needed(run, evaluation.for_one_of(runs, run), progress):
                    apply_metrics(run, judge=False)
            except DaoError as error:
                progress.warn(f"{run.id} was not scored. {error}")
    return build_site(runs, site, progress)
