import json
import tomllib
from pathlib import Path

import atif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dao.actions import import_runs as importing
from dao.actions.compare import compare_runs
from dao.actions.export_traces import export_atif
from dao.actions.pack import export_pack
from dao.ask.answering import Question, ask
from dao.datasets.layouts import DatasetChoice
from dao.errors import DaoError
from dao.evidence.verify import verify
from dao.reading.disclosure import WITH_GOLD
from dao.reading.reader import ReaderCache, RunReader
from dao.store.runs import find_runs
from dao.traces.logs.found_task import as_score
from tests.project import ROOT, Project, copy_runs, files_under, kit_step, kit_trace, strict_json, write

SUMS = Path(__file__).with_name("logs") / "sums.eval"
FIGURES = (
    "status",
    "trajectory_length",
    "tool_calls",
    "tool_failures",
    "total_tokens",
    "llm_calls",
    "execution_success",
)


def import_runs(*arguments):
    return [one.run for one in importing.import_runs(*arguments)]


def figures(run, *names):
    return {row.task_id: tuple(getattr(row, name) for name in names) for row in RunReader(run, WITH_GOLD).rows}


def trajectory(*steps, **more):
    steps = steps or ({"source": "user", "message": "Why?"}, {"source": "agent", "message": "So."})
    return {
        "schema_version": "ATIF-v1.6",
        "agent": {"name": "a", "version": "1"},
        "steps": [{"step_id": n, **step} for n, step in enumerate(steps, 1)],
    } | more


@pytest.mark.parametrize(
    ("name", "expected", "scores"),
    [
        ("atif/exmp01_atif.json", (5, 0, 0, None), {}),
        # Steps that ATIF marks as copied context count where they were first made.
        ("atif/*history.trajectory.json", (9, 0, 0, 7802 + 1030), {}),
        ("atif/*cont-1.json", (4, 0, 0, 7802 + 1030), {}),
        # These are what Inspect AI 0.3.298's own reader finds.
        ("inspect/log_formats.eval", (1, 0, 0, 68), {"match": 0}),
        ("inspect/log_formats.json", (1, 0, 0, 68), {"match": 0}),
        ("inspect/log_message_deduplication.eval", (6, 5, 0, None), {"closeness_log": 0}),
        ("inspect/log_tool_call_error.json", (11, 11, 11, None), {}),
        ("inspect/retry-2-then-success.eval", (1, 0, 0, None), {}),
    ],
)
def test_real_files_import_with_their_sources_counts(project, reference, name, expected, scores):
    (run,) = import_runs(list((reference / "formats").glob(name)), project.runs)
    assert list(figures(run, *FIGURES[1:5]).values()) == [expected]
    assert {name: score.mean for name, score in run.imported.scores.items()} == scores
    assert b"attachment://" not in b"".join(files_under(run.path).values())


def test_a_folder_of_both_formats_takes_a_continuation_once(project, reference):
    runs = import_runs([reference / "formats"], project.runs)
    assert [len(run.task_ids) for run in runs] == [1] * 7
    assert project.build().unreadable_tasks == []


def test_a_log_of_the_installed_inspect_matches_its_reader_and_works_like_any_run(project):
    assert "Its source scored it: match 0.67" in project.dao("import", SUMS).stdout
    found = {}
    for epoch, run in enumerate(find_runs(project.runs), 1):
        for task_id, row in figures(run, *FIGURES[1:5]).items():
            found[f"{task_id.removeprefix('task_').replace('a-b', 'a/b').partition('.')[0]}/{epoch}"] = row
    expected = json.loads(SUMS.with_suffix(".figures").read_bytes())
    assert found == {key: (one["steps"], one["calls"], one["failures"], one["tokens"]) for key, one in expected.items()}
    run = project.open("sums-r1")
    # The first loops until its message limit, and the last crashes.
    assert [status for (status,) in figures(run, "status").values()] == ["failed", "succeeded", "succeeded", "failed"]
    assert b"31337" not in b"".join(files_under(project.runs).values())

    assert (
        "from Inspect, has no score of ours. Its source scored it: match 0.67."
        in ask(run, Question("what is the score?"), ReaderCache(WITH_GOLD)).answer
    )
    import_runs([SUMS], project.runs, "again")
    (comparison,) = compare_runs(["sums", "again"], project.runs, save=True)
    assert (comparison.pairs, comparison.imported["match"].pairs, comparison.imported["match"].mean_delta) == (0, 3, 0)
    export_pack(run, WITH_GOLD, project.root / "p.zip")
    assert verify(str(project.root / "p.zip"), project.runs, DatasetChoice(), None).result == "intact"
    project.task("task_1", "n\n2\n")
    assert project.evaluate("sums-r1").summary.overall.average_score == 1
    project.build()
    assert "match 1.00, imported" in project.page("task_1", "sums-r1")


