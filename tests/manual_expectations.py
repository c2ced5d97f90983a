"""What each command of the manual must print and write, where its page shows no output.

The figures follow from tests/loop.py: of 24 tasks, r has 2 right, other 20, and r's guided rerun 11.
"""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.loop import SECRET_GOLD


@dataclass
class Expected:
    prints: list[str]
    """Each is part of a line of stdout, and they come in this order. `…` stands for any text."""
    writes: dict[str, str] = field(default_factory=dict)
    """For each glob, the command must write a file that holds this text."""
    leaves: Callable | None = None
    """Given the project's folder, it is true."""


def zip_holds_gold(root):
    with zipfile.ZipFile(root / "proof.zip") as bundle:
        assert any(name.endswith("index.html") for name in bundle.namelist())
        return any(SECRET_GOLD.encode() in bundle.read(name) for name in bundle.namelist())


NEW_RUN, STEER = "runs/2*Z*", "Keep every row that ties."
BETTER = "On 24 paired tasks, other scored 0.833 and r 0.083: a difference of +0.750 … 18 improved, 0 regressed"
COMPARED = Expected(["other (B) against r (A): better", BETTER, "task_5 0.00 1.00 +1.00 Wrong value"])
NONE_WORSE = Expected(["From r to other, 0 of 24 paired tasks regressed.", BETTER, "Read as “regressions”"])
HELPED = ["the guidance helped on these tasks", "24 tasks of r went from 0.083 to 0.458. … the difference is +0.391"]
GATE = ["## Gate: other passed", "Score **0.833** on 24 tasks", BETTER]
GATE_RECEIPT = {"runs/other/decisions/runs/gate-*.receipt.json": "sha256:"}
PACKED = ["r scored 0.083 on 24 tasks", BETTER, "It doesn't allow", "Root digest: sha256:"]
INTACT = "Intact: nothing has changed"
IMPORTED = Expected(
    ["Imported sums-r1: 4 tasks. Its source scored it: match 0.67.", "Imported sums-r2: 4 tasks."],
    {"runs/sums-r1/import.json": "match", "runs/sums-r2/*/trace.json": "steps"},
)
JFK_IS_RIGHT = ["leave from JFK?", "Score 1.00", "= equal 256"]
JFK_FILES = {f"{NEW_RUN}/task_1/prediction.csv": "256", f"{NEW_RUN}/evaluation/task_1.json": "matches gold"}

