"""The `evaluations.metrics` of agent.yaml: figures with a threshold, and columns that a model judges."""

import os
from collections.abc import Mapping

from dao.config.agent import AgentConfig
from dao.config.blocks import Evaluations, GevalMetric, MetricConfig, StandardMetric
from dao.config.model import ModelConfig
from dao.config.snapshot import restore_agent
from dao.errors import DaoError
from dao.evaluation.figure_names import HIGHER_IS_BETTER, require_figures
from dao.progress import SILENT, Progress
from dao.reading.disclosure import WITH_GOLD
from dao.reading.judged import ExtraMetric, extra_metrics, judged_digest
from dao.reading.reader import RunReader
from dao.store import names
from dao.store.files import digest_json, write_atomically
from dao.store.judgments import JudgedMetrics, Judgment, MetricColumn, read_judged_metrics
from dao.store.masking import masker
from dao.store.records import write_record
from dao.store.reviews import locked
from dao.store.run import RunFolder
from dao.store.spreadsheet import sheet_lines
from dao.wording import count

_DEFAULT_THRESHOLD = 0.5


def has_extra_metrics(run: RunFolder, config: AgentConfig | None) -> bool:
    return bool(config.evaluations if config else run.config and run.config.metadata.agent_config.get("evaluations"))


def apply_metrics(
    run: RunFolder, judge: bool, config: AgentConfig | None = None, progress: Progress = SILENT
) -> list[ExtraMetric]:
    """Only with `judge` is a model called. Without it, earlier judgments of the same question stay."""
    earlier, given = read_judged_metrics(run), config
    frozen = run.config.metadata.agent_config.get("evaluations") if run.config else None
    if config is None and frozen and judge:
        config = restore_agent(run).config
    block = config.evaluations if config else Evaluations.model_validate(frozen) if frozen and not earlier else None
    if block is None and (judge or given):
        remedy = "" if given else " Give --agent AGENT.yaml, with an `evaluations` block."
        raise DaoError(f"{given.name if given else run.id} has no evaluations.metrics.{remedy}")
    if block is None and earlier is None:
        return []
    require_figures(block)
    reader = RunReader(run.again(), WITH_GOLD)
    with locked(run, "metrics"):
        if block:
            record = JudgedMetrics(columns=[])
            for metric in block.metrics:
                if isinstance(metric, StandardMetric):
                    record.columns.append(_figure_column(metric))
                    continue
                model = metric.model or (config.model if config else None)
                record.columns.append(column := _judged_column(metric, model))
                if judge and model and model.provider != "scripted":
                    record.judgments[column.name] = _judge(reader, metric, model, column, progress)
                    continue
                if judge:
                    remedy = "Give the metric a `model` of its own."
                    progress.warn(f"{column.name} is not judged: it has no real model. {remedy}")
                if earlier:
                    _keep_judgments(earlier, record, column)
            write_record(run.path / names.JUDGED_METRICS, record)
        metrics = extra_metrics(reader)
        write_atomically(run.path / names.EXTRA_METRICS, _sheet(reader, metrics))
    return metrics


def _figure_column(metric: StandardMetric) -> MetricColumn:
    column = MetricColumn(name=metric.label, type=metric.type, threshold=metric.threshold)
    column.figure, column.at_most = metric.metric, metric.metric not in HIGHER_IS_BETTER
    return column


def _judged_column(metric: MetricConfig, model: ModelConfig | None) -> MetricColumn:
    threshold = _DEFAULT_THRESHOLD if metric.threshold is None else metric.threshold
    asked = digest_json([metric.type, getattr(metric, "criteria", None), model and model.name])
    return MetricColumn(name=metric.label, type=metric.type, threshold=threshold, asked=asked)


def _keep_judgments(earlier: JudgedMetrics, record: JudgedMetrics, column: MetricColumn) -> None:
    for same in earlier.columns:
        if same.asked == column.asked:
            column.models, record.judgments[column.name] = same.models, earlier.judgments.get(same.name, {})


def _judge(
    reader: RunReader, metric: MetricConfig, model: ModelConfig, column: MetricColumn, progress: Progress
) -> dict[str, Judgment]:
    from dao.decisions.artifacts import OrdinalScore
    from dao.decisions.authoring import bind_to_model
    from dao.decisions.batch import BatchOptions, decide_each
    from dao.decisions.catalog import Catalog
    from dao.decisions.engine import Invocation
    from dao.decisions.receipts import Receipts
    from dao.review.case_file import case_with_values

    run, clean = reader.run, masker(os.environ)
    decision = bind_to_model(Catalog(), f"{metric.type}@1.0.0", model.name or "")
    kind = decision.questions["judged"].answer
    best = len(kind.levels) - 1 if isinstance(kind, OrdinalScore) else 1
    criteria: Mapping[str, str] = {"criteria": metric.criteria} if isinstance(metric, GevalMetric) else {}

    def invocation_for(task_id: str) -> Invocation:
        case = case_with_values(reader.question(task_id), reader.attempt(task_id), clean)
        return Invocation(decision, {**case, **criteria}, f"{metric.type}-{names.slug(task_id)[:40]}", run.id)

    # With no recorded calls, nothing could support an answer, and a low figure would be no finding.
    rows = (reader.tasks[task_id] for task_id in run.task_ids)
    task_ids = [row.task_id for row in rows if row.execution_success and (criteria or row.tool_calls is not None)]
    receipts, asking = Receipts(run.path / names.DECISIONS), BatchOptions(retry_uncertain=True, model=model)
    answers = decide_each(task_ids, invocation_for, receipts, asking, f"Judging {column.name}", progress)
    judgments = {}
    for task_id, decided in answers.decided.items():
        result = decided.result.spec
        judgments[task_id] = Judgment(
            trace_digest=judged_digest(run, task_id),
            invocation_id=result.invocation_id,
            value=None if (value := result.value("judged")) is None else float(value) / best,
            problem=decided.causes[0] if decided.causes else None,
        )
        served = (one.spec.served_model for one in result.evaluations.values())
        column.models = sorted({*column.models, *filter(None, served)})
    if unjudged := len(task_ids) - sum(one.value is not None for one in judgments.values()):
        cause = next(one.problem for one in judgments.values() if one.problem)
        remedy = "`dao eval --judge` tries again."
        progress.warn(f"{column.name} has no value for {count(unjudged, 'task')} ({cause}). {remedy}")
    return judgments


def _sheet(reader: RunReader, metrics: list[ExtraMetric]) -> str:
    rows: list[list[object]] = [["run_id", "task_id", *(one.name + end for one in metrics for end in ("", "_passed"))]]
    for task_id in reader.run.task_ids:
        cells = (cell for one in metrics for cell in (one.values[task_id], one.passes(one.values[task_id])))
        rows.append([reader.id, task_id, *cells])
    return sheet_lines(rows)
