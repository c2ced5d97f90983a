"""The process in which queries run. It has a cap on its memory, and ends itself when a query overruns."""

import faulthandler
import gc
import os
import pickle
import signal
import threading
import time
from functools import lru_cache
from pkgutil import resolve_name
from typing import Any

from dao.databases.protocol import OUT_OF_MEMORY, Database, DatabaseAddress, DatabaseUnavailableError, QueryError
from dao.sandboxed.limits import limit_resources

ENGINES = {
    "sqlite": "dao.databases.engines.sqlite:SqliteEngine",
    "duckdb": "dao.databases.engines.duckdb_file:DuckdbEngine",
    "tables": "dao.databases.engines.table_files:TableFilesEngine",
    "context": "dao.databases.engines.table_files:ContextEngine",
    "postgresql": "dao.databases.engines.postgresql:PostgresqlEngine",
    "mysql": "dao.databases.engines.mysql:MysqlEngine",
    "server": "dao.databases.engines.server:ServerEngine",
    "scratch sqlite": "dao.databases.engines.scratch_sqlite:ScratchSqlite",
    "scratch duckdb": "dao.databases.engines.scratch_duckdb:ScratchDuckdb",
}
RESULT_BYTES = 256 * 2**20


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A driver may print.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    limit_resources()
    gc.set_threshold(50_000)  # Imports and rows make many objects and no garbage.
    while requests.peek(1):
        reply = pickle.dumps(_answer(*pickle.load(requests)))
        if len(reply) > RESULT_BYTES:
            reply = pickle.dumps(QueryError("too_large", f"its result is past the limit of {RESULT_BYTES >> 20} MB"))
        replies.write(reply)
        replies.flush()


def _answer(address: DatabaseAddress, seconds: float, method: str, arguments: tuple[Any, ...]) -> object:
    try:
        engine = _engine(address)
        # A thread in C, so it also ends a query that never hands control back to Python.
        faulthandler.dump_traceback_later(seconds, exit=True)
        return getattr(engine, method)(*arguments)
    except (QueryError, ConnectionError, DatabaseUnavailableError) as error:
        return error
    except MemoryError:
        return QueryError("too_large", OUT_OF_MEMORY)
    except Exception as error:  # A driver can't convert some values, such as the year 0.
        return QueryError("error", f"{type(error).__name__}: {error}")
    finally:
        faulthandler.cancel_dump_traceback_later()


@lru_cache(maxsize=8)
def _engine(address: DatabaseAddress) -> Database:
    try:
        engine: Database = resolve_name(ENGINES[address.engine])(address)
    except Exception as error:
        raise DatabaseUnavailableError(str(error) or type(error).__name__) from None
    return engine


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)
