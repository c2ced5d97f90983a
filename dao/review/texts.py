"""What a reviewer types, made fit to be stored."""

import os

from dao.config.snapshot import redactor_for
from dao.errors import DaoError
from dao.store.files import to_utf8
from dao.store.run import RunFolder

LONGEST_TEXT = 10_000


def storable_text(run: RunFolder, text: str | None) -> str | None:
    """A reviewer's text, checked and with secrets redacted. None if it is blank."""
    if text is None:
        return None
    if len(text) > LONGEST_TEXT:
        raise DaoError(f"The text has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}. Shorten it.")
    if "\0" in text:
        raise DaoError("The text holds a NUL character, which no program could be given. Remove it.")
    return to_utf8(redactor_for(run, os.environ).text(text)).decode().replace("\r\n", "\n").strip() or None
