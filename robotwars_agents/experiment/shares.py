"""Divides what is left under the caps among the suites of one run, a round at a time.

A round gives every entrant as many matches, so entrants are treated alike. Suites get about the
same money, and one that needs less leaves the rest to the others.
"""

from collections.abc import Iterator, Sequence
from math import ceil, inf
from statistics import fmean
from typing import NamedTuple

from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.scoring.rows import Row
from robotwars_agents.experiment.scoring.summary import total_bill
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.models.limits import Limits, Spend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.prompted import models_of

_NOTHING = Spend()
# A suite's first rounds can mislead. On a ladder, a weak entrant loses them quickly.
_ASSUMED_ROUNDS = 6
_LONG = 1.5  # A long round is taken to be at least this many times a usual one.


class Claim(NamedTuple):
    """What one suite still wants."""

    round_cost: Spend
    begun: int  # rounds
    rounds: int  # in all


def part_of_cap(spend: Spend, limits: Limits) -> float:
    """How much of the tighter cap this spending uses, where 1 is all of it."""
    parts = [0.0]
    for amount, cap in (spend.calls, limits.max_calls), (spend.cost, limits.cost_cap):
        if amount and cap is not None:
            parts.append(amount / cap if cap else inf)
    return max(parts)


def affordable_rounds(
    claims: Sequence[Claim], limits: Limits, spent: Spend, reserved: Spend = _NOTHING
) -> Iterator[int]:
    """The further rounds that the caps can pay for, in a fair order, as indexes into `claims`.

    Every suite gets a first round. After that, the next goes to the suite that has had least.

    `reserved` is for the rounds under way, and some of it may come back. So a suite that cannot be
    paid for only because of it keeps its turn, and no later round is given out.
    """
    begun = [claim.begun for claim in claims]
    sizes = [part_of_cap(claim.round_cost, limits) for claim in claims]

    def is_open(index: int) -> bool:
        claim = claims[index]
        return begun[index] < claim.rounds and part_of_cap(spent + claim.round_cost, limits) <= 1

    def had(index: int) -> tuple[bool, float]:
        # Half of the next round is counted, so that neither dear nor cheap rounds are favoured.
        return begun[index] > 0, sizes[index] * (begun[index] + 0.5)

    while candidates := list(filter(is_open, range(len(claims)))):
        chosen = min(candidates, key=had)
        begun[chosen] += 1
        spent += claims[chosen].round_cost
        if part_of_cap(spent + reserved, limits) > 1:
            return
        yield chosen


class Share:
    """One suite's rounds as they are played, and what they have shown a round to cost.

    `to_play` has only the entrants that must play. `usual_decisions` is how often an entrant is
    asked in a usual match, if that has been measured.
    """

    def __init__(
        self,
        stored: Scoring,
        to_play: Experiment,
        pool: ModelPool,
        most_rounds: int | None,
        usual_decisions: float | None,
    ) -> None:
        self._pool = pool
        self._models = models_of(to_play.players)
        self._names = {each.player.id for each in to_play.entrants}
        self._rounds = min(stored.schedule.round_count, most_rounds or stored.schedule.round_count)
        self._begun = 0
        self._ended = 0
        self._spent = Spend()  # on the rounds that have ended
        game = stored.game
        most = stored.schedule.decisions_each(game)
        long_match = min(most, game.decisions_to_budget_for()) * (1 + (to_play.reask or 0))
        usual_match = min(most, usual_decisions or long_match)
        seats = _seats_on_models(stored, to_play)
        self.usual_calls = max(1, seats * usual_match)  # in a round
        self._long_calls = max(self.usual_calls, seats * long_match)

    @property
    def under_way(self) -> int:
        return self._begun - self._ended

    @property
    def is_first_round(self) -> bool:
        return not self._begun

    @property
    def wants_more(self) -> bool:
        return self._begun < self._rounds

    @property
    def is_priced(self) -> bool:
        return self._cost_of_a_call() is not None

    @property
    def claim(self) -> Claim:
        return Claim(self.likely_round, self._begun, self._rounds)

    @property
    def likely_round(self) -> Spend:
        return self._cost_of(self._mean_calls(self.usual_calls))

    @property
    def long_round(self) -> Spend:
        """What a round costs if its matches run long."""
        longer_than_usual = _LONG * self._mean_calls(self.usual_calls)
        return self._cost_of(max(longer_than_usual, self._mean_calls(self._long_calls)))

    def begin_round(self) -> None:
        self._begun += 1

    def end_round(self, matches: Sequence[Sequence[Row]]) -> None:
        self._ended += 1
        for rows in matches:
            if any(row.is_entrant and row.name in self._names for row in rows):
                self._spent += total_bill(rows).spent

    def _mean_calls(self, assumed: float) -> float:
        """The calls of a mean round, among those that have ended and a few that are assumed."""
        calls = _ASSUMED_ROUNDS * assumed + self._spent.calls
        return calls / (_ASSUMED_ROUNDS + self._ended)

    def _cost_of(self, calls: float) -> Spend:
        return Spend(ceil(calls), calls * (self._cost_of_a_call() or 0))

    def _cost_of_a_call(self) -> float | None:
        if self._spent.calls:
            return self._spent.cost / self._spent.calls
        costs = [self._pool.limiter.cost_of_a_call(model) for model in self._models]
        known = [cost for cost in costs if cost is not None]
        return fmean(known) if len(known) == len(costs) else None


class Shares:
    """Says when a suite may begin a round."""

    def __init__(self, shares: Sequence[Share], pool: ModelPool) -> None:
        self._shares = shares
        self._pool = pool

    def may_begin(self, share: Share) -> bool:
        if not share.is_priced:  # One cheap round shows what the models cost.
            unpriced = [each for each in self._shares if each.wants_more and not each.is_priced]
            cheapest = min(unpriced, key=lambda each: each.usual_calls)
            return share is cheapest and not share.under_way
        limits = self._pool.limits
        shares = [each for each in self._shares if each.is_priced]
        spent = self._pool.limiter.spent
        reserved = sum((each.likely_round * each.under_way for each in shares), _NOTHING)
        claims = [each.claim for each in shares]
        if shares.index(share) not in affordable_rounds(claims, limits, spent, reserved):
            return share is self._last_to_try(shares, spent)
        if share.is_first_round or not any(each.under_way for each in shares):
            return True
        # Many long rounds at once could use up the cap with none of them finished.
        at_risk = sum((each.long_round * each.under_way for each in shares), spent)
        return part_of_cap(at_risk + share.long_round, limits) <= 1

    def _last_to_try(self, shares: list[Share], spent: Spend) -> Share | None:
        """The suite that gets what is left, once that is too little for any usual round."""
        limits = self._pool.limits
        if any(each.under_way for each in shares):
            return None
        claims = [each.claim for each in shares]
        if next(affordable_rounds(claims, limits, spent), None) is not None:
            return None
        wanting = [each for each in shares if each.wants_more]
        return min(wanting, key=lambda each: part_of_cap(each.likely_round, limits))


def _seats_on_models(stored: Scoring, to_play: Experiment) -> int:
    """How many seats call a model, in the first round's matches that must be played."""
    keys = {entrant.key for entrant in to_play.entrants}
    players = []
    for match in stored.schedule.round(1):
        table = [seat.entrant for seat in match.seats.values()]
        if any(each.key in keys for each in table):
            players += [each.player for each in table]
    return len(models_of(players))
