"""What the evidence allows one to say, and what it doesn't."""

from collections.abc import Iterable, Iterator
from functools import partial

from dao import wording
from dao.comparing.cohort_record import DISCLAIMER, Cohort
from dao.comparing.comparison import RunComparison
from dao.comparing.sides import describe_side
from dao.comparing.statistics import paired_statistics
from dao.comparing.verdicts import CHOSEN_AFTERWARDS, judgment, observation
from dao.evaluation.causes import describe
from dao.evidence.records import Claim, Claims, UnsupportedClaim
from dao.evidence.run_evidence import ComparedRuns, RunEvidence
from dao.reading.reader import RunReader
from dao.store import names
from dao.store.citations import Citation, rows_where
from dao.wording import count, listing, percent

_Claims = Iterator[Claim | UnsupportedClaim]
_GUIDED = "the guided rerun"


def claims_of(evidence: RunEvidence) -> Claims:
    found = [
        *_about_the_run(evidence),
        *(claim for compared in evidence.comparisons for claim in _about_a_comparison(evidence, compared)),
        *(_about_guidance(evidence, evidence.cohort) if evidence.cohort else ()),
        *_out_of_reach(evidence),
    ]
    return Claims(
        allowed=[claim for claim in found if isinstance(claim, Claim)],
        unsupported=[claim for claim in found if isinstance(claim, UnsupportedClaim)],
    )


def cite_column(evidence: RunEvidence, runs: Iterable[RunReader], column: str) -> list[Citation]:
    paths = (evidence.folder(reader) + names.TASK_METRICS for reader in runs if reader.evaluation)
    return [Citation(path=path, locator=rows_where(column)) for path in paths]


def cite_audits(evidence: RunEvidence, runs: Iterable[RunReader]) -> list[Citation]:
    held = (
        (one, name)
        for one in runs
        for name, part in ((names.AUDIT, one.audit.tasks), (names.RULINGS, one.audit.rulings))
        if part
    )
    return [Citation(path=evidence.folder(reader) + name) for reader, name in held]


def _about_the_run(evidence: RunEvidence) -> _Claims:
    reader, run_id = evidence.reader, evidence.reader.id
    if reason := _why_no_score(reader):
        yield UnsupportedClaim(id="score", statement=f"{run_id} reached a given score.", reason=reason)
        return
    assert reader.evaluation is not None

    def claim(name: str, figure: float, column: str, statement: str) -> Claim:
        return Claim(id=name, statement=statement, figure=figure, citations=cite_column(evidence, [reader], column))

    record = reader.evaluation.record
    figures, side = reader.figures, describe_side([reader])
    who = f"With a reviewer's guidance, {run_id}" if reader.guidance else run_id
    score = (
        f"{who} scored {wording.score(figures.average_score, 3)} on {count(figures.scored_tasks, 'task')} of "
        f"{record.dataset.name} (95% interval {wording.interval(figures.average_score_ci95)}; {record.settings})."
    )
    summary = reader.evaluation.summary
    score = " ".join(filter(None, [score, "" if reader.origin else summary.other_mean, summary.settling]))
    if retried := reader.run.manifest.retried if reader.run.manifest else ():
        again = f"{listing(retried)} failed for a model error and started over; the earlier attempts are kept."
        score += f" {count(len(retried), 'task')} had more than one attempt."
        yield UnsupportedClaim(id="first_attempt", statement="Each task was tried only once.", reason=again)
    yield claim("score", figures.average_score or 0, "final_score", score)
    perfect = (
        f"It was perfect in {figures.perfect_tasks:,} of them, a share of {wording.score(figures.perfect_rate)} "
        f"(95% interval {wording.interval(figures.perfect_rate_ci95)})."
    )
    yield claim("perfect_tasks", figures.perfect_tasks, "bucket", perfect)
    if (audit := reader.audit_summary) and audit.score_without_doubtful is not None:
        without = claim("score_without_doubtful", audit.score_without_doubtful, "final_score", audit.in_words)
        without.citations += cite_audits(evidence, [reader])
        yield without
    if audit and audit.doubtful_tasks:
        reason = f"The audit found {count(audit.doubtful_tasks, 'task')} with doubtful gold or a lucky pass."
        yield UnsupportedClaim(
            id="sound_gold", statement="Each task's score shows whether it was right.", reason=reason
        )
    for loss in reader.losses[:1]:
        label = describe(loss.root_cause).label
        cost = (
            f"Of the symptoms in its scored tasks, “{label}” cost the most: {loss.score_lost:.3f} of the average "
            f"score, in {count(loss.tasks, 'task')}. The run's page ranks causes, with repairs and missing tasks."
        )
        yield claim("costliest_cause", loss.score_lost, "root_cause", cost)
    if kept := side.no_human_change:
        reviewed = f"Of {count(kept.of, 'plan')} offered for review, {kept.count:,} had no human change."
        yield claim("no_human_change", kept.share, "interventions", reviewed)
    if stated := side.calibration:
        calibration = (
            f"Its stated confidence averaged {stated.mean_confidence:.2f} over {count(stated.answers, 'answer')}, of "
            f"which {percent(stated.perfect_share)} were perfect (Brier score {stated.brier:.3f})."
        )
        yield claim("calibration", stated.brier, "confidence", calibration)
    if figures.scored_tasks < record.dataset_tasks:
        statement = f"That score holds for all of {record.dataset.name}."
        reason = f"Only {figures.scored_tasks:,} of its {count(record.dataset_tasks, 'task')} were scored."
        yield UnsupportedClaim(id="whole_dataset", statement=statement, reason=reason)


