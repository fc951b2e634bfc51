"""Serves one site on loopback, from threads of its own. It never reads a path from a request."""

import json
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.files.lock import is_locked
from robotwars_agents.match.record import EVALUATION_FILE, IMPROVEMENT_FILE, LEAGUE_FILE, has_lines
from robotwars_agents.report.web.document import document
from robotwars_agents.report.web.folder_site import FolderSite
from robotwars_agents.report.web.frames import Object
from robotwars_agents.report.web.match_site import MatchSite
from robotwars_agents.report.web.site import Site
from robotwars_agents.review.kept import OnReview, review_match, unwatched


def site_of(folder: Path, on_review: OnReview = unwatched) -> Site:
    """The site for whatever the folder holds, now or later."""
    return FolderSite(folder, _site_of_run, on_review)


def _site_of_run(folder: Path, on_review: OnReview) -> Site:
    """The site for the run that the folder holds now, once that has been reviewed."""
    if has_lines(folder / LEAGUE_FILE):
        from robotwars_agents.report.web.league_site import LeagueSite  # A match needs no NumPy.

        return LeagueSite(folder, site_of)
    if not (has_lines(folder / IMPROVEMENT_FILE) or has_lines(folder / EVALUATION_FILE)):
        if not is_locked(folder):
            review_match(folder, on_review)
        return MatchSite(folder)
    from robotwars_agents.report.web.report_site import ReportSite  # A match needs no NumPy.

    return ReportSite(folder, on_review)


_LONGEST_ANSWER = 100_000  # bytes, with room for the longest speech and free text
_POLLED = "/report", "/reel"  # A script asks for these, and a person for any other path.
_NO_RUN = "There is no such run. Its folder may have been deleted or moved."
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingHTTPServer):
    """The page's server. It binds at once, so that a busy port is refused before play begins."""

    site: Site

    def __init__(self, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            why = getattr(error, "strerror", None) or "there is no such port"
            raise InputError(f"port {port}: {why}; choose another, or leave it out") from None
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}/"
        self.id = secrets.token_hex(8)  # It tells a page when a new command has taken the port.
        self.poll_answered = threading.Event()
        self._context = copy_context()

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would look our name up in the DNS.

    def finish_request(self, request: Any, client_address: Any) -> None:
        """Handles a request in the command's context, so that the page's commands keep `--game`."""
        self._context.copy().run(super().finish_request, request, client_address)

    def handle_error(self, request: object, client_address: object) -> None:
        """Ignores an OSError, as from a browser that went away, and raises any other error."""
        with suppress(OSError):
            raise

    @contextmanager
    def serving(self, site: Site) -> Iterator[None]:
        self.site = site
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()

    def wait_for_a_poll(self, seconds: float) -> None:
        """Waits until a page has asked for news, from now on, and has been sent all of it."""
        self.poll_answered = threading.Event()  # A poll that is under way sets the old one.
        self.poll_answered.wait(seconds)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60
    _site_id = ""

    def do_GET(self) -> None:
        if not self._check_origin():
            return
        poll_answered = self.server.poll_answered
        address = urlsplit(self.path)
        pairs = parse_qsl(address.query)
        query = dict(pairs)
        try:
            site = self._site([value for key, value in pairs if key == "run"])
            if not site:
                self._refuse(address.path, HTTPStatus.NOT_FOUND, _NO_RUN)
                return
            self._site_id = site.id
            if address.path == "/":
                data = site.initial_data() | {"server": self._id}
                self._send(HTTPStatus.OK, document(data), "text/html")
            elif update := self._update(site, address.path, query):
                self._json(HTTPStatus.OK, update)
                poll_answered.set()
            else:
                self._refuse(address.path, HTTPStatus.NOT_FOUND, "There is no such page.")
        except (BadRecord, InputError) as error:
            self._refuse(address.path, HTTPStatus.UNPROCESSABLE_ENTITY, str(error))

    def do_POST(self) -> None:
        if not self._check_origin():
            return
        try:
            size = int(self.headers.get("Content-Length", ""))
            # Another site cannot send JSON without a CORS preflight, which is always refused.
            is_json = self.headers.get_content_type() == "application/json"
            if not (self.path == "/answer" and is_json and 0 <= size <= _LONGEST_ANSWER):
                raise ValueError
            answer = json.loads(self.rfile.read(size))
            is_taken = self.server.site.answer(answer["number"], str(answer["reply"]))
        except (ValueError, LookupError, TypeError, RecursionError):
            self._json(HTTPStatus.BAD_REQUEST, "that is not an answer")
        else:
            self._json(HTTPStatus.OK if is_taken else HTTPStatus.CONFLICT, is_taken)

    def log_message(self, format: str, *args: object) -> None:
        pass

    @property
    def _id(self) -> str:
        """Which command answers, and for which run. A page starts afresh when that changes."""
        return self.server.id + self._site_id

    def _site(self, runs: list[str]) -> Site | None:
        """The site that these names lead to. A league in a list of runs has runs of its own."""
        site = self.server.site.current()
        for run in runs:
            part = site.part(run) if site else None
            site = part.current() if part else None
        return site

    def _refuse(self, path: str, status: HTTPStatus, why: str) -> None:
        """Says why there is nothing to send: as JSON to a script, and to a person as a page."""
        if path in _POLLED:
            self._json(status, why)
        else:
            data = {"kind": "problem", "why": why, "link_text": self.server.site.link_text}
            self._send(status, document(data), "text/html")

    def _update(self, site: Site, path: str, query: dict[str, str]) -> Object | None:
        """The frames or the report that a page polls for. None if the request is for neither."""
        if path == "/report":
            return site.report(query.get("version", ""))
        frame = query.get("frame", "0")
        # A page that another command served, such as the one before a resume, starts afresh.
        if query.get("server", self._id) != self._id:
            frame = "0"
        if path == "/reel" and frame.isdecimal() and len(frame) < 10:
            return site.frames(query.get("match", ""), int(frame), is_whole="whole" in query)
        return None

    def _check_origin(self) -> bool:
        """Says whether the request's Host and Origin are ours, and refuses it if they are not.

        Any other would be DNS rebinding or another site.
        """
        port = "" if self.server.port == 80 else f":{self.server.port}"
        hosts = self.headers.get_all("Host", [])
        origins = self.headers.get_all("Origin", [])
        is_local = hosts in ([f"127.0.0.1{port}"], [f"localhost{port}"])
        if is_local and origins in ([], [f"http://{hosts[0]}"]):
            return True
        self._json(HTTPStatus.FORBIDDEN, f"this page is served only as {self.server.url}")
        return False

    def _json(self, status: HTTPStatus, value: object) -> None:
        self._send(status, json.dumps(value, separators=(",", ":")).encode(), "application/json")

    def _send(self, status: HTTPStatus, body: bytes, kind: str) -> None:
        self.send_response(status)
        headers = _HEADERS | {
            "Content-Type": f"{kind}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Server-Id": self._id,
        }
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
