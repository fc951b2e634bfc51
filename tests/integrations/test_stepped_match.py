import pytest

from robotwars_agents import InputError, Match, play
from tests.support import records
from tests.support.own_games import CONNECT_FOUR


def test_the_players_may_come_from_a_generator():
    assert Match(name for name in ["me", "bot:random"]).to_act == ["me"]


def test_exact_actions_step_every_player():
    match = Match(["ann", "bob"], seed=7, life=20)
    target = match.observe("bob").at
    assert match.to_act == ["ann", "bob"] and f"ATTACK {target} 20" in match.legal_actions("ann")
    events = match.step({"ann": f"ATTACK {target} 20", "bob": "DEFEND 1"})
    assert [event["type"] for event in events] == ["shot", "countered", "died"]
    assert (match.winner, match.ranks, match.to_act) == ("ann", {"bob": 2, "ann": 1}, [])
    with pytest.raises(InputError, match="is over"):
        match.step({})


@pytest.mark.parametrize(
    ("actions", "problem"),
    [
        ({"me": "DEFEND 0"}, "points must be from 1"),
        ({"me": "dance"}, "'dance' is not an action"),
        ({}, r"each player to act \(me\)"),
        ({"me": "STAY", "idle": "STAY"}, r"each player to act \(me\)"),
    ],
)
def test_a_wrong_action_changes_nothing(actions, problem):
    match = Match(["me", "bot:idle"])
    before = match.state
    with pytest.raises(InputError, match=problem):
        match.step(actions)
    match.state["robots"].clear()
    assert (match.state, match.turn) == (before, 1)


@pytest.mark.parametrize(
    ("game", "bot"),
    [
        ("robotwars", "hunter"),
        ("botbattle", "chaser"),
        ("rockwar", "random"),
        (CONNECT_FOUR, "greedy"),
    ],
)
def test_its_bots_play_as_they_do_in_a_recorded_match(game, bot):
    match, mine, events = Match({"rival": f"bot:{bot}", "me": None}, game=game, seed=5), [], []
    while not match.ranks:
        mine.append(match.legal_actions("me")[0])
        events += match.step({"me": mine[-1]})
    players = {"rival": f"bot:{bot}", "me": lambda view: mine.pop(0)}
    result = play(players, game=game, seed=5, out="out")
    assert match.ranks == {name: each.rank for name, each in result.players.items()} and not mine
    recorded = [event for step in records.lines("out", "step") for event in step["events"]]
    assert events and recorded[-len(events) :] == events


def test_with_only_bots_each_call_is_one_step():
    match = Match(["bot:idle", "bot:idle"], max_turns=2)
    match.step()
    assert (match.turn, match.ranks) == (2, None)
    match.step()
    assert match.ranks == {"idle": 1, "idle-2": 1}