def _why_no_score(reader: RunReader) -> str | None:
    if reader.evaluation is None:
        return "The run has no evaluation."
    if changed := reader.evaluation.changed_tasks:
        return f"{listing(changed)} changed after the run was scored."
    if reader.unfinished:
        return "The run has not finished."
    if all(row.final_score is None for row in reader.tasks.values()):
        return "None of its tasks has usable gold."
    if leaking := reader.leaking_tasks:
        return f"The guidance for {listing(leaking)} holds gold values."
    unchecked = (task_id for task_id, does_leak in reader.leaks.items() if does_leak is None)
    unsure = [task_id for task_id in unchecked if task_id in reader.stored and reader.stored[task_id].final_score]
    return f"The guidance for {listing(unsure)} is not known to be free of gold." if unsure else None


def _about_a_comparison(evidence: RunEvidence, compared: ComparedRuns) -> _Claims:
    result, a, b = compared.result, compared.result.a.name, compared.result.b.name
    name, citations = f"{b}_against_{a}", cite_column(evidence, (*compared.a, *compared.b), "final_score")
    better = f"{b} is {'worse' if (result.mean_delta or 0) < 0 else 'better'} than {a}."
    no_verdict = partial(UnsupportedClaim, id=f"verdict_{name}", statement=better)
    if (delta := result.mean_delta) is None:
        yield no_verdict(reason=result.summary)
    elif result.involves_rerun:
        yield no_verdict(reason=f"{CHOSEN_AFTERWARDS} Only the cohort's test against a control can support that.")
    elif helped := [reader.id for reader in (*compared.a, *compared.b) if reader.leaking_tasks]:
        yield no_verdict(reason=f"The guidance in {listing(helped)} holds gold values.")
    elif result.verdict in ("better", "worse") and not (accident := _rests_on_accidents(result)):
        yield Claim(id=f"verdict_{name}", statement=result.summary, figure=delta, citations=citations)
    else:
        yield Claim(id=f"observed_{name}", statement=observation(result, a, b), figure=delta, citations=citations)
        yield no_verdict(reason=accident if result.verdict in ("better", "worse") else judgment(result, a, b))
        same = "Finding no difference is not finding that there is none."
        yield UnsupportedClaim(id=f"same_{name}", statement=f"{b} is as good as {a}.", reason=same)
    if (audited := result.without_doubtful) and audited.mean_delta is not None and not result.involves_rerun:
        citations = citations + cite_audits(evidence, (*compared.a, *compared.b))
        statement = f"{b} against {a}: {audited.summary}"
        yield Claim(id=f"without_doubtful_{name}", statement=statement, figure=audited.mean_delta, citations=citations)
    if audited and not audited.survives and result.verdict in ("better", "worse"):
        statement = f"{better[:-1]}, whatever is right in the doubtful tasks."
        yield UnsupportedClaim(id=f"audited_verdict_{name}", statement=statement, reason=audited.summary)


