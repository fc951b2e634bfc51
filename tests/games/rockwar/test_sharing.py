"""States share their unchanged parts, so no choice may change a part in place."""

from copy import deepcopy

from tests.support.playthroughs import playthrough


def test_no_legal_choice_is_listed_twice_or_changes_the_state_it_is_made_in():
    tried = set()
    for game, state, decisions, *_ in playthrough("rockwar", 1) + playthrough("rockwar", 2):
        before, [player] = deepcopy(state), decisions
        assert state["legal"] == sorted(set(state["legal"]))
        for choice in state["legal"]:
            game.step(state, {player: choice})
            tried.update(choice.split())
        assert state == before
    assert tried >= {"SPAWN", "MOVE", "EVOLVE", "ATTACK", "AND", "RETREAT", "CAST"}
