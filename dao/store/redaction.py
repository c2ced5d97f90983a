"""Removes the secrets that we know by value, before anything is written."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote, unquote

REDACTED = "***"
# Shorter values are placeholders such as EMPTY, and removing them would garble ordinary text.
MIN_SECRET_LENGTH = 8

_SECRET_ANYWHERE = {"secret", "password", "passwd", "passphrase", "credential", "credentials", "apikey"}
_SECRET_ENDINGS = {"key", "token", "authorization", "auth", "cookie", "pass", "pat", "sig", "signature"}
_URL_PASSWORD = re.compile(r"(://[^/\s:@]{0,200}:)([^/\s]{1,500})(?=@)")
_URL_PARAMETER = re.compile(r"([?&]([\w.-]{1,60})=)([^&#\s\"'<>\\]+)")


def is_secret_name(name: str) -> bool:
    """True for api_key, X-Auth-Token and accessToken; false for max_tokens."""
    words = re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower())
    return bool(words) and (words[-1] in _SECRET_ENDINGS or not _SECRET_ANYWHERE.isdisjoint(words))


def secrets_in_urls(text: str) -> list[str]:
    found = [match[2] for match in _URL_PASSWORD.finditer(text)]
    found += [match[3] for match in _URL_PARAMETER.finditer(text) if is_secret_name(match[2])]
    return found + [unquote(value) for value in found]


def redact_urls(text: str) -> str:
    if "://" not in text:
        return text
    text = _URL_PASSWORD.sub(rf"\1{REDACTED}", text)
    return _URL_PARAMETER.sub(lambda match: match[1] + REDACTED if is_secret_name(match[2]) else match[0], text)


def secrets_in_environment(environment: Mapping[str, str]) -> list[str]:
    return [value for name, value in environment.items() if is_secret_name(name)]


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {
            spelling
            for secret in secrets
            if len(secret) >= MIN_SECRET_LENGTH
            for spelling in (secret, json.dumps(secret)[1:-1], quote(secret, safe="", errors="replace"))
        }
        self._longest_first = sorted(spellings, key=len, reverse=True)

    def text(self, text: str) -> str:
        for secret in self._longest_first:
            text = text.replace(secret, REDACTED)
        return text

    def json(self, value: Any) -> Any:
        """A cleaned copy of a JSON value."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {self.json(key): self.json(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.json(item) for item in value]
        return value
