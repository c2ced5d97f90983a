"""Shows a waiting plan, and takes the answer from the terminal. It answers just as another shell would."""

import os
import sys
import threading
import time
from collections.abc import Sequence

from dao.cli import printing
from dao.cli.terminal import hide_progress_bar, print_error, say
from dao.commands import as_typed, command_line
from dao.errors import DaoError
from dao.execution.checkpoints import answer_checkpoint
from dao.execution.hooks import RunHooks
from dao.store.checkpoints import Action, Checkpoint, Intervention
from dao.store.run import RunFolder

_CHOICES = "Type a to approve, c to cancel the task, or r and your instruction to revise; then Enter."


class ReviewPrompt(RunHooks):
    """Keeps the runs that were started, and prompts at each of their checkpoints."""

    def __init__(self) -> None:
        self.runs: Sequence[RunFolder] = ()
        self._waiting: tuple[RunFolder, str] | None = None
        self._reader: threading.Thread | None = None

    def started(self, runs: Sequence[RunFolder]) -> None:
        self.runs = runs

    def checkpoint_opened(self, run: RunFolder, checkpoint: Checkpoint) -> None:
        hide_progress_bar()
        printing.print_plan(checkpoint, error=True)
        runs_dir = as_typed(run.path.parent)
        command = command_line(runs_dir, "checkpoint", "approve", run.id, checkpoint.task_id)
        limit = checkpoint.timeout_seconds
        default = f"With no answer in {limit:g} s, the task will {checkpoint.default_action_on_timeout}. " * bool(limit)
        say(f"{default}From any shell: {command}", "dim", error=True)
        self._waiting = run, checkpoint.task_id
        if _has_keyboard():
            if sys.platform != "win32":
                import termios

                # Half a line that was meant for the previous plan must not answer this one.
                termios.tcflush(0, termios.TCIFLUSH)
            say(_CHOICES, "bold", error=True)
            if self._reader is None:
                self._reader = threading.Thread(target=self._read_answers, daemon=True)
                self._reader.start()

    def checkpoint_resolved(self, checkpoint: Checkpoint, decision: Intervention) -> None:
        self._waiting = None
        hide_progress_bar()
        say(f"{checkpoint.task_id}: the plan was {decision}.", error=True)

    def _read_answers(self) -> None:
        # Not sys.stdin: a thread that waits inside its lock would crash the interpreter at exit.
        while os.isatty(0):
            try:
                line = os.read(0, 65536)
            except OSError:  # The terminal has gone; other shells can still answer.
                return
            if not line:  # Ctrl-D
                time.sleep(0.1)
                continue
            word, _, instruction = line.decode(errors="replace").strip().partition(" ")
            possible: list[Action] = ["revise"] if instruction else ["approve", "cancel"]
            meant = [action for action in possible if word and action.startswith(word.lower())]
            if (waiting := self._waiting) is None:
                say("No plan is waiting.", error=True)
            elif not meant:
                say(_CHOICES, "bold", error=True)
            else:
                self._answer(*waiting, Intervention(action=meant[0], by="human", instruction=instruction))

    @staticmethod
    def _answer(run: RunFolder, task_id: str, answer: Intervention) -> None:
        try:
            if not (result := answer_checkpoint(run, task_id, answer)).won:
                say(f"Too late: the plan was {result.decision}.", error=True)
        except DaoError as error:
            print_error(str(error))


def _has_keyboard() -> bool:
    """A job in the background would be suspended for reading the terminal."""
    if not os.isatty(0):
        return False
    try:
        return sys.platform == "win32" or os.tcgetpgrp(0) == os.getpgrp()
    except OSError:  # It is a terminal, but not the one that controls us.
        return True
