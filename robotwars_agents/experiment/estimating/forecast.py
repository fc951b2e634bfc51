"""What an experiment is likely to take, from a pilot of its first rounds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from math import ceil, sqrt
from statistics import fmean
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.schedule import Schedule, ScheduledMatch
from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.scoring.rows import Row, by_match, scores_of
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.statistics.sequential import new_test

_DRAWS = 2000  # simulated runs behind each range
_VERDICT_DRAWS = 50  # simulated comparisons, each played out to its end
_QUANTILES = 0.5, 0.04, 0.96  # for a Range's expected, low and high
_UNSEEN_DIFFERENCES = -1, -0.5, 0, 0.5, 1  # of pairs that the pilot may not have shown
_LEAST_SPREAD = 0.2  # as a share of the mean, for a pilot whose few matches happened to agree
_LONG_MATCHES_IMAGINED = 0.5  # the prior count of long matches, beside the pilot's usual ones
_MOST_STRETCH = 5  # A long match is taken to be at most this many times a usual one.
_OVERHEAD_SECONDS = 0.02  # for each call, as docs/measurements.md measures it
_LATENCY_SPREAD = 0.3  # A provider may be faster or slower under the whole run's load.


@dataclass(frozen=True)
class Range:
    """A likely figure, and bounds that hold about nine times in ten."""

    expected: float
    low: float
    high: float

    def at_most(self, bound: float) -> "Range":
        return Range(min(self.expected, bound), min(self.low, bound), min(self.high, bound))


@dataclass(frozen=True)
class ForecastOnModel:
    """One model's part of a forecast."""

    model: str
    calls: Range
    cost_usd: Range | None


@dataclass(frozen=True)
class Forecast:
    """What the whole run is likely to take, including the pilot's `matches`.

    Only `minutes` leaves the pilot out: it is the time that is still to come.
    """

    matches: int
    calls: Range
    cost_usd: Range | None
    minutes: Range
    models: list[ForecastOnModel] = field(default_factory=list)
    pairs: Range | None = None  # in a comparison, at its verdict

    def at_most(self, calls: int, cost: float | None) -> "Forecast":
        def clipped(part: _Part) -> _Part:
            dollars = part.cost_usd
            if dollars and cost is not None:
                dollars = dollars.at_most(cost)
            return replace(part, calls=part.calls.at_most(calls), cost_usd=dollars)

        return replace(clipped(self), models=list(map(clipped, self.models)))


_Part = TypeVar("_Part", Forecast, ForecastOnModel)


def together(forecasts: Sequence[Forecast]) -> Forecast:
    """The forecast for experiments that are played at the same time.

    Their bounds are added, since a model that is dear in one is likely to be dear in all.
    """
    by_model: dict[str, list[ForecastOnModel]] = defaultdict(list)
    for forecast in forecasts:
        for part in forecast.models:
            by_model[part.model].append(part)
    models = [
        ForecastOnModel(model, _sum([part.calls for part in parts]), _total_cost(parts))
        for model, parts in by_model.items()
    ]
    return Forecast(
        matches=sum(each.matches for each in forecasts),
        calls=_sum([each.calls for each in forecasts]),
        cost_usd=_total_cost(forecasts),
        minutes=max((each.minutes for each in forecasts), key=lambda minutes: minutes.expected),
        models=models,
    )


def _total_cost(parts: Sequence[_Part]) -> Range | None:
    costs = [part.cost_usd for part in parts if part.cost_usd]
    return _sum(costs) if len(costs) == len(parts) else None


def _sum(ranges: Sequence[Range]) -> Range:
    return Range(
        expected=round(sum(each.expected for each in ranges), 6),
        low=round(sum(each.low for each in ranges), 6),
        high=round(sum(each.high for each in ranges), 6),
    )


