"""The gate's verdict as Markdown, for a pull request."""

from collections.abc import Mapping

from dao import wording
from dao.actions.gate import GateReport
from dao.evaluation.causes import describe
from dao.notices import worded
from dao.store.markdown import bullets, inert, table

_TITLES = {"pass": "passed", "fail": "failed", "review": "needs review"}
_LISTED_TASKS = 20


def gate_summary(report: GateReport, terms: Mapping[str, str] | None = None) -> str:
    """`terms` are those of a face other than the command line."""

    def prose(sentence: str) -> str:
        return inert(worded(sentence, terms or {}).replace("`", ""))

    sections = [f"## Gate: {inert(report.run_id)} {_TITLES[report.outcome]}"]
    if report.summary and (overall := report.summary.overall).scored_tasks:
        mean = f"**{wording.score(overall.average_score, 3)}** on {wording.count(overall.scored_tasks, 'task')}"
        interval = f"95% interval {wording.interval(overall.average_score_ci95)}"
        scoring = report.summary.settings
        sections.append(f"Score {mean} ({interval}); {overall.perfect_tasks:,} perfect. By the {scoring}.")
        sections += filter(None, [report.summary.other_mean, report.summary.settling])
    if report.comparison:
        sections.append(prose(report.comparison.summary))
    # That something would have passed is no news beside a failure.
    if rules := [rule for rule in report.rules if rule.outcome != "pass" or report.outcome == "pass"]:
        rows = ([inert(rule.id), inert(rule.outcome), inert(rule.figures)] for rule in rules)
        sections.append(table(["Rule that holds", "Outcome", "Figures"], rows))
    elif report.result.spec.status == "defaulted":
        sections.append(f"No rule holds, so the ruleset's default applies: {inert(str(report.result.spec.outcome))}.")
    if report.doubts:
        sections += ["### It can't pass, because", bullets(map(prose, report.doubts))]
    if regressed := report.comparison.changed(-1) if report.comparison else []:
        rows = (
            [inert(one.task_id), wording.score(one.a), wording.score(one.b), inert(describe(one.cause_b or "").label)]
            for one in regressed[:_LISTED_TASKS]
        )
        sections += ["### Tasks that got worse", table(["Task", "Before", "Now", "Cause"], rows)]
        sections += [f"And {len(regressed) - _LISTED_TASKS:,} more."] * (len(regressed) > _LISTED_TASKS)
    if report.cautions:
        sections += ["### Bear in mind", bullets(map(prose, report.cautions))]
    ruleset = report.result.spec.ruleset
    return "\n\n".join([*sections, f"Ruleset {inert(str(ruleset))}, `{ruleset.digest[:19]}`."]) + "\n"
