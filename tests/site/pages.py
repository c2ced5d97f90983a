"""What a built site's pages say, read without a browser."""

import html
import re
import shlex

# Named in a sentence, and not offered for pasting.
ONLY_NAMED = re.compile(r"dao \w+")


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<script.*?</script>|<[^>]*>", " ", markup, flags=re.DOTALL)).split())


def article(path):
    return path.read_text("utf-8").partition("<article")[2]


def rows_of(markup):
    rows = re.findall(r"<tr[ >].*?</tr>", markup, re.DOTALL)
    return [cells for row in rows if (cells := [*map(text_of, re.findall(r"<td.*?</td>", row, re.DOTALL))])]


def commands_on(site):
    """In the order of the pages. Of those that differ only in their run or task, the first."""
    found = {}
    for page in sorted(site.rglob("*.html")):
        for block in re.findall(
            r'<pre class="[^"]*dao-command.*?>(.*?)</pre>|<code>(dao .*?)</code>', article(page), re.DOTALL
        ):
            for line in html.unescape("".join(block)).splitlines():
                if block[0] or not ONLY_NAMED.fullmatch(line):
                    found.setdefault(re.sub(r"task_\d+|(?<=pack )\S+|(?<=verify )\w\S*", "", line), line)
    return list(found.values())


def run_all(project, commands):
    """As pasted into a terminal that has no DAO_RUNS."""
    for command in commands:
        program, *words = shlex.split(command)
        assert program == "dao"
        project.dao(*words, env={"DAO_RUNS": ""})
