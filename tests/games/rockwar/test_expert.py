"""Rock War's expert: its network, its fixed levels, and the blunders that it proves."""

from hashlib import sha256

import numpy as np
import pytest

from benchmarks.playing import play
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.ladder import LEVELS
from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.rockwar import engine
from robotwars_agents.games.rockwar.expert import network
from robotwars_agents.games.rockwar.expert.features import encode
from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.review.judgement import Judgement
from tests.support.playthroughs import playthrough

GAME = load_game("rockwar", {})
BOTS = GAME.builtin_bots
# If this changes, stored results no longer hold: raise VERSION, and add its digest.
PLAY_BY_VERSION = {1: "6053894538a0"}


def positions(seed):
    return [Position(game.settings, state) for game, state, *_ in playthrough("rockwar", seed)]


@pytest.mark.slow
def test_a_levels_play_is_fixed_by_its_version():
    seen = [GAME.observe(s, *decisions) for _, s, decisions, *_ in playthrough("rockwar", 1)[:24:4]]
    replies = [
        BOTS[level].decide(each, None, Chance(n))[0]
        for level in LEVELS
        for n, each in enumerate(seen)
    ]
    values = [GAME.expert.values(each, 200, Chance(0)) for each in seen]
    digest = sha256(repr((replies, values, GAME.expert.ladder.levels)).encode()).hexdigest()[:12]
    assert digest == PLAY_BY_VERSION[BOTS["expert"].version]


def test_the_networks_sums_are_exact_so_that_no_machine_rounds_them_otherwise():
    batch = positions(0) + positions(1)
    stored = np.load(network.WEIGHTS_FILE)
    weights = {name: stored[name] / network.WEIGHT_SCALE for name in stored}
    facts = network.unpack(np.array([encode(each) for each in batch], np.uint64), 64)
    doubles = network.outputs(weights, *facts, batch[0].map, lambda x: np.rint(x.clip(0)))
    assert network.trained().log_odds(batch) == (doubles[:, 0] / 64).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_a_forked_position_goes_on_as_a_new_one_and_leaves_its_parent_alone(seed):
    for position in positions(seed)[::3]:
        before = encode(position)
        for choice in engine.legal(position):
            fork, fresh = position.fork(), Position(position.rules, position.state)
            engine.advance(fork, choice), engine.advance(fresh, choice)
            assert fork.control == Position(position.rules, fresh.state).control
            assert fork.state == fresh.state and len(engine.legal(fork)) != 1
        assert encode(position) == before


@pytest.mark.slow
def test_a_choice_misses_a_win_only_if_it_is_not_proved_to_win_too():
    blamed = 0
    for seed in range(6):
        game, state, decisions, after, _ = playthrough("rockwar", seed)[-1]
        [player] = decisions
        if game.outcome(after).winner != player:
            continue
        seen = game.observe(state, player)
        for choice in seen["legal"][-4:]:
            judged = Judgement.of(game.expert.analyst().analyse(seen, choice))
            assert judged.before == 1
            assert judged.blunder == (None if judged.after == 1 else "missed_win")
            assert (
                game.outcome(game.settle(state, {player: Decision(judged.better)})[0]).winner
                == player
            )
            blamed += bool(judged.blunder)
    assert blamed


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings", [{}, {"width": 7, "height": 4}, {"width": 6, "height": 6, "obelisk_size": 3}]
)
def test_one_network_plays_on_any_board(settings):
    game = load_game("rockwar", settings)
    bots = game.builtin_bots
    assert sum(play(game, bots["level-6"], [bots["random"]], seed).score for seed in range(4)) == 4
    assert game.expert.is_rough == bool(settings)


@pytest.mark.slow
def test_level_six_beats_lookahead():
    assert sum(play(GAME, BOTS["level-6"], [BOTS["lookahead"]], s).score for s in range(40)) >= 34