def test_scores_mean_what_they_do_in_inspect():
    assert [*map(as_score, ["C", "P", "I", "N", True, "0.25", "NaN", None, [1], "other"])] == [
        1,
        0.5,
        0,
        0,
        1,
        0.25,
        None,
        None,
        None,
        None,
    ]


def round_trip(project, run):
    out = project.root / "out" / run.id
    for name in export_atif(run, out).files:
        assert (
            atif.Trajectory.model_validate(strict_json((out / name).read_text("utf-8"))).schema_version == "ATIF-v1.7"
        )
    (back,) = import_runs([out], project.root / "back", run.id)
    return back


def test_every_kind_of_trace_exports_as_valid_atif_and_comes_back_the_same(project):
    bad = kit_step("__error__", ok=False, action_input="not an object", raw_response="?")
    project.attempt(
        "task_1",
        trace=kit_trace(
            kit_step("execute_sql", {"columns": ["a"], "rows": [[1]]}), bad, kit_step("__plan__", "x"), rows=[["=1"]]
        ),
    )
    project.attempt("task_2", trace=kit_trace(kit_step("execute_sql", ok=False), failure_reason="Task timed out"))
    project.attempt("task_3", trace=kit_trace(status="cancelled"))
    project.attempt("task_4", trace={"steps": []})
    project.attempt("task_5", "a\n1\n")
    project.attempt("task_6", trace="{")
    back = round_trip(project, project.open())
    assert figures(back, *FIGURES) == figures(project.open(), *FIGURES)
    write(project.root / "mine/task_1.json", {"mine": True})
    with pytest.raises(DaoError, match="left as it is"):
        export_atif(project.open(), project.root / "mine")


def test_real_and_own_runs_keep_their_figures_and_scores_through_atif(looped, reference):
    copy_runs(reference / "kdd/traced-runs", looped.runs)
    for run in [*find_runs(looped.runs), *import_runs([SUMS, reference / "formats/atif"], looped.root / "imported")]:
        assert figures(round_trip(looped, run), *FIGURES) == figures(run, *FIGURES), run.id
    original, looped.runs = looped.evaluate().summary.overall, looped.root / "back"
    assert (
        looped.evaluate().summary.overall.average_score
        == original.average_score
        == looped.open().imported.scores["dao_final_score"].mean
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.json", {"some": "thing"}, "in no format that dao knows"),
        ("b.txt", "text", "in no format that dao knows"),
        ("b.json", json.dumps(trajectory())[:60], "cut off"),
        ("b.json", trajectory(steps=[]), "ATIF needs `steps`"),
        ("b.json", trajectory(schema_version="ATIF-v2.0"), "reads ATIF-v1.0 to v1.8"),
        ("b.json", {"version": 4, "eval": {}}, "reads 2 and 3"),
        ("b.json", {"version": 2, "eval": {}}, "no sample"),
        ("b.eval", SUMS.read_bytes()[:-200], "is damaged"),
        ("b.eval", SUMS.read_bytes()[:9000] + bytes(500) + SUMS.read_bytes()[9500:], "is damaged"),
    ],
    ids=range(9),
)
def test_a_bad_file_gets_one_message_and_leaves_nothing(project, name, content, cause):
    with pytest.raises(DaoError, match=cause) as refusal:
        import_runs([write(project.root / "a.json", trajectory()), write(project.root / name, content)], project.runs)
    assert "\n" not in str(refusal.value)
    assert list(project.runs.iterdir()) == []


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "agent", "tool", "assistant", "../x", "\ud83e"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "id", "dao", "text", "results", "value"]), inner, max_size=2)
    ),
    max_leaves=4,
)
CALLING = {
    "source": "agent",
    "message": "m",
    "timestamp": "2026-01-01",
    "tool_calls": [{"tool_call_id": "1", "function_name": "f", "arguments": {}}],
    "observation": {"results": [{"source_call_id": "1", "content": "c"}]},
    "metrics": {"prompt_tokens": 1},
    "extra": {"dao": {"phase": "plan"}},
}
SAMPLE = {
    "id": 1,
    "epoch": 1,
    "input": "q",
    "messages": [
        {
            "role": "assistant",
            "id": "m",
            "content": [{"type": "text", "text": "t"}],
            "tool_calls": [{"id": "1", "function": "f"}],
        },
        {"role": "tool", "tool_call_id": "1", "error": {"type": "x"}},
    ],
    "events": [{"event": "model", "output": {"usage": {"input_tokens": 1}, "choices": [{"message": {"id": "m"}}]}}],
    "scores": {"s": {"value": 1}},
    "limit": {"type": "time"},
    "attachments": {"a": "b"},
}


