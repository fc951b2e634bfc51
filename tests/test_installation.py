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


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_plays_the_shipped_roster_on_the_embedded_model(rwars, tmp_path, source):
    def succeed(*command):
        done = rwars.program(*command)
        assert done.code == 0, done.err
        return done

    package, scripts = f"git+{ROOT.as_uri()}", tmp_path / "environment" / "bin"
    if source == "wheel":
        succeed(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
        with zipfile.ZipFile(package) as wheel:
            assert "robotwars_agents/py.typed" in wheel.namelist()
    succeed(sys.executable, "-m", "venv", scripts.parent)
    succeed(scripts / "pip", "install", "--no-compile", package)

    rwars.env["RWARS_MODEL"] = "local/smollm2-135m"
    played = succeed(scripts / "python", "-c", PLAY)
    assert (played.out.split(), played.err) == (["finished", *ROSTER, "0"], "")
    assert list(rwars.cwd.iterdir()) == []
    result = succeed(scripts / "rwars-agents", "run", "--max-turns", 1, "--json").json
    assert sorted(result["players"]) == ROSTER
    without_extra = rwars.program(
        scripts / "python", "-c", "import robotwars_agents as r; r.parallel_env()"
    )
    assert "robotwars-agents[pettingzoo]" in without_extra.err
