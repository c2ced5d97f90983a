"""What every database offers, whatever its engine."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from dao.errors import DaoError

QueryFault = Literal["error", "refused", "timeout", "too_large"]


@dataclass(frozen=True)
class DatabaseAddress:
    """One database: some files, or a server's URL."""

    engine: str
    """A key of `ENGINES`."""
    dialect: str
    """As sqlglot names it."""
    name: str
    """Fit to be shown and stored."""
    files: tuple[Path, ...] = ()
    url: str = field(default="", repr=False)


class Limits(NamedTuple):
    seconds: float
    rows: int


class QueryResult(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]
    """Their values can be hashed. What is no number, text, bytes, date or time has become text."""
    is_cut: bool = False
    """There were more rows than the limit."""


class ForeignKey(NamedTuple):
    own: tuple[str, ...]
    parent: str
    theirs: tuple[str, ...]
    """Empty for the parent's primary key."""


class TableSchema(NamedTuple):
    name: str
    columns: dict[str, str]
    """Each with its type."""
    foreign_keys: Sequence[ForeignKey] = ()
    key: tuple[str, ...] = ()
    """The columns of its primary key."""
    unique: Sequence[tuple[str, ...]] = ()
    """Its other keys."""
    required: Sequence[str] = ()
    """The columns that may not be null."""
    is_view: bool = False
    unique_indexes: Sequence[str] = ()
    """The statement that makes each. It may be on expressions, or on some rows."""
    checks: Sequence[str] = ()
    """Only of a DuckDB table, whose definition may need its sequences and types."""
    definition: str = ""
    """The statement that made it, where the engine keeps that."""

    @property
    def references(self) -> list[str]:
        """As in `singer_id -> singer.id`."""
        return [
            f"{own} -> {key.parent}" + (f".{other}" if other else "")
            for key in self.foreign_keys
            for own, other in zip_longest(key.own, key.theirs)
        ]


class QueryError(Exception):
    """One query gave no result, and the database is still there. For an `error`, the message is the engine's."""

    def __init__(self, fault: QueryFault, message: str) -> None:
        super().__init__(fault, message)
        self.fault, self.message = fault, message

    def __str__(self) -> str:
        return self.message


class DatabaseUnavailableError(DaoError):
    """No query could run, so nothing may be scored as wrong."""


class DeadlineError(Exception):
    """The time for a whole piece of work is up. No query is to blame."""


class Database(Protocol):
    """An engine is a class like this that is made from an address, and listed in `ENGINES`."""

    def execute(self, sql: str, limits: Limits) -> QueryResult:
        """Runs one statement that only reads, and leaves nothing behind for the next."""

    def tables(self) -> list[TableSchema]: ...

    def warnings(self) -> list[str]:
        """What the user should know, such as that their role could do harm. Each follows the database's name."""


def refusal(what: str) -> QueryError:
    return QueryError("refused", f"only one statement that reads is allowed, and this {what}")


def timeout(limits: Limits) -> QueryError:
    return QueryError("timeout", f"it was stopped at the time limit of {limits.seconds:g} s")


OUT_OF_MEMORY = "it ran out of memory, or ended the engine"
