"""What a design is likely to take, from a pilot of its first rounds."""

from collections import defaultdict
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.errors import InputError, option
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.kinds import kind_of
from robotwars_agents.evaluation.performance import MatchSummary
from robotwars_agents.evaluation.report import Report
from robotwars_agents.evaluation.sequence import ConfidenceSequence

_DRAWS, _VERDICT_DRAWS = 2000, 50
_QUANTILES = 0.5, 0.04, 0.96
_DIFFERENCES = -1, -0.5, 0, 0.5, 1  # of pairs that the pilot may not have shown
_LEAST_SPREAD = 0.2  # as a share of the mean, for a pilot whose few rounds happened to agree
_LONG_ROUNDS_IMAGINED, _MOST_STRETCH = 0.5, 5
_SECONDS_OF_OUR_OWN = 0.02  # for each call, as docs/performance.md measures it
_LATENCY_SPREAD = 0.3  # A provider may be faster or slower under the whole run's load.


@dataclass(frozen=True)
class Range:
    """A likely figure, and bounds that hold about nine times in ten."""

    expected: float
    low: float
    high: float

    def at_most(self, bound: float) -> "Range":
        return Range(*(min(each, bound) for each in (self.expected, self.low, self.high)))


@dataclass(frozen=True)
class Forecast:
    """For the whole run, with the pilot's `matches` in it. `minutes` is what is still to come."""

    matches: int
    calls: Range
    cost_usd: Range | None
    minutes: Range


class Pilot:
    """Give it the pilot's matches, and ask for the forecast."""

    def __init__(self, design: Design, matches: int) -> None:
        if not (isinstance(matches, int) and matches > 0):
            raise InputError(f"{option('pilot')} should be a number of matches, not {matches!r}")
        self._design, self._kind = design, kind_of(design)
        # Whole rounds give every entrant a turn, and it takes two to show how much they vary.
        self.rounds = max(2, ceil(matches / self._kind.round_size))
        self._rounds: dict[int, list[MatchSummary]] = defaultdict(list)

    def add(self, match: MatchSummary, is_scored: bool) -> None:
        if is_scored:
            self._rounds[match.scheduled.round].append(match)

    def forecast(self, report: Report, calls_at_once: int, matches_at_once: int) -> Forecast:
        is_priced = (report.cost_usd if report.calls else report.reused.cost_usd) is not None
        if report.status == "finished":
            calls, cost = (Range(*[each or 0] * 3) for each in (report.calls, report.cost_usd))
            return Forecast(report.matches, calls, cost if is_priced else None, Range(0, 0, 0))
        return self._extrapolated(is_priced, max(1, calls_at_once), matches_at_once)

    def _extrapolated(self, is_priced: bool, calls_at_once: int, matches_at_once: int) -> Forecast:
        random, rounds = np.random.default_rng(0), list(self._rounds.values())
        to_play = np.resize(self._rounds_to_play(random), _DRAWS)
        calls, cost, seconds = np.array([_totals(matches) for matches in rounds]).T
        # A few matches run far longer than the rest, and a small pilot has often met none.
        stretch = self._room_to_run_longer()
        long_ones = 1 + (stretch - 1) * random.beta(_LONG_ROUNDS_IMAGINED, len(rounds), _DRAWS)
        more_calls, more_cost, more_seconds = (
            _sums(each, to_play, random) * long_ones for each in (calls, cost, seconds)
        )
        ahead = self._kind.rounds_ahead(matches_at_once, scored=int(np.median(to_play)) // 2)
        at_once = np.minimum(to_play, ahead).clip(1) * self._kind.round_size
        waiting = more_seconds / np.minimum(at_once, min(calls_at_once, matches_at_once))
        usual = seconds.mean() / self._kind.round_size
        longest = usual * random.uniform((1 + stretch) / 2, stretch, _DRAWS) * (to_play > 0)
        elapsed = np.maximum(waiting + longest, more_calls * _SECONDS_OF_OUR_OWN)
        return Forecast(
            matches=sum(map(len, rounds)),
            calls=_range(calls.sum() + more_calls, 0),
            cost_usd=_range(cost.sum() + more_cost, 6) if is_priced else None,
            minutes=_range(elapsed * random.lognormal(0, _LATENCY_SPREAD, _DRAWS) / 60, 2),
        )

    def _room_to_run_longer(self) -> float:
        """How many times longer than the pilot's usual match the rules let one be."""
        players = (p for matches in self._rounds.values() for m in matches for p in m.players)
        usual = fmean(player.standing.decisions for player in players if player.scored)
        most = self._kind.decisions_each(self._design.load_game())
        return min(_MOST_STRETCH, most / max(1, usual))

    def _rounds_to_play(self, random: np.random.Generator) -> list[int]:
        """A comparison's length is drawn by playing out futures that fit the pilot's pairs."""
        most = self._kind.round_count
        if not self._kind.stops_early:
            return [most - len(self._rounds)]
        seen, lengths = [b.scores[0] - a.scores[0] for a, b in self._rounds.values()], []
        for _ in range(_VERDICT_DRAWS):
            odds = random.dirichlet([1] * len(seen) + [0.4] * len(_DIFFERENCES))
            test, future = (
                ConfidenceSequence(self._design.margin),
                random.choice([*seen, *_DIFFERENCES], most, p=odds),
            )
            for difference in [*seen, *future[len(seen) :]]:
                if test.verdict == "inconclusive":
                    test.add(float(difference))
            lengths.append(test.pairs - len(seen))
        return lengths


def _totals(matches: list[MatchSummary]) -> tuple[float, float, float]:
    seconds = sum(player.counts.get("seconds", 0) for match in matches for player in match.players)
    return sum(m.spent.calls for m in matches), sum(m.spent.cost for m in matches), seconds


def _sums(
    sample: NDArray[np.float64], rounds: NDArray[np.int_], random: np.random.Generator
) -> NDArray[np.float64]:
    """Draws the total of this many more rounds, allowing for the error in the sample's mean."""
    count, mean = len(sample), float(sample.mean())
    spread = max(sample.std(ddof=1) / mean, _LEAST_SPREAD / sqrt(count)) if mean else 0
    error = (
        spread * np.sqrt(1 / count + 1 / rounds.clip(1)) * random.standard_t(count - 1, len(rounds))
    )
    return np.asarray(rounds * mean * np.exp(error.clip(-3, 3)))


def _range(draws: NDArray[np.float64], digits: int) -> Range:
    return Range(*(round(float(each), digits or None) for each in np.quantile(draws, _QUANTILES)))
