from collections import Counter

import pytest

from robotwars_agents.experiment.schedule import Schedule
from tests.support.designs import comparison, evaluation

BOTS = ["bot:idle", "bot:ghost", "bot:sniper", "bot:random", "bot:settler"]


def names(fixture, scored=True):
    return tuple(seat.name for seat in fixture.seats.values() if seat.scored == scored)


def scheduled(entrants, **suite):
    design = evaluation(entrants, **suite)
    rounds = list(Schedule(design).rounds())
    assert Schedule(design).round_count * Schedule(design).round_size == sum(map(len, rounds))
    return rounds


def test_a_gauntlet_gives_everyone_the_same_opponents_seeds_and_seats():
    rounds = scheduled(BOTS[:3], matches=8, opponents=["hunter", ["idle", "porcupine"]])
    for fixtures in rounds:
        shapes = {
            (f.seed, names(f, False), *(s.scored for s in f.seats.values())) for f in fixtures
        }
        assert (len(fixtures), len(shapes)) == (3, 1)
    assert Counter(names(f[0], False) for f in rounds)["hunter",] == 4
    assert len({fixtures[0].seed for fixtures in rounds}) == 8
    assert {fixtures[0].seats["player-1"].scored for fixtures in rounds} == {True, False}


def test_more_matches_or_more_entrants_change_none_of_the_earlier_ones():
    def keys(*arguments, **suite):
        return {fixture.key for fixtures in scheduled(*arguments, **suite) for fixture in fixtures}

    assert keys(BOTS[:2], matches=5) < keys(BOTS[::-1], matches=9)
    duels = {"format": "tournament"}
    assert keys(BOTS[:3], matches=4, **duels) < keys(BOTS[::-1], matches=12, **duels)


@pytest.mark.parametrize(("seats", "each"), [(2, 12), (3, 12), (5, 10), (99, 10)])
def test_a_tournament_gives_everyone_as_many_matches_in_whole_rounds(seats, each):
    rounds = scheduled(BOTS, format="tournament", matches=10, seats=seats)
    tables = [names(fixture) for fixtures in rounds for fixture in fixtures]
    assert set(Counter(name for table in tables for name in table).values()) == {each}
    assert {len(set(table)) for table in tables} == {min(seats, 5)}


def test_a_pair_shares_its_seat_and_draws_its_opponent():
    design = comparison("bot:idle", "bot:idle", max_pairs=700)
    opponents = []
    for a, b in Schedule(design).rounds():
        assert (a.seed, names(a, False)) == (b.seed, names(b, False)) and a.key != b.key
        assert [s.scored for s in a.seats.values()] == [s.scored for s in b.seats.values()]
        opponents += names(a, False)
    met = Counter(opponents)  # Each of the other three is in two of `hard`'s eight line-ups.
    assert 380 < met.pop("champion") < 500 and all(140 < count < 210 for count in met.values())
    assert len(met) == 3 and opponents[:7] != opponents[7:14]
