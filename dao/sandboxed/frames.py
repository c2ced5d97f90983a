"""A query's rows as a DataFrame in which a long whole number keeps all its digits."""

from collections.abc import Sequence
from typing import Any

_EXACT_AS_FLOAT = 2**53


def frame_of_rows(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> Any:
    import pandas

    frame = pandas.DataFrame([*rows], columns=[*columns])
    for place, kind in enumerate(frame.dtypes):
        if kind == "float64" and any(type(row[place]) is int and abs(row[place]) > _EXACT_AS_FLOAT for row in rows):
            frame.isetitem(place, pandas.array([row[place] for row in rows], dtype=object))
    return frame


def frame_of_result(result: Any) -> Any:
    """DuckDB's own conversion makes a float of every HUGEINT."""
    names, kinds = ([str(column[part]) for column in result.description] for part in (0, 1))
    if not any(kind.endswith("HUGEINT") for kind in kinds):
        return result.df()
    import pandas

    frame = frame_of_rows(names, result.fetchall())
    for place, kind in enumerate(kinds):
        if kind.startswith(("DATE", "TIMESTAMP", "DECIMAL")) and not kind.endswith("]"):
            column = frame.iloc[:, place]
            frame.isetitem(place, column.astype(float) if kind.startswith("DEC") else pandas.to_datetime(column))
    return frame
