"""Divides one cap between the search and the stages that test what it finds."""

from dataclasses import dataclass
from math import ceil

from robotwars_agents.errors import InputError, option
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.estimate import costliest_call
from robotwars_agents.improvement.record import Sizes
from robotwars_agents.models.limits import Limits, Spend
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.models.upper_bound import call_bound
from robotwars_agents.pilots.entrant import Entrant, WarriorEntrant

LEAST_PROPOSALS = 3
SEARCH_SHARE = 0.5
_PROPOSALS_BEFORE_LARGER_BATCHES = 8
_BATCH, _SELECTION, _LARGEST_SCALE = 4, 8, 4
# Replies are assumed to be this long if nothing limits them. A model's own limit is so far above
# its usual reply that almost any budget would be refused.
_REPLY_TOKENS, _COACH_TOKENS = 500, 2000


@dataclass(frozen=True)
class Prices:
    """What one match and one call to the coach take."""

    match: Spend
    proposal: Spend

    def of_rounds(self, sizes: Sizes, rounds: int) -> Spend:
        """In a round, a parent and its draft each play a batch, and the draft plays selection."""
        return (self.match * (2 * sizes.batch + sizes.selection) + self.proposal) * rounds


def highest_prices(design: Design, coach: WarriorEntrant, models_file: ModelsFile) -> Prices:
    """The prices if every match runs to its limit, against the costliest opponents."""
    game, is_priced = design.load_game(), design.limits.max_cost is not None

    def one_call(player: Entrant, seats: int) -> Spend:
        if player.kind != "warrior" or not is_priced:
            return Spend(int(player.kind == "warrior"))
        bound = costliest_call(game, player, seats, models_file, _REPLY_TOKENS)
        return Spend(1, bound.cost_usd or 0)

    turns = [
        sum(
            (one_call(each.player, 1 + len(rivals)) for each in [design.entrants[0], *rivals]),
            Spend(),
        )
        for rivals in design.opponents
    ]
    turn = Spend(max(each.calls for each in turns), max(each.cost for each in turns))
    # The findings and the accounts of matches take about twice the room of the rules.
    pool, prompt = models_file.deployments(coach.model) if is_priced else [], coach.system * 3
    cost = max((call_bound(each, prompt, _COACH_TOKENS).cost_usd or 0 for each in pool), default=0)
    return Prices(turn * game.decisions_to_budget_for() * (1 + design.reask), Spend(1, cost))


def choose_sizes(prices: Prices, limits: Limits, unseen_line_ups: int) -> Sizes:
    """The largest batches that leave room for several proposals. Refuses too small a cap."""

    def search(sizes: Sizes, proposals: int) -> Spend:
        return prices.match * sizes.selection + prices.of_rounds(sizes, proposals)

    def scaled(by: int) -> Sizes:
        return Sizes(batch=_BATCH * by, selection=_SELECTION * by, unseen=unseen_line_ups * by)

    if limits.max_calls is None and not (prices.match + prices.proposal).cost:
        raise InputError(f"these models are free, so only {option('max_calls')} can cap them")
    if needed := caps_needed(search(scaled(1), LEAST_PROPOSALS), limits):
        raise InputError(
            f"the budget is too small for {LEAST_PROPOSALS} proposals and a confirmation; "
            f"it needs {needed}, or shorter matches"
        )
    larger = (scaled(by) for by in range(_LARGEST_SCALE, 1, -1))
    fitting = (
        s for s in larger if not caps_needed(search(s, _PROPOSALS_BEFORE_LARGER_BATCHES), limits)
    )
    return next(fitting, scaled(1))


def caps_needed(search: Spend, limits: Limits) -> str:
    """The caps under which this much fits in the search's share, or nothing if it does already."""
    calls, cost = ceil(search.calls / SEARCH_SHARE), ceil(100 * search.cost / SEARCH_SHARE) / 100
    needed = []
    if limits.max_calls is not None and limits.max_calls < calls:
        needed.append(option("max_calls", calls))
    if limits.max_cost is not None and limits.max_cost < search.cost / SEARCH_SHARE:
        needed.append(option("max_cost", cost))
    return " ".join(needed)
