from collections import Counter

import pytest
from hypothesis import given

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.registry import load_game
from tests.support.positions import crowded_matches, decide

GAME = load_game(None, {})
SEEN = GAME.observe(GAME.start(["me", "rival"], 0), "me") | {"at": "0,0", "life": 40}


def reply(bot, memory=None, seed=0, **facts):
    return GAME.builtin_bots[bot].decide(SEEN | facts, memory, Chance(seed))


def duel(first, second, seed):
    state, memories = GAME.start([first, second], seed), {}
    while not (outcome := GAME.outcome(state)):
        replies = {}
        for name in GAME.to_act(state):
            chance = Chance(seed, name, state["played"])
            seen = GAME.observe(state, name)
            replies[name], memories[name] = GAME.builtin_bots[name].decide(
                seen, memories.get(name), chance
            )
        state, _ = GAME.settle(state, decide(GAME, state, replies))
    return outcome.winner


@given(crowded_matches())
def test_every_bot_replies_legally(match):
    game, steps = match
    state = steps[-1][0]
    for bot in game.builtin_bots.values():
        replies = {
            n: bot.decide(game.observe(state, n), None, Chance(n))[0] for n in state["robots"]
        }
        assert all(decision.action for decision in decide(game, state, replies).values())


def test_random_picks_each_action_equally_and_commits_everything():
    replies = [reply("random", seed=seed)[0] for seed in range(2000)]
    assert all(430 < n < 570 for n in Counter(r.split()[0] for r in replies).values())
    assert all(r.endswith(" 40") for r in replies if r.startswith(("ATTACK", "DEFEND")))


def test_settler_and_porcupine_wait_until_they_own_their_square():
    assert reply("settler")[0] == reply("porcupine")[0] == "STAY"
    assert reply("porcupine", owned={"0,0": "me"})[0] == "DEFEND 40"
    hemmed = {"0,0": "me", "0,1": "rival", "1,1": "rival"}
    assert reply("settler", owned=hemmed)[0] == "MOVE east"
    assert reply("settler", owned=hemmed | {"1,0": "rival"})[0] == "STAY"


def test_sniper_prefers_a_hit_then_the_latest_claim_of_a_living_rival():
    _, memory = reply("sniper", owned={"5,5": "rival"}, claimed=["5,5"])
    shot, memory = reply("sniper", memory, owned={"5,5": "rival", "2,2": "other"}, claimed=["2,2"])
    assert shot == "ATTACK 2,2 40"
    assert reply("sniper", memory, owned={"5,5": "rival"})[0] == "ATTACK 5,5 40"
    hit = {"turn": 1, "action": "ATTACK 7,7 9", "shot": "hit"}
    assert reply("sniper", memory, owned={"5,5": "rival"}, last=hit)[0] == "ATTACK 7,7 40"


def test_sniper_guesses_any_square_but_its_own():
    shots = {reply("sniper", seed=seed, width=2, height=2, at="1,0")[0] for seed in range(50)}
    assert shots == {"ATTACK 0,0 40", "ATTACK 0,1 40", "ATTACK 1,1 40"}


def test_ghost_remembers_a_hit_across_its_step():
    _, memory = reply("ghost", streak=2, last={"turn": 1, "action": "ATTACK 7,7 9", "shot": "hit"})
    assert reply("ghost", memory, last={"turn": 2, "action": "MOVE east"})[0] == "ATTACK 7,7 40"


@pytest.mark.parametrize("rival", ["random", "idle", "settler", "porcupine", "sniper", "ghost"])
def test_hunter_beats_every_other_baseline(rival):
    assert [duel("hunter", rival, seed) for seed in range(30)].count("hunter") >= 26


def test_ghost_leaves_before_it_would_own_a_square():
    assert reply("ghost", streak=1)[0].startswith("ATTACK")
    assert reply("ghost", streak=2)[0].startswith("MOVE")


@pytest.mark.parametrize(
    ("winner", "loser"), [("idle", "porcupine"), ("porcupine", "ghost"), ("ghost", "idle")]
)
def test_strength_is_a_cycle(winner, loser):
    assert [duel(winner, loser, seed) for seed in range(100)].count(winner) >= 95
