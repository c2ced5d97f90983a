"""`dao run`, `dao resume` and `dao rerun run`: the runs, and then the evaluation of each that finished and has gold."""

from pathlib import Path

from dao.analysis.runs import RunOverview, open_for_reading
from dao.config.snapshot import frozen_config
from dao.evaluation.evaluate import EvaluationOptions, evaluate_if_needed
from dao.evaluation.stored import dataset_for
from dao.execution.rerun import RerunRequest, start_rerun
from dao.execution.resume import ResumeRequest, resume_run
from dao.execution.start import RunRequest, start_runs
from dao.execution.watcher import Watcher
from dao.progress import SILENT, Progress
from dao.store.run import Run

Request = RunRequest | ResumeRequest | RerunRequest


def run_and_score(request: Request, progress: Progress = SILENT, watcher: Watcher | None = None) -> list[RunOverview]:
    if isinstance(request, RunRequest):
        runs = start_runs(request, progress, watcher)
    elif isinstance(request, RerunRequest):
        runs = start_rerun(request, progress, watcher)
    else:
        runs = [resume_run(request, progress, watcher)]
    for run in runs:
        wanted = run.status == "finished" and frozen_config(run).metadata.arguments.evaluate
        if wanted and dataset_for(run, request.dataset).gold_root:
            evaluate_if_needed(run, EvaluationOptions(request.dataset), progress)
        if wanted and frozen_config(run).metadata.agent_config.get("evaluations"):
            from dao.workflows.judge import apply_metrics

            apply_metrics(run, True, _file_with_lost_secrets(request, run), progress)
    return [open_for_reading(run).overview for run in runs]


def _file_with_lost_secrets(request: Request, run: Run) -> Path | None:
    """A key that was written out in agent.yaml is not in the snapshot."""
    metadata = frozen_config(run).metadata
    return request.agent_file if metadata.redacted_fields and not isinstance(request, ResumeRequest) else None
