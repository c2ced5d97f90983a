"""Writes one task's files and events. Everything passes the redactor on its way to disk."""

import time
from pathlib import Path
from typing import Any

from dao.scoring.table import prediction_text
from dao.store import names
from dao.store.events import append_event
from dao.store.files import to_json, write_atomically
from dao.store.redaction import Redactor
from dao.traces.stored import to_stored
from dao.traces.trace import Answer, FailureKind, Step, Trace


class TaskJournal:
    def __init__(self, run_folder: Path, trace: Trace, redactor: Redactor) -> None:
        self.trace = trace
        self._run_folder, self._redactor = run_folder, redactor
        self._step_texts: list[str] = []
        self._started = time.monotonic()

    @property
    def steps(self) -> list[Step]:
        return self.trace.steps

    def start(self) -> None:
        self._save()
        self._event("task_started")

    def begin_step(self, step: Step) -> None:
        self.steps.append(step)
        self._save()

    def finish_step(self) -> None:
        self._save()
        step = self.steps[-1]
        self._event("step_finished", step_index=step.index, action=step.raw_action[:200], ok=not step.failed)

    def succeed(self, answer: Answer) -> None:
        cleaned = Answer(columns=self._redactor.json(answer.columns), rows=self._redactor.json(answer.rows))
        if cleaned != answer:
            self.trace.notices.append(
                "The answer held the value of a secret, such as an environment variable named like a password. "
                "It was replaced by *** before scoring, which may have cost points."
            )
        # The trace goes last: once it says that the task has ended, no file of the task changes again.
        text = prediction_text(cleaned.columns, cleaned.rows)
        write_atomically(self._run_folder / self.trace.task_id / names.PREDICTION, text)
        self.trace.answer, self.trace.status = answer, "succeeded"
        self._save()
        self._event("task_finished")

    def fail(self, kind: FailureKind, reason: str) -> None:
        for call in self.steps[-1].calls if self.steps else ():
            if call.ok is None:
                call.ok, call.error = False, "The task ended before this call did."
        self.trace.status, self.trace.failure_kind = "failed", kind
        self.trace.failure_reason = self._redactor.text(reason)
        self._save()
        self._event("task_failed", reason=reason)

    def _save(self) -> None:
        self.trace.seconds = round(time.monotonic() - self._started, 3)
        # Only the newest step can still change, so the others are cleaned and serialised once.
        del self._step_texts[max(0, len(self._step_texts) - 1) :]
        stored = to_stored(self.trace.model_copy(update={"steps": self.steps[len(self._step_texts) :]}))
        document = self._redactor.json(stored.model_dump())
        self._step_texts += map(to_json, document.pop("steps"))
        steps = ",\n".join(self._step_texts)
        text = f'{to_json(document).removesuffix("}")}, "steps": [\n{steps}\n]}}\n'
        write_atomically(self._run_folder / self.trace.task_id / names.TRACE, text)

    def _event(self, event: str, **details: Any) -> None:
        append_event(self._run_folder / names.EVENTS, event, self.trace.task_id, **self._redactor.json(details))
