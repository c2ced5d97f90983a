"""Reads YAML that people write, and words its faults without quoting it: it may hold a key."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from dao.config.strict_model import FROM_USER_FILE, UnknownKeyError
from dao.errors import FileError
from dao.store.files import FloatAsTyped, leftover_in, read_text
from dao.store.records import Model

MAX_YAML_BYTES = 16 * 2**20
_MAX_VALUES = 1_000_000
_REMEDIES = {
    "'\\t'": "indent with spaces, not tabs",
    "escape": "inside double quotes, write a backslash as \\\\",
    "mapping values are not allowed": "check the indentation, and quote a text that holds `: `",
    "could not find expected ':'": "a key needs a colon and a space after it",
    "but got '{'": "inside brackets, quote a ${VARIABLE}",
}
_PLAIN_MESSAGES = {
    "missing": "is required",
    "model_type": "must be a mapping of keys to values",
    "list_type": "must be a list, such as [a, b]",
}
# Web pages and word processors put these in place of spaces, and YAML takes them for letters.
_FALSE_SPACE = re.compile(r"^[ -]*(?:[\w.-]+:)?[\u00a0\u202f\u3000]", re.MULTILINE)


class _Loader(yaml.SafeLoader):
    """Leaves `no`, `01234`, `1:27` and dates as they were typed, and refuses a key that is given twice."""

    def scan_to_next_token(self) -> None:
        """YAML allows a tab between a line's parts, and PyYAML takes it for indentation."""
        super().scan_to_next_token()
        while self.peek() == "\t" and self.buffer[self.pointer - self.column : self.pointer].strip():
            self.forward()
            super().scan_to_next_token()

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> Any:
        text, end = super().construct_scalar(node), node.end_mark
        is_prose = isinstance(node, yaml.ScalarNode) and node.style is None and node.tag.endswith(":str")
        if is_prose and re.fullmatch(" #[0-9]", (end.buffer or "")[end.pointer : end.pointer + 3]):
            problem = "a # would cut this text short; quote the text, or put a space after the # of a comment"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=end)
        return text


class _FloatAsTypedLoader(_Loader):
    def construct_spelled(self, node: yaml.ScalarNode) -> float:
        return FloatAsTyped.of(self.construct_yaml_float(node), node.value)


_FloatAsTypedLoader.add_constructor("tag:yaml.org,2002:float", _FloatAsTypedLoader.construct_spelled)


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


def parse_yaml(path: Path, text: str, keep_spelling: bool = False) -> Any:
    try:
        document = yaml.load(text, _FloatAsTypedLoader if keep_spelling else _Loader)
    except yaml.MarkedYAMLError as error:
        raise FileError(path, leftover_in(text) or _fault(error, text)) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise FileError(path, f"is not valid YAML at line {line} (it holds a control character)") from None
    except RecursionError:
        raise FileError(path, "is not valid YAML: it is nested too deep") from None
    except (ValueError, LookupError, AttributeError, TypeError, OverflowError):  # PyYAML doesn't check these itself.
        raise FileError(path, "is not valid YAML: a value doesn't fit its !!tag, or a number is too long") from None
    # Aliases can make a small file stand for an endless document.
    values = [document]
    for value in values:
        values += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if len(values) > _MAX_VALUES:
            raise FileError(path, f"expands to more than the limit of {_MAX_VALUES:,} values")
    return document


def _fault(error: yaml.MarkedYAMLError, text: str) -> str:
    problem = error.problem or ""
    if problem.startswith("but "):
        problem = f"{error.context}, {problem}"
    remedy = next((f"; {remedy}" for sign, remedy in _REMEDIES.items() if sign in problem), "")
    if space := _FALSE_SPACE.search(text):
        line = text.count("\n", 0, space.start()) + 1
        remedy = f"; line {line} has a no-break or wide space where a plain one belongs"
    place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
    return f"is not valid YAML{place} ({problem}){remedy}"


def read_yaml(path: Path, keep_spelling: bool = False) -> dict[Any, Any]:
    document = parse_yaml(path, read_text(path, MAX_YAML_BYTES), keep_spelling)
    if not isinstance(document, dict):
        raise FileError(path, "is empty" if document is None else "must be a mapping of keys to values")
    return document


def validate(path: Path, document: object, kind: type[Model]) -> Model:
    """The document as a `kind`, or a FileError that lists each problem without quoting the file."""
    try:
        return kind.model_validate(document, context=FROM_USER_FILE)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            cause = problem.get("ctx", {}).get("error")
            keys = [*problem["loc"], *([cause.key] if isinstance(cause, UnknownKeyError) else [])]
            message = _PLAIN_MESSAGES.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
            if problem["type"].endswith("_type") and problem["input"] is None:
                message = "has no value"
            elif problem["type"] == "string_type" and isinstance(problem["input"], int | float):
                message = "must be text, so quote it"
            problems.append(f"{'.'.join(map(str, keys))}: {message}".removeprefix(": "))
        raise FileError(path, "\n  ".join(problems)) from None
