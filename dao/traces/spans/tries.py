"""Sorts the spans of many tasks into tries at one task each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from dao.traces.chat.conversation import messages_in, opening_prompts
from dao.traces.spans import conventions
from dao.traces.spans.tree import Node

Identify = Callable[[Sequence[str], Sequence[str]], str | None]
"""From some ids and prompts to the dataset's task, if there is one."""


@dataclass(eq=False)
class Try:
    roots: list[Node]
    task_id: str | None
    """One that the spans carry."""
    session_ids: list[str]
    prompts: list[str]
    is_bare: bool
    """It is one request, with no span around it that would tie it to the next."""
    goes_on: bool
    """That request holds earlier replies."""
    key: str | None = None
    openings: set[tuple[str, ...]] = field(default_factory=set)


def tries_in(forest: Sequence[Node], identify: Identify) -> list[Try]:
    """A trace is one try, unless its parts belong to different tasks. A client alone makes a trace of each request."""
    tries: list[Try] = []
    latest: dict[object, Try] = {}
    for part in sorted((one for root in forest for one in _parts(root)), key=lambda one: one.roots[0].span.start):
        part.key = part.task_id or identify(part.session_ids, part.prompts)
        trace, opening = ("trace", part.roots[0].span.trace_id), tuple(part.prompts)
        sessions = [("session", one) for one in part.session_ids]
        whole = latest.get(trace)
        if whole and None not in (whole.key, part.key) and whole.key != part.key:
            whole = None
        if whole is None and part.is_bare:
            marks = [*([("key", part.task_id)] if part.task_id else sessions), *[("opening", opening)] * part.goes_on]
            earlier = (
                latest[mark]
                for mark in marks
                if mark in latest and latest[mark].key in (None, part.key or latest[mark].key)
            )
            whole = next((one for one in earlier if part.goes_on or not opening or opening not in one.openings), None)
        if whole is None:
            tries.append(whole := part)
        else:
            whole.roots += part.roots
            whole.key, whole.task_id = whole.key or part.key, whole.task_id or part.task_id
            whole.prompts += [] if opening in whole.openings else part.prompts
        whole.openings.add(opening)
        latest |= dict.fromkeys([trace, ("opening", opening), ("key", part.task_id), *sessions], whole)
    return tries


def _parts(root: Node) -> Iterator[Try]:
    """The outermost spans of an agent's work. One that holds the ids of several tasks is only a loop over them."""
    ids: dict[Node, set[str]] = {}
    for node in reversed(list(root.walk())):
        own = conventions.task_id_of(node.span)
        ids[node] = set(sorted({one for child in node.children for one in ids[child]} | ({own} if own else set()))[:2])
    waiting: list[tuple[Node, str | None]] = [(root, None)]
    while waiting:
        node, inherited = waiting.pop()
        if node.role == "other" or (len(ids[node]) > 1 and node.children):
            waiting += ((child, conventions.task_id_of(node.span) or inherited) for child in node.children)
        elif work := [one for one in node.walk() if one.role in ("model", "tool", "agent")]:
            first = next((one for one in work if one.role == "model"), None)
            sent = conventions.messages_sent(first.span) if first else []
            given = conventions.input_of(node.span) if node.role in ("agent", "chain") else None
            asked = [*conventions.texts_in(given), *opening_prompts(messages_in(given) or ())]
            yield Try(
                [node],
                next(iter(ids[node]), inherited),
                list(dict.fromkeys(one for span in (root.span, node.span) for one in conventions.session_ids_of(span))),
                list(dict.fromkeys([*asked[::-1], *opening_prompts(sent)[::-1]])),
                is_bare=node.role in ("model", "tool"),
                goes_on=any(message.role == "assistant" for message in sent),
            )
