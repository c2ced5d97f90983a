"""`dao ask`: finds what a question is about, and has the fitting answer written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from pydantic import BaseModel, Field

from dao.ask import across_runs, cohort_answers, comparison_answers, run_answers, task_answers
from dao.ask.intents import Scope, is_a_word_of_the_rules, read_question
from dao.ask.sources import CitedSources, Derivation, RunSources
from dao.ask.task_answers import Lines
from dao.comparing.repeats import repeated_run
from dao.comparing.verdicts import SCRIPTED
from dao.errors import DaoError
from dao.notices import Notice, TextOrNotice, joined
from dao.reading.reader import ReaderCache, RunReader
from dao.store.citations import Citation
from dao.store.links import sibling, source_of
from dao.store.masking import mask
from dao.store.run import RunFolder
from dao.store.runs import distinct_ids, is_run
from dao.wording import listing, suggest

LONGEST_QUESTION = 500
_MOST_TASKS = 5
_TASK_NUMBERS = re.compile(
    r"(?:\b(?:tasks?|taks|tsak|tak|tsk)[ _#-]*(?:no\.? ?|number )?|任务 ?|第 ?|#)([0-9]+(?:(?:, ?| and | & )[0-9]+)*)",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\w-]+(?:\.[\w-]+)*", re.ASCII)
_BEFORE_A_BASELINE = re.compile(r"\b(?:than|vs\.?|versus|against|from|since|beat|over|compared (?:to|with)) (?:run )?$")


class Answer(BaseModel):
    intent: str | None
    answer: TextOrNotice
    citations: list[Citation] = Field(default_factory=list)
    derivations: list[Derivation] = Field(default_factory=list)
    nearest: list[str] = Field(default_factory=list)
    """For a question that was declined, some that can be answered."""


# These go through every task, so they are kept for as long as a caller keeps the run's facts.
_ABOUT_WHOLE_RUNS: WeakKeyDictionary[RunReader, dict[str, Answer]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Question:
    text: str
    task_id: str | None = None
    against: RunFolder | None = None
    cohort: bool = False
    run_was_named: bool = True


def ask_each(runs: Sequence[RunFolder], question: Question, readers: ReaderCache) -> Answer:
    """For the repeats of a run. Citations are relative to the first."""
    first = ask(runs[0], question, readers)
    if len(runs) == 1 or first.intent is None or across_runs.ABOUT_ALL_RUNS.search(question.text):
        return first
    answers = [first, *(ask(run, question, readers) for run in runs[1:])]
    whole = [repeated_run(runs[0].path.name.rpartition("-r")[0], [*map(readers, runs)]).in_words] * (
        first.intent in ("score", "summary")
    )
    citations = [
        one.model_copy(update={"path": f"../{run.path.name}/{one.path}" if run is not runs[0] else one.path})
        for run, answer in zip(runs, answers, strict=True)
        for one in answer.citations
    ]
    text = joined([*whole, *dict.fromkeys(answer.answer for answer in answers)], "\n\n")
    return Answer(
        intent=first.intent,
        answer=text,
        citations=citations,
        derivations=[one for it in answers for one in it.derivations],
    )


def ask(run: RunFolder, question: Question, readers: ReaderCache) -> Answer:
    """Answers the question, or declines it and names the nearest that can be answered."""
    if len(question.text) > LONGEST_QUESTION:
        raise DaoError(f"A question may have {LONGEST_QUESTION} characters. Ask one thing at a time.")
    if question.cohort and question.against:
        raise DaoError(Notice("cohort_or_against"))
    if across_runs.ABOUT_ALL_RUNS.search(question.text) and not question.cohort and not question.against:
        return _across_runs(readers(run), question.text)
    asked = run
    run, against, text = _runs_meant(run, question)
    reader = readers(run)
    if question.task_id is not None and question.task_id not in reader.tasks:
        run.require_task(question.task_id)
    text, named = _without_task_ids(text, reader)
    tasks = named or list(filter(None, [question.task_id]))
    scope: Scope = "cohort" if question.cohort else "against" if against else "task" if tasks else "run"
    reading = read_question(text, scope)
    if reading.intent is None:
        return _declined([intent.example for intent in reading.nearest])
    if unknown := [task for task in tasks if task not in reader.tasks]:
        remedy = suggest(unknown[0], list(reader.tasks))
        return Answer(intent=reading.intent, answer=f"{run.id} has no {unknown[0]}. {remedy}")
    baseline = readers(against) if against else None
    if tasks or baseline or asked.path != run.path or reading.intent not in run_answers.ANSWERS:
        return answer_intent(reader, reading.intent, tasks, baseline, asked)
    if reading.intent not in (known := _ABOUT_WHOLE_RUNS.setdefault(reader, {})):
        known[reading.intent] = answer_intent(reader, reading.intent, [])
    return known[reading.intent]


def _declined(nearest: list[str]) -> Answer:
    declined = "No rule fits that question, and a guess could mislead. The nearest that can be answered:"
    return Answer(intent=None, answer="\n- ".join([declined, *nearest]), nearest=nearest)


def _across_runs(reader: RunReader, text: str) -> Answer:
    if (intent := across_runs.intent_across_runs(text)) is None or _without_task_ids(text, reader)[1]:
        return _declined(across_runs.EXAMPLES)
    lines = across_runs.answer_across_runs(RunSources(reader, reader.run, cited := CitedSources()), intent)
    return Answer(intent=intent, answer=joined(map(mask, list(lines)), "\n"), citations=list(cited.citations))


def answer_intent(
    reader: RunReader, intent: str, tasks: list[str], baseline: RunReader | None = None, asked: RunFolder | None = None
) -> Answer:
    """Citations are relative to `asked`, where the question itself led to another run."""
    cited = CitedSources()
    sources = RunSources(reader, asked or reader.run, cited)
    lines = list(filter(None, _lines(sources, intent, tasks[:_MOST_TASKS], baseline)))
    if reader.evaluation and (changed := reader.evaluation.changed_tasks):
        lines.append(Notice("changed_tasks", tasks=listing(changed), run=reader.id))
    elif cited.counted_from_traces and cited.citations:
        lines.append("Where there is no evaluation, the figures were counted from the traces.")
    lines += (one.out_of_date or "" for one in (reader, baseline) if one and one.evaluation and one.evaluation.reissued)
    if reader.scripted and SCRIPTED not in lines:
        lines.append(SCRIPTED)
    text = joined(map(mask, lines), "\n")
    return Answer(intent=intent, answer=text, citations=list(cited.citations), derivations=list(cited.derivations))


def _lines(run: RunSources, intent: str, tasks: list[str], baseline: RunReader | None) -> Lines:
    source = source_of(run.reader.run)
    if intent in cohort_answers.ANSWERS:
        gathered = cohort_answers.CohortSources(run.of(run.reader.open(source)) if source else run, tasks)
        outside = [task for task in tasks if all(task != one.task_id for one in gathered.tasks)]
        yield from (f"{task} had no guided rerun." for task in outside)
        cohort = gathered.cohort
        yield from cohort_answers.ANSWERS[intent](gathered) if cohort.plans else [cohort.summary, *cohort.missing[:1]]
        return
    if intent not in run_answers.ANSWERS:
        baseline = baseline or (run.reader.open(source) if source else None)
        if baseline is None:
            yield Notice("needs_two_runs")
            return
    runs = comparison_answers.ComparisonSources(run.of(baseline), run) if baseline else None
    if runs and intent in comparison_answers.ANSWERS and not (tasks and intent in ("runtime", "tokens", "trust")):
        for task in tasks:
            yield from comparison_answers.task_changes(runs, task)
        yield from () if tasks else comparison_answers.ANSWERS[intent](runs)
        return
    for side in (runs.b, runs.a) if runs else (run,):
        yield f"{side.id}:" if runs else ""
        yield from _about_one_run(side, intent, tasks)
    if runs and intent == "why_failed" and not tasks:
        yield from comparison_answers.regressions(runs)


def _about_one_run(run: RunSources, intent: str, tasks: list[str]) -> Lines:
    if not tasks and len(run.reader.tasks) == 1 and intent in ("sql", "answer_vs_gold", "question", "plan", "steps"):
        tasks = list(run.reader.tasks)
    if not tasks or intent == "configuration":
        yield from run_answers.ANSWERS[intent](run)
        return
    for task in tasks:
        if task not in run.reader.tasks:
            yield f"{run.id} has no {task}."
        else:
            yield from run_answers.notes(run, task) if intent == "notes" else task_answers.ANSWERS[intent](run, task)


def _runs_meant(run: RunFolder, question: Question) -> tuple[RunFolder, RunFolder | None, str]:
    """The run, its baseline, and the text with their names as the rules know them. A question may name either."""
    text, against = question.text, question.against
    named = ((word, sibling(run, word[0])) for word in _WORD.finditer(text))
    mentions = list({other.path: (word, other) for word, other in named if other and is_run(other.path)}.values())
    as_baseline = [other for word, other in mentions if _BEFORE_A_BASELINE.search(text, 0, word.start())]
    if len(mentions) == 2 and against is None and not question.cohort:
        against = as_baseline[0] if as_baseline else mentions[0][1]
        run = next(other for _, other in mentions if other is not against)
    elif len(mentions) == 1 and mentions[0][1].path != run.path:
        (word, other), is_compared = mentions[0], as_baseline or re.search(r"compar\w+ (to|with) ", text)
        if is_compared and against is None and not question.cohort:
            against = other
        elif (not question.run_was_named or _is_meant_as_a_run(text, word)) and (
            against is None or against.path != other.path
        ):
            run = other
    for word, other in sorted(mentions, key=lambda mention: -mention[0].start()):
        role = "run" if other.path == run.path else "baseline" if against and other.path == against.path else word[0]
        text = text[: word.start()] + role + text[word.end() :]
    if against and against.path != run.path:
        run, against = distinct_ids([run, against])
    return run, against, text


def _is_meant_as_a_run(text: str, word: re.Match[str]) -> bool:
    """A run may be called `baseline` or `failed`, and those words are seldom names."""
    return not is_a_word_of_the_rules(word[0]) or bool(
        re.search(r"\b(?:in|of|for|run|did|does) $", text[: word.start()])
    )


def _without_task_ids(text: str, reader: RunReader) -> tuple[str, list[str]]:
    """The text with ids as the rules know them, and the tasks that it names."""
    named: list[str] = []

    def by_id(word: re.Match[str]) -> str:
        # An id that is an ordinary word or number could be meant as one.
        if word[0] not in reader.tasks or word[0].isalpha() or word[0].isdigit():
            return word[0]
        named.append(word[0])
        return "task_\0"

    def by_number(found: re.Match[str]) -> str:
        for number in re.findall(r"[0-9]+", found[1]):
            ending = re.compile(rf"(?:.*[^0-9])?0*{int(number)}")
            usual = f"task_{number}"
            named.append(usual if usual in reader.tasks else next(filter(ending.fullmatch, reader.tasks), usual))
        return " task_1 "

    text = _TASK_NUMBERS.sub(by_number, _WORD.sub(by_id, text))
    return text.replace("task_\0", "task_1"), list(dict.fromkeys(named))
