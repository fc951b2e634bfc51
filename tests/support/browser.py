"""Real headless Chromium, which can reach loopback and nothing else."""

import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

MARKUP = "</script><img src=x onerror=alert(1)><!--"

_QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


@contextmanager
def launched():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "these tests need chromium on the PATH"
    with sync_playwright() as playwright:
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[*_QUIET.split(), no_names])


@pytest.fixture(scope="module")
def chromium():
    expect.set_options(timeout=60_000)
    with launched() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    """It fails the test if a script throws, the policy blocks anything, or the web is asked."""
    page, trouble = chromium.new_page(viewport={"width": 1280, "height": 860}), []
    page.set_default_timeout(60_000)
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("console", lambda said: "Security Policy" in said.text and trouble.append(said.text))
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    page.on("request", lambda asked: asked.url.startswith(local) or trouble.append(asked.url))
    yield page
    page.close()
    assert trouble == []


def caption(page):
    return page.locator(".caption h2")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def address_of(running):
    running.until_said("Open http")
    return re.search(r"http://\S+", running.said())[0]