@settings(max_examples=150)
@given(
    st.sampled_from(
        [
            trajectory(
                CALLING,
                continued_trajectory_ref=None,
                extra={"dao": {"task_id": "t", "status": "failed", "answer": None, "scores": {}}},
            ),
            {"version": 2, "eval": {"task": "t", "created": "2026-01-01"}, "samples": [SAMPLE]},
        ]
    ),
    JSON,
    st.randoms(),
)
def test_any_value_in_any_place_is_imported_or_refused(tmp_path_factory, document, value, random):
    document, project = json.loads(json.dumps(document)), Project(tmp_path_factory.mktemp("fuzz"))
    holders = [document]
    for holder in holders:
        holders += [
            part
            for part in (holder.values() if isinstance(holder, dict) else holder)
            if isinstance(part, dict | list) and part
        ]
    holder = random.choice(holders)
    holder[random.choice(list(holder)) if isinstance(holder, dict) else 0] = value
    try:
        (run,) = import_runs([write(project.root / "in.json", document)], project.runs)
    except DaoError:
        assert list(project.runs.iterdir()) == []
    else:
        assert run.damage() == [] and RunReader(run, WITH_GOLD).attempt(run.task_ids[0]).damage is None
        round_trip(project, run)


def test_the_example_adapter_plugs_in_through_its_entry_point(project):
    example = ROOT / "examples/adapter"
    points = tomllib.loads((example / "pyproject.toml").read_text())["project"]["entry-points"]["dao.adapters"]
    write(project.root / "lib/x-1.dist-info/METADATA", "Name: x\nVersion: 1\n")
    write(
        project.root / "lib/x-1.dist-info/entry_points.txt",
        "[dao.adapters]\n" + "".join(f"{name} = {target}\n" for name, target in points.items()),
    )
    write(project.root / "lib/chat_lines.py", (example / "chat_lines.py").read_text())
    rows = [{"id": f"q{n}", "question": "?", "reply": "```csv\na,b\n1,2\n```", "correct": n == 1} for n in (1, 2)]
    write(project.root / "bot.jsonl", "\n".join(map(json.dumps, rows)))
    env = {"PYTHONPATH": str(project.root / "lib")}
    assert (
        "Imported bot: 2 tasks. Its source scored it: correct 0.50."
        in project.dao("import", "bot.jsonl", env=env).stdout
    )
    assert project.trace("q1", "bot")["answer"] == {"columns": ["a", "b"], "rows": [["1", "2"]]}
    write(project.root / "bot.jsonl", json.dumps(rows[0]) + "\n{}")
    assert "adapter chat-lines (KeyError: 'question')" in project.dao("import", "bot.jsonl", env=env, status=2).stderr
    assert [path.name for path in project.runs.iterdir()] == ["bot"]


@pytest.mark.parametrize("tool", ["execute_sql", "mark_task_complete"])
def test_talk_before_a_last_tool_call_is_an_answer_only_if_that_ends_the_task(project, tool):
    query = {"tool_call_id": "1", "function_name": tool, "arguments": {}}
    steps = {"source": "agent", "message": "One more query."}, {"source": "agent", "message": "", "tool_calls": [query]}
    (run,) = import_runs([write(project.root / "t.json", trajectory(*steps))], project.runs, None)
    assert figures(run, "execution_success") == {"t": (tool != "execute_sql",)}


def test_one_folder_takes_one_runs_export(looped):
    export_atif(looped.open(), looped.root / "out")
    export_atif(looped.open(), looped.root / "out")
    with pytest.raises(DaoError, match="exported from another run"):
        export_atif(looped.open("other"), looped.root / "out")
