"""Any endpoint that speaks OpenAI's embeddings."""

import sys
from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel, Field

from dao.config.model import EmbeddingProvider
from dao.models.connection import Connection
from dao.models.protocol import AccessError, ModelError
from dao.models.refusals import RequestRefusedError
from dao.models.requests import Requester
from dao.store.redaction import Redactor

_SECONDS, _RETRIES = 120, 3


class _Embedding(BaseModel):
    index: int = 0
    embedding: list[float] = Field(min_length=1)


class _Embeddings(BaseModel):
    data: list[_Embedding]


class Embedder:
    def __init__(self, provider: EmbeddingProvider, model: str | None, redactor: Redactor) -> None:
        self._model, self._connection = model or provider.name, Connection(provider)
        self._requester = Requester(self._connection.place, _SECONDS, _RETRIES, redactor)
        self._most = sys.maxsize
        self.identity = f"{self._model} at {self._connection.place}"

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Some providers take only a few texts at once, so a batch that is refused is halved, for good."""
        vectors: list[list[float]] = []
        while batch := texts[len(vectors) : len(vectors) + self._most]:
            try:
                vectors += await self._embed(batch)
            except RequestRefusedError:
                if len(batch) == 1:
                    raise
                self._most = len(batch) // 2
        return vectors

    async def _embed(self, texts: Sequence[str]) -> list[list[float]]:
        send = partial(self._connection.embed, self._model, list(texts))
        try:
            reply = await self._requester.fetch(send, _Embeddings, "list of embeddings")
        except AccessError as error:
            raise AccessError(f"embedding_provider: {error}") from None
        if len(reply.data) != len(texts):
            raise ModelError(f"{len(reply.data)} embeddings came for {len(texts)} texts")
        return [one.embedding for one in sorted(reply.data, key=lambda one: one.index)]

    async def close(self) -> None:
        await self._connection.close()
