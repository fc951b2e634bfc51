"""Seeded simulations. A pair's difference is -1, -0.5, 0, 0.5 or 1, as in duels."""

import statistics
from collections import Counter
from itertools import chain, combinations, islice

import numpy as np
import pytest
from scipy.stats import binom

from robotwars_agents import evaluate
from robotwars_agents.experiment.schedule import Schedule
from robotwars_agents.experiment.scoring.scorecard import Matchup
from robotwars_agents.experiment.scoring.tournament import Cycle, find_cycles, rate
from robotwars_agents.experiment.statistics.intervals import rank_ranges, score_interval, sure_leads
from robotwars_agents.experiment.statistics.sequential import BettingTest
from robotwars_agents.games.chance import Chance
from tests.support.designs import comparison, evaluation

VALUES = np.array([-1, -0.5, 0, 0.5, 1])
# The first two have the deviation of 0.35 that is usual between similar warriors.
ALIKE = [0.03, 0.125, 0.69, 0.125, 0.03]
BETTER_BY_A_FIFTH = [0.003, 0.03, 0.627, 0.244, 0.096]
COIN_FLIPS = [0.25, 0, 0.5, 0, 0.25]


def run(differences, margin=0.1):
    sequence = BettingTest(margin)
    for difference in differences:
        sequence.add(difference)
        if sequence.verdict != "inconclusive":
            break
    return sequence


def simulate(odds, runs, pairs=300):
    rng = np.random.default_rng(1)
    return [run(rng.choice(VALUES, pairs, p=odds)) for _ in range(runs)]


def false_winners(sequences):
    return statistics.mean(sequence.verdict in ("a", "b") for sequence in sequences)


@pytest.mark.slow
@pytest.mark.parametrize("odds", [ALIKE, COIN_FLIPS])
def test_at_most_5_percent_false_winners_in_1000_runs_of_a_against_a(odds):
    assert false_winners(simulate(odds, 1000)) <= 0.05


@pytest.mark.slow
def test_opposite_strengths_against_two_opponents_cancel():
    """Uses the real schedule, since taking opponents in blocks is what would break this."""
    against = ["bot:idle", "bot:ghost"]
    design = comparison("bot:idle", "bot:idle", against=against)
    rng, edge = np.random.default_rng(1), {"idle": 1, "ghost": -1}

    def differences(seed):
        for a, _ in Schedule(design.model_copy(update={"seed": seed})).rounds():
            [opponent] = [seat.name for seat in a.seats.values() if not seat.scored]
            yield edge[opponent] * (rng.random() < 0.8)

    assert false_winners([run(differences(seed)) for seed in range(1000)]) <= 0.05
    assert run([1] * 150 + [-1] * 150).verdict == "b"


@pytest.mark.slow
def test_a_true_gap_of_a_fifth_is_found_in_a_median_of_45_pairs_and_covered():
    mean = float(VALUES @ BETTER_BY_A_FIFTH)
    assert (mean, np.sqrt((VALUES - mean) ** 2 @ BETTER_BY_A_FIFTH)) == pytest.approx(
        (0.2, 0.35), abs=0.01
    )
    runs = simulate(BETTER_BY_A_FIFTH, 1000)
    assert statistics.median(sequence.pairs for sequence in runs) <= 45
    assert Counter(sequence.verdict for sequence in runs)["b"] >= 990
    assert statistics.mean(s.interval[0] <= mean <= s.interval[1] for s in runs) >= 0.95


def test_the_verdicts_are_symmetric_and_equals_are_equivalent():
    up, down = run([0.5, 0, 1] * 99), run([-0.5, 0, -1] * 99)
    assert (up.verdict, down.verdict, up.pairs) == ("b", "a", down.pairs)
    assert up.interval == pytest.approx((-down.interval[1], -down.interval[0]))
    assert run([0] * 300).verdict == "equivalent"
    assert run([0] * 300, margin=0.01).verdict == "inconclusive"


