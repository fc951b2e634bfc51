"""`view`, and opening the user's browser."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from robotwars_agents.cli.output import say, warn
from robotwars_agents.cli.results import show
from robotwars_agents.errors import InputError
from robotwars_agents.files.atomic import write_whole
from robotwars_agents.match.record import RUN_FILES
from robotwars_agents.report.terminal.progress import review_progress
from robotwars_agents.report.web.document import document
from robotwars_agents.report.web.server import Server, site_of
from robotwars_agents.report.web.site import Site


def view(folders: list[Path], html: Path | None, port: int) -> int:
    """Serves the page for these folders until Ctrl-C, or writes it to a file."""
    if html and html.suffix.lower() not in (".html", ".htm"):  # A typo could destroy a record.
        raise InputError(f"--html {html}: the name should end in .html")
    site = _site(folders)
    if html:
        _write_page(site, html)
        return 0
    site.initial_data()  # A damaged record is reported here, not in the browser.
    with Server(port) as server, server.serving(site):
        open_browser(server.url)
        serve_until_interrupted()
    return 0


def _write_page(site: Site, html: Path) -> None:
    data, packed = site.for_a_file(warn)
    page = document(data, packed)
    try:
        write_whole(html, [page])
    except OSError as error:
        raise InputError(f"--html {html}: cannot be written ({error.strerror})") from None
    say(f"Wrote {html} ({len(page) / 1e6:.1f} MB). It holds every prompt and reply.")


def _site(folders: list[Path]) -> Site:
    """The site for one run, or for a list of runs. A list is also printed, with any table."""
    if len(folders) == 1 and any((folders[0] / name).exists() for name in RUN_FILES):
        with review_progress() as on_review:
            return site_of(folders[0], on_review)
    from robotwars_agents.report.web.runs_site import RunsSite  # A match needs no NumPy.

    site = RunsSite(folders)
    show(None, site.overview(), as_json=False)
    return site


def open_browser(url: str) -> None:
    """Prints the address, and opens it if there is a desktop."""
    say(f"Open {url}")
    # With no desktop, Python would start a text browser in this terminal.
    desktop = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if desktop or sys.platform != "linux":
        # A child process opens it, so that what the browser prints stays off the terminal.
        code = f"import webbrowser; webbrowser.open({url!r})"
        subprocess.Popen(
            [sys.executable, "-I", "-c", code],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )


def serve_until_interrupted() -> None:
    """Waits for Ctrl-C."""
    with suppress(KeyboardInterrupt):
        say("The page is served until Ctrl-C.")
        threading.Event().wait()
