"""The name of every artifact, and the rules for ids that become file names."""

import hashlib
import os
import re
from pathlib import Path

from dao.store.files import to_utf8

DEFAULT_RUNS = Path("artifacts/runs")

MANIFEST = "run_manifest.json"
CONFIG = "run_config.json"
EVENTS = "run_events.jsonl"
OWNER_LOCK = ".run.lock"
STOP_REQUEST = ".stop"
CHECKPOINT_LOCK = ".checkpoint.lock"
CLAIM = ".claim.lock"
WORKER_EVENTS = ".events.jsonl"
IMPORT = "import.json"
LOG = "run.log"
QUESTIONS = ".questions"
COLLECTED = ".collected"
LAUNCHES = ".launches"
KIT_SUMMARY = "summary.json"

TRACE = "trace.json"
PREDICTION = "prediction.csv"
QUERY = "prediction.sql"
ATTEMPT_FILES = {"prediction": PREDICTION, "trace": TRACE, "query": QUERY}
"""What a task is scored on, each under the name of its digest."""
CHECKPOINT = "checkpoint.json"
INTERVENTION = "intervention.json"
PLAN_DELTA = "intervention_delta.json"
PREPROCESSED = "preprocessed"
STDOUT = "stdout.txt"
STDERR = "stderr.txt"
UNREAD_TRACE = "unread_trace.txt"

EVALUATION = "evaluation.json"
EXPLANATIONS = "explanations.json"
AUDIT = "audit.json"
TASK_EVALUATIONS = "evaluation"
TASK_METRICS = "task_metrics.csv"
TRAJECTORY = "trajectory.csv"
TOOL_CALLS = "tool_calls.csv"
BASELINE = "baseline_evaluation"
TASK_RESULTS = "task_results.csv"
SUMMARY_METRICS = "summary_metrics.json"
REPORT = "evaluation_report.md"

ANNOTATIONS = "checkpoint_annotations.json"
RULINGS = "gold_rulings.json"
EARLIER_ATTEMPTS = "earlier_attempts.json"
SETTLEMENTS = "settled_answers.json"
RERUN_PLANS = "rerun_plans.json"
COMPARISONS = "rerun_comparisons.json"
COHORT = "cohort_guided_comparison.json"
DECISIONS = "decisions"
TRIAGE = f"{DECISIONS}/triage.json"
JUDGED_METRICS = f"{DECISIONS}/metrics.json"
EXTRA_METRICS = f"{DECISIONS}/metrics.csv"
PACK = "evidence_pack.json"
PACK_TEXT = "evidence_pack.md"
PACK_CHARTS = "evidence_charts"
BUNDLE = "bundle.json"

_PLAIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}")


def natural_order(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts task_2 before task_10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if i % 2 else part for i, part in enumerate(parts)], name


def is_folder_name(name: str) -> bool:
    return bool(name) and not name.startswith(".") and len(to_utf8(name)) <= 240 and not re.search(r"[/\\\0]", name)


def slug(name: str) -> str:
    """A name that is safe in any URL and file system, and differs for different names."""
    if _PLAIN.fullmatch(name):
        return name
    readable = "-".join(re.findall(r"[A-Za-z0-9_]+", name))[:40].strip("_-") or "id"
    return f"{readable}.{hashlib.sha256(name.encode('utf-8', 'surrogatepass')).hexdigest()[:12]}"


def task_evaluation(task_id: str) -> str:
    return f"{TASK_EVALUATIONS}/{task_id if is_folder_name(task_id) else slug(task_id)}.json"


def relative_path(path: Path, start: Path) -> str:
    on_one_drive = path.anchor == start.anchor
    return Path(os.path.relpath(path, start) if on_one_drive else path).as_posix()
