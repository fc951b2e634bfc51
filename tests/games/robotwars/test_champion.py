from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.hard import GAME as HARD
from benchmarks.hard import gauntlet
from benchmarks.playing import play
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Bot
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.robotwars.champion.knowledge import most_life
from robotwars_agents.games.robotwars.champion.policy import WEIGHTS_FILE
from robotwars_agents.games.robotwars.tactics import step
from tests.support.positions import decide

BOTS = HARD.builtin_bots
BASELINES = [name for name, bot in BOTS.items() if bot.is_default]
TRAINED = [name for name in BOTS if name not in BASELINES]


def score(bot, rivals, matches, game=HARD):
    return fmean(play(game, BOTS[bot], rivals, seed).score for seed in range(matches))


def hide(seen, memory, chance):
    return str((seen["streak"] == 2 and step(seen, chance)) or "STAY"), None


def fire_at_each_claim(seen, memory, chance):
    fresh = [square for square in seen["claimed"] if seen["owned"][square] != seen["name"]]
    return (f"ATTACK {fresh[0]} {seen['life']}", None) if fresh else hide(seen, memory, chance)


def rest_then_fire(seen, memory, chance):
    theirs = [square for square, owner in seen["owned"].items() if owner != seen["name"]]
    return f"ATTACK {theirs[-1]} {seen['life']}" if theirs and seen["turn"] > 4 else "STAY", None


def test_the_policy_is_a_small_text_file():
    assert len(WEIGHTS_FILE.read_text(encoding="ascii")) < 200_000


@settings(max_examples=40)
@given(
    st.sampled_from([(2, 1), (1, 7), (3, 3), (5, 5), (40, 9)]),
    st.sampled_from([1, 2, 10, 1000]),
    st.lists(st.sampled_from([*TRAINED, "random", "settler"]), min_size=1, max_size=6),
    st.integers(0, 999),
)
def test_on_any_board_it_never_hurts_itself_or_underrates_a_rival(size, life, rivals, seed):
    game = load_game(None, {"width": size[0], "height": size[1], "life": life, "max_turns": 20})
    seats = dict(zip("abcdefg"[: size[0] * size[1]], ["champion", *rivals], strict=False))
    state, memories = game.start(list(seats), seed), dict.fromkeys(seats)
    while not game.outcome(state):
        replies = {}
        for name in game.to_act(state):
            seen, chance = game.observe(state, name), Chance(seed, name, state["played"])
            replies[name], memories[name] = BOTS[seats[name]].decide(seen, memories[name], chance)
            if seats[name] in TRAINED:
                assert f" {seen['at']} " not in replies[name]
                assert not {"invalid", "bounce"} & set(seen["last"] or {})
        if len(seats) == 2:
            assert most_life(memories["a"]["rivals"]["b"]) >= state["robots"]["b"]["life"]
        state, _ = game.settle(state, decide(game, state, replies))


def test_it_beats_each_baseline():
    scores = [score("champion", [BOTS[name]], 40) for name in BASELINES]
    assert min(scores) >= 0.5 and fmean(scores) >= 0.7


@pytest.mark.parametrize(
    ("bot", "habit"),
    [("ambusher", rest_then_fire), ("baiter", fire_at_each_claim), ("sweeper", hide)],
)
def test_each_named_bot_punishes_its_habit_at_least_as_the_champion_does(bot, habit):
    assert score(bot, [Bot(habit)], 60) >= max(0.7, score("champion", [Bot(habit)], 60))


@pytest.mark.slow
def test_it_beats_each_baseline_on_the_standard_board_and_in_a_crowd():
    game = load_game(None, {"max_turns": 150})
    scores = [score("champion", [BOTS[name]], 60, game) for name in BASELINES]
    assert min(scores) >= 0.5 and fmean(scores) >= 0.7
    assert score("champion", [BOTS[name] for name in BASELINES], 60, game) > 0.5


@pytest.mark.slow
def test_hard_is_short_and_orders_the_champion_by_its_random_moves():
    played = [gauntlet("champion", share) for share in (0, 0.1, 0.3)]
    best, middle, worst = (fmean(match.score for match in each) for each in played)
    assert best - middle > 0.063 < middle - worst  # the width of an interval at 1,000 matches
    assert fmean(match.ending == "turn_limit" for match in played[0]) <= 1 / 3
    for name in BASELINES:
        assert fmean(match.turns for match in gauntlet(name, matches=160)) <= 25
