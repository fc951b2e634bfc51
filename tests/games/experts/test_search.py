"""The search, on small games whose right play is known."""

from collections import Counter
from random import Random

import pytest

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.search import search
from robotwars_agents.games.experts.simulator import Simulator
from robotwars_agents.games.registry import load_game
from robotwars_agents.review.judgement import Judgement
from tests.support.small_games import (
    Gamble,
    Hands,
    Hiding,
    Shares,
    Showdown,
    TicTacToe,
    marked,
    solved,
)


def values(game, seen, positions=3000, seed=0):
    return load_game(game, {}).expert.values(seen, positions, Chance(seed))


def chances(game, seen):
    return {action: value.chances for action, value in values(game, seen).items()}


def random_board(seed):
    random, cells = Random(seed), "." * 9
    for cell in random.sample(range(9), random.randint(2, 4)):
        cells = marked(cells, cell)
    return cells


@pytest.mark.parametrize("seed", range(12))
def test_the_review_agrees_with_the_solution(seed):
    game, cells = load_game(TicTacToe, {}), random_board(seed)
    truth = {a: solved(marked(cells, int(a[-1]))) for a in game.legal_actions(cells)}
    best = max(truth.values())
    for action, value in truth.items():
        judged = Judgement.of(game.expert.analyst().analyse(cells, action))
        assert (judged.before, judged.after, truth[judged.better]) == (best, value, best)
        blunder = "missed_win" if best == 1 else "needless_loss"
        assert judged.blunder == (blunder if value < best else None)


@pytest.mark.parametrize("positions", [0, 30, 300])
def test_whatever_it_calls_proved_is_true_on_any_budget(positions):
    proofs = 0
    for cells in map(random_board, range(40)):
        for action, value in values(TicTacToe, cells, positions).items():
            proofs += value.is_proved
            assert not value.is_proved or value.chances == solved(marked(cells, int(action[-1])))
    assert proofs


def test_it_takes_the_quickest_win_and_the_slowest_loss():
    decide = load_game(TicTacToe, {}).builtin_bots["expert"].decide
    for seed in range(5):
        assert decide("XX.O....O", None, Chance(seed))[0] == "mark 2"
        assert decide("XO..X....", None, Chance(seed))[0] == "mark 8"


def test_it_cannot_see_the_chance_to_come():
    found = values(Gamble, [])
    assert found["settle"].odds == 1 and found["settle"].chances == 0.5
    assert found["guess"].chances == pytest.approx(1 / 3, abs=0.12)
    assert not any(value.is_proved for value in found.values())


@pytest.mark.slow
@pytest.mark.parametrize("card", [1, 2, 3, 4])
def test_it_averages_over_what_is_hidden(card):
    analysis = load_game(Showdown, {}).expert.analyst().analyse({"card": card}, "compare")
    assert analysis.played.value.chances == pytest.approx((card - 1) / 3, abs=0.04)
    assert Judgement.of(analysis).blunder is None  # A sample proves nothing.


def test_a_rival_cannot_see_a_secret_that_the_move_makes():
    analysis = load_game(Hiding, {}).expert.analyst().analyse("hide", "box 1")
    judged = Judgement.of(analysis)
    assert judged.after == pytest.approx(0.75, abs=0.08) and judged.cost < 0.03
    assert judged.better.startswith("box") and judged.blunder is None


def test_with_simultaneous_moves_it_mixes_the_sound_ones():
    found = chances(Hands, {})
    assert found.pop("fist") < 0.2
    assert found == pytest.approx(dict.fromkeys(found, 0.5), abs=0.08)
    game = load_game(Hands, {})
    level = game.expert.ladder.levels[-1]._replace(positions=300)
    played = Counter(game.expert.bot(level)({}, None, Chance(seed))[0] for seed in range(60))
    assert played.keys() == found.keys() and min(played.values()) >= 10


def test_each_of_several_players_plays_for_itself():
    found = values(Shares, [])
    assert {action: (value.chances, value.is_proved) for action, value in found.items()} == {
        "left": (0.5, True),
        "right": (0, True),
    }


def test_a_game_that_turns_simultaneous_is_searched_through_that():
    class Later(Hands):
        def to_act(self, state):
            return list(state)[:1] if "wait" in state.values() else list(state)

        def observe(self, state, player):
            return "wait" in state.values()

        def legal_actions(self, is_first):
            return ["play", "resign"] if is_first else list(self.BEATS)

        def step(self, state, actions):
            opened = {"play": dict.fromkeys(state), "resign": {"me": "fist", "it": "rock"}}
            return opened.get(actions["me"], actions)

        def ranks(self, state):
            return None if "wait" in state.values() else super().ranks(state)

        def imagine(self, seen, random):
            return {"me": "wait", "it": None}

    found = search(Simulator(Later(), has_estimate=False), True, 1000, Chance(0))
    assert found["play"].chances == pytest.approx(0.5, abs=0.1) and not found["play"].is_proved
    assert (found["resign"].chances, found["resign"].is_proved) == (0, True)


@pytest.mark.parametrize(("game", "seen"), [(TicTacToe, "." * 9), (Gamble, []), (Hands, {})])
def test_its_budget_counts_positions_and_a_seed_repeats(game, seen):
    class Counting(Simulator):
        steps = 0

        def step(self, state, actions):
            self.steps += 1
            return super().step(state, actions)

    def run(seed):
        simulator = Counting(game(), has_estimate=False)
        return search(simulator, seen, 1000, Chance(seed)), simulator.steps

    (found, steps), other = run(1), run(2)
    assert (found, steps) == run(1) != other and 900 <= steps < 1100


def test_a_game_that_never_ends_is_still_valued():
    class Endless(Gamble):
        def step(self, state, actions):
            return state

    class Known(Endless):
        def imagine(self, said, random):
            return self.start(["me", "it"], 0)

    for game in Endless, Known:
        found = search(Simulator(game(), has_estimate=False), [], 2000, Chance(0))
        assert [value.chances for value in found.values()] == pytest.approx([0.5, 0.5])
