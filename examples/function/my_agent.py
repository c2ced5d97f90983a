"""A stand-in for your agent, which needs no model. It knows four queries, and one of them has a planted mistake."""

import json
import sqlite3
from contextlib import closing
from typing import Any

QUERIES = {
    "from JFK": ("SELECT count(*) FROM flights WHERE origin = 'JFK'", "{} flights were scheduled to leave from JFK."),
    "Which airports": ("SELECT DISTINCT origin FROM flights", "They leave from {}."),
    "distance": ("SELECT round(avg(distance), 2) FROM flights", "The average flight covers {} miles."),
    "percentage": ("SELECT 100 * sum(dep_time IS NULL) / count(*) FROM flights", "{}% of the flights have none."),
}


def answer(question: str, database: str) -> list[dict[str, Any]]:
    """Returns its conversation, so that dao can show the steps. The last sentence alone would do too."""
    sql, sentence = next(known for words, known in QUERIES.items() if words in question)
    with closing(sqlite3.connect(database)) as connection:
        rows = connection.execute(sql).fetchall()
    call = {"id": "1", "type": "function", "function": {"name": "run_sql", "arguments": json.dumps({"sql": sql})}}
    return [
        {"role": "user", "content": question},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": json.dumps(rows)},
        {"role": "assistant", "content": sentence.format(", ".join(str(value) for (value,) in rows))},
    ]
