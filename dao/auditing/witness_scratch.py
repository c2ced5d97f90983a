"""The scratch database for some queries: with the views that they read, and for a witness, with every key declared."""

from collections.abc import Iterable, Iterator, Sequence

from dao.databases.protocol import QueryResult
from dao.databases.session import DatabaseSession
from dao.evaluation.audit import Gap
from dao.explaining.data import MOST_VALUES, DataLookup
from dao.explaining.varied.databases import Contents
from dao.explaining.varied.scratch import Scratch
from dao.sandboxed.quoting import identifier
from dao.sql.shape import tables_read
from dao.sql.tokens import split_statements

_REPRODUCIBLE = ("sqlite", "duckdb", "postgres", "mysql")


class NotCheckedError(Exception):
    def __init__(self, gap: Gap) -> None:
        self.gap = gap


class WitnessScratch(Scratch):
    def __init__(self, session: DatabaseSession, data: DataLookup, queries: Sequence[str]) -> None:
        if data.dialect not in _REPRODUCIBLE:
            raise NotCheckedError("dialect")
        super().__init__(session, data)
        self.views: dict[str, str] = {}
        """The statement that makes each, after those of the views that it reads."""
        self._tables: dict[str, None] = {}
        for sql in queries:
            self._note_what_is_read(sql, ())

    def script(self, contents: Contents) -> str:
        return "\n".join([super().script(contents), *self.views.values()])

    def script_with_keys(self, contents: Contents) -> str:
        """SQLite's own definitions also bring its checks and collations."""
        statements = []
        for table, rows in contents.items():
            if self.dialect == "sqlite" and not self._data.tables[table].is_view:
                statements += [self._own_definition(table), *self._indexes(table, contents)]
            else:
                statements.append(self.definition(table, self._constraints(table, contents)))
            statements += (self._first_statement(sql) for sql in self._data.tables[table].unique_indexes)
            # SQLite checks keys after each statement, so rows that refer to each other must come in one.
            is_circular = self.dialect == "sqlite" and any(
                key.parent == table for key in self._data.whole_foreign_keys[table]
            )
            statements += (
                self.insertion(table, some) for some in ([rows] if is_circular and rows else ([row] for row in rows))
            )
        return "\n".join([*statements, *self.views.values()])

    def results_on_a_copy(self, queries: Sequence[str]) -> list[QueryResult | None] | None:
        """What translated queries give on the real rows. None if those are too many, or need no translation."""
        if self.dialect == self._data.dialect:
            return None
        contents = {table: self._data.sample(table, MOST_VALUES) for table in self._tables}
        return None if any(len(rows) == MOST_VALUES for rows in contents.values()) else self.results(contents, queries)

    def _note_what_is_read(self, sql: str, within: tuple[str, ...]) -> None:
        for name in self._known_tables(sql):
            schema = self._data.tables[name]
            if schema.is_view and not schema.definition:
                raise NotCheckedError("view")
            # A view of a file, such as a Parquet table, is as good as a table.
            if not schema.is_view or not self._known_tables(schema.definition):
                self._tables[name] = None
            elif name not in (*self.views, *within):
                self._note_what_is_read(schema.definition, (*within, name))
                self.views[name] = self._own_definition(name)

    def _known_tables(self, sql: str) -> list[str]:
        return [name for name in tables_read(sql, self._data.dialect) if name in self._data.tables]

    def _own_definition(self, table: str) -> str:
        return self._first_statement(self._data.tables[table].definition)

    def _first_statement(self, sql: str) -> str:
        """The text comes from the user's file."""
        return f"{split_statements(sql, self.dialect)[0]};"

    def _indexes(self, table: str, contents: Contents) -> Iterator[str]:
        """SQLite can check a foreign key only against columns that have a unique index."""
        keys = (key for child in contents for key in self._data.whole_foreign_keys[child] if key.parent == table)
        referred = dict.fromkeys(key.theirs for key in keys if {*key.theirs} != {*self._data.key_of(table)})
        for key in referred:
            name = identifier(" ".join([self._data.tables[table].name, *key, "key"]))
            yield f"CREATE UNIQUE INDEX {name} ON {self.name(table)} {self._listed(table, key)};"

    def _constraints(self, table: str, contents: Contents) -> Iterator[str]:
        earlier = list(contents)[: list(contents).index(table) + 1]
        yield from self._data.tables[table].checks
        for key in self._data.unique_keys[table]:
            yield f"{'PRIMARY KEY' if key == self._data.key_of(table) else 'UNIQUE'} {self._listed(table, key)}"
        for own, parent, theirs in self._data.whole_foreign_keys[table]:
            # DuckDB declares no key in a circle, or between two types. The rows obey it all the same.
            if parent in earlier and self._types(table, own) == self._types(parent, theirs):
                target = f"{self.name(parent)} {self._listed(parent, theirs)}"
                yield f"FOREIGN KEY {self._listed(table, own)} REFERENCES {target}"

    def _types(self, table: str, columns: Iterable[str]) -> list[str]:
        return [self.type(self._data.type_of(table, name)) for name in columns]

    def _listed(self, table: str, columns: Iterable[str]) -> str:
        return f"({', '.join(identifier(self._data.columns[table][name]) for name in columns)})"
