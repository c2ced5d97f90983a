"""The child's loop: one JSON request a line in, one JSON response a line out."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .database import ContextDatabase
from .documents import ContextFiles
from .frames import frame_of_result, frame_of_rows
from .limits import RefusalError, limit_resources
from .python_session import PythonSession
from .replay import Replayer


def main(context_folder: str, scratch_folder: str) -> None:
    context, scratch = Path(context_folder), Path(scratch_folder)
    # The protocol moves off the standard streams, which model-written code may read and print to.
    requests, responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    limit_resources()
    _enter_scratch(context, scratch)

    documents, database, has_database = ContextFiles(context), ContextDatabase(context, scratch), False

    def send(message: dict[str, Any]) -> None:
        responses.write(json.dumps(message, default=str).encode() + b"\n")
        responses.flush()

    def sql(query: str) -> object:
        """A task's own database is out of the sandbox's reach, so the parent runs the query."""
        if not has_database:
            return frame_of_result(database.execute(query))
        send({"query": query})
        if "error" in (reply := json.loads(requests.readline())):
            raise RefusalError(reply["error"])
        return frame_of_rows(reply["output"]["columns"], reply["output"]["data"])

    operations: dict[str, Callable[..., Any]] = {
        "read_doc": documents.read,
        "pdf_pages": documents.pdf_pages,
        "describe_data": database.describe,
        "execute_sql": database.preview,
        "whole_result": database.whole_result,
        "execute_python": PythonSession(sql).run,
        "replay": Replayer(sql).run,
    }
    for line in requests:
        operation, arguments, has_database = json.loads(line)
        try:
            response = {"output": operations[operation](**arguments)}
        except RefusalError as error:
            response = {"error": str(error), "output": error.output}
        except Exception as error:
            response = {"error": f"{type(error).__name__}: {error}"}
        send(response)


def _enter_scratch(context: Path, scratch: Path) -> None:
    """Work in a folder where the context's relative paths can be read and new files can be written."""
    os.environ.update(HOME=str(scratch), TMPDIR=str(scratch), OPENBLAS_NUM_THREADS="2")
    if sys.platform == "win32":  # Links need a privilege there.
        os.chdir(context if context.is_dir() else scratch)
        return
    work = scratch / "work"
    work.mkdir(exist_ok=True)
    for entry in context.iterdir() if context.is_dir() else ():
        if not os.path.lexists(work / entry.name):
            (work / entry.name).symlink_to(entry)
    os.chdir(work)
