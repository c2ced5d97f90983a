"""Finds the task that a trace is of: by an id that it carries, or else by its question."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from dao.datasets.dataset import Dataset, Task, task_id_for
from dao.errors import FileError

_OPENING_WORDS = 3
Words = tuple[str, ...]


class TaskMatcher:
    def __init__(self, dataset: Dataset) -> None:
        self._by_id: dict[str, Task] = {}
        self._by_question: dict[Words, list[Task]] = defaultdict(list)
        self._by_opening: dict[Words, dict[Words, None]] = defaultdict(dict)
        own_ids: dict[str, Task] = {}
        for task_id in dataset.task_ids if dataset.task_root else ():
            with suppress(FileError):
                self._by_id[task_id] = task = dataset.task(task_id)
                own_ids.setdefault(task_id_for(task.own_id or task_id), task)
                if words := _words(task.question):
                    self._by_question[words].append(task)
                    self._by_opening[words[:_OPENING_WORDS]][words] = None
        self._by_id = own_ids | self._by_id

    def tasks(self, ids: Sequence[str], prompts: Sequence[str]) -> list[Task]:
        """Several where tasks share their question. An id gives way to a prompt that is another task's question."""
        named = next(filter(None, (self._by_id.get(one) or self._by_id.get(task_id_for(one)) for one in ids)), None)
        texts = [*map(_words, prompts)]
        exact = next(filter(None, map(self._by_question.get, texts)), [])
        if named and (not exact or named in exact or any(_holds(text, _words(named.question)) for text in texts)):
            return [named]
        return exact or next(filter(None, map(self._within, texts)), [])

    def _within(self, prompt: Words) -> list[Task]:
        """The question that ends last, since a prompt gives its examples first. In a draw, the longer."""
        found = [
            (start + len(words), len(words), words)
            for start in range(len(prompt))
            for words in self._by_opening.get(prompt[start : start + _OPENING_WORDS], ())
            if len(words) >= _OPENING_WORDS and prompt[start : start + len(words)] == words
        ]
        return self._by_question[max(found)[2]] if found else []


def _holds(text: Words, words: Words) -> bool:
    return f" {' '.join(words)} " in f" {' '.join(text)} "


def _words(text: str) -> Words:
    """Letter case, spacing and punctuation don't count, but a comparison's sign and a number's own marks do."""
    return tuple(re.findall(r"-?[0-9]+(?:[.,][0-9]+)*|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+|[<>=%]", text.casefold()))
