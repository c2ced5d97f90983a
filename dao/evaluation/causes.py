"""Every cause, with its label and what to do about it."""

from typing import NamedTuple


class Cause(NamedTuple):
    label: str
    advice: str
    for_the_agent: str = ""
    """What a rerun may tell it. It names no value, so it gives no gold away."""
    rerun_may_recover: bool = True
    """False where the same agent would hit the same wall again."""


def _lasting(label: str, advice: str) -> Cause:
    return Cause(label, advice, rerun_may_recover=False)


_LOOK_UP_VALUES = "Before you filter on a text, look at the column's distinct values, and copy the spelling."
_ONLY_ASKED_COLUMNS = "Give exactly the columns that the question asks for, in its order, and no others."
_CHECK_CONDITIONS = "Match each condition of the question with a filter, and add no filter of your own."
_FOLLOW_KEYS = "Join tables only along their keys, through linking tables if need be, and on every part of a key."
_CHECK_REPEATS = "Check whether the result repeats rows, and whether the question wants each only once."
_ONE_ROW = "Decide what a row of the answer stands for, and group by that thing's key."
_CHECK_FORMULA = "Write down what is counted, summed or divided by what, and check it against the question."
_RUN_FIRST = "Read the schema first, and run your query before you submit it."

_SYMPTOMS = {
    "timeout": Cause("Timed out", "Find the slow step, or raise task_timeout_seconds."),
    "insufficient_steps": Cause(
        "Ran out of steps",
        "Put the schema in the first prompt, or raise max_steps.",
        "Explore briefly, and submit your best answer before your steps run out.",
    ),
    "model_error": Cause("Model request failed", "Check the key, the quota and the context length, then rerun."),
    "malformed_action": Cause("Malformed actions", "Use native tool calls, or show the action format in the prompt."),
    "tool_error": Cause(
        "Tool errors",
        "Read the failed calls, and tell the agent what each tool accepts.",
        "When a call fails, read its message and change what it names.",
    ),
    "no_answer": Cause(
        "No answer", "Make sure that the agent always ends by submitting a table.", "Always end by submitting a table."
    ),
    "empty_result": Cause(
        "Empty table", "Have the agent check its filter values when a query returns nothing.", _LOOK_UP_VALUES
    ),
    "extra_columns": Cause(
        "Extra columns", "Have the agent return only the columns that the question asks for.", _ONLY_ASKED_COLUMNS
    ),
    "missing_columns": Cause(
        "Missing columns", "Have the agent check each part of the question against its table.", _ONLY_ASKED_COLUMNS
    ),
    "filter_logic": Cause(
        "Wrong rows selected",
        "Check the conditions and joins against the question, and how it treats ties.",
        _CHECK_CONDITIONS,
    ),
    "duplicate_rows": Cause(
        "Duplicate rows", "Check joins for fan-out, and whether the question wants distinct rows.", _CHECK_REPEATS
    ),
    "wrong_grouping": Cause(
        "Wrong level of detail", "Have the agent decide what one row stands for before it queries.", _ONE_ROW
    ),
    "rounding": Cause(
        "Rounding",
        "Tell the agent to round only when the question asks for it.",
        "Round only when the question asks for it.",
    ),
    "scale": Cause(
        "Wrong scale",
        "Have the agent check the unit, and percentage against fraction.",
        "Check the unit that is wanted, and whether a share is a percentage or a fraction.",
    ),
    "formatting": Cause(
        "Formatting",
        "Have the agent submit values as the data spells them, and bare numbers.",
        "Submit values as the data spells them, and numbers without signs or units.",
    ),
    "merged_columns": Cause(
        "Merged or split columns",
        "Have the agent keep the source's columns as they are.",
        "Keep the source's columns as they are: don't join or split them.",
    ),
    "wrong_shape": Cause(
        "Wrong table shape",
        "Have the agent give one row for each item and one value in each cell.",
        "Give a row for each item, with a single value in each cell.",
    ),
    "mispaired_rows": Cause("Values in the wrong rows", "Don't sort or compute the columns separately."),
    "row_order": Cause(
        "Wrong row order",
        "Have the agent sort as the question asks.",
        "Check what the question sorts by, and in which direction.",
    ),
    "wrong_value": Cause(
        "Wrong value", "Compare the agent's calculation with the question and its definitions.", _CHECK_FORMULA
    ),
    "gold_header": _lasting("Gold has no header", "Add a first line of column names to gold's file, and score again."),
    "needs_a_look": Cause(
        "Needs a look",
        "Settle it with `dao review add --answer-right` or `--answer-wrong`, or with `dao eval --judge`.",
        "End with a line that has “Answer:” and one value, and nothing else.",
    ),
    "column_order": Cause(
        "Columns in another order", "Have the agent give the columns in the order of the question.", _ONLY_ASKED_COLUMNS
    ),
    "value_types": Cause("Values of another type", "Have the agent leave values in their own type, and nulls null."),
    "query_error": Cause(
        "Query fails", "Give the agent the schema and the dialect, and have it run its query first.", _RUN_FIRST
    ),
    "query_refused": Cause(
        "Not one reading query",
        "Have the agent answer with a single SELECT, and nothing around it.",
        "Answer with a single SELECT, and nothing around it.",
    ),
    "query_timeout": Cause("Query too slow", "Look for a join without a condition, or raise --query-timeout."),
    "query_too_large": Cause("Result too large", "Look for a join without a condition, or a missing filter."),
    "gold_error": _lasting("Gold fails", "Mend gold's query; dao dataset check lists every one that fails."),
    "marked_down": Cause("Marked down by the metric", "The table matches gold, so see what else your metric asks for."),
    "metric_error": _lasting("Metric failed", "Mend the metric by the error on the task's page, and score again."),
    "wrong_separator": _lasting("Wrong separator", "Write prediction.csv with commas."),
    "missing_header": _lasting("No header row", "Start prediction.csv with a row of column names."),
    "malformed_csv": _lasting("Malformed CSV", "Write prediction.csv with a CSV library: one header, then rows."),
    "wrong_encoding": _lasting("Not UTF-8", "Write prediction.csv as UTF-8."),
    "unreadable": Cause("Unreadable files", "Restore the damaged file, or run the task again."),
    "cancelled": Cause("Cancelled", "Run the task again."),
    "not_finished": Cause("Not finished", "Let the run finish, or run the task again."),
    "not_run": Cause("Not in this run", "Run these tasks: the leaderboard counts each as 0."),
}
"""Scoring finds these, by rules over the tables and the trace. A repair may name one of them too."""

