from random import Random

import pytest

from robotwars_agents.games.grammar.legal import grammar
from robotwars_agents.games.registry import load_game
from tests.support.gbnf import sentence


def offered(width, height, at, owned):
    game = load_game(None, {"width": width, "height": height, "life": 1})
    seen = game.observe(game.start(["me", "rival"], 0), "me") | {"at": at, "owned": owned}
    chance = Random(1)
    return [
        {sentence(grammar(actions(seen)), chance) for _ in range(1500)}
        for actions in (game.legal_actions, game.guarded_actions)
    ]


def test_the_guard_leaves_out_only_what_can_only_hurt():
    legal, guarded = offered(3, 2, "0,0", {"1,1": "rival", "1,0": "me"})
    blocked = "south", "southeast", "southwest", "west", "northwest", "northeast"
    assert legal - guarded == {"ATTACK 0,0 1", *(f"MOVE {way}" for way in blocked)}
    assert guarded < legal


@pytest.mark.parametrize(("width", "height", "other"), [(2, 1, "1,0"), (1, 2, "0,1")])
def test_a_robot_with_no_step_left_still_has_actions(width, height, other):
    _, guarded = offered(width, height, "0,0", {other: "rival"})
    assert guarded == {"STAY", "DEFEND 1", f"ATTACK {other} 1"}
