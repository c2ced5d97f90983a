"""Every kind of edit that is tried without gold SQL. Of two with equal support, the earlier one is reported."""

from collections.abc import Callable, Iterable

from dao.explaining.changes import Candidate
from dao.explaining.queries.draft import Draft
from dao.explaining.queries.rules import (
    aggregates,
    arithmetic,
    columns,
    conditions,
    dates,
    dialect,
    join_paths,
    joins,
    literals,
    names,
    rows,
    scopes,
    windows,
)

Rule = Callable[[Draft], Iterable[Candidate]]

SHOWN_FAULTS: tuple[Rule, ...] = (
    names.misspelt_name,
    names.name_taken_for_text,
    dialect.other_dialect,
    dialect.missing_by,
    scopes.aggregate_in_where,
    literals.literal_spelling,
    conditions.null_comparison,
    conditions.nulls_left_in,
)
"""What these find is wrong whatever else is, so the others are also tried on top of them."""

SHARPER_THAN_GOLD: tuple[Rule, ...] = (arithmetic.integer_division, arithmetic.scale, conditions.null_comparison)
"""These name a fault that gold's query would show only as another formula, so they are tried first even with it."""

RULES: tuple[Rule, ...] = (
    literals.value_of_another_column,
    *SHOWN_FAULTS,
    names.column_of_a_missing_table,
    scopes.both_values,
    rows.distinct,
    columns.selected_columns,
    columns.columns_of_all_branches,
    arithmetic.integer_division,
    arithmetic.scale,
    arithmetic.rounding,
    dates.day_against_time,
    dates.text_against_number,
    conditions.wrong_comparison,
    scopes.where_after_outer_join,
    conditions.nulls_left_out,
    windows.window_function,
    windows.window,
    literals.wrong_literal,
    conditions.missing_condition,
    scopes.subquery_without_filter,
    scopes.where_for_having,
    scopes.none_with_value,
    conditions.and_or,
    joins.join_key,
    join_paths.missing_table_between,
    join_paths.wrong_table,
    rows.ties,
    rows.row_order,
    rows.wrong_limit,
    aggregates.counted_values,
    aggregates.wrong_grouping,
    aggregates.wrong_aggregate,
    joins.join_kind,
    joins.extra_join,
    joins.set_operation,
    conditions.extra_condition,
    columns.wrong_column,
)
