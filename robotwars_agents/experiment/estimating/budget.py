"""A run against its cap: what it is likely to cost, and what it needs after a stop."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from robotwars_agents.errors import DefaultCapReached, Stop
from robotwars_agents.experiment.estimating.estimate import Estimate
from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.storing.cache import MatchCache
from robotwars_agents.experiment.storing.unplayed import Unplayed
from robotwars_agents.match.cap_to_finish import Progress, with_cap_to_finish
from robotwars_agents.models.limits import Limits, Spend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.prompted import models_of, prompted_among


@dataclass(frozen=True)
class Budget:
    """How a run stands before its first call."""

    likely: Spend | None  # It is None if no model that is paid for has a price.
    unpriced: list[str]  # the models and agents whose cost is not in `likely`
    spent: Spend
    limits: Limits


def budget_for(
    players: list[Entrant], estimate: Callable[[], Estimate], pool: ModelPool
) -> Budget | None:
    """The budget of a run of these players, or None if they are all free or can make no call."""
    models = [model for model in dict.fromkeys(models_of(players)) if not pool.is_free(model)]
    if not models or pool.limits.cap_reached(pool.limiter.spent):
        return None
    unpriced = [model for model in models if not pool.has_price(model)]
    likely = None
    if len(unpriced) < len(models):
        likely = estimate().likely.spend
    return Budget(likely, unpriced, pool.limiter.spent, pool.limits)


def to_finish_experiments(
    stop: DefaultCapReached, scorings: Sequence[Scoring], cache: MatchCache | None, pool: ModelPool
) -> Stop:
    """Adds to a stop the cap under which all these experiments would finish."""
    players = [player for scoring in scorings for player in _progress_in(scoring, cache)]
    return with_cap_to_finish(stop, players, pool)


def _progress_in(scoring: Scoring, cache: MatchCache | None) -> list[Progress]:
    game = scoring.game
    long_match = min(scoring.schedule.decisions_each(game), game.decisions_to_budget_for())
    matches_left: Counter[str] = Counter()
    for scheduled in Unplayed(scoring, cache):
        matches_left.update(seat.entrant.player.id for seat in scheduled.seats.values())
    by_id = {each.id: each for each in prompted_among(scoring.experiment.players)}
    players = []
    for player in by_id.values():
        rows = [row for row in scoring.rows if row.name == player.id and row.bill.calls]
        progress = Progress(
            player.model,
            spent=sum((row.bill.spent for row in rows), Spend()),
            decisions=sum(row.decisions for row in rows),
            decisions_left=matches_left[player.id] * long_match,
            is_cost_known=all(row.bill.cost_usd is not None for row in rows),
        )
        players.append(progress)
    return players
