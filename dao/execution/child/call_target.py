"""`python call_target.py TARGET FOLDER`: gives one task to a function or a graph, and writes what it returns."""

from __future__ import annotations

import asyncio
import dataclasses
import importlib
import inspect
import json
import os
import runpy
import sys
import traceback
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

RETURNED, SPANS = "returned.json", "spans.jsonl"
_QUESTION_KEYS = ("question", "input", "task", "prompt", "query")


class UnusableTargetError(Exception):
    """It would fail in the same way for every task."""


def main(target: str, folder: Path) -> None:
    sys.path[0] = os.getcwd()
    task_dir = Path(os.environ["DAO_TASK_DIR"])
    about = json.loads((folder / "task.json").read_text("utf-8"))
    places = {"context": task_dir / "context", "output_dir": Path(os.environ["DAO_OUTPUT_DIR"])}
    task = {**about, **places, "database": os.environ.get("DAO_DATABASE")}
    try:
        call = _call_of(_load(target), task)
    except UnusableTargetError as error:
        (folder / RETURNED).write_text(json.dumps({"unusable": str(error)}), "utf-8")
        return
    if "langchain_core" in sys.modules:
        runpy.run_path(str(Path(__file__).with_name("langchain_spans.py")))["record_into"](folder / SPANS, _plain)
    if inspect.iscoroutine(value := call()):
        value = asyncio.run(value)
    if inspect.isgenerator(value):
        parts = list(value)
        value = "".join(map(str, parts)) if all(isinstance(part, str) for part in parts) else parts
    if hasattr(value, "all_messages_json"):  # pydantic-ai's result
        value = {"messages": json.loads(value.all_messages_json()), "answer": value.output}
    elif hasattr(value, "to_input_list"):  # That of OpenAI's Agents SDK
        value = {"messages": value.to_input_list(), "answer": value.final_output}
    (folder / RETURNED).write_text(json.dumps({"value": _plain(value)}), "utf-8")


def _load(target: str) -> Any:
    module, _, name = target.rpartition(":")
    if module.endswith(".py"):
        sys.path.insert(1, str(Path(module).resolve().parent))
        module = Path(module).stem
    try:
        return reduce(getattr, name.split("."), importlib.import_module(module))
    except Exception as error:
        traceback.print_exc()
        is_missing = isinstance(error, ModuleNotFoundError) and error.name != module
        remedy = " If its packages are in another environment, set `python` to that interpreter." * is_missing
        raise UnusableTargetError(f"{type(error).__name__}: {error}.{remedy}") from None


def _call_of(target: Any, task: dict[str, Any]) -> Callable[[], Any]:
    if hasattr(target, "invoke") and hasattr(target, "channels"):
        return _call_of_graph(target, task)
    if hasattr(target, "add_node"):
        raise UnusableTargetError("It is a graph that is not compiled. Name what its compile() returns.")
    if hasattr(target, "run_sync"):
        return lambda: target.run_sync(_prompt(task, ()))
    if not callable(target):
        raise UnusableTargetError(f"It is a {type(target).__name__}, and no function or compiled graph.")
    named = [one for one in inspect.signature(target).parameters.values() if one.kind.name[:3] != "VAR"]
    given = {one.name: task[one.name] for one in named if one.name in task}
    first = [named[0].name] if named and named[0].name not in task and "question" not in given else []
    given.update(dict.fromkeys(first or {"question"} & given.keys(), _prompt(task, given)))
    if unknown := [one.name for one in named if one.name not in given and one.default is one.empty]:
        raise UnusableTargetError(f"It needs `{unknown[0]}`. Besides the question, dao can give: {', '.join(task)}.")
    positional = [given.pop(one.name) for one in named if one.kind == one.POSITIONAL_ONLY and one.name in given]
    return lambda: target(*positional, **given)


def _call_of_graph(graph: Any, task: dict[str, Any]) -> Callable[[], Any]:
    # `context` is too common a name for a graph's own findings.
    state = {key: value for key, value in task.items() if key in graph.channels and isinstance(value, str)}
    prompt, has_messages = _prompt(task, state), "messages" in graph.channels
    key = next((key for key in _QUESTION_KEYS[: 1 if has_messages else None] if key in graph.channels), None)
    if not key and not has_messages:
        raise UnusableTargetError(f"Its state has none of the keys messages, {', '.join(_QUESTION_KEYS)}.")
    state.update({key: prompt} if key else {})
    given = {**state, "messages": [{"role": "user", "content": prompt}]} if has_messages else state
    nodes = [node.bound for node in graph.nodes.values()]
    parts = [*nodes, *(tool for node in nodes for tool in getattr(node, "tools_by_name", {}).values())]
    is_async = any(getattr(part, "func", True) is None for part in parts)
    return lambda: (graph.ainvoke if is_async else graph.invoke)(
        given, {"configurable": {"thread_id": task["task_id"]}}
    )


def _prompt(task: dict[str, Any], taken: Any) -> str:
    """A hint or guidance that the agent doesn't take by name goes under the question."""
    parts = (("evidence", "Hint"), ("guidance", "Guidance"))
    return "\n\n".join(
        [task["question"], *(f"{label}: {task[key]}" for key, label in parts if task[key] and key not in taken)]
    )


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return [_plain(item) for item in value]
    if hasattr(value, "to_frame"):  # A series of pandas or polars
        value = value.to_frame()
    if hasattr(value, "columns") and hasattr(value, "to_numpy"):
        if any(getattr(getattr(value, "index", None), "names", ())):
            value = value.reset_index()
        rows = value.itertuples(index=False, name=None) if hasattr(value, "itertuples") else value.rows()
        return {"columns": [*map(str, value.columns)], "rows": _plain(list(rows))}
    for method in ("model_dump", "tolist"):
        if hasattr(value, method) and not isinstance(value, type):
            return _plain(getattr(value, method)())
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _plain({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    if str(value) in ("nan", "NaT", "<NA>") and not isinstance(value, str):
        return None
    return value if value is None or isinstance(value, (str, int, float)) else str(value)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