def test_the_forecast_is_what_it_takes_if_nothing_changes():
    pattern = [1, 0, -0.5, 0.5, 0, -0.5, 0, 0.5] * 500
    early = run(pattern[:40])
    assert early.verdict == "inconclusive"
    assert 40 + early.pairs_to_go() == pytest.approx(run(pattern).pairs, rel=0.15)


@pytest.mark.parametrize("matches", [3, 10, 140])
def test_score_intervals_cover_the_truth(matches):
    wins = np.arange(matches + 1)
    lows, highs = np.array([score_interval(won, matches) for won in wins]).T
    for truth in np.linspace(0, 1, 101):
        assert binom.pmf(wins, matches, truth) @ ((lows <= truth) & (truth <= highs)) >= 0.95
    rng = np.random.default_rng(1)
    totals = rng.choice([0, 0.5, 1], (1000, matches), p=[0.1, 0.4, 0.5]).sum(axis=1)
    intervals = [score_interval(total, matches) for total in totals]
    assert statistics.mean(low <= 0.7 <= high for low, high in intervals) >= 0.95


PAYOFFS = {
    "nearly always the same": lambda rng, size: rng.normal(0.62, 0.01, size),
    "even": lambda rng, size: rng.uniform(0, 1, size),
    "skewed": lambda rng, size: rng.beta(0.3, 3, size),
    "at both ends": lambda rng, size: rng.choice([0.05, 0.95], size),
    "with rare breakdowns": lambda rng, size: rng.choice([0, 0.9], size, p=[0.08, 0.92]),
    "with rare windfalls": lambda rng, size: rng.choice([0.1, 1], size, p=[0.95, 0.05]),
}


@pytest.mark.parametrize("kind", PAYOFFS)
def test_score_intervals_cover_the_mean_of_payoffs(kind):
    rng = np.random.default_rng(1)
    truth = float(PAYOFFS[kind](rng, 1_000_000).mean())
    for matches in 3, 10, 40, 200:
        totals = PAYOFFS[kind](rng, (2000, matches)).sum(axis=1)
        intervals = [score_interval(total, matches) for total in totals]
        covered = statistics.mean(low <= truth <= high for low, high in intervals)
        print(f"{kind}, {matches} matches: covered", covered)
        assert covered >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("kind", PAYOFFS)
def test_a_comparison_of_payoffs_covers_the_true_difference(kind):
    rng, other = np.random.default_rng(1), PAYOFFS["at both ends"]
    truth = float(PAYOFFS[kind](rng, 1_000_000).mean()) - 0.5
    runs = [run(PAYOFFS[kind](rng, 200) - other(rng, 200)) for _ in range(200)]
    covered = statistics.mean(s.interval[0] <= truth <= s.interval[1] for s in runs)
    print(f"{kind}: covered", covered)
    assert covered >= 0.95


def test_a_known_interval():
    assert score_interval(8, 10) == pytest.approx((0.4439, 0.9748), abs=1e-4)


def test_ratings_recover_the_odds():
    strong, weak = rate(np.array([[0, 1000], [100, 0.0]]))
    assert (strong.value, weak.value) == pytest.approx((1200, 800), abs=1)
    assert 1175 < strong.interval[0] < 1190 and 1210 < strong.interval[1] < 1225
    unbeaten = rate(np.array([[0, 3], [0, 0.0]]))[0]
    assert unbeaten.interval[0] < 1000 < unbeaten.value < 1500