_FOUND_BY_EXPLAINING = {
    "literal_spelling": Cause(
        "Value spelt unlike the data", "Show the agent sample values, or have it look them up.", _LOOK_UP_VALUES
    ),
    "wrong_literal": Cause(
        "Wrong value in a condition",
        "Put the definitions and thresholds in the agent's prompt.",
        "Take each threshold and value from the question or the documents, and don't guess it.",
    ),
    "gold_literal": Cause("Gold's value is not in the data", "Read gold's query: the agent's may be the right one."),
    "wrong_comparison": Cause(
        "Wrong comparison",
        "Have the agent read “at least”, “over” and “not” with care.",
        "Check each comparison against the question: “at least” takes in the boundary value, and “over” doesn't.",
    ),
    "missing_condition": Cause(
        "Missing condition", "Have the agent list the question's conditions before it queries.", _CHECK_CONDITIONS
    ),
    "extra_condition": Cause(
        "Condition that doesn't belong", "Tell the agent to filter only on what the question states.", _CHECK_CONDITIONS
    ),
    "wrong_condition": Cause(
        "Wrong condition", "Have the agent check each filter against the question.", _CHECK_CONDITIONS
    ),
    "and_or": Cause(
        "AND and OR mixed up",
        "Have the agent decide whether a row must meet one condition or all.",
        "Decide whether a row must meet all conditions or any, and put brackets around OR.",
    ),
    "null_handling": Cause(
        "Missing values mishandled",
        "Tell the agent which columns have nulls, and what they mean.",
        "Check each column for nulls: they affect comparisons, counts, sorting and NOT IN.",
    ),
    "join_kind": Cause(
        "Wrong kind of join",
        "Have the agent decide whether rows without a match belong.",
        "Before each join, decide whether rows without a match belong in the answer.",
    ),
    "join_key": Cause("Joined on the wrong columns", "Put the foreign keys in the agent's prompt.", _FOLLOW_KEYS),
    "missing_join": Cause("Missing join", "Put the foreign keys in the agent's prompt.", _FOLLOW_KEYS),
    "extra_join": Cause(
        "Join that doesn't belong",
        "Tell the agent to join only the tables that it takes something from.",
        "Join only the tables that you take something from.",
    ),
    "wrong_table": Cause(
        "Wrong table",
        "Tell the agent what one row of each table stands for.",
        "Where several tables have similar columns, look at their rows to find which the question means.",
    ),
    "wrong_column": Cause(
        "Wrong column",
        "Describe the columns to the agent, with sample values.",
        "Where columns have similar names, look at their values to find which the question means.",
    ),
    "other_dialect": Cause(
        "SQL of another database",
        "Tell the agent which database it writes for.",
        "Write SQL for the database that you are given, and run it before you submit it.",
    ),
    "date_handling": Cause(
        "Dates mishandled",
        "Show the agent how dates are stored, with sample values.",
        "Look at how dates are stored: whether they are text, and whether they have a time of day.",
    ),
    "wrong_variable": Cause(
        "Wrong variable",
        "Have the agent print each table that it goes on to use.",
        "Check that each step uses the table that the step before it made.",
    ),
    "wrong_call": Cause(
        "Call used wrongly",
        "Have the agent print what a call gives before it relies on it.",
        "Print what a call gives before you rely on it.",
    ),
    "misspelt_name": Cause(
        "Unknown or ambiguous name", "Give the agent the schema, and have it run its query first.", _RUN_FIRST
    ),
    "wrong_aggregate": Cause(
        "Wrong count or aggregate", "Have the agent say what it counts or sums before it queries.", _CHECK_FORMULA
    ),
    "wrong_calculation": Cause("Wrong calculation", "Put the formula in the agent's prompt.", _CHECK_FORMULA),
    "integer_division": Cause(
        "Whole-number division",
        "Tell the agent how the dialect divides whole numbers.",
        "Turn whole numbers into decimals before you divide them.",
    ),
    "extra_distinct": Cause(
        "Repeats dropped", "Tell the agent to drop repeats only when the question asks for it.", _CHECK_REPEATS
    ),
    "wrong_limit": Cause(
        "Wrong number of rows kept",
        "Tell the agent to limit its answer only as the question asks.",
        "Limit the answer only to the number that the question gives.",
    ),
    "dropped_ties": Cause(
        "Ties cut off",
        "Tell the agent to keep all rows that tie for the top.",
        "When you look for the highest or the lowest, keep every row that ties.",
    ),
    "set_operation": Cause(
        "Wrong set operation",
        "Have the agent map “either”, “both” and “but not” to UNION, INTERSECT and EXCEPT.",
        "“Either” takes UNION, “both” takes INTERSECT, and “but not” takes EXCEPT.",
    ),
    "miscopied_result": Cause(
        "Right result, miscopied",
        "Have the agent submit its result as it came, and not retype it.",
        "Submit a result as it came: don't retype, round or shorten it.",
    ),
    "other_approach": Cause(
        "Another approach than gold's", "Read the two queries: no small edit leads from one to the other."
    ),
    "still_exploring": Cause(
        "Never got past the schema",
        "Put the schema in the first prompt, or allow more steps.",
        "Explore briefly, and end with a query that answers the question.",
    ),
    "loop": Cause(
        "Stuck in a loop",
        "Have the agent's harness stop or redirect a call that repeats.",
        "Never repeat a call: if it didn't help, try another way.",
    ),
}

CAUSES = _SYMPTOMS | _FOUND_BY_EXPLAINING


def describe(cause: str) -> Cause:
    """Its label and advice. A later release may have stored a cause that this one doesn't know."""
    return CAUSES.get(cause) or Cause(cause, "")
