"""Renders page templates into shells."""

import html
import re
from functools import cached_property
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from dao import __version__, wording
from dao.comparing.effort import FIGURES, figure_text
from dao.comparing.verdicts import verdict_label
from dao.evaluation.audit import KINDS
from dao.evaluation.causes import describe
from dao.reading.audit import ruling_in_words
from dao.reading.disclosure import Disclosure
from dao.reading.task_views import TaskBrief
from dao.site import addresses
from dao.site.charts import MOST_BARS
from dao.site.commands import SiteCommands
from dao.site.folder import SiteFolder
from dao.site.shells import Theme, make_theme
from dao.site.templating import page_templates
from dao.store.files import to_utf8
from dao.store.masking import excerpt, mask, one_line, without_colours

# One shell for each depth, since a shell's links to the theme are relative.
_SHELLS = {
    "overview": addresses.OVERVIEW,
    "run_list": addresses.RUN_LIST,
    "task_list": addresses.TASK_LIST,
    "audit": addresses.AUDIT,
    "launcher": addresses.LAUNCHER,
    "tour": addresses.TOUR,
    "run": addresses.run_page("run"),
    "task": addresses.task_page("run", "task"),
    "comparison": addresses.run_page("run"),
    "cohort": addresses.run_page("run"),
    "evidence": addresses.run_page("run"),
    "task_comparison": addresses.task_page("run", "task"),
    "task_across_runs": addresses.task_across_runs("task"),
}
# Values are quoted in curly marks and may hold backticks of their own.
_CODE_SPAN = re.compile(r"(“[^”]*”)|`([^`]+)`")


class Renderer:
    def __init__(self, folder: SiteFolder, site_title: str, disclosure: Disclosure, commands: SiteCommands) -> None:
        self.folder, self.commands, self._disclosure, self._site_title = folder, commands, disclosure, site_title

    @cached_property
    def theme(self) -> Theme:
        return make_theme()

    @cached_property
    def _templates(self) -> Environment:
        templates = page_templates()
        templates.globals.update(say=wording, at=addresses, cause=describe, verdict_label=verdict_label)
        templates.globals.update(figure_names=FIGURES, hide_gold=self._disclosure.hides_gold, version=__version__)
        templates.globals.update(finding_kinds=KINDS, ruling_in_words=ruling_in_words, most_bars=MOST_BARS)
        templates.globals.update(command=self.commands, in_a_zip=self.commands.is_in_a_zip)
        templates.filters.update(prose=self._prose, tone=_tone, mark=_mark)
        templates.filters.update({one.__name__: one for one in (figure_text, excerpt, one_line)})
        return templates

    def _prose(self, sentence: str, run_id: str | None = None) -> Markup:
        """A diagnosis or a notice, with its column names and commands set as code."""
        text = html.escape(mask(without_colours(self.commands.completed(sentence, run_id))))
        return Markup(_CODE_SPAN.sub(lambda span: span[1] or f"<code>{span[2]}</code>", text) if "`" in text else text)

    def prepare(self) -> None:
        """Loads what every page needs, so that processes which are forked later don't each do it."""
        _ = self.theme, self._templates

    def page(self, template: str, address: str, title: str, **context: Any) -> None:
        body = self._templates.get_template(f"{template}.html").render(root="../" * address.count("/"), **context)
        slots = {"site": mask(self._site_title), "title": mask(title), "body": Markup(body)}
        self.folder.add(address, to_utf8(self.theme.shells[_SHELLS[template]].fill(slots)))

    def download(self, address: str, text: str) -> None:
        """For text that is masked already, and must keep its bytes."""
        self.folder.add(address, to_utf8(text))

    def text_file(self, address: str, text: str) -> None:
        # Without a BOM, browsers guess the encoding of a .txt file.
        self.folder.add(address, b"\xef\xbb\xbf" + to_utf8(mask(text)))


def _tone(task: TaskBrief) -> str:
    return "none" if task.score is None else "good" if task.bucket == "perfect" else "partly" if task.score else "bad"


def _mark(task: TaskBrief) -> str:
    """A sign as well as a colour."""
    if task.score is None or task.was_stopped:
        return "answered" if task.status == "succeeded" else task.state
    return f"{'✓' if task.bucket == 'perfect' else '◐' if task.score else '✗'} {wording.score(task.score)}"
