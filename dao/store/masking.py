"""Masks what looks like a key or a home folder. Other agents' runs were never cleaned, and sites get published."""

import re
from collections.abc import Callable, Mapping

from dao.store.redaction import REDACTED, Redactor, redact_urls, secrets_in_environment
from dao.wording import shared_start

# Inside JSON text a key may follow the two characters \n, which leaves no word boundary.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_KEY_SHAPE = re.compile(
    _START + r"(?:[sS]k-(?=[\w-]{0,60}[0-9A-Z])[\w-]{16,}"
    r"|[sr]k_(?:live|test)_\w{16,}"
    r"|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}"
    r"|(?:hf|gsk)_[A-Za-z0-9]{20,}|lsv2_\w{20,}|xai-\w{20,}"
    r"|xox[abeprs]-[\w-]{10,}"
    r"|(?:AKIA|ASIA)[0-9A-Z]{16}|LTAI[0-9A-Za-z]{12,}|AIza[\w-]{30,}"
    r"|eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,})",
    re.ASCII,
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----.*?(?:-----END [A-Z ]{0,20}KEY-----|\Z)", re.DOTALL)
_CREDENTIAL = re.compile(
    r"""(\b(?:bearer\s{1,3}|authorization[\\"':=\s]{1,8}basic\s)"""
    r"""|(?:api[_-]?key|secret(?:[_-]?access)?(?:[_-]?key)?|password|token)"""
    r"""[\\"']{0,4}\s?[:=]\s?[\\"']{0,4})"""
    # Not a value that is masked already, or the rest of its URL would go too.
    r"""(?!\*)(?=[\w.~+/=!@#$%^&*-]{0,60}[0-9])[\w.~+/=!@#$%^&*-]{8,}""",
    re.ASCII | re.IGNORECASE,
)
_USER = r"""[^\\/\s"'<>:;,()\[\]]+"""
_HOME = re.compile(
    rf"(?:[A-Za-z]:[\\/]+|/mnt/[a-z]/)(?i:Users)[\\/]+(?:{_USER}(?: {_USER}){{1,2}}(?=[\\/])|{_USER})"
    # After a host name, /home/ is a web page.
    rf"|(?<!\.\w\w)(?<!\.\w\w\w)(?<!\.\w\w\w\w)/(?:home|Users)/{_USER}|(?<![\w-])/root(?=/)"
)


# Each pattern with what a text must contain to match it. Nearly all text has none of it, and a substring search is far
# quicker than patterns that start with a look-behind.
_PREFIXES = "sk- k_live k_test ghp_ gho_ ghu_ ghs_ ghr_ github_ glpat- hf_ gsk_ lsv2_ xai- xox akia asia ltai aiza eyj"
_MASKS = (
    (_PRIVATE_KEY, REDACTED, ["private key"]),
    (_KEY_SHAPE, REDACTED, _PREFIXES.split()),
    (_CREDENTIAL, rf"\1{REDACTED}", ["bearer", "authorization", "key", "secret", "password", "token"]),
    (_HOME, "~", ["users", "/home/", "/root/"]),
)


_HINTS = ("://", "=", *(hint for _, _, hints in _MASKS for hint in hints))
_ANY_HINT = re.compile("|".join(map(re.escape, _HINTS)))
_SHORT = 100
_CONTROL_SEQUENCE = re.compile(r"(?:\x1b|\\u001b)\[[0-9;?]{0,40}[A-Za-z]")


def mask(text: str) -> str:
    """The text without what looks like a key, a password or a home folder."""
    # A page has hundreds of short texts, and for those one pattern is quicker than many searches.
    if len(text) < _SHORT and not _ANY_HINT.search(text.lower()):
        return text
    masked, lower = redact_urls(text), text.lower()
    for pattern, replacement, hints in _MASKS:
        for hint in hints:
            if hint[-1] in lower and hint in lower:  # A search for one character is quicker still.
                masked = pattern.sub(replacement, masked)
                break
    return text if masked == text else masked  # A notice keeps its fields.


def excerpt(text: str, length: int) -> str:
    """The start of a text. It is masked first, since half a key no longer has a key's shape."""
    if len(text) <= length:
        return text
    start = mask(text[: length + 2000])
    return start if len(start) <= length and len(text) <= length + 2000 else start[: length - 1] + "…"


def one_line(text: str, length: int) -> str:
    return excerpt(" ".join(text[: length + 4000].split()), length)


def both_ends(text: str, length: int) -> str:
    """A traceback or a log has its point at the end."""
    if len(text) <= length or len(text := mask(text)) <= length:
        return text
    return f"{text[: length * 3 // 4]}\n…\n{text[-length // 4 :]}"


def where_they_part(one: str, other: str, length: int) -> tuple[str, str]:
    """An excerpt of each that shows their first difference."""
    if max(len(one), len(other)) <= length:
        return one, other
    one, other = mask(one), mask(other)
    start = shared_start(one, other) - length // 3
    one, other = (f"…{text[start:]}" if start > length // 3 else text for text in (one, other))
    return excerpt(one, length), excerpt(other, length)


def without_colours(text: str) -> str:
    """Without a terminal's control sequences, which a page would show as boxes."""
    return _CONTROL_SEQUENCE.sub("", text) if "\x1b" in text or "\\u001b" in text else text


def masker(environment: Mapping[str, str]) -> Callable[[str], str]:
    """`mask`, and the values of the environment's secrets too."""
    redactor = Redactor(secrets_in_environment(environment))
    return lambda text: mask(redactor.text(text))
