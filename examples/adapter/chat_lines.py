"""An adapter for `dao import`: a .jsonl file with {"id", "question", "reply", "correct"} on each line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def read(path: Path) -> Iterator[dict[str, Any]]:
    if path.suffix != ".jsonl":
        return
    for line in filter(str.strip, path.read_text("utf-8-sig").splitlines()):
        row = json.loads(line)
        yield {
            "schema_version": "ATIF-v1.7",
            "agent": {"name": path.stem, "version": "1"},
            "steps": [
                {"step_id": 1, "source": "user", "message": row["question"]},
                {"step_id": 2, "source": "agent", "message": row["reply"]},
            ],
            "extra": {"dao": {"task_id": row["id"], "scores": {"correct": row["correct"]}}},
        }