EXPECTED = {
    # Scoring and looking
    "dao build --runs path/to/runs --evaluate --dataset path/to/dataset": Expected(
        ["Built 5 runs and 120 tasks.", "Open file://…/artifacts/site/index.html"],
        {"runs/other/evaluation.json": "penalty"},
        # The README's `dao report` may have built these pages already, and then they are not written again.
        leaves=lambda root: "0.83" in (root / "artifacts/site/runs/other/index.html").read_text("utf-8"),
    ),
    "dao rerun plan draft --advice": Expected(
        ["copy the spelling"], {"runs/draft/rerun_plans.json": "copy the spelling"}
    ),
    "dao explain RUN --replay": Expected(["a repair was found and run for", "Wrong value"]),
    "dao runs --runs path/to/runs": Expected(
        ["other 24 20 0.83", "r 24 2 0.08", "r-plan-1 24 11 0.46", "r-plan-1-control 24 2 0.08"]
    ),
    "dao show RUN --runs path/to/runs": Expected(
        ["r scores 0.08 on 24 tasks", "task_12 0.00 The answer is 0 where gold has 112.", "task_24 1.00"]
    ),
    "dao show RUN task_24 --runs path/to/runs": Expected(
        ["What is entry task_24?", "Score 1.00", "= equal 124", "Step 1: answer"]
    ),
    "dao serve": Expected(["Serving http://"], {"served.html": "r-plan-1-control"}),
    "dao mcp --solve --dataset /path/to/dataset --runs /path/to/runs": Expected(
        ["list_tasks", "start_task", "answer", "finish_run"]
    ),
    "dao run examples/langgraph/flights_agent.py:graph --dataset examples/langgraph/questions.csv": Expected(
        ["Score 1.00 (answer metric)", "It gives “256” as its answer."], {f"{NEW_RUN}/jfk/trace.json": "left from JFK"}
    ),
    "dao build": Expected(["Open "], {"artifacts/site/runs/2*Z*/tasks/jfk.html": "256 flights left from JFK."}),
    # Other tools' traces
    "dao import logs/": IMPORTED,
    "dao export RUN --format atif --out DIR": Expected(
        ["Wrote 24 files of ATIF"], {"bench/**/*task_24*.json": '"schema_version": "ATIF'}
    ),
    # Running
    "dao run examples/agents/your-model.yaml --dataset examples/nycflights --detach": Expected(
        ["Running in the background: "], {f"{NEW_RUN}/run_manifest.json": '"status": "running"'}
    ),
    "dao cancel latest": Expected(["is stopped."], {f"{NEW_RUN}/run_manifest.json": '"status": "stopped"'}),
    "dao resume latest": Expected(JFK_IS_RIGHT, JFK_FILES | {f"{NEW_RUN}/run_events.jsonl": "run_resumed"}),
    "dao run examples/agents/own-agent.yaml --dataset examples/nycflights": Expected(
        JFK_IS_RIGHT, JFK_FILES | {f"{NEW_RUN}/run_config.json": "row-counter"}
    ),
    "dao run examples/agents/planner.yaml --dataset examples/nycflights --limit 2 --guided": Expected(
        ["scores 1.00 on 2 tasks"], JFK_FILES | {f"{NEW_RUN}/task_2/intervention.json": "timeout"}
    ),
    "dao run agent.yaml --dataset DIR --scheduler tcp://SCHEDULER:8786": Expected(["Usage: dao run", "--scheduler"]),
    "dao init my-project": Expected(
        ["Wrote my-project/agent.yaml"],
        {
            "my-project/agent.yaml": "MODEL_NAME",
            "my-project/.mcp.json": "mcpServers",
            "my-project/.github/workflows/dao.yml": "dao gate",
        },
    ),
    # Comparing and asking
    "dao compare old new": COMPARED,
    "dao compare old new --task task_17": Expected(
        ["task_17 scored 0.00 in r and 1.00 in other. … part at step 1", "≠ different 117 (A: 0)"]
    ),
    "dao compare a1,a2,a3 b1,b2,b3": Expected(
        ["other (B) against r,r-plan-1-control (A)", "other scored 0.833 and r,r-plan-1-control 0.083"]
    ),
    "dao compare base v1 v2 v3": Expected(
        [BETTER, "r-plan-1 scored 0.458 and r 0.083", "r-plan-1-control scored 0.083 and r 0.083"]
    ),
    "dao ask wich ones got worse --run NEW --against OLD": NONE_WORSE,
    "dao ask why did task 12 fail? --run RUN": Expected(
        ["task_12 scores 0.00", "The answer is 0 where gold has 112.", "evaluation/task_12.json /diagnosis"]
    ),
    "dao ask did the guidance help? --run RUN --cohort": Expected([*HELPED, "Sources:"]),
    # Review and reruns
    "dao review list RUN task_12": Expected(["task_12 1 answer", "There are no notes yet."]),
    f"dao review add RUN task_12 --step 1 --note LIMIT drops a tie --steer {STEER}": Expected(
        ["Added note-3 to task_12."], {"runs/r/checkpoint_annotations.json": "LIMIT drops a tie"}
    ),
    "dao rerun plan RUN": Expected(
        ["plan-2: draft; 1 task", f"task_12 note-3 {STEER}"], {"runs/r/rerun_plans.json": STEER}
    ),
    "dao rerun approve RUN": Expected(["plan-2: approved; 1 task"], {"runs/r/rerun_plans.json": '"approved"'}),
    "dao rerun run RUN --control": Expected(
        ["r-plan-2 1 0 0.00 … guided rerun of r", "r-plan-2-control 1 0 0.00 … control rerun of r"],
        {"runs/r-plan-2/task_12/trace.json": STEER, "runs/r-plan-2-control/task_12/trace.json": "entry task_12"},
        lambda root: STEER not in (root / "runs/r-plan-2-control/task_12/trace.json").read_text("utf-8"),
    ),
    "dao cohort RUN": Expected([*HELPED, "task_2 plan-1 0.00 0.00 1.00", "task_12 plan-2 0.00 0.00 0.00"]),
    # Evidence
    "dao pack RUN": Expected(PACKED, {"runs/r/evidence_pack.md": "0.083", "runs/r/evidence_pack.json": "sha256:"}),
    "dao pack RUN --zip proof.zip --hide-gold": Expected(
        [*PACKED, "Wrote proof.zip.", "Withheld"], leaves=lambda root: not zip_holds_gold(root)
    ),
    "dao verify proof.zip --expect sha256:…": Expected([INTACT, "rescored 0 tasks and recomputed 6 claims"]),
    # Decisions
    "dao gate NEW --baseline OLD --min-score 0.6 --max-regressions 2 --summary $GITHUB_STEP_SUMMARY": Expected(
        GATE, GATE_RECEIPT | {"summary.md": GATE[0]}
    ),
    "dao triage RUN --model NAME": Expected(
        ["misread-question (22) task_1 1.5 90% rerun (plan-2)", "Made 66 calls."],
        {"runs/r/decisions/triage.json": "task_22", "runs/r/rerun_plans.json": "plan-2"},
    ),
    "dao decide bind plan-screening --model NAME > screen.yaml": Expected(
        ["kind: DecisionBinding", "id: plan-screening", "model: NAME"]
    ),
    "dao run planner.yaml --dataset DIR --guided --screen screen.yaml --auto-approve": Expected(
        [f"The answer is 1 where gold has {SECRET_GOLD}."], {f"{NEW_RUN}/task_1/intervention.json": '"policy"'}
    ),
    "dao decide sensitivity --run RUN --ruleset triage --threshold unlikely-to-help=0.7 --min-confidence cause=0.8": (
        Expected(["22 stored results of triage; 0 calls made.", "unlikely-to-help=0.7 0 22 0 0", "cause=0.8 0 22 0 0"])
    ),
    "dao decide calibrate RUN…": Expected(["guidance-helps 1.0.0 served-model 21 0.429"]),
    "dao decide show plan-is-sound > decisions/definitions/mine.yaml": Expected(
        ["kind: DecisionDefinition", "id: plan-is-sound"]
    ),
    "dao decide show plan-screening > decisions/rulesets/mine.yaml": Expected(
        ["kind: DecisionRuleset", "id: plan-screening"]
    ),
    "dao decide pin --write decisions": Expected(
        ["my-is-sound 1.0.0 sha256:", "my-screening 1.0.0 sha256:"], {"decisions/rulesets/mine.yaml": "my-is-sound"}
    ),
    "dao decide validate decisions": Expected(["2 artifacts, 0 problems."]),
    "dao decide bind MY-RULESET --model NAME > decisions/bindings/mine.yaml": Expected(
        ["kind: DecisionBinding", "id: my-screening", "model: NAME"]
    ),
    "dao decide run --binding decisions/bindings/mine.yaml --input input.json": Expected(
        ['"approve": completed', "sound 0.9 … success served-model", ": 1 call."],
        {"decisions/runs/*.receipt.json": "sha256:"},
    ),
}
