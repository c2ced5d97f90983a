"""The least that a command agent does: read the task, and leave prediction.csv and, if it likes, a trace.

It needs no model, and knows one trick: it counts the rows of a CSV file that hold an upper-case code from the question.
Put your own agent in the place of `solve`.
"""

import csv
import json
import os
import re
from pathlib import Path
from typing import Any


def solve(question: str, context: Path) -> tuple[list[list[Any]], list[dict[str, Any]]]:
    """The answer with its header first, and the steps in the starter kit's form."""
    codes, steps, matching = set(re.findall(r"\b[A-Z]{3}\b", question)), [], 0
    for path in sorted(context.glob("csv/*.csv"))[:1]:
        with path.open(encoding="utf-8", newline="") as file:
            matching = sum(codes <= set(row.values()) for row in csv.DictReader(file))
        steps.append(
            {
                "thought": "Count the rows that hold the question's codes.",
                "action": "count_rows",
                "action_input": {"file": path.name, "codes": sorted(codes)},
                "observation": {"ok": True, "content": {"rows": matching}},
            }
        )
    return [["count"], [matching]], steps


def main() -> None:
    task, output = Path(os.environ["DAO_TASK_DIR"]), Path(os.environ["DAO_OUTPUT_DIR"])
    config = json.loads(Path(os.environ["DAO_AGENT_CONFIG"]).read_bytes())  # config["model"] would hold your endpoint.
    question = json.loads((task / "task.json").read_bytes())["question"]
    print(f"{config['name']} is working on {task.name}")

    table, steps = solve(question, task / "context")
    with (output / "prediction.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(table)
    (output / "trace.json").write_text(json.dumps({"steps": steps}), "utf-8")


if __name__ == "__main__":
    main()
