from collections import Counter

import pytest
from scipy.stats import chisquare

from robotwars_agents import evaluate
from robotwars_agents.games import load_game
from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.replies import read_reply

GAME = load_game("botbattle", {})


def position(waiting, round_=1, **bots):
    fighters = {n: {"name": n, "x": x, "y": y, "hp": hp} for n, (x, y, hp) in bots.items()}
    return GAME.start(list(bots), 1) | {
        "fighters": fighters,
        "waiting": list(waiting),
        "round": round_,
    }


def after(state, reply):
    return GAME.step(state, {GAME.to_act(state)[0]: read_reply(GAME, None, reply)})[0]


@pytest.mark.parametrize(
    ("reply", "a", "b_hp"),
    [
        ("down", (0, 2), 3),
        ("up", (0, 0), 3),
        ("left", (0, 1), 3),
        ("right", (0, 1), 3),
        ("attack_right", (0, 1), 2),
        ("attack_down", (0, 1), 3),
        ("attack_left", (0, 1), 3),
        ("wait", (0, 1), 3),
        ("jump", (0, 1), 3),
    ],
)
def test_each_action(reply, a, b_hp):
    fighters = after(position("ab", a=(0, 1, 3), b=(1, 1, 3)), reply)["fighters"]
    assert ((fighters["a"]["x"], fighters["a"]["y"]), fighters["b"]["hp"]) == (a, b_hp)


def test_a_fallen_bot_leaves_at_once_and_the_last_wins():
    state = after(position("abc", a=(0, 0, 1), b=(1, 0, 1), c=(2, 0, 1)), "attack_right")
    assert GAME.to_act(state) == ["c"] and len(GAME.observe(state, "c")["others"]) == 1
    state = after(state, "left") | {"waiting": ["c", "a"]}
    assert (state["round"], GAME.outcome(state)) == (2, None)
    outcome = GAME.outcome(after(state, "attack_left"))
    assert (outcome.winner, outcome.ranks) == ("c", {"c": 1, "a": 2, "b": 3})


def test_round_two_hundred_is_played_and_then_it_is_a_draw():
    state = after(position("ab", 200, a=(0, 0, 3), b=(5, 5, 1)), "wait")
    assert GAME.outcome(state) is None
    outcome = GAME.outcome(after(state, "wait"))
    assert (outcome.winner, outcome.ending, outcome.ranks) == (None, "turn_limit", {"a": 1, "b": 1})


def test_each_round_has_its_own_order_whatever_the_rosters():
    assert GAME.start(["a", "b", "c"], 5) == GAME.start(["c", "a", "b"], 5)
    state, orders = GAME.start(["a", "b", "c"], 5), Counter()
    while not GAME.outcome(state):
        orders["".join(state["waiting"])] += len(state["waiting"]) == 3
        state = GAME.step(state, {state["waiting"][0]: Decision("wait")})[0]
    assert len(+orders) == 6 and chisquare(list((+orders).values())).pvalue > 0.001


def test_the_baselines_play_as_named():
    entrants = ["bot:chaser", "bot:coward"]
    chaser, coward = evaluate(
        entrants, game="botbattle", against="bot:random", matches=10
    ).leaderboard
    assert (chaser.id, chaser.figures["hit_rate"]) == ("chaser", 1) and chaser.score > 0.8
    assert coward.figures["attack"] == 0 and coward.figures["distance"] > 4
