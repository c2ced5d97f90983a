"""The commands on a page of the manual, with the output that is shown for them.

Output is shown in either of two ways, and is then checked with nothing more to write:

- below a `$ command` in the same block;
- as the next block of the section, for the last command above it. `<!-- not output -->` between the two says otherwise.

An `mcp` block has a call, `→ TOOL {arguments}`, and below it the reply as indented JSON.

`…` or `...` stands for any text in a line, and alone on its line for any lines. Times, digests and the project's folder
may differ. A command that is meant to fail ends in a comment such as `# exits 1`.
"""

import re
import shlex
from dataclasses import dataclass

FENCE = re.compile(r"^( *)(`{3,})(\w*)[^\n]*\n(.*?)^ *\2 *$", re.DOTALL | re.MULTILINE)
SHELLS = {"sh", "bash", "shell"}
OUTPUTS = {"", "text", "txt", "output", "console", "markdown", "md"}
ELLIPSIS = re.compile(r"…|\.\.\.")
VOLATILE = {
    r"\b\d{8}T\d{6}Z(-\d+)?": "<run>",
    r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:[\d.]+)?(Z|\+00:00)?": "<time>",
    r"\b\d+(\.\d+)? (ms|s|min)\b": "<duration>",
    r"(?<=sha256:)[0-9a-f]+|\b[0-9a-f]{32}\b": "<digest>",
    r"127\.0\.0\.1:\d+": "<address>",
    r"[ \t]+": " ",  # A column is as wide as the volatile text in it.
}


@dataclass
class Command:
    words: list[str]
    status: int = 0
    shown: str = ""

    def __str__(self):
        return " ".join(self.words)

    @property
    def shows_output(self):
        return bool(ELLIPSIS.sub("", self.shown).strip())


def commands_in(text):
    commands, last, end = [], None, 0
    for block in FENCE.finditer(text):
        indent, _, language, body = block.groups()
        lines = [line.removeprefix(indent) for line in body.replace("\\\n", " ").splitlines()]
        if re.search(r"^#+ |<!-- not output -->", text[end : block.start()], re.MULTILINE):
            last = None
        end = block.end()
        if language == "mcp":
            arrow, tool, arguments = lines[0].split(" ", 2)
            commands.append(Command([arrow, tool, arguments], shown="\n".join(lines[1:])))
            last = None
        elif any(line.startswith("$ ") for line in lines):
            assert lines[0].startswith("$ "), f"Output with no command: {lines[0]}"
            for line in lines:
                if line.startswith("$ "):
                    commands += _commands_on(line[2:])
                else:
                    commands[-1].shown += line + "\n"
            last = None if commands[-1].shown else commands[-1]
        elif language in SHELLS or (not last and language in OUTPUTS and body.lstrip().startswith("dao ")):
            commands += [command for line in lines for command in _commands_on(line)]
            last = commands[-1]
        elif last and (language in OUTPUTS or (language == "json" and "--json" in last.words)):
            last.shown, last = "\n".join(lines), None
        else:
            assert language not in ("console", "output"), f"Output with no command: {lines[0]}"
            last = None
    return commands


def _commands_on(line):
    commands = [Command([])]
    for word in shlex.split(line, comments=True):
        if word == "&&":
            commands.append(Command([]))
        else:
            commands[-1].words.append(word)
    if status := re.search(r"#.*\bexits (\d+)\s*$", line):
        commands[-1].status = int(status[1])
    return [command for command in commands if command.words]


def matches(shown, printed, root=None):
    """Whether `shown` is the whole of `printed`, blank lines aside."""
    if root:
        # The page has its writer's folder in place of ours, so only the rest of such a path counts.
        for inside in re.findall(rf"{re.escape(str(root))}(/\S*)", printed):
            shown = re.sub(rf"(?:(?<=file://)|(?<!\S))/\S*?(?={re.escape(inside)})", "…", shown)
    pattern = "".join(
        r"(?:.*\n)*?" if ELLIPSIS.fullmatch(line) else ".*".join(map(re.escape, ELLIPSIS.split(line))) + r"\n"
        for line in _steady_lines(shown)
    )
    return bool(re.fullmatch(pattern, "".join(line + "\n" for line in _steady_lines(printed))))


def _steady_lines(text):
    for pattern, name in VOLATILE.items():
        text = re.sub(pattern, name, text)
    return [line.strip() for line in text.splitlines() if line.strip()]
