"""Three browsers behind the four moves that a reader's place depends on."""

import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from urllib.request import Request, urlopen

from websockets.sync.client import connect

from tests.project import wait_for, write

# Firefox would look for updates and settings by itself.
_OFFLINE = {"network.proxy.type": 0, "network.dns.disabled": True, "network.connectivity-service.enabled": False}


class Playwright:
    def __init__(self, page):
        self.goto, self.evaluate = page.goto, page.evaluate
        self.resize = lambda width: page.set_viewport_size({"width": width, "height": 700})


class BiDi:
    """The standard protocol. Playwright needs a Firefox of its own making."""

    def __init__(self, connection):
        self._connection = connection
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._connection.send(json.dumps({"id": 1, "method": method, "params": params}))
        return json.loads(self._connection.recv(timeout=60))["result"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        script = {"expression": f"JSON.stringify(({expression}) ?? null)", "awaitPromise": False}
        return json.loads(self._send("script.evaluate", target={"context": self._tab}, **script)["result"]["value"])

    def resize(self, width):
        self._send("browsingContext.setViewport", context=self._tab, viewport={"width": width, "height": 700})


@contextmanager
def firefox(program, profile):
    write(profile / "user.js", "".join(f"user_pref({json.dumps(pair)[1:-1]});" for pair in _OFFLINE.items()))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None) as connection:
                yield BiDi(connection)
        finally:
            os.killpg(process.pid, signal.SIGKILL)


class WebDriver:
    def __init__(self, address):
        self._address = address
        self._address += "/session/" + self._send("session", {"capabilities": {}})["sessionId"]

    def _send(self, command, body):
        with urlopen(Request(f"{self._address}/{command}", json.dumps(body).encode()), timeout=60) as reply:
            return json.load(reply)["value"]

    def goto(self, url):
        self._send("url", {"url": url})

    def evaluate(self, expression):
        return self._send("execute/sync", {"script": f"return ({expression})", "args": []})

    def resize(self, width):
        self._send("window/rect", {"width": width, "height": 700})


@contextmanager
def webkit():
    """WebKitGTK, through its own driver. It needs a screen."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_up():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}"]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as driver:
        try:
            wait_for(is_up)
            yield WebDriver(f"http://127.0.0.1:{port}")
        finally:
            os.killpg(driver.pid, signal.SIGKILL)
