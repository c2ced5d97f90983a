"""MkDocs Material builds empty pages from constant text, and we fill their slots.

Run data never passes through Markdown, front matter or the theme, where markup in a trace would run.
"""

import base64
import hashlib
import json
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup, escape

from dao.bundled import bundled
from dao.store.cache import cached

_SLOT = re.compile(r"DAOSLOT_([a-z]+)")
_INLINE = re.compile(r"<(script|style)>(.*?)</\1>", re.DOTALL)
_UNUSED = re.compile(r"\.map$|/lunr/|/workers/|/images/")


class Shell:
    """An empty page of the theme, with slots."""

    def __init__(self, html: str) -> None:
        # Split once and join: chained replacements would find slots inside trace text.
        self._parts = _SLOT.split(html)
        self._policy = _policy(html)

    def fill(self, slots: Mapping[str, str]) -> str:
        """Text is escaped, and Markup is not."""
        values = {**slots, "policy": self._policy}
        return "".join(escape(values[part]) if i % 2 else part for i, part in enumerate(self._parts))


@dataclass(frozen=True)
class Theme:
    shells: dict[str, Shell]
    assets: dict[str, bytes]


def make_theme() -> Theme:
    paths = sorted(bundled("site_templates").rglob("*"))
    sources = [Path(__file__), *(path for path in paths if path.is_file() and "pages" not in path.parts[-2:])]
    files: dict[str, str] = json.loads(cached("theme", _built_files, ["mkdocs", "mkdocs-material"], sources))
    return Theme(
        {name: Shell(text) for name, text in files.items() if name.endswith(".html")},
        {name: text.encode() for name, text in files.items() if not name.endswith(".html")},
    )


def _built_files() -> str:
    """The only place that knows MkDocs. Every file that we keep is text."""
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    with tempfile.TemporaryDirectory(prefix="dao-") as folder:
        build(load_config(str(bundled("site_templates") / "mkdocs.yml"), site_dir=folder))
        kept = {}
        for path in filter(Path.is_file, sorted(Path(folder).rglob("*"))):
            name = path.relative_to(folder).as_posix()
            if name.endswith(".html") or (name.startswith("assets/") and not _UNUSED.search(name)):
                kept[name] = path.read_text("utf-8")
        return json.dumps(kept)


def _policy(html: str) -> Markup:
    """Only the site's own files and the theme's own inline snippets may run or load."""
    allowed = {"script": ["'self'"], "style": ["'self'"]}
    for kind, source in _INLINE.findall(html):
        allowed[kind].append(f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'")
    return Markup(
        f"default-src 'none'; script-src {' '.join(allowed['script'])}; style-src {' '.join(allowed['style'])}; "
        "img-src 'self' data:; frame-src 'self'; base-uri 'none'; form-action 'none'"
    )
