from collections import Counter

import pytest
from scipy.stats import chisquare

from robotwars_agents import evaluate
from robotwars_agents.games.protocol import Decision, share_outranked
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.replies import read_reply
from robotwars_agents.players.texts.prompts import rules_text
from tests.support.claims import Claims

GAME = load_game("botbattle", {})
claims = Claims()


def position(waiting, round_=1, **bots):
    fighters = {n: {"name": n, "x": x, "y": y, "hp": hp} for n, (x, y, hp) in bots.items()}
    return GAME.start(list(bots), 1) | {
        "fighters": fighters,
        "waiting": list(waiting),
        "round": round_,
    }


def after(state, reply):
    return GAME.settle(state, {GAME.to_act(state)[0]: read_reply(GAME, None, reply)})[0]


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
@claims(
    "0,0 is top left, x grows right, y grows down.",
    "The actions:\nup, down, left or right steps one square.",
    "The edge or a bot blocks you, and the action is wasted.",
    "attack_up, attack_down, attack_left or attack_right takes 1 hit point",
    "from the bot on the next square that way, if there is one.",
    "wait does nothing, as does an invalid reply.",
)
def test_each_action(reply, a, b_hp):
    fighters = after(position("ab", a=(0, 1, 3), b=(1, 1, 3)), reply)["fighters"]
    assert ((fighters["a"]["x"], fighters["a"]["y"]), fighters["b"]["hp"]) == (a, b_hp)


@claims(
    "Bot Battle: be the last bot left.",
    "A bot at 0 leaves at once, and does not act later in the round.",
    "Bots rank by how long they last.",
)
def test_a_fallen_bot_leaves_at_once_and_the_last_wins():
    state = after(position("abc", a=(0, 0, 1), b=(1, 0, 1), c=(2, 0, 1)), "attack_right")
    assert GAME.to_act(state) == ["c"] and len(GAME.observe(state, "c")["others"]) == 1
    state = after(state, "left") | {"waiting": ["c", "a"]}
    assert (state["round"], GAME.outcome(state)) == (2, None)
    outcome = GAME.outcome(after(state, "attack_left"))
    assert (outcome.winner, outcome.ranks) == ("c", {"c": 1, "a": 2, "b": 3})


@claims(
    "After 200 rounds, all that are left draw, whatever their hit points.",
    "Your score is the share of rivals that you outlast, and a draw with one counts half:",
    "in a duel, a win is 1, a draw 0.5 and a loss 0.",
)
def test_round_two_hundred_is_played_and_then_it_is_a_draw():
    state = after(position("ab", 200, a=(0, 0, 3), b=(5, 5, 1)), "wait")
    assert GAME.outcome(state) is None
    outcome = GAME.outcome(after(state, "wait"))
    assert (outcome.winner, outcome.ending, outcome.ranks) == (None, "turn_limit", {"a": 1, "b": 1})
    assert (share_outranked("a", outcome.ranks), share_outranked("a", {"a": 1, "b": 2})) == (0.5, 1)


@claims(
    "The order is shuffled every round,",
    "so a bot may act last in one round and first in the next.",
)
def test_each_round_has_its_own_order_whatever_the_rosters():
    assert GAME.start(["a", "b", "c"], 5) == GAME.start(["c", "a", "b"], 5)
    state, orders = GAME.start(["a", "b", "c"], 5), Counter()
    while not GAME.outcome(state):
        orders["".join(state["waiting"])] += len(state["waiting"]) == 3
        state = GAME.settle(state, {state["waiting"][0]: Decision("wait")})[0]
    assert len(+orders) == 6 and chisquare(list((+orders).values())).pvalue > 0.001


@claims(
    "In each round the bots act one at a time,",
    "and each sees the whole board as it is at that moment.",
    "It is free, and the victim does not strike back.",
    "You may think first. End your reply with a line of its own:\nAction: <your action>",
)
def test_the_next_bot_sees_a_blow_that_cost_nothing():
    state = after(position("ab", a=(0, 1, 3), b=(1, 1, 3)), "wait\nNo.\nAction: attack_right")
    seen = GAME.observe(state, "b")
    assert GAME.to_act(state) == ["b"]
    assert (seen["me"]["hp"], seen["others"]) == (2, [{"name": "a", "x": 0, "y": 1, "hp": 3}])


@claims(
    "The grid is 10 by 10;",
    "Each bot starts on a random square with 3 hit points, and never gains any.",
)
def test_a_bot_may_start_anywhere_and_waiting_heals_nothing():
    starts = [GAME.start(["a", "b"], seed)["fighters"]["a"] for seed in range(100)]
    assert {bot["x"] for bot in starts} == {bot["y"] for bot in starts} == set(range(10))
    assert {bot["hp"] for bot in starts} == {3}
    assert (
        after(after(position("ab", a=(0, 0, 1), b=(5, 5, 1)), "wait"), "wait")["fighters"]["a"][
            "hp"
        ]
        == 1
    )


def test_every_claim_in_the_rules_has_a_test():
    assert claims.untested(rules_text(GAME)) == []


@pytest.mark.slow
def test_the_baselines_play_as_named():
    entrants = ["bot:chaser", "bot:coward"]
    chaser, coward = evaluate(
        entrants, game="botbattle", against="bot:random", matches=10
    ).leaderboard
    assert (chaser.id, chaser.figures["hit_rate"]) == ("chaser", 1) and chaser.score > 0.8
    assert coward.figures["attack"] == 0 and coward.figures["distance"] > 4
