"""Runs one SELECT at a time over frames, in a process that can be killed. DuckDB can't be interrupted everywhere."""

import math
import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from dao.errors import DaoError
from dao.store.masking import excerpt

_MEMORY_BYTES, _LONGEST_TEXT = 2 * 2**30, 1_000
_LOCKED_DOWN = {
    "enable_external_access": False,
    "python_enable_replacements": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
    "memory_limit": "1GB",
    "threads": 1,  # So that rows come in the same order for every page.
    "async_threads": 1,
}
_TOO_LARGE = "The query needs more memory than the limit. Filter or aggregate more."
Selected = tuple[list[str], list[list[object]]]


class QueryProcess:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def select(self, frames: Mapping[str, Any], sql: str, start: int, most: int, seconds: float) -> Selected:
        with self._lock:
            if self._child is None or self._child.poll() is not None:
                command = [sys.executable, "-P", "-m", __name__]
                self._child = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                )
            child = self._child
            assert child.stdin and child.stdout
            timer = threading.Timer(seconds, child.kill)
            try:
                pickle.dump((frames, sql, start, most), child.stdin)
                child.stdin.flush()
                pickle.load(child.stdout)  # It has the frames, so the query's own time begins.
                timer.start()
                reply: Selected | str = pickle.load(child.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                child.kill()
                child.communicate()
                is_late = timer.finished.wait(0.1)
                reply = (
                    f"The query took more than {seconds:g} seconds. Filter or aggregate more."
                    if is_late
                    else _TOO_LARGE
                )
            finally:
                timer.cancel()
        if isinstance(reply, str):
            raise DaoError(reply)
        return reply


def _select(frames: Mapping[str, Any], sql: str, start: int, most: int) -> Selected | str:
    """The columns and rows, or why there are none."""
    import duckdb

    try:
        with duckdb.connect(":memory:", config=dict(_LOCKED_DOWN)) as database:  # type: ignore[arg-type]
            for name, frame in frames.items():
                database.register(name, frame)
            # `started` is in UTC, and would otherwise be read in this machine's zone when it is compared with now().
            database.execute("SET TimeZone = 'UTC'; SET lock_configuration = true")
            statements = database.extract_statements(sql)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                return "Give exactly one SELECT statement. Nothing can be changed, and no file can be read."
            # DuckDB nests the text in another query, and drops a semicolon only if no comment follows it.
            text = statements[0].query.encode()
            end = next((at for at, _ in duckdb.tokenize(statements[0].query) if text[at : at + 1] == b";"), None)
            result = database.sql(text[:end].decode())
            return result.columns, [[*map(_plain, row)] for row in result.limit(most, start).fetchall()]
    except (MemoryError, duckdb.OutOfMemoryException):
        return _TOO_LARGE
    except duckdb.PermissionException:
        return f"No file can be read or written. Select from {', '.join(frames)}."
    except duckdb.Error as error:
        return f"{str(error)[:1200]}\nThe tables are {', '.join(frames)}; DESCRIBE shows their columns."


def _plain(value: object) -> object:
    if isinstance(value, float | Decimal) and math.isfinite(number := float(value)):
        return float(f"{number:.6g}") if abs(number) < 1e4 else round(number, 2)
    return value if value is None or isinstance(value, int) else excerpt(str(value), _LONGEST_TEXT)


def _serve() -> None:
    """Until its input closes."""
    from dao.sandboxed.limits import limit_resources

    def send(message: object) -> None:
        pickle.dump(message, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    limit_resources(_MEMORY_BYTES)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        request = pickle.load(sys.stdin.buffer)
        send(None)
        send(_select(*request))


if __name__ == "__main__":
    _serve()
