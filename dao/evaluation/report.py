"""evaluation_report.md"""

from collections.abc import Mapping, Sequence

from dao.evaluation.cause_ranking import CauseRanking, lacking_tasks, rank_causes
from dao.evaluation.causes import describe
from dao.evaluation.explanations import Explanation
from dao.evaluation.records import SCORER_VERSION, Evaluation, TaskMetrics
from dao.evaluation.summary import Summary
from dao.store.markdown import bullets, inert, table
from dao.store.run import RunFolder
from dao.wording import count, interval, listing, number, percent, score, seconds


def report_text(
    run: RunFolder,
    record: Evaluation,
    summary: Summary,
    tasks: Sequence[TaskMetrics],
    explanations: Mapping[str, Explanation],
) -> str:
    ranking = rank_causes(tasks, explanations, lacking_tasks(run, record, tasks))
    overall, failures = summary.overall, summary.failure_analysis
    coverage = f"{overall.scored_tasks:,} of {count(overall.total_tasks, 'task')} scored"
    if absent := summary.absent_tasks:
        treatment = "they count as 0" if summary.all_tasks else "they are left out"
        coverage += f"; the run lacks {absent:,} of the dataset's {summary.dataset_tasks:,}, and {treatment}"
    scoring = f"{summary.settings} (scorer version {SCORER_VERSION})"
    results = [
        ["Average score", score(overall.average_score), interval(overall.average_score_ci95)],
        ["Share of perfect tasks", score(overall.perfect_rate), interval(overall.perfect_rate_ci95)],
    ]
    besides = {"Average with failing gold as 0": summary.official_score, "Soft F1": summary.soft_f1}
    besides |= {"Average with missing tasks as 0": summary.dataset_score, "Average without them": summary.own_score}
    results += ([label, score(mean), ""] for label, mean in besides.items() if mean is not None)
    levels = [
        [inert(level), f.scored_tasks, f.perfect_tasks, score(f.average_score), interval(f.average_score_ci95)]
        for level, f in summary.by_difficulty.items()
    ]
    reliability = [
        f"An answer was submitted, right or not: {overall.successful_tasks:,} of {overall.total_tasks:,} tasks",
        f"Failed before answering: {percent(overall.execution_failure_rate)} of tasks",
        f"Timed out, among the tasks for which that is known: {percent(overall.timeout_rate)}",
        f"Plans that a reviewer revised or cancelled: {percent(overall.intervention_rate)}",
        f"Failed tool calls: {percent(overall.tool_error_rate)}",
    ]
    causes = [[describe(cause).label, n, _examples(tasks, cause)] for cause, n in failures.root_causes.items()]
    efficiency = [
        ["Steps", number(overall.average_trajectory_length)],
        ["Tool calls", number(overall.average_tool_calls)],
        ["Time", seconds(overall.average_execution_time)],
        *([f"Time in the {phase} phase", seconds(time)] for phase, time in overall.average_phase_seconds.items()),
        ["Tokens", number(overall.average_tokens)],
        ["Replans", score(overall.average_replans)],
        ["Recoveries from a failed call", score(overall.average_recoveries)],
    ]
    sections = {
        "Setup": bullets([f"Dataset: {inert(summary.dataset)}", f"Scoring: {scoring}", f"Coverage: {coverage}"]),
        "Results": table(["Figure", "Value", "95% interval (Wilson)"], results),
        "Difficulty": table(["Difficulty", "Scored tasks", "Perfect", "Average score", "95% interval"], levels),
        "Reliability": bullets(reliability),
        "Failures": table(["Symptom", "Tasks", "Which"], causes) if causes else "None was found.",
        "Efficiency": table(["Average for a task", "Value"], efficiency),
        "What these traces can't show": bullets(blind_spots(tasks, run.is_scripted)),
        "Recommendations": _ranked_causes(ranking) or "No scored task lost anything.",
    }
    body = "".join(f"\n## {title}\n\n{text}\n" for title, text in sections.items())
    return f"# Evaluation of {inert(summary.run_id)}\n{body}"


def _ranked_causes(ranking: CauseRanking) -> str:
    lines = []
    for rank, one in enumerate(ranking.causes, 1):
        examples = f": {inert(listing(one.tasks))}" * bool(one.tasks)
        cost = f"cost {one.score_lost:.3f} of the average score ({count(one.count, 'task')}{examples})"
        checked = ""
        if one.checked:
            checked = f" A repair was run for {one.checked:,}; mending only this would gain {one.gain:.3f}."
        lines.append(f"{rank}. **{describe(one.cause).label}** {cost}.{checked} {describe(one.cause).advice}")
    return "\n".join([*[f"The average here is {ranking.scale}.\n"] * bool(ranking.scale), *lines])


def blind_spots(tasks: Sequence[TaskMetrics], scripted: bool) -> list[str]:
    """A sentence for each thing that these tasks' traces can't show."""
    spots = ["The model's replies were scripted. This run tests the tools and says nothing about a model."] * scripted
    present = [task for task in tasks if task.status != "absent"]
    for figure, subject in (
        ("trajectory_length", "Steps and tool calls are"),
        ("execution_time", "Time is"),
        ("total_tokens", "Token use is"),
    ):
        if unknown := sum(getattr(task, figure) is None for task in present):
            spots.append(f"{subject} unknown for {unknown:,} of {count(len(present), 'task')}.")
    return [
        *spots,
        "Root causes are rules over tables and traces. They say how an answer is wrong, not what the model intended.",
        "One run doesn't show how much the score would vary if it were repeated.",
    ]


def _examples(tasks: Sequence[TaskMetrics], cause: str) -> str:
    return inert(listing([task.task_id for task in tasks if task.root_cause == cause], 8))
