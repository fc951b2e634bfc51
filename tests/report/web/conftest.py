from pathlib import Path

import pytest

from tests.support.browser import address_of, chromium, page  # noqa: F401


@pytest.fixture
def shared(rwars, page):  # noqa: F811
    """Opens a folder as the file that `--html` writes."""

    def shared(folder="out", place="", *flags):
        assert rwars("view", folder, "--html", f"{folder}.html", *flags).code == 0
        page.goto("about:blank")  # Else the same file at another place would not be loaded again.
        page.goto(f"{Path(f'{folder}.html').absolute().as_uri()}#{place}")

    return shared


@pytest.fixture
def served(rwars, page, waits):  # noqa: F811
    """Starts a command that serves a page, opens that page, and gives the process."""
    waits.for_the_page = 60  # A busy machine's page asks late.

    def served(*arguments):
        running = rwars.start(*arguments)
        page.goto(address_of(running))
        return running

    return served
