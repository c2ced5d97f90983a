import gc
import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from dao.errors import DaoError
from dao.progress import SILENT
from dao.tools.jail import choose_jail
from tests import servers
from tests.decisions.authored import answering
from tests.fake_endpoint import FakeEndpoint
from tests.loop import go_through_the_loop
from tests.project import Project

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")
gc.set_threshold(50_000)  # As `dao` sets it.


def need(available, reason):
    if available:
        return
    if os.environ.get("DAO_TESTS_MAY_NOT_SKIP"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own  # So that the workers fill one cache.
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it, and so would its children.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(shared / "cache"))
        patch.setenv("DAO_EXPLAIN_SECONDS", "0")  # It costs a second a run. The tests that are about it turn it on.
        patch.setenv("DAO_AUDIT_SECONDS", "0")
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setenv("TYPESAFE_BASE_URL", "unset")  # No test may reach the hosted default.
        for name in ("DAO_RUNS", "DAO_DATABASE", "FORCE_COLOR", "MODEL_API_URL", "MODEL_API_KEY", "TYPESAFE_API_KEY"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def reference():
    folder = os.environ.get("DAO_REFERENCE_DATA")
    need(folder and Path(folder, "kdd").is_dir(), "DAO_REFERENCE_DATA doesn't name the reference data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def bubblewrap():
    try:
        return choose_jail("required", [], SILENT)
    except DaoError as error:
        return need(False, str(error))


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    need(program, "Chromium is not on PATH")
    # Playwright's event loop would stay current in this thread and break asyncio.run, so tests get it through a thread.
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as thread:
        playwright = thread.submit(lambda: sync_playwright().start()).result()
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
        chromium = thread.submit(playwright.chromium.launch, executable_path=program, args=flags).result()
        yield lambda test: thread.submit(test, chromium).result()
        thread.submit(chromium.close).result()
        thread.submit(playwright.stop).result()


@pytest.fixture(scope="session")
def postgresql():
    need(servers.program("initdb"), "PostgreSQL's server is not installed")
    with servers.postgresql() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    need(servers.program("mariadbd") and servers.program("mariadb"), "MariaDB's server and client are not installed")
    with servers.mariadb() as server:
        yield server


@pytest.fixture
def open_folder():
    """One that a server's own user can read and write too."""
    with tempfile.TemporaryDirectory(prefix="dao-open-") as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def endpoint():
    with FakeEndpoint() as server:
        yield server


@pytest.fixture
def judge(endpoint, monkeypatch):
    """One loopback server that stands in for both back ends of a decision."""
    endpoint.replies = [answering()]
    monkeypatch.setenv("MODEL_API_URL", endpoint.url)
    monkeypatch.setenv("MODEL_API_KEY", "model-key-12345")
    monkeypatch.setenv("TYPESAFE_BASE_URL", endpoint.url.removesuffix("/v1"))
    monkeypatch.setenv("TYPESAFE_API_KEY", "typesafe-key-12345")
    return endpoint


@pytest.fixture(scope="session")
def _looped(tmp_path_factory):
    return go_through_the_loop(Project(tmp_path_factory.mktemp("loop")))


@pytest.fixture
def looped(_looped, tmp_path):
    """A copy of a project that has been through the whole loop, in another place than it was made in."""
    shutil.copytree(_looped.root, tmp_path, dirs_exist_ok=True)
    return Project(tmp_path)
