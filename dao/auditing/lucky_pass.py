"""`lucky_pass`: a query that passes on this data, with the witness that it is not gold's."""

from collections.abc import Iterator, Sequence
from itertools import islice

from dao.auditing.differences import difference_in_words
from dao.auditing.gold_query import GoldQuery, contrast
from dao.auditing.keys import row_count
from dao.auditing.witness_scratch import NotCheckedError, WitnessScratch
from dao.auditing.witness_search import WitnessSearch
from dao.databases.protocol import QueryResult
from dao.evaluation.audit import LUCKY_PASS, Finding, Rows, Witness
from dao.explaining.data import DataLookup
from dao.explaining.varied.agreement import judged_same
from dao.explaining.varied.databases import Contents
from dao.explaining.varied.scratch import NotReproducibleError
from dao.metrics.metric import Case, Metric
from dao.metrics.result import METRIC as RESULT
from dao.sql.outline import Outline
from dao.store.masking import excerpt
from dao.tables.results import value_text
from dao.wording import count

_SHOWN_ROWS, _LONGEST_CELL = 20, 200


def find_lucky_pass(task_id: str, sql: str, golds: Sequence[GoldQuery], metric: Metric, case: Case) -> Finding | None:
    """Raises NotCheckedError."""
    gold, data = golds[0], golds[0].data
    if any(_is_same_query(data.outline(sql), one.outline) for one in golds):
        return None
    queries = [sql, *(one.sql for one in golds)]
    scratch = WitnessScratch(gold.results.session, data, queries)
    try:
        search = WitnessSearch(scratch, data, queries, metric, case)
        if copied := scratch.results_on_a_copy(search.queries[:2]):
            real = gold.run(sql), gold.result
            if not all(ours and judged_same(RESULT, case, one, ours) for one, ours in zip(real, copied, strict=True)):
                raise NotReproducibleError
        found = search.find()
    except NotReproducibleError:
        raise NotCheckedError("dialect") from None
    if found is None:
        return None
    contents, script, (given, wanted, *_) = found
    ours, theirs = contrast(given, wanted)
    sentence = (
        f"It passes on this data, but on a database of {count(row_count(contents), 'row')} it gives {ours} where gold "
        f"gives {theirs}. {difference_in_words(data.outline(sql), gold.outline)}"
    )
    witness = Witness(
        engine=scratch.dialect,
        rows=row_count(contents),
        tables=[*_tables(data, contents, search)],
        sql=search.queries[0],
        gold_sql=search.queries[1],
        result=_rows("Its result", given),
        gold_result=_rows("Gold's result", wanted),
    )
    return Finding(kind=LUCKY_PASS, task_id=task_id, sentence=sentence.strip(), witness_sql=script, witness=witness)


def _is_same_query(one: Outline, other: Outline) -> bool:
    """A column's key names its table, so it can't tell two uses of one table apart."""
    tables = [source.table for block in one.blocks for source in block.sources]
    is_alike = one.key(range(len(one.terms))) == other.key(range(len(other.terms)))
    return one.sql.split() == other.sql.split() or (is_alike and len(tables) == len(set(tables)))


def _tables(data: DataLookup, contents: Contents, search: WitnessSearch) -> Iterator[Rows]:
    read = {source.table for query in search.outlines for block in query.blocks for source in block.sources}
    for table in (table for table in contents if table in read):
        names = list(data.columns[table])
        shown = [
            n for n, name in enumerate(names) if (table, name) in search.used_columns or name in data.key_of(table)
        ]
        shown = shown or [0]
        columns = [data.columns[table][names[n]] for n in shown]
        rows = [tuple(row[n] for n in shown) for row in contents[table]]
        yield _rows(data.tables[table].name, QueryResult(columns, rows))


def _rows(name: str, result: QueryResult) -> Rows:
    cells = [
        [None if value is None else excerpt(value_text(value), _LONGEST_CELL) for value in row]
        for row in islice(result.rows, _SHOWN_ROWS)
    ]
    return Rows(name=name, columns=result.columns, rows=cells, height=len(result.rows))
