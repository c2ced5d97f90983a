"""The one place where a model request is tried again."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Collection

import httpx2
import openai
from pydantic import ValidationError

from dao.models.refusals import meaning_of, status_inside
from dao.models.retries import TransientModelError, UnavailableError
from dao.store.files import parse_json
from dao.store.records import Model, first_problem
from dao.store.redaction import Redactor

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30.0
Send = Callable[[], Awaitable[httpx2.Response]]


class Requester:
    """Sends requests to one endpoint, with a timeout for each try and pauses between them."""

    def __init__(
        self, place: str, seconds: float, retries: int, redactor: Redactor, extra: Collection[str] = ()
    ) -> None:
        self._extra = extra
        self._place, self._seconds, self._retries, self._redactor = place, seconds, retries, redactor

    async def fetch(
        self, send: Send, kind: type[Model], name: str, on_retry: Callable[[str], None] = lambda cause: None
    ) -> Model:
        """The reply as a `kind`, which errors call `name`. The task's own timeout ends a pause that is too long."""
        for attempt in range(self._retries + 1):
            try:
                return await self._try_once(send, kind, name)
            except TransientModelError as error:
                if attempt == self._retries:
                    raise error.if_it_lasts(f"{error} (tried {attempt + 1} times)" if attempt else str(error)) from None
                on_retry(str(error))
                # Jitter keeps workers that failed together from coming back together.
                backoff = min(_FIRST_PAUSE * 2**attempt, _LONGEST_PAUSE) * random.uniform(0.75, 1)
                await asyncio.sleep(error.retry_after or backoff)
        raise AssertionError("the last attempt returns or raises")

    async def _try_once(self, send: Send, kind: type[Model], name: str) -> Model:
        try:
            # The SDK's own timeout is for each read, which a server that drips bytes never reaches.
            async with asyncio.timeout(self._seconds):
                body = (await send()).text
        except TimeoutError:
            cause = f"no reply from {self._place} within {self._seconds:g} s"
            raise TransientModelError(cause, None, UnavailableError) from None
        except openai.APIStatusError as error:
            body, headers = error.response.text, error.response.headers
            raise meaning_of(error.status_code, body, headers, self._quote(body), self._extra) from None
        except openai.APIError as error:
            cause = f"the connection to {self._place} failed: {self._quote(str(error.__cause__ or error.message))}"
            raise TransientModelError(cause, None, UnavailableError) from None
        try:
            if status := status_inside(reply := parse_json(body)):
                raise meaning_of(status, body, {}, self._quote(body), self._extra)
            return kind.model_validate(reply)
        except ValueError as error:
            problem = first_problem(error) if isinstance(error, ValidationError) else "not JSON"
            raise TransientModelError(f"the reply is no {name} ({problem}): {self._quote(body)}") from None

    def _quote(self, body: str) -> str:
        # Redact before cutting: half an echoed key would no longer be recognised.
        return self._redactor.text(body)[:1000]
