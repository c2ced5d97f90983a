"""The README and the manual agree with the product.

Every `dao` command in a block needs its output shown on the page (tests/manual_pages.py says how), or an entry in
tests/manual_expectations.py.
"""

import re
import runpy
import subprocess
import sys
from contextlib import nullcontext

import pytest
import yaml

from tests.manual_expectations import EXPECTED, Expected
from tests.manual_pages import commands_in, matches
from tests.manual_reader import Reader, program_of
from tests.project import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = runpy.run_path(str(ROOT / "docs/make_commands.py"))
# These install something or start a cluster.
NOT_RUN = {"make", "pip", "python3", "source", "dask"}
WALKTHROUGHS = [
    ROOT / "docs" / name for name in yaml.safe_load((ROOT / "mkdocs.yml").read_bytes())["nav"][1]["Walkthroughs"]
]


def commands_of(page):
    return commands_in(page.read_text("utf-8"))


def follow(commands, reader):
    for command in commands:
        if program_of(command) in NOT_RUN:
            assert not command.shows_output, f"`{command}` isn't run here, so its output can't be checked"
            continue
        if program_of(command) == "dao":
            assert command.shows_output or str(command) in EXPECTED, f"Nothing is expected of `{command}`"
        expected = Expected([]) if command.shows_output else EXPECTED.get(str(command), Expected([]))
        root = reader.project.root
        before = {path: path.stat().st_mtime_ns for glob in expected.writes for path in root.glob(glob)}
        out, err = reader.type(command)
        if command.shows_output:
            # A terminal shows progress and warnings too, which a page may leave out.
            assert any(matches(command.shown, text, root) for text in (out, err + out, out + err)), (
                f"`{command}` is shown with\n{command.shown}\nbut printed\n{err}{out}"
            )
        for name in re.findall(r"^(?:Open file://|Wrote )(\S+\.\w+)", out, re.MULTILINE):
            assert (root / name).is_file(), f"`{command}` names {name}, which isn't there"
        lines = "".join(f"…{part}…\n…\n" for part in expected.prints)
        assert matches(f"…\n{lines}", out), f"`{command}` should print {expected.prints}, but printed\n{out}"
        for glob, text in expected.writes.items():
            written = [path.read_bytes() for path in root.glob(glob) if path.stat().st_mtime_ns != before.get(path)]
            assert any(text.encode() in one for one in written), f"`{command}` wrote no {glob} that holds {text!r}"
        assert not expected.leaves or expected.leaves(root), f"`{command}` left the wrong files"


@pytest.mark.parametrize("page", WALKTHROUGHS, ids=lambda page: page.name)
def test_a_newcomer_sees_what_a_walkthrough_shows(page, project):
    commands = commands_of(page)
    assert len(commands) >= 4 and all(command.shows_output for command in commands)
    follow(commands, Reader(project))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands_of(page) and page not in WALKTHROUGHS], ids=lambda page: page.name
)
def test_the_commands_of_a_page_do_what_it_says(page, looped, judge):
    follow(commands_of(page), Reader(looped, judge))


def test_every_expectation_is_of_a_command_in_the_manual():
    """So a block that is no longer found can't go unnoticed."""
    assert set(EXPECTED) - {str(command) for page in PAGES for command in commands_of(page)} == set()
    assert all(expected.prints for expected in EXPECTED.values())


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("```console\n$ dao eval other\n…\nother scores 0.83 on 24 tasks …\n…\n```", None),
        ("```console\n$ dao eval other\n…\nother scores 0.84 on 24 tasks …\n…\n```", "is shown with"),
        ("```sh\ndao runs\n```\nIt prints:\n```text\nRun Tasks …\nother 24 20 0.83 …\n...\n```", None),
        ("```sh\ndao runs\n```\nIt prints:\n```\nRun Tasks …\nother 24 21 0.83 …\n...\n```", "is shown with"),
        (
            "1. Try\n   ```console\n   $ dao gate r \\\n     --min-score 1  # exits 1\n   ## Gate: r failed\n   …\n   ```",
            None,
        ),
        ("```bash\nDAO_RUNS=runs dao runs\n```", "Nothing is expected"),
        ("```console\n$ dao runs\n…\n```", "Nothing is expected"),
        ("```sh\ndao runs\n```\n<!-- not output -->\n```text\nA diagram\n```", "Nothing is expected"),
        ("```console\n$ make demo\nDone.\n```", "can't be checked"),
        ("```console\nDone.\n```", "Output with no command"),
        ("```sh\npython -m dao runs\n```", "doesn't know how to run"),
    ],
    ids=lambda value: "page" if "```" in str(value) else value,
)
def test_a_new_walkthrough_is_checked_with_no_change_here(page, complaint, looped, judge):
    with pytest.raises(AssertionError, match=complaint) if complaint else nullcontext():
        follow(commands_in(page), Reader(looped, judge))


@pytest.mark.parametrize(
    ("shown", "same"),
    [
        ("20260101T000000Z took 9 ms\nScore 0.50 sha256:12ab…\nOpen file:///home/me/work/site/index.html", True),
        ("…\nScore 0.50 …\nOpen …/site/index.html", True),
        ("…\nScore 0.51 …\n…", False),
        ("…\nScore 0.50 …", False),
        ("…\nOpen …\nScore …", False),
        ("…\nOpen file:///home/me/work/pages/index.html", False),
    ],
)
def test_only_what_is_volatile_or_elided_may_differ(shown, same):
    printed = "20270203T040506Z took 1.5 s\n\nScore   0.50 sha256:9f8e7d6c\nOpen file:///tmp/p/site/index.html\n"
    assert matches(shown, printed, "/tmp/p") == same


def test_every_command_and_flag_in_the_prose_exists():
    commands = dict(REFERENCE["commands"]())
    for page in PAGES:
        for quoted in re.findall(r"`(dao [a-z][^`]*)`", page.read_text("utf-8")):
            words = quoted.split()
            named = [
                one for name, one in commands.items() if words[: name.count(" ") + 1] == name.split()[: len(words)]
            ]
            known = {flag for one in named for parameter in one.params for flag in parameter.opts}
            assert named and {word for word in words if word.startswith("--")} <= known, (page.name, quoted)


def test_the_reference_is_current():
    assert REFERENCE["PAGE"].read_text("utf-8") == REFERENCE["page"](), "Run: make docs"


def test_the_manual_builds_in_strict_mode(tmp_path):
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict", "-q", "-d", tmp_path], cwd=ROOT, check=True)
    assert {page.stem for page in tmp_path.glob("*.html")} == {"404", *(page.stem for page in PAGES[1:])}
    assert all(f"docs/{page.name}" in PAGES[0].read_text("utf-8") for page in PAGES[1:] if page.stem != "index")
