"""Real PostgreSQL and MariaDB servers, on loopback and with their data in a temporary folder."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy

PASSWORD = "Tr0ub4dor-horse"
_FOLDERS = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])
# PostgreSQL refuses to run as root.
_USER = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}


def program(name):
    return shutil.which(name, path=_FOLDERS)


@dataclass
class Server:
    scheme: str
    port: int
    owner: str
    home: str
    """A database that is always there."""
    process: subprocess.Popen

    def url(self, database, user=None, password=PASSWORD):
        return f"{self.scheme}://{user or self.owner}:{password}@127.0.0.1:{self.port}/{database}"

    def run(self, sql, database=None):
        """As the owner. Gives the rows, if there are any."""
        url = self.url(database or self.home).replace("mysql:", "mysql+pymysql:")
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, isolation_level="AUTOCOMMIT")
        with engine.connect() as connection:
            result = connection.exec_driver_sql(sql, execution_options={"no_parameters": True})
            return [*map(tuple, result)] if result.returns_rows else None

    def create(self, database, statements):
        """Gives its URL."""
        self.run(f"CREATE DATABASE {database}")
        for statement in statements:
            self.run(statement, database)
        return self.url(database)

    def load(self, script):
        """A dump, through MariaDB's own client."""
        options = ["--no-defaults", "-h127.0.0.1", f"-P{self.port}", f"-u{self.owner}", f"-p{PASSWORD}"]
        subprocess.run([program("mariadb"), *options], input=script, check=True)

    def stop(self):
        self.process.send_signal(signal.SIGQUIT if self.scheme == "postgresql" else signal.SIGKILL)
        self.process.wait()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _folder():
    with tempfile.TemporaryDirectory(prefix="dao-server-") as folder:
        if _USER:
            shutil.chown(folder, **_USER)
        yield Path(folder)


@contextmanager
def _serving(scheme, port, owner, home, command, folder):
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, cwd=folder, **_USER) as one,
    ):
        server, deadline = Server(scheme, port, owner, home, one), time.monotonic() + 60
        try:
            while True:
                try:
                    server.run("SELECT 1")
                    break
                except sqlalchemy.exc.OperationalError:
                    assert one.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
                    time.sleep(0.05)
            yield server
        finally:
            server.stop()


@contextmanager
def postgresql():
    with _folder() as folder:
        (folder / "password").write_text(PASSWORD)
        options = ["--no-sync", "--no-locale", "-Eutf8", "-Uowner", "-Apassword", "--pwfile=password"]
        subprocess.run([program("initdb"), *options, "data"], cwd=folder, check=True, capture_output=True, **_USER)
        port, settings = _free_port(), ["-cfsync=off", "-cunix_socket_directories=", "-clisten_addresses=127.0.0.1"]
        command = [program("postgres"), "-Ddata", f"-p{port}", *settings]
        with _serving("postgresql", port, "owner", "postgres", command, folder) as server:
            yield server


@contextmanager
def mariadb():
    with _folder() as folder:
        # The dump of Spider was made on macOS, where the letter case of a table's name doesn't count.
        settings = ["--no-defaults", f"--datadir={folder}/data", "--lower-case-table-names=1", "--skip-name-resolve"]
        settings += ["--innodb-log-file-size=4M", "--innodb-flush-method=nosync", "--skip-sync-frm"]
        subprocess.run([program("mariadb-install-db"), *settings], cwd=folder, check=True, capture_output=True, **_USER)
        owner = f"owner@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'"
        (folder / "start.sql").write_text(f"GRANT ALL ON *.* TO {owner} WITH GRANT OPTION;\n")
        port = _free_port()
        settings += [f"--port={port}", "--bind-address=127.0.0.1", "--socket=socket", f"--init-file={folder}/start.sql"]
        with _serving("mysql", port, "owner", "mysql", [program("mariadbd"), *settings], folder) as server:
            yield server
