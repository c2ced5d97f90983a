"""A Jinja2 environment in which every value that a template prints is masked and escaped, at little cost."""

import html
import os
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from jinja2 import BytecodeCache, Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined, Template
from jinja2.compiler import CodeGenerator, Frame
from jinja2.nodes import CondExpr, Const, Expr, Getattr
from jinja2.runtime import Context
from markupsafe import Markup, escape

from dao.bundled import bundled
from dao.store.cache import cache_file
from dao.store.files import digest_file
from dao.store.masking import mask, without_colours

_LONGEST_WORD = 60


def _safe_text(text: str) -> str:
    return html.escape(mask(without_colours(text)))


_safe_word = lru_cache(maxsize=2**13)(_safe_text)  # Labels, marks and names come again and again.


def _printed(value: Any) -> str:
    if (kind := type(value)) is str:
        return _safe_word(value) if len(value) < _LONGEST_WORD else _safe_text(value)
    if kind is Markup:
        return cast(Markup, value)
    if kind is int or kind is float:
        return str(value)
    return _safe_text(value) if isinstance(value, str) else escape(value)


class _MaskingTemplate(Template):
    """Compiled templates print through their global `escape`. Jinja2's `finalize` would cost a quarter of a build."""

    @classmethod
    def from_code(cls, *arguments: Any, **options: Any) -> Template:
        template = super().from_code(*arguments, **options)
        template.root_render_func.__globals__["escape"] = _printed
        return template


class _DirectContext(Context):
    """None of our functions asks for Jinja2's context, so no call needs to be searched for that wish."""

    def call(
        self,
        function: Callable[..., Any],
        /,
        *arguments: Any,
        _loop_vars: Any = None,
        _block_vars: Any = None,
        **options: Any,
    ) -> Any:
        return function(*arguments, **options)


class _DirectCode(CodeGenerator):
    """Compiles the commonest expressions to quicker code of the same meaning."""

    def visit_Getattr(self, node: Getattr, frame: Frame) -> None:
        """Only in a plain dict may `a.b` be a key."""
        self.write(f"(environment.getattr(owner, {node.attr!r}) if type(owner := ")
        self.visit(node.node, frame)
        self.write(f") is dict else owner.{node.attr})")

    def visit_CondExpr(self, node: CondExpr, frame: Frame) -> None:
        """Without `else`, it is empty text and not a new Undefined."""
        super().visit_CondExpr(CondExpr(node.test, node.expr1, node.expr2 or Const("")), frame)

    def _output_child_pre(self, node: Expr, frame: Frame, finalize: Any) -> None:
        if _is_own_wording(node):
            self.write("(")
        else:
            super()._output_child_pre(node, frame, finalize)


def _is_own_wording(node: Expr | None) -> bool:
    """A choice between texts of the template that have nothing to escape, such as `" dao-failed" if failed`."""
    if isinstance(node, CondExpr):
        return _is_own_wording(node.expr1) and _is_own_wording(node.expr2)
    return node is None or (
        isinstance(node, Const) and type(node.value) is str and _safe_text(node.value) == node.value
    )


class _Templates(Environment):
    def make_globals(self, own: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """A plain dict, since every import in every page walks it. So set the globals before loading a template."""
        return {**self.globals, **(own or {})}


def page_templates() -> Environment:
    templates = _Templates(
        loader=FileSystemLoader(bundled("site_templates") / "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_compiled_templates(),
    )
    templates.template_class, templates.context_class = _MaskingTemplate, _DirectContext
    templates.code_generator_class = _DirectCode
    return templates


def _compiled_templates() -> BytecodeCache | None:
    """Jinja2 checks each against its source, but not against the options here."""
    folder = cache_file(["templates", digest_file(Path(__file__)), version("jinja2")])
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        return FileSystemBytecodeCache(str(folder)) if os.access(folder, os.W_OK) else None
    return None
