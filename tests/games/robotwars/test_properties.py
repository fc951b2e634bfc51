import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotwars_agents import Match
from robotwars_agents.games.robotwars.board import on_board
from tests.support import records
from tests.support.positions import crowded_matches


@given(crowded_matches())
def test_one_robot_a_square_and_nobody_on_a_rivals(match):
    game, steps = match
    for _, _, state, _ in steps:
        standing = {robot["at"]: name for name, robot in state["robots"].items()}
        assert len(standing) == len(state["robots"])
        for square, name in standing.items():
            assert on_board(square, game.settings.width, game.settings.height)
            assert state["owned"].get(square, name) == name
            assert state["robots"][name]["life"] > 0
        assert set(state["owned"].values()) <= set(state["robots"])


@given(crowded_matches(), st.randoms(use_true_random=True))
def test_roster_order_never_matters(match, rng):
    def shuffled(mapping):
        return dict(rng.sample(list(mapping.items()), len(mapping)))

    game, steps = match
    start = steps[0][0]
    assert game.start(list(shuffled(start["robots"])), start["seed"]) == start
    for before, decisions, after, events in steps:
        reordered = before | {key: shuffled(before[key]) for key in ("robots", "owned")}
        assert game.settle(reordered, shuffled(decisions)) == (after, events)


@given(crowded_matches())
def test_a_step_survives_json_and_changes_nothing_it_is_given(match):
    game, steps = match
    for before, decisions, after, events in steps:
        stored = json.loads(json.dumps(before))
        untouched = copy.deepcopy(stored)
        assert game.settle(stored, decisions) == (after, events)
        assert stored == untouched == before


def test_a_full_board_seats_everyone():
    state = Match(list("abcdef"), width=3, height=2, seed=1).state
    assert len({robot["at"] for robot in state["robots"].values()}) == 6


@pytest.mark.slow
def test_a_seed_gives_the_same_match_in_any_process(rwars):
    def play(seed, hash_seed, *bots):
        rwars.env["PYTHONHASHSEED"] = hash_seed
        entrants = [flag for bot in bots for flag in ("-w", f"bot:{bot}")]
        done = rwars.cold("run", *entrants, "--size", "4x4", "--seed", seed, "--json")
        return records.course(done)

    first = play(5, "1", "random", "settler", "ghost", "sniper")
    assert first == play(5, "2", "sniper", "ghost", "settler", "random")
    assert first[1] != play(6, "1", "random", "settler", "ghost", "sniper")[1]
