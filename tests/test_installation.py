"""The package as others get it: installed in a clean environment, and run from an empty folder."""

import sys
import zipfile

import pytest

from tests.support.shared import ROOT

pytestmark = pytest.mark.slow

PLAY = """
import robotwars_agents as rw
result = rw.play(max_turns=1)
print(result.status, *sorted(result.players), sum(p.invalid for p in result.players.values()))
"""
ROSTER = sorted(path.stem for path in (ROOT / "warriors").glob("[!_]*.md"))


def test_a_wheel_and_a_git_url_each_play_the_shipped_roster_and_start_workers(rwars, tmp_path):
    def succeed(*command):
        done = rwars.program(*command)
        assert done.code == 0, done.err
        return done

    succeed(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "robotwars_agents/py.typed" in archive.namelist()
    scripts = tmp_path / "environment" / "bin"
    succeed(sys.executable, "-m", "venv", scripts.parent)
    rwars.env.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each start would compile LiteLLM again.
    rwars.env["RWARS_MODEL"] = "local/smollm2-135m"

    for package in (wheel, f"git+{ROOT.as_uri()}"):  # They share the slow dependencies.
        succeed(scripts / "pip", "uninstall", "--yes", "robotwars-agents")
        succeed(scripts / "pip", "install", "--no-compile", package)
        before = set(rwars.cwd.iterdir())
        played = succeed(scripts / "python", "-c", PLAY)
        assert (played.out.split(), played.err) == (["finished", *ROSTER, "0"], "")
        assert set(rwars.cwd.iterdir()) == before
        result = succeed(scripts / "rwars-agents", "run", "--max-turns", 1, "--json").json
        assert sorted(result["players"]) == ROSTER

    on_workers = "eval", "quick", "-w", "bot:random", "--matches", 2, "--workers", 2, "--json"
    assert succeed(scripts / "rwars-agents", *on_workers).json["status"] == "finished"
    without_extra = rwars.program(
        scripts / "python", "-c", "import robotwars_agents as r; r.parallel_env()"
    )
    assert "robotwars-agents[pettingzoo]" in without_extra.err
