"""Spans as a tree, in which each request to a model and each call of a tool stands once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from dao.traces.spans.conventions import Role, role_of
from dao.traces.spans.otlp import Span


@dataclass(slots=True, eq=False)
class Node:
    span: Span
    role: Role
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        """Itself and all below it, each before its children."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)


def forest_of(spans: Sequence[Span]) -> list[Node]:
    """A span whose parent never came is a root. `spans` are in the order of their starts."""
    nodes = {(span.trace_id, span.id): Node(span, role_of(span)) for span in spans}
    roots: list[Node] = []
    for node in nodes.values():
        parent = nodes.get((node.span.trace_id, node.span.parent_id))
        (parent.children if parent and parent is not node else roots).append(node)
    for node in reversed([node for root in roots for node in root.walk()]):
        _count_once(node)
    return roots


def _count_once(node: Node) -> None:
    """A framework and the client under it may both report one request. A wrapper of several is no request itself."""
    if node.role not in ("model", "tool"):
        return
    inner = list(_nearest(node.children))
    if node.role == "model" and sum(one.role == "model" and not one.span.error for one in inner) > 1:
        node.role = "agent" if any(one.role == "tool" for one in inner) else "other"
        return
    for one in inner:
        if one.role == node.role == "model" or (one.role == node.role and len(inner) == 1 and _is_same_tool(node, one)):
            one.role = "other"
            if not one.span.error:
                node.span.attributes = one.span.attributes | node.span.attributes
                node.span.events += one.span.events


def _is_same_tool(outer: Node, inner: Node) -> bool:
    names = [
        one.span.attributes.get("gen_ai.tool.name") or one.span.attributes.get("tool.name") for one in (outer, inner)
    ]
    return names[0] == names[1]


def _nearest(nodes: Iterable[Node]) -> Iterator[Node]:
    """The requests, calls and agents that have only other spans above them."""
    waiting = list(nodes)
    while waiting:
        if (node := waiting.pop()).role in ("other", "chain"):
            waiting += node.children
        else:
            yield node
