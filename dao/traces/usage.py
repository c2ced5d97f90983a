"""Token counts, in whichever provider's spelling."""

from typing import NamedTuple

from dao.traces.foreign_json import JsonFields

_MOST = 10**15 - 1
_INPUT = ("input_tokens", "prompt_tokens", "request_tokens", "promptTokenCount", "prompt_token_count", "inputTokens")
_OUTPUT = (
    *("output_tokens", "completion_tokens", "response_tokens"),
    *("candidatesTokenCount", "candidates_token_count", "outputTokens"),
)
_CACHED = (
    *("cached_tokens", "cache_read", "cache_read_tokens", "prompt_cache_hit_tokens"),
    *("cachedContentTokenCount", "cached_content_token_count"),
)
_DETAILS = ("prompt_tokens_details", "input_tokens_details", "input_token_details")
# Anthropic, Bedrock and Inspect leave these out of their count of the input.
_READ_BESIDE = ("cache_read_input_tokens", "cacheReadInputTokens", "input_tokens_cache_read")
_WRITTEN_BESIDE = ("cache_creation_input_tokens", "cacheWriteInputTokens", "input_tokens_cache_write")
# Gemini leaves these out of its count of the output.
_THOUGHT_BESIDE = ("thoughtsTokenCount", "thoughts_token_count")


class Usage(NamedTuple):
    input: int | None = None
    """With what was cached."""
    output: int | None = None
    cached: int | None = None


def read_usage(usage: object) -> Usage:
    fields = JsonFields(usage)
    # A gateway may add Anthropic's keys to OpenAI's count, which has the cached tokens already.
    is_whole = "prompt_tokens" in fields.rest
    sent, received = fields.whole_number(*_INPUT), fields.whole_number(*_OUTPUT)
    read, written = fields.whole_number(*_READ_BESIDE), fields.whole_number(*_WRITTEN_BESIDE)
    cached = JsonFields(fields.take(*_DETAILS)).whole_number(*_CACHED) or fields.whole_number(*_CACHED) or read
    if sent is not None and not is_whole:
        sent = min(sent + (read or 0) + (written or 0), _MOST)
    if received is not None:
        received = min(received + (fields.whole_number(*_THOUGHT_BESIDE) or 0), _MOST)
    return Usage(sent, received, cached or None)
