"""The dry run of an evaluation, a league or a comparison: its cost, and what its caps buy."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from robotwars_agents.experiment.estimating.estimate import (
    Estimate,
    Purchase,
    side_by_side,
    under_caps,
    with_pilot,
)
from robotwars_agents.experiment.estimating.estimator import Estimator, usual_pairs_of
from robotwars_agents.experiment.estimating.forecast import Forecast
from robotwars_agents.experiment.schedule import Schedule, ScheduledMatch
from robotwars_agents.experiment.scoring.summary import Summary
from robotwars_agents.experiment.shares import Claim, affordable_rounds
from robotwars_agents.experiment.spec import Experiment, Part, Plan
from robotwars_agents.experiment.statistics.precision import expected_half_width
from robotwars_agents.experiment.storing.cache import MatchCache
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.experiment.storing.unplayed import Unplayed
from robotwars_agents.match.spending import spent_in
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.pool import ModelPool


@dataclass(frozen=True)
class Remainder:
    """What is left to play of one experiment."""

    experiment: Experiment
    estimate: Estimate
    claim: Claim

    @classmethod
    def read(
        cls, part: Part, estimator: Estimator, cache: MatchCache | None, *, is_repeat: bool
    ) -> Self:
        """Estimates the matches that neither the folder nor the cache holds."""
        experiment = part.experiment
        stored = score_stored(experiment, part.out)
        unplayed = Unplayed(stored, cache, is_repeat=is_repeat)
        estimator.learn_from(stored.rows)
        if stored.complete and not unplayed.outdated:
            played = len({row.match.round for row in stored.scored})
            return cls(
                experiment, estimator.experiment(experiment, ()), Claim(Spend(), played, played)
            )
        rounds: set[int] = set()
        estimate = estimator.experiment(experiment, _noting_rounds(unplayed, rounds))
        likely_rounds = len(rounds)
        if experiment.stops_at_verdict:
            likely_rounds = min(likely_rounds, usual_pairs_of(experiment))
        round_cost = estimate.likely.spend * (1 / max(1, likely_rounds))
        total = stored.schedule.round_count
        return cls(experiment, estimate, Claim(round_cost, total - len(rounds), total))

    def after_pilot(self, forecast: Forecast, pilot: Summary) -> Self:
        """The same, with what a pilot has measured in place of the assumptions."""
        rounds = forecast.pairs.expected if forecast.pairs else self.claim.rounds
        cost = sum(each.cost_usd.expected for each in forecast.models if each.cost_usd)
        round_cost = Spend(round(forecast.calls.expected), cost) * (1 / max(1, rounds))
        return replace(
            self,
            estimate=with_pilot(self.estimate, forecast, pilot),
            claim=self.claim._replace(round_cost=round_cost),
        )


def dry_run_of(remainders: Sequence[Remainder], pool: ModelPool, plan: Plan) -> Estimate:
    """The estimate for all that is left of a plan."""
    spent = spent_in(plan.out) if plan.out else Spend()
    for part in plan.parts:
        spent -= part.experiment.uncounted
    claims = [each.claim for each in remainders]
    bought = Counter(affordable_rounds(claims, pool.limits, spent))
    buys = [
        _purchase(each.experiment, each.claim.begun + bought[index], each.claim.rounds)
        for index, each in enumerate(remainders)
    ]
    estimate = side_by_side([each.estimate for each in remainders], pool)
    return replace(under_caps(estimate, pool, spent), buys=buys)


def _noting_rounds(matches: Iterable[ScheduledMatch], rounds: set[int]) -> Iterator[ScheduledMatch]:
    for match in matches:
        rounds.add(match.round)
        yield match


def _purchase(experiment: Experiment, rounds: int, all_rounds: int) -> Purchase:
    schedule = Schedule(experiment)
    matches = schedule.matches_each(rounds)
    return Purchase(
        suite=experiment.suite,
        matches=matches,
        scheduled=schedule.matches_each(all_rounds),
        measure=experiment.measure,
        half_width=expected_half_width(experiment, matches),
    )
