import gc
import multiprocessing
import os
import shutil
import signal
import socket
import sys
from copy import deepcopy
from math import inf

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from robotwars_agents.waits import WAITS, Waits  # noqa: E402
from tests.support.command import Command, set_waits, start_fork_server  # noqa: E402
from tests.support.provider import Provider  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and the tests that send one would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)

KEY = "sk-test-0123456789abcdef"


def pytest_collection(session):
    if not session.config.pluginmanager.has_plugin("dsession"):  # xdist's controller runs no test.
        start_fork_server()
    gc.set_threshold(100_000)  # Sweeping all that LiteLLM and LangChain import is slow.


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty working folder, and none of the developer's keys, endpoints or collectors."""
    for name in list(os.environ):
        mine = name.startswith(("OTEL_", "RWARS_", "LANGSMITH_", "LANGCHAIN_"))
        if (
            mine
            or name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
            or name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL", "_AUTH_TOKEN"))
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("RWARS_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))  # A user's file adds its folder.
    return folder


@pytest.fixture(autouse=True)
def waits():
    """Set its fields to shorten a wait, here and in each command that `rwars` then starts.

    Trials of advice take seconds, so a test gets only a token few unless it asks for them.
    """
    set_waits(Waits(first_back_off=0.02, luck_worth_a_process=inf, trial_steps_for_a_decision=1))
    return WAITS


@pytest.fixture
def real_trials(waits):
    waits.trial_steps_for_a_decision = Waits().trial_steps_for_a_decision


@pytest.fixture
def write(home):
    def write(name, content):
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path.relative_to(home)

    return write


@pytest.fixture(scope="module")
def _made_once():
    return {}


@pytest.fixture
def once(_made_once, home, tmp_path_factory):
    """Shares a costly set-up among a module's tests, whichever of them runs first.

    `once(make)` calls `make` in the first. Each later one gets its own copy of what that returned
    and of the working folder, but has a new `provider` that has had no calls.
    """

    def once(make):
        if make.__code__ in _made_once:
            made, kept = _made_once[make.__code__]
            shutil.copytree(kept, home, symlinks=True, dirs_exist_ok=True)
        else:
            made, kept = make(), tmp_path_factory.mktemp("once")
            shutil.copytree(home, kept, symlinks=True, dirs_exist_ok=True)
            _made_once[make.__code__] = made, kept
        return deepcopy(made)

    return once


@pytest.fixture
def rwars(home, tmp_path):
    yield Command(home, tmp_path / "logs")
    for left in multiprocessing.active_children():  # After a failure, pytest would wait for it.
        left.kill()


@pytest.fixture
def provider(rwars, monkeypatch):
    """A loopback server that `openai/…` reaches."""
    server = Provider()
    for name, value in {"OPENAI_API_BASE": f"{server.url}/v1", "OPENAI_API_KEY": KEY}.items():
        rwars.env[name] = value
        monkeypatch.setenv(name, value)
    server.key = KEY
    yield server
    server.close()


@pytest.fixture
def sdks(rwars, provider):
    """Points the providers' own SDKs at the loopback server, with their uploads switched off."""
    provider.script = lambda call: "STAY"
    provider.keep_connections_open()
    rwars.env |= {
        "OPENAI_BASE_URL": f"{provider.url}/v1",
        "ANTHROPIC_BASE_URL": provider.url,
        "ANTHROPIC_API_KEY": provider.key,
        "OPENAI_AGENTS_DISABLE_TRACING": "1",
    }


@pytest.fixture
def match(write, provider):
    """Arguments for a short match of three warriors on the loopback provider."""
    for name in ("ann", "bob", "cy"):
        write(f"team/{name}.md", f"---\nmodel: openai/gpt-4o-mini\n---\nYou are {name}.")

    def arguments(*more, turns=4, out="out"):
        return "run", "-w", "team", "--seed", 7, "--max-turns", turns, "--out", out, "--json", *more

    return arguments


@pytest.fixture
def closed_port():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
