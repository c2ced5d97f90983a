"""Runs each gold query once. Its result is kept in the user's cache, or for one command where it may change."""

import os
import pickle
import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from dao.databases.files import digest_of
from dao.databases.protocol import DatabaseAddress, Limits, QueryError, QueryResult
from dao.databases.session import DatabaseSession
from dao.evaluation.records import SCORER_VERSION
from dao.store.cache import cache_file
from dao.store.files import digest_json, digest_text, replace_file
from dao.tables.results import rough_row

_DEPENDS_ON_THE_MOMENT = re.compile(
    r"\b(?:now|today|current_\w+|local\w+|\w*random\w*|uuid\w*|sample)\b|\(\s*\)|\bage\s*\(|strftime\s*\(\s*'[^']*'\s*\)",
    re.IGNORECASE,
)
_DEFINITIONS = {
    "sqlite": "SELECT sql FROM sqlite_master WHERE type = 'view'",
    "duckdb": "SELECT sql FROM duckdb_views() WHERE NOT internal "
    "UNION ALL SELECT macro_definition FROM duckdb_functions() WHERE NOT internal",
}
_MOST_KEPT_ROWS = 100_000
_LISTING = Limits(seconds=60, rows=1_000_000)


class GoldResult(NamedTuple):
    result: QueryResult
    digest: str
    """The same for any order of the rows, and for the noise in a float's last digits."""


class GoldResults:
    """Its files are shared by the processes of a pool."""

    def __init__(self, session: DatabaseSession, scratch: Path) -> None:
        self.session, self._scratch, self._kept = session, scratch, cache_file("gold results")
        self._digests: dict[DatabaseAddress, str | None] = {}
        self._definitions: dict[DatabaseAddress, str] = {}

    def of(self, address: DatabaseAddress, sql: str, limits: Limits) -> GoldResult:
        """Raises QueryError if the query gives no whole result."""
        if address not in self._digests:
            self._digests[address] = digest_of(address)
        data = self._digests[address]
        key = digest_json([data or address.url, _engine_version(address.dialect), SCORER_VERSION, sql, limits])[-32:]
        found = _read(self._kept / key) or _read(self._scratch / key)
        if found is None:
            try:
                result = whole_result(self.session, address, sql, limits)
                found = GoldResult(result, _digest(result))
                may_keep = data and len(result.rows) <= _MOST_KEPT_ROWS and self._is_timeless(address, sql)
            except QueryError as error:
                found, may_keep = error, False
            _write((self._kept if may_keep else self._scratch) / key, found)
        if isinstance(found, QueryError):
            raise found
        return found

    def _is_timeless(self, address: DatabaseAddress, sql: str) -> bool:
        """A view or a macro may ask for the time too."""
        if address not in self._definitions:
            listing = _DEFINITIONS.get(address.engine)
            rows = whole_result(self.session, address, listing, _LISTING).rows if listing else []
            self._definitions[address] = " ".join(str(text) for (text,) in rows)
        return not _DEPENDS_ON_THE_MOMENT.search(f"{sql} {self._definitions[address]}")


@contextmanager
def gold_results() -> Iterator[GoldResults]:
    session = DatabaseSession()
    with tempfile.TemporaryDirectory(prefix="dao-") as scratch:
        try:
            yield GoldResults(session, Path(scratch))
        finally:
            session.close()


def whole_result(session: DatabaseSession, address: DatabaseAddress, sql: str, limits: Limits) -> QueryResult:
    result = session.open(address).execute(sql, limits)
    if result.is_cut:
        raise QueryError("too_large", f"it gives more than the limit of {len(result.rows):,} rows")
    return result


@cache
def _engine_version(dialect: str) -> str:
    return version("duckdb") if dialect == "duckdb" else sqlite3.sqlite_version


def _digest(result: QueryResult) -> str:
    return digest_text("\n".join(sorted(map(rough_row, result.rows))))


def _read(path: Path) -> GoldResult | QueryError | None:
    with suppress(Exception):  # A file that a crash cut short can fail in any way.
        found: GoldResult | QueryError = pickle.loads(path.read_bytes())
        return found
    return None


def _write(path: Path, found: GoldResult | QueryError) -> None:
    """Not flushed to the disk, which would take longer than most queries."""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        (draft := path.with_name(f"{path.name}.{os.getpid()}")).write_bytes(pickle.dumps(found))
        replace_file(draft, path)
