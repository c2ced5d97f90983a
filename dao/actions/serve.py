"""`dao serve`: builds the site again and again, and serves it on loopback with a script that shows each change."""

import threading
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from dao.errors import DaoError
from dao.progress import OnlyWarnings, Progress
from dao.reading.disclosure import WITH_GOLD
from dao.site.build import SiteOptions, build_site
from dao.store.runs import find_runs, select_runs

_HOST = "127.0.0.1"
_PAUSE_SECONDS = 0.5


def serve(
    references: Sequence[str],
    runs_dir: Path,
    options: SiteOptions,
    port: int,
    progress: Progress,
    ready: Callable[[str], None],
) -> None:
    """Goes on until it is interrupted. A build that fails leaves the last good site up."""
    quiet = OnlyWarnings(cache(progress.warn))  # Each warning once, not at every build.

    def build(asked: SiteOptions) -> None:
        build_site(select_runs(references, runs_dir) if references else find_runs(runs_dir, quiet), asked, quiet)

    try:
        server = ThreadingHTTPServer((_HOST, port), partial(_PageHandler, directory=str(options.out)))
    except OSError as error:
        raise DaoError(f"Port {port} can't be used ({error.strerror}). Give --port another, or 0 for any.") from None
    with server:
        build(options)
        # Gold was asked for only at the start: if another build hides it, it stays hidden.
        options = replace(options, disclosure=None) if options.disclosure is WITH_GOLD else options
        threading.Thread(target=server.serve_forever, daemon=True).start()
        ready(f"http://{_HOST}:{server.server_port}/")
        took = 0.0
        while True:
            time.sleep(max(_PAUSE_SECONDS, took))  # At most half a core, however large the runs.
            started = time.monotonic()
            try:
                build(options)
            except (DaoError, OSError) as error:
                quiet.warn(f"The site was not rebuilt. {error}")
            took = time.monotonic() - started


class _PageHandler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        self._answer(with_body=True)

    def do_HEAD(self) -> None:
        self._answer(with_body=False)

    def _answer(self, with_body: bool) -> None:
        address = unquote(urlsplit(self.path).path)
        # Another site could reach this port under a name of its own, and the pages may hold gold.
        if self.headers.get("Host", "").rpartition(":")[0].lower() not in (_HOST, "localhost"):
            self.send_error(HTTPStatus.MISDIRECTED_REQUEST)
            return
        path = Path(self.translate_path(self.path)) / ("index.html" if address.endswith("/") else "")
        try:
            content = None if "/." in address else path.read_bytes()
        except (OSError, ValueError):
            content = None
        if content is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        version = f"{zlib.crc32(content):x}"
        if path.suffix == ".html":
            content = content.replace(b"default-src 'none';", b"default-src 'none'; connect-src 'self';", 1)
            start, end, rest = content.rpartition(b"</body>")
            content = start + f'<script src="/assets/live.js" data-version="{version}"></script>'.encode() + end + rest
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "no-cache")
        # Or another site could load a script that holds diagnoses, or frame a page.
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.send_header("X-Frame-Options", "SAMEORIGIN")
        self.send_header("ETag", f'"{version}"')
        self.end_headers()
        self.wfile.write(content if with_body else b"")

    def log_message(self, format: str, *arguments: object) -> None:
        pass