class Pilot:
    """Chooses the rounds of a pilot, and forecasts the whole run from their rows."""

    def __init__(self, experiment: Experiment, matches: int) -> None:
        if not (isinstance(matches, int) and matches > 0):
            raise InputError(f"{option('pilot')} should be a number of matches, not {matches!r}")
        self._experiment = experiment
        self._schedule = Schedule(experiment)
        self._matches = matches
        self._new = {entrant.player.id for entrant in experiment.entrants}

    def choose_rounds(self, is_stored: Callable[[ScheduledMatch], bool]) -> int:
        """How many rounds to play. Entrants that the folder has results for are no part of it."""
        last = self._schedule.round(self._schedule.round_count)
        done = {
            name for scheduled in last if is_stored(scheduled) for name in _entrant_names(scheduled)
        }
        if not_done := self._new - done:
            self._new = not_done
        new_matches_a_round = sum(self._is_new(scheduled) for scheduled in last)
        # Whole rounds give every entrant a turn, and it takes two to show how much they vary.
        return max(2, ceil(self._matches / new_matches_a_round))

    def forecast(self, scoring: Scoring, calls_at_once: int, matches_at_once: int) -> Forecast:
        """Forecasts the whole run. Each array here has one value for each simulated run."""
        random = np.random.default_rng(0)
        matches = [rows for _, rows in by_match(scoring.scored)]
        sample = [
            rows for rows in matches if any(r.is_entrant and r.name in self._new for r in rows)
        ]
        if scoring.complete:
            return replace(_scaled(sample, np.ones(1), Range(0, 0, 0)), matches=len(matches))
        played = len(matches) // self._schedule.round_size
        round_size = len(sample) / played
        rounds = np.resize(self._rounds_to_play(played, scoring.scored, random), _DRAWS)
        # A few matches run far longer than the rest, and a small pilot has often met none.
        stretch = self._room_to_run_longer(sample)
        long_ones = 1 + (stretch - 1) * random.beta(_LONG_MATCHES_IMAGINED, len(sample), _DRAWS)
        # Most of the doubt is in how long a match is, and that is much the same on every model.
        lengths = np.array([sum(row.bill.calls for row in rows) for rows in sample], dtype=float)
        error = _mean_multiples(lengths, rounds * round_size, random) * long_ones
        scale = rounds / played * error  # from the pilot to what is still to come

        # The time is that of waiting for replies plus one long match, or our overhead if more.
        seconds = sum(row.count("seconds") for row in chain(*sample))
        ahead = self._schedule.rounds_ahead(matches_at_once, scored=int(np.median(rounds)) // 2)
        at_once = np.minimum(rounds, ahead).clip(1) * round_size
        most_at_once = max(1, min(calls_at_once, matches_at_once))
        waiting = seconds * scale / np.minimum(at_once, most_at_once)
        stretches = random.uniform((1 + stretch) / 2, stretch, _DRAWS)
        longest = np.where(rounds > 0, seconds / len(sample) * stretches, 0.0)
        elapsed = np.maximum(waiting + longest, lengths.sum() * scale * _OVERHEAD_SECONDS)
        minutes = _range(elapsed * random.lognormal(0, _LATENCY_SPREAD, _DRAWS) / 60, 2)
        pairs = _range(rounds + float(played), 0) if self._experiment.stops_at_verdict else None
        return replace(_scaled(sample, 1 + scale, minutes), pairs=pairs)

    def _is_new(self, scheduled: ScheduledMatch) -> bool:
        return not self._new.isdisjoint(_entrant_names(scheduled))

    def _room_to_run_longer(self, sample: list[list[Row]]) -> float:
        """How many times longer than the pilot's usual match the rules let one be."""
        usual = fmean(row.decisions for row in chain(*sample) if row.is_entrant)
        most = self._schedule.decisions_each(self._experiment.load_game())
        return min(_MOST_STRETCH, most / max(1, usual))

    def _rounds_to_play(
        self, played: int, rows: list[Row], random: np.random.Generator
    ) -> list[int]:
        """Draws of how many rounds are still to come. For an evaluation there is only one.

        A comparison's length is drawn by playing out futures that fit the pilot's pairs.
        """
        most = self._schedule.round_count
        if not self._experiment.stops_at_verdict:
            return [most - played]
        scores = scores_of(rows)
        seen = [b - a for a, b in zip(scores[::2], scores[1::2], strict=True)]
        # With luck taken out, pairs differ by about half as much.
        unseen = np.array(_UNSEEN_DIFFERENCES) / (2 if self._experiment.measures_luck else 1)
        lengths = []
        for _ in range(_VERDICT_DRAWS):
            odds = random.dirichlet([1] * len(seen) + [0.4] * len(_UNSEEN_DIFFERENCES))
            future = random.choice([*seen, *unseen], most, p=odds)
            test = new_test(self._experiment)
            for difference in [*seen, *future[len(seen) :]]:
                if test.verdict == "inconclusive":
                    test.add(float(difference))
            lengths.append(test.pairs - len(seen))
        return lengths


def _entrant_names(scheduled: ScheduledMatch) -> list[str]:
    return [seat.name for seat in scheduled.seats.values() if seat.scored]


def _scaled(sample: list[list[Row]], times: NDArray[np.float64], minutes: Range) -> Forecast:
    """The forecast, from draws of how many times the pilot's spending the whole run's is."""
    calls: Counter[str] = Counter()
    costs: dict[str, list[float | None]] = defaultdict(list)
    for row in chain(*sample):
        if row.model and row.bill.calls:
            calls[row.model] += row.bill.calls
            costs[row.model].append(row.cost_usd)

    def dollars(each: list[float | None]) -> Range | None:
        return None if None in each else _range(sum(filter(None, each)) * times, 6)

    return Forecast(
        matches=len(sample),
        calls=_range(calls.total() * times, 0),
        cost_usd=dollars([cost for each in costs.values() for cost in each]),
        minutes=minutes,
        models=[
            ForecastOnModel(model, _range(count * times, 0), dollars(costs[model]))
            for model, count in calls.items()
        ],
    )


def _mean_multiples(
    sample: NDArray[np.float64], more: NDArray[np.float64], random: np.random.Generator
) -> NDArray[np.float64]:
    """Draws the mean of this many more matches, as a multiple of the sample's mean."""
    count = len(sample)
    mean = float(sample.mean())
    spread = max(sample.std(ddof=1) / mean, _LEAST_SPREAD / sqrt(count)) if mean else 0
    draws = random.standard_t(count - 1, len(more))
    log_multiples = spread * np.sqrt(1 / count + 1 / more.clip(1)) * draws
    return np.asarray(np.exp(log_multiples.clip(-3, 3)))


def _range(draws: NDArray[np.float64], digits: int) -> Range:
    quantiles = [float(each) for each in np.quantile(draws, _QUANTILES)]
    # With no digits the figures are ints, which `round(each, 0)` would not give.
    expected, low, high = [round(each, digits) if digits else round(each) for each in quantiles]
    return Range(expected, low, high)
