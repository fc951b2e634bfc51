"""Every warrior and bot in the repository is sound, so that a new one needs no test of its own."""

import pytest

from robotwars_agents import play
from robotwars_agents.games import DEFAULT_GAME, GAMES
from tests.support.own_games import NIM
from tests.support.shared import ROOT


def files(folder, pattern):
    found = [path for path in (ROOT / folder).rglob(pattern) if path.name[0] not in "_."]
    return [pytest.param(path, id=path.stem) for path in sorted(found) if path.stem != "README"]


@pytest.mark.parametrize("path", files("warriors", "*.md"))
def test_a_warrior_passes_check_and_names_no_model(rwars, write, path):
    game = path.parent.name if path.parent.name in GAMES else DEFAULT_GAME
    game = write("nim.py", NIM) if path.parent.name == "default" else game
    done = rwars("check", path, "--game", game)
    assert (done.code, done.err) == (0, "")
    _, _, model, *description = done.out.splitlines()[-1].split()
    assert model == "local/smollm2-360m" and description


@pytest.mark.parametrize("path", files("bots", "*.py"))
def test_a_bot_plays_with_no_invalid_reply(path):
    game = path.parent.name if path.parent.name in GAMES else "botbattle"
    result = play({"it": f"bot:{path}", "rival": "bot:random"}, game=game, seed=1, max_turns=20)
    assert result.players["it"].decisions > 0 == result.players["it"].invalid
