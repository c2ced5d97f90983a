"""`dao` as a real process, forked from one that has made the slow imports. That saves two seconds a start."""

import multiprocessing
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("dao.cli.main", "dao.cli.printing", "dao.actions.run", "dao.actions.pack", "dao.ask.answering"),
        *("dao.execution.builtin", "dao.models.openai_chat", "dao.actions.triage", "dao.actions.gate"),
        *("openai.resources.chat", "scipy.special", "jsonschema", "rich.console", "rich.table", __name__),
        *("dao.actions.report", "dao.evaluation.queries", "dao.sql.differences", "dao.explaining.task"),
        *("httpcore2", "anyio._backends._asyncio", "sqlglot.dialects.sqlite", "dao.site.later_jobs"),
    ]
)


class Forked:
    """As much of subprocess.Popen as the tests use."""

    def __init__(self, arguments, cwd, env):
        pipes = [_FORKS.Pipe(duplex=False) for _ in range(2)]
        self._process = _FORKS.Process(target=_become_dao, args=(arguments, cwd, dict(env), [end for _, end in pipes]))
        self._process.start()
        self.pid = self._process.pid
        self.stdout, self.stderr = (os.fdopen(os.dup(end.fileno()), encoding="utf-8") for end, _ in pipes)
        for end in (end for pipe in pipes for end in pipe):
            end.close()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=300):
        self._process.join(timeout)
        assert self.returncode is not None, "dao did not end"
        return self.returncode

    def communicate(self, timeout=300):
        with ThreadPoolExecutor(2) as readers:
            texts = [readers.submit(stream.read) for stream in (self.stdout, self.stderr)]
            try:
                self.wait(timeout)
            finally:
                self.kill()
            return tuple(text.result() for text in texts)

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stdout.close()
        self.stderr.close()
        self.wait()


def _become_dao(arguments, cwd, env, outputs):
    from dao.cli.main import main

    for number, end in enumerate(outputs, 1):
        os.dup2(end.fileno(), number)
        end.close()
    sys.stdout, sys.stderr = os.fdopen(1, "w", closefd=False), os.fdopen(2, "w", buffering=1, closefd=False)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = ["dao", *arguments]
    main()
