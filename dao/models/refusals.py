"""What an endpoint's error means: for this try, for the task, or for the whole run."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from dao.models.protocol import AccessError, ModelError
from dao.models.retries import TransientModelError, UnavailableError, retry_after
from dao.store.files import parse_json
from dao.traces.foreign_json import JsonFields, as_text, items

_LONGEST_WAIT = 90
_ABOUT_ACCESS = {
    400: re.compile(r"api.key (?:is )?(?:not valid|invalid|expired)|credit balance", re.IGNORECASE),
    403: re.compile(r"key|auth|permission|access|quota|billing", re.IGNORECASE),
}
_ABOUT_CONTENT = re.compile(r"moderat|flagged|content.(?:policy|filter|management)|guardrail|safety", re.IGNORECASE)
_ABOUT_LENGTH = re.compile(r"context.(?:length|window|size|limit)|too long|input tokens|prompt tokens", re.IGNORECASE)
_ABOUT_QUOTA = re.compile(r"quota|billing|balance|credit", re.IGNORECASE)
# What no task's content could change. The first that fits gives the remedy.
_ABOUT_THE_MODEL = {
    r"v1/responses|responses api": "Set model.api: responses.",
    r"enable-auto-tool-choice|--jinja|not support (?:tools|function.call|tool.(?:use|call))": (
        "Turn on tool calling in the server, or set model.tool_calls: text."
    ),
    r"(?:invalid|unknown|not a valid) model|model.not.(?:found|exist)|model \S+ does not exist": "Check model.name.",
}
_REMEDIES = {
    "reasoning_effort": "Change model.reasoning_effort, or set model.api: responses.",
    "reasoning": "Change model.reasoning_effort, or leave it out.",
    "temperature": "Leave out model.temperature, or make it 1.",
    "tool_choice": "Leave out model.tool_choice.",
    **dict.fromkeys(
        ("max_tokens", "max_completion_tokens", "max_output_tokens"), "Lower model.max_tokens, or leave it out."
    ),
}


class SettingsError(AccessError):
    """The endpoint refuses a setting that every request has."""


class RequestRefusedError(ModelError):
    """The endpoint refuses what this request holds."""


class ToolUseError(ModelError):
    """The server could not parse the model's tool call, and sent an error in place of the reply."""

    def __init__(self, message: str, written: str) -> None:
        super().__init__(message)
        self.written = written


def error_in(body: str) -> JsonFields:
    """The body's `error` object. Gemini wraps the body in a list, and vLLM once left the wrapper out."""
    with suppress(ValueError):
        document = parse_json(body)
        whole = JsonFields(next(iter(document), None) if isinstance(document, list) else document)
        return JsonFields(whole.rest["error"]) if isinstance(whole.rest.get("error"), dict) else whole
    return JsonFields({"message": body})


def status_inside(reply: object) -> int | None:
    """A gateway has already sent its 200 when the provider behind it fails."""
    whole = JsonFields(reply).rest
    first = JsonFields(next(iter(items(whole.get("choices"))), None)).rest
    error = first.get("error") or (None if first.get("message") else whole.get("error"))
    if not error and first.get("finish_reason") != "error":
        return None
    code = as_text(JsonFields(error).rest.get("code"))
    return int(code) if re.fullmatch("[45][0-9]{2}", code) and code != "500" else 502


def meaning_of(status: int, body: str, headers: Mapping[str, str], quoted: str, extra: Collection[str]) -> ModelError:
    """`quoted` is the body as it may be shown, and `extra` has the keys of model.extra_body."""
    error, message = error_in(body), f"HTTP {status}: {quoted}"
    # Not the whole body, in which a moderator repeats the task's own text.
    said = " ".join(as_text(error.rest.get(key)) for key in ("message", "code", "type", "error", "detail"))
    if error.rest.get("code") == "tool_use_failed":
        return ToolUseError(as_text(error.rest.get("message"))[:500], as_text(error.rest.get("failed_generation")))
    if status in (400, 403) and (_ABOUT_CONTENT.search(said) or "flagged_input" in body):
        return RequestRefusedError(message)
    if status in (401, 402) or (status in _ABOUT_ACCESS and _ABOUT_ACCESS[status].search(said)):
        return AccessError(message)
    if status in (400, 404, 422) and (remedy := _remedy(f"{as_text(error.rest.get('param'))} {said}", extra)):
        return SettingsError(f"{message}. {remedy}")
    if status == 404:
        advice = "Check model.name, and model.endpoint, which usually ends in /v1 (not for azure_openai)."
        return AccessError(f"{message}. {advice}")
    if status not in (408, 409, 429) and status < 500:
        return RequestRefusedError(message)
    pause = retry_after(headers) or _pause_in(error)
    if pause and pause > _LONGEST_WAIT:
        return AccessError(f"{message}. It asks for a pause of {pause:.0f} s.")
    # Some providers call their per-minute limit a quota, so only one that outlasts the retries is exhausted.
    if status == 429 and _ABOUT_QUOTA.search(said):
        return TransientModelError(message, pause, AccessError)
    return TransientModelError(message, pause, UnavailableError if status == 429 or status >= 502 else ModelError)


def _remedy(said: str, extra: Collection[str]) -> str | None:
    if _ABOUT_LENGTH.search(said):
        return None
    about_keys = _REMEDIES | {key: f"Change `{key}` in model.extra_body, or leave it out." for key in extra}
    # `reasoning` alone is also a key of the messages, and a plain word.
    patterns = {
        r"reasoning\.effort" if key == "reasoning" else rf"\b{re.escape(key)}\b": it for key, it in about_keys.items()
    }
    return next(
        (remedy for one, remedy in (_ABOUT_THE_MODEL | patterns).items() if re.search(one, said, re.IGNORECASE)), None
    )


def _pause_in(error: JsonFields) -> float | None:
    """Google's RetryInfo."""
    delays = (as_text(JsonFields(one).rest.get("retryDelay")) for one in items(error.rest.get("details")))
    return next(
        (float(found[1]) for one in delays if (found := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)s", one))), None
    )