def _rests_on_accidents(result: RunComparison) -> str:
    """A zero for an outage, or for a task that was never run, says nothing about an agent."""
    fair = [(one.a, one.b) for one in result.tasks if not {one.cause_a, one.cause_b} & {"model_error", "not_run"}]
    if len(fair) == result.pairs or paired_statistics(fair, len(fair)).verdict == result.verdict:
        return ""
    return f"It doesn't hold without the {count(result.pairs - len(fair), 'task')} not run, or lost to a model error."


def _about_guidance(evidence: RunEvidence, cohort: Cohort) -> _Claims:
    citations = [Citation(path=names.RERUN_PLANS, locator="/plans")]
    citations += cite_column(evidence, evidence.reruns, "final_score")
    second_try, test = cohort.against_original, cohort.fair_test
    if second_try.mean_delta is not None:
        leaks = f" The guidance for {listing(cohort.leaked_tasks)} holds gold values." * bool(cohort.leaked_tasks)
        caveat = " A second try alone might do as much." * (test is None)
        statement = f"{observation(second_try, 'the original', _GUIDED)}{caveat}{leaks}"
        both = cite_column(evidence, [evidence.reader], "final_score") + citations
        yield Claim(id="second_try", statement=statement, figure=second_try.mean_delta, citations=both)
    reason = None
    if test is None:
        reason = f"There is no control rerun, so a gain can't be told from chance. {CHOSEN_AFTERWARDS}"
    elif cohort.incomplete_plans:
        reason = f"A run of {listing(cohort.incomplete_plans)} is gone, unfinished, or not of the plan's tasks."
    elif test.mean_delta is None:
        reason = "No task could be tested against the control: each is unscored or was set aside."
    else:
        aside = f" It sets aside {listing([task.task_id for task in cohort.set_aside])}." * bool(cohort.set_aside)
        seen, judged = observation(test, "the control", _GUIDED) + aside, judgment(test, "the control", _GUIDED)
        name = {"better": "guidance_helped", "worse": "guidance_hurt"}.get(test.verdict)
        statement = f"{cohort.conclusion} {seen} {judged}" if name else seen
        yield Claim(id=name or "against_control", statement=statement, figure=test.mean_delta, citations=citations)
        reason = None if test.verdict == "better" else judged
    if reason:
        yield UnsupportedClaim(id="guidance_helped", statement="The guidance helped.", reason=reason)
    yield UnsupportedClaim(id="guidance_caused", statement="The guidance caused a task's change.", reason=DISCLAIMER)


def _out_of_reach(evidence: RunEvidence) -> _Claims:
    manifest = evidence.reader.run.manifest
    if scripted := [reader.id for reader in evidence.runs.values() if reader.scripted]:
        reason = f"The replies in {listing(scripted)} were scripted."
        yield UnsupportedClaim(id="model_ability", statement="These results show what a model can do.", reason=reason)
    if manifest is None or manifest.sandbox == "none":
        reason = "The agent ran with no sandbox." if manifest else "dao run did not make the run, so that is not known."
        yield UnsupportedClaim(id="gold_unseen", statement="The agent could not read gold.", reason=reason)
    statement = "The results carry over to other data or questions."
    reason = "The tasks are no random sample of those, and the agent may have been tuned on them."
    yield UnsupportedClaim(id="generalises", statement=statement, reason=reason)
