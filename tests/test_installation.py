"""The package as others get it: installed in a clean environment, and run from an empty folder."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support import coaching
from tests.support.own_games import first_action, listed_actions
from tests.support.shared import ROOT

pytestmark = pytest.mark.slow

PLAY = """
import robotwars_agents as rw
result = rw.play(max_turns=1)
print(result.status, *sorted(result.players), sum(p.invalid for p in result.players.values()))
"""
# It stands in for a person, who looks at the page and then ends `view` with Ctrl-C.
BROWSER = """
import signal, sys, urllib.request, psutil
page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1]).read()
print(b"<script" in page, file=open(__file__ + ".log", "a"))
if "view" in (command := psutil.Process().parent().parent()).cmdline():
    command.send_signal(signal.SIGINT)
"""
ROSTER = sorted(path.stem for path in (ROOT / "warriors").glob("[!_]*.md"))
# A block marked `shell` needs a checkout, a cluster or half an hour, and is not run.
SCRIPTS = {
    page.stem: "".join(blocks)
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S))
}


@pytest.fixture(scope="session")
def scripts(tmp_path_factory, worker_id):
    """The `bin` of an environment that has the wheel. The tests' workers share it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "installed"
    with FileLock(f"{folder}.lock"):
        if not (folder / "bin/rwars-agents").exists():
            subprocess.check_call([sys.executable, "-m", "venv", folder])
            subprocess.check_call(
                [sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, ROOT]
            )
            subprocess.check_call(
                [folder / "bin/pip", "install", "--no-compile", *folder.glob("*.whl")]
            )
    return folder / "bin"


@pytest.fixture
def succeed(rwars, scripts):
    rwars.env.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each start would compile LiteLLM again.
    rwars.env["PATH"] = f"{scripts}{os.pathsep}{rwars.env['PATH']}"

    def succeed(*command):
        done = rwars.program(*command)
        assert done.code == 0, done.err[-3000:]
        return done

    return succeed


def test_a_wheel_and_a_git_url_each_play_the_shipped_roster_and_start_workers(
    rwars, scripts, succeed, tmp_path
):
    with zipfile.ZipFile(*scripts.parent.glob("*.whl")) as archive:
        assert "robotwars_agents/py.typed" in archive.namelist()
    rwars.env["RWARS_MODEL"] = "local/smollm2-135m"
    succeed("pip", "install", "--no-deps", "--target", tmp_path / "git", f"git+{ROOT.as_uri()}")
    for path in (tmp_path / "git", ""):  # They share the slow dependencies.
        rwars.env["PYTHONPATH"] = str(path)
        before = set(rwars.cwd.iterdir())
        played = succeed("python", "-c", PLAY)
        assert (played.out.split(), played.err) == (["finished", *ROSTER, "0"], "")
        assert set(rwars.cwd.iterdir()) == before
        result = succeed("rwars-agents", "run", "--max-turns", 1, "--json").json
        assert sorted(result["players"]) == ROSTER

    on_workers = "eval", "quick", "-w", "bot:random", "--matches", 2, "--workers", 2, "--json"
    assert succeed("rwars-agents", *on_workers).json["status"] == "finished"
    without_extra = rwars.program("python", "-c", "import robotwars_agents as r; r.parallel_env()")
    assert "robotwars-agents[pettingzoo]" in without_extra.err


def stand_in(call):
    """It plays well only as mine.md, and badly otherwise, so that each comparison ends soon."""
    if coaching.is_coach(call.system):
        return coaching.tagged("Be bold.")
    if listed_actions(call.report):
        return first_action(call)
    if "Magpie" in call.system and "first two turns" not in call.system:
        return coaching.obey(call.system, call.report) if "column" in call.report else "STAY"
    return "ATTACK -1,-1 1"


@pytest.mark.parametrize("page", SCRIPTS)
def test_every_command_in_the_docs_works_after_init(rwars, succeed, provider, tmp_path, page):
    provider.script, browser = stand_in, tmp_path / "browser"
    browser.write_text(f"#!{sys.executable}{BROWSER}")
    browser.chmod(0o755)
    rwars.env |= {"RWARS_MODEL": "openai/gpt-4o-mini", "BROWSER": str(browser)}
    rwars.env["OPENAI_BASE_URL"] = f"{provider.url}/v1"  # OpenAI's own SDK reads only this.
    if "rwars-agents init" not in SCRIPTS[page]:
        succeed("rwars-agents", "init")
    succeed("sh", "-exc", SCRIPTS[page])
    if views := re.findall(r"view(?!.*--html)|--browser", SCRIPTS[page]):
        assert Path(f"{browser}.log").read_text().split() == ["True"] * len(views)