@pytest.mark.parametrize(
    ("twins", "seats", "runs"), [(5, 2, 200), (12, 2, 60), (40, 2, 10), (12, 4, 60)]
)
@pytest.mark.slow
def test_a_tournaments_intervals_cover_the_truth_for_twins(twins, seats, runs):
    """The real schedule, in the worst case: a seed and a seat decide a match, and none is drawn."""
    design = evaluation(["bot:random"] * twins, format="tournament", matches=30, seats=seats)
    index = {entrant.player.id: n for n, entrant in enumerate(design.entrants)}
    scores, ratings = [], []
    for seed in range(runs):
        wins = np.zeros((twins, twins))
        for match in chain(*Schedule(design.model_copy(update={"seed": seed})).rounds()):
            ranked = Chance(match.seed).shuffled(list(match.seats))
            for winner, loser in combinations((index[match.seats[s].name] for s in ranked), 2):
                wins[winner, loser] += 1
        played = (wins + wins.T).sum(axis=1) / (seats - 1)
        scores += map(score_interval, wins.sum(axis=1) / (seats - 1), played)
        ratings += [rating.interval for rating in rate(wins, seats)]
    covered = (
        statistics.mean(low <= 0.5 <= high for low, high in scores),
        statistics.mean(low <= 1000 <= high for low, high in ratings),
    )
    print(f"{twins} twins at tables of {seats}: scores and ratings covered", covered)
    assert min(covered) >= 0.93


@pytest.mark.slow
def test_twelve_real_twins_are_not_told_apart():
    result = evaluate(["bot:random"] * 12, suite="tournament", matches=22, life=10, seed=1)
    cards = result.leaderboard
    assert sum(card.interval[0] <= 0.5 <= card.interval[1] for card in cards) >= 11
    assert sum(card.rating_interval[0] <= 1000 <= card.rating_interval[1] for card in cards) >= 11


def ring(players, matches):
    after = dict(zip(players, [*islice(players, 1, None), players[0]], strict=True))
    return {player: {after[player]: Matchup(1, matches)} for player in players}


def test_a_cycle_may_be_longer_than_three():
    assert find_cycles(ring("abcd", 20)) == [Cycle(list("abcd"), True)]


def test_cycles_that_overlap_are_each_found():
    both = {
        player: ring("abc", 20).get(player, {}) | ring("bcd", 20).get(player, {})
        for player in "abcd"
    }
    assert [cycle.players for cycle in find_cycles(both)] == [list("abc"), list("bcd")]


def test_a_cycle_of_few_matches_is_not_sure():
    assert find_cycles(ring("abc", 2)) == [Cycle(list("abc"), False)]


def test_an_even_matchup_breaks_a_cycle():
    assert find_cycles(ring("abc", 20) | {"c": {"a": Matchup(0.5, 20)}}) == []


@pytest.mark.parametrize(("entrants", "rounds"), [(12, 3), (12, 10), (24, 2), (24, 5)])
@pytest.mark.parametrize("spread", [0, 400])
@pytest.mark.slow
def test_a_tournaments_ranks_ratings_and_cycles_hold(entrants, rounds, spread):
    rng, elo = np.random.default_rng(1), 1000 + np.linspace(spread, -spread, entrants)
    first, second = (np.tile(each, rounds) for each in np.triu_indices(entrants, 1))
    truths = np.array([(1 + sum(elo > own), sum(elo >= own)) for own in elo])
    wrong_ranks, ends_covered, false_cycles = [], [], []
    for _ in range(300):
        won = rng.random(len(first)) < 1 / (1 + 10 ** ((elo[second] - elo[first]) / 400))
        winners, losers = (np.eye(entrants)[np.where(w, first, second)] for w in (won, ~won))
        best, worst = np.array(rank_ranges(sure_leads((winners - losers) / 2))).T
        wrong_ranks.append(any(best > truths[:, 0]) or any(worst < truths[:, 1]))
        ratings = rate(wins := winners.T @ losers)
        ends_covered += [
            ratings[n].interval[0] <= elo[n] <= ratings[n].interval[1] for n in (0, -1)
        ]
        matchups = {
            str(a): {str(b): Matchup(share, rounds) for b, share in enumerate(row) if a != b}
            for a, row in enumerate(wins / rounds)
        }
        false_cycles.append(any(cycle.certain for cycle in find_cycles(matchups)))
    rates = [round(float(np.mean(each)), 3) for each in (wrong_ranks, ends_covered, false_cycles)]
    print(f"{entrants} for {rounds} rounds, ±{spread}: wrong ranks, ends covered, cycles", rates)
    assert rates[0] <= 0.05 and rates[1] >= 0.93 and rates[2] <= 0.05
