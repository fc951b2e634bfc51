"""Each game's detectors: what they blame, and that they blame nothing that was hidden."""

import re

import pytest
from hypothesis import given, settings

from robotwars_agents.games.detectors import Play
from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.robotwars.detectors import rival_ground
from robotwars_agents.players.texts.prompts import turn_prompt
from tests.support.playthroughs import playthrough
from tests.support.positions import crowded_matches


def mistake(game, seen, action, is_brief=False):
    return game.Detectors(game.settings).mistake(seen, action, is_brief=is_brief)


def robot(**changes):
    game = load_game(None, {"width": 5, "height": 5, "life": 10})
    seen = game.observe(game.start(["me", "it"], 1), "me")
    owned = {"1,0": "it", "1,1": "it", "4,4": "me"}
    return game, seen | {"at": "0,0", "owned": owned, "claimed": ["1,1"]} | changes


@pytest.mark.parametrize(
    ("action", "in_full", "in_brief"),
    [
        ("STAY", None, None),
        ("MOVE north", None, None),
        ("MOVE west", "wall", "wall"),
        ("MOVE northeast", "rival_ground", "rival_ground"),
        ("MOVE east", "rival_ground", None),  # The brief prompt shows only the newest claim.
        ("ATTACK 0,0 10", "self_hit", "self_hit"),
        ("ATTACK 5,0 10", "off_board", "off_board"),
        ("ATTACK 4,4 10", "own_ground", None),
        ("ATTACK 3,3 10", None, None),
        ("ATTACK 3,3 9", "underpowered", "underpowered"),
        ("ATTACK 1,1 9", "underpowered", "underpowered"),
        ("ATTACK 0,1 9", None, None),  # A lost fight could push it onto that square.
        ("DEFEND 10", None, None),
        ("DEFEND 1", "underpowered", "underpowered"),
    ],
)
def test_mistakes_in_robotwars(action, in_full, in_brief):
    game, seen = robot()
    assert (mistake(game, seen, action), mistake(game, seen, action, True)) == (in_full, in_brief)


@pytest.mark.parametrize(
    ("action", "kind"),
    [
        ("ATTACK 3,3 12", None),
        ("ATTACK 3,3 11", "underpowered"),
        ("DEFEND 11", None),
        ("DEFEND 10", "underpowered"),
    ],
)
def test_points_beyond_the_most_life_that_a_rival_can_have_are_not_needed(action, kind):
    game = load_game(None, {"width": 5, "height": 5, "life": 10})
    state, detectors = game.start(["me", "it"], 1), game.Detectors(game.settings)
    detectors.see(game.observe(state, "me"))
    state, _ = game.settle(state, dict.fromkeys(["me", "it"], Decision("STAY")))
    seen = game.observe(state, "me") | {"at": "0,0", "life": 30}
    detectors.see(seen)
    assert detectors.mistake(seen, action, is_brief=False) == kind


def test_a_robot_that_is_pushed_onto_its_own_target_has_not_shot_itself():
    game = load_game(None, {"width": 3, "height": 1, "life": 20})
    state = game.start(["me", "it"], 1)
    state["robots"]["me"] |= {"at": "1,0", "life": 12}
    state["robots"]["it"] |= {"at": "2,0"}
    seen, shot = game.observe(state, "me"), Decision("ATTACK 0,0 12")
    decisions = {"me": shot, "it": Decision("MOVE west")}
    rolls = (game.settle(state | {"seed": seed}, decisions)[1] for seed in range(50))
    events = next(each for each in rolls if any(e.get("victim") == "me" for e in each))
    assert not game.count(seen, shot, events)["self_hit"]
    [(_, loss)] = game.Detectors(game.settings).losses(events, {"me": Play(seen, shot.action)})
    assert (loss.cause, loss.by) == ("fight", "it")


def test_spending_the_last_life_is_a_mistake():
    assert mistake(*robot(life=1), "MOVE north") == "last_life"
    assert mistake(*robot(life=1), "DEFEND 1") == "last_life"


@settings(max_examples=25)
@given(crowded_matches())
def test_known_ground_is_what_the_brief_prompt_shows(match):
    game, steps = match
    for state, *_ in steps:
        seen = game.observe(state, min(state["robots"]))
        first_line = turn_prompt(game, "brief", seen, []).splitlines()[0]
        assert re.findall(r"\d+,\d+", first_line) == rival_ground(seen, is_brief=True)


@settings(max_examples=40)
@given(crowded_matches())
def test_more_points_would_never_have_hurt_an_underpowered_robot(match):
    game, steps = match
    for state, decisions, after, _ in steps:
        for name, decision in decisions.items():
            seen = game.observe(state, name)
            if decision.action and mistake(game, seen, decision.action) == "underpowered":
                full = Decision(f"{decision.action.rpartition(' ')[0]} {seen['life']}")
                instead, _ = game.settle(state, decisions | {name: full})
                assert instead["robots"].get(name, {}).get("life") == after["robots"].get(
                    name, {}
                ).get("life")


@pytest.mark.parametrize(
    ("action", "rivals", "in_full", "in_brief"),
    [
        ("left", [(3, 3, 3)], "blocked", None),  # The brief prompt shows no edge.
        ("right", [(1, 0, 3)], "blocked", "blocked"),
        ("down", [(1, 0, 3), (0, 1, 3)], "blocked", None),
        ("attack_down", [(3, 3, 3)], "empty_attack", "empty_attack"),
        ("attack_down", [(1, 0, 3)], "empty_attack", None),
        ("attack_right", [(1, 0, 1)], None, None),
        ("wait", [(1, 0, 2)], None, None),
        ("down", [(1, 0, 1), (3, 3, 3)], None, None),
    ],
)
def test_mistakes_in_bot_battle(action, rivals, in_full, in_brief):
    game = load_game("botbattle", {})
    others = [{"name": "it", "x": x, "y": y, "hp": hp} for x, y, hp in rivals]
    seen = game.observe(game.start(["me", "it"], 1), "me")
    seen |= {"me": {"name": "me", "x": 0, "y": 0, "hp": 3}, "others": others}
    assert (mistake(game, seen, action), mistake(game, seen, action, True)) == (in_full, in_brief)


@pytest.mark.parametrize("name", ["robotwars", "botbattle"])
def test_whatever_a_detector_finds_has_a_phrase(name):
    found = set()
    for game, state, decisions, _, _ in playthrough(name, 2):
        detectors = game.Detectors(game.settings)
        for player, decision in decisions.items():
            if decision.action:
                seen = game.observe(state, player)
                found.add(mistake(game, seen, decision.action))
    assert {None} < found <= {None, *detectors.mistakes}
