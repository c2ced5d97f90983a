"""`dao run`: the run, and then its evaluation if there is gold."""

from dao.analysis.runs import RunOverview, open_for_reading
from dao.evaluation.evaluate import EvaluationOptions, evaluate_run
from dao.execution.runner import RunRequest, start_run
from dao.progress import SILENT, Progress


def run_and_score(request: RunRequest, evaluate: bool = True, progress: Progress = SILENT) -> RunOverview:
    run = start_run(request, progress)
    if evaluate and request.dataset.open().gold_root:
        evaluate_run(run, EvaluationOptions(request.dataset), progress)
    return open_for_reading(run).overview
