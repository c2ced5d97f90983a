"""Reads YAML that people write, and words its faults without quoting it: it may hold a key."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from dao.config.closed import WRITTEN, UnknownKeyError
from dao.errors import FileError
from dao.store.files import read_text
from dao.store.records import Model

MAX_YAML_BYTES = 16 * 2**20
_MAX_VALUES = 1_000_000


class _Loader(yaml.SafeLoader):
    """Leaves `no`, `01234`, `1:27` and dates as they were typed, and refuses a key that is given twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.yaml_implicit_resolvers = {
    None: [
        (f"tag:yaml.org,2002:{kind}", re.compile(f"(?:{shape})$"))
        for kind, shape in {
            "null": "|~|null|Null|NULL",
            "bool": "true|True|TRUE|false|False|FALSE",
            "int": "-?(?:0|[1-9][0-9]*)",
            "float": r"-?(?:0|[1-9][0-9]*)\.[0-9]+(?:[eE][-+]?[0-9]{1,2})?",
            "merge": "<<",
        }.items()
    ]
}


def parse_yaml(path: Path, text: str) -> Any:
    try:
        document = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "; indent with spaces, not tabs" if "'\\t'" in (error.problem or "") else ""
        raise FileError(path, f"is not valid YAML{place} ({error.problem}){hint}") from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise FileError(path, "is not valid YAML: it is nested too deep, or holds control characters") from None
    # Aliases can make a small file stand for an endless document.
    values = [document]
    for value in values:
        values += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if len(values) > _MAX_VALUES:
            raise FileError(path, f"expands to more than the limit of {_MAX_VALUES:,} values")
    return document


def read_yaml(path: Path) -> dict[Any, Any]:
    document = parse_yaml(path, read_text(path, MAX_YAML_BYTES))
    if not isinstance(document, dict):
        raise FileError(path, "is empty" if document is None else "must be a mapping of keys to values")
    return document


def validate(path: Path, document: object, kind: type[Model]) -> Model:
    try:
        return kind.model_validate(document, context=WRITTEN)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            cause = problem.get("ctx", {}).get("error")
            keys = [*problem["loc"], *([cause.key] if isinstance(cause, UnknownKeyError) else [])]
            message = {"missing": "is required", "model_type": "must be a mapping of keys to values"}.get(
                problem["type"]
            )
            problems.append(
                f"{'.'.join(map(str, keys))}: {message or problem['msg'].removeprefix('Value error, ')}".removeprefix(
                    ": "
                )
            )
        raise FileError(path, "\n  ".join(problems)) from None
