"""Keeps a made-up database true to the schema's keys."""

import random
from collections.abc import Iterable
from typing import Any, NamedTuple

from dao.explaining.data import DataLookup
from dao.explaining.varied.databases import Contents, made_up_row, parents_first

_MOST_ROUNDS = 50
Row = tuple[Any, ...]


class Link(NamedTuple):
    """A foreign key, with its columns by their positions."""

    table: str
    own: tuple[int, ...]
    parent: str
    theirs: tuple[int, ...]


class Keys:
    def __init__(self, data: DataLookup) -> None:
        self._data = data
        self._links = [
            Link(table, self._positions(table, key.own), key.parent, self._positions(key.parent, key.theirs))
            for table, keys in data.whole_foreign_keys.items()
            for key in keys
        ]

    def obeyed(self, contents: Contents, chance: random.Random) -> Contents:
        """A row that refers to nothing gets a parent if it can, and a row that repeats a key goes."""
        contents = dict(contents)
        for link in self._among(contents):
            parents = [_part(row, link.theirs) for row in contents[link.parent]]
            contents[link.table] = [
                _with(row, link.own, chance.choice(parents)) if parents and _dangles(row, link, parents) else row
                for row in contents[link.table]
            ]
        for table in contents:
            for key in (self._positions(table, key) for key in self._data.unique_keys[table]):
                rows = contents[table]
                values = [_part(row, key) for row in rows]
                contents[table] = [
                    row for n, row in enumerate(rows) if None in values[n] or values[n] not in values[:n]
                ]
        return self.without_orphans(contents)

    def without_orphans(self, contents: Contents) -> Contents:
        contents, size = dict(contents), -1
        while size != (size := row_count(contents)):
            for link in self._among(contents):
                parents = [_part(row, link.theirs) for row in contents[link.parent]]
                contents[link.table] = [row for row in contents[link.table] if not _dangles(row, link, parents)]
        return contents

    def loosened(self, contents: Contents, used: set[tuple[str, str]]) -> Contents:
        """With nulls for the references that no query uses, so that they keep no row from being cut."""
        contents = dict(contents)
        for link in self._among(contents):
            if self._is_free(link, used) and self._is_optional(link):
                contents[link.table] = [_with(row, link.own, (None,) * len(link.own)) for row in contents[link.table]]
        return contents

    def completed(self, contents: Contents, used: set[tuple[str, str]]) -> Contents | None:
        """With the rows of other tables that its foreign keys need: as few as can be. `used` columns stay as they are.

        None if the keys lead on without end.
        """
        contents = {table: list(rows) for table, rows in contents.items()}
        for _ in range(_MOST_ROUNDS):
            size = len(contents), row_count(contents)
            for link in (link for link in self._links if link.table in contents):
                contents.setdefault(link.parent, [])
                for number in range(len(contents[link.table])):
                    self._give_parent(contents, link, number, used)
            if size == (len(contents), row_count(contents)):
                tables = parents_first(list(contents), ((link.table, link.parent) for link in self._links))
                return {table: self._parent_rows_first(table, contents[table]) for table in tables}
        return None

    def _give_parent(self, contents: Contents, link: Link, number: int, used: set[tuple[str, str]]) -> None:
        row, parents = contents[link.table][number], [_part(one, link.theirs) for one in contents[link.parent]]
        if not _dangles(row, link, parents):
            return
        is_optional = self._is_optional(link)
        if self._is_free(link, used) and (parents or is_optional):
            contents[link.table][number] = _with(row, link.own, (None,) * len(link.own) if is_optional else parents[0])
        else:
            contents[link.parent].append(self._new_row(link.parent, contents, link.theirs, _part(row, link.own)))

    def _is_free(self, link: Link, used: set[tuple[str, str]]) -> bool:
        """Its columns are in no query and in no key, so any value will do."""
        in_keys = {name for key in self._data.unique_keys[link.table] for name in key}
        return not any((link.table, name) in used or name in in_keys for name in self._names(link))

    def _is_optional(self, link: Link) -> bool:
        return not {*self._names(link)} & {*self._data.required(link.table)}

    def _names(self, link: Link) -> list[str]:
        return [list(self._data.columns[link.table])[position] for position in link.own]

    def _new_row(self, table: str, contents: Contents, positions: tuple[int, ...], values: Row) -> Row:
        """A row of the real data that can take these values, and repeats no key."""
        made_up = made_up_row(self._data, table, len(contents[table]))
        keys = [self._positions(table, key) for key in self._data.unique_keys[table]]
        rows = [_with(row, positions, values) for row in (*self._data.sample(table), made_up)]
        taken = {(key, _part(row, key)) for key in keys for row in contents[table]}
        return next((row for row in rows if not any((key, _part(row, key)) in taken for key in keys)), rows[-1])

    def _parent_rows_first(self, table: str, rows: list[Row]) -> list[Row]:
        links, ordered = [link for link in self._links if link.table == link.parent == table], list[Row]()
        waiting = list(rows)
        while waiting:
            free = (
                row
                for row in waiting
                if not any(_dangles(row, link, [_part(one, link.theirs) for one in (*ordered, row)]) for link in links)
            )
            ordered.append(row := next(free, waiting[0]))
            waiting.remove(row)
        return ordered

    def _among(self, contents: Contents) -> list[Link]:
        return [link for link in self._links if link.table in contents and link.parent in contents]

    def _positions(self, table: str, names: Iterable[str]) -> tuple[int, ...]:
        return tuple(map(list(self._data.columns[table]).index, names))


def row_count(contents: Contents) -> int:
    return sum(map(len, contents.values()))


def _part(row: Row, positions: Iterable[int]) -> Row:
    return tuple(row[position] for position in positions)


def _with(row: Row, positions: Iterable[int], values: Row) -> Row:
    new = dict(zip(positions, values, strict=True))
    return tuple(new.get(position, value) for position, value in enumerate(row))


def _dangles(row: Row, link: Link, parents: list[Row]) -> bool:
    """A text column may refer to a number, which the engine takes for the same."""
    values = _part(row, link.own)
    return None not in values and values not in parents and [*map(str, values)] not in [[*map(str, p)] for p in parents]
